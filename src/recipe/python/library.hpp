#pragma once

#include "recipe/python/runtime.hpp"

#include <span>

// The functions and methods that an easyconfig can call.

namespace blocksmith::recipe::python {

/// One call of a builtin, whose count of positional arguments is already checked.
struct Call {
    Runtime& runtime;
    std::string_view name;
    Object self;
    Arguments arguments;

    static constexpr std::size_t unlimited = std::size_t(-1);

    std::size_t size() const { return arguments.positional.size(); }
    const Object& operator[](std::size_t index) const { return arguments.positional[index]; }
    /// The argument at this position or with this keyword; none if there is neither.
    Object option(std::size_t index, std::string_view keyword = {});
    /// Takes the argument with this keyword.
    std::optional<Object> keyword(std::string_view word);
    /// Takes all the arguments with keywords, as a dict.
    Object keywords();

    // Each refuses another type.
    std::string_view text(const Object& argument) const;
    std::int64_t integer(const Object& argument) const;
    std::int64_t integer_or(const Object& argument, std::int64_t fallback) const;

    /// "name() " and the problem.
    [[noreturn]] void fail(const std::string& problem) const { runtime.fail(std::string(name) + "() " + problem); }
    [[noreturn]] void need_python(const std::string& problem) const {
        runtime.need_python(std::string(name) + "() " + problem);
    }
};

using Builtins = std::span<const Builtin>;
Builtins builtin_functions();
Builtins text_methods();
Builtins container_methods(Type type);

const Builtin* find_builtin(Builtins builtins, std::string_view name);
/// object.name, which can only be a method, or a part of a module.
Object get_attribute(Runtime& runtime, const Object& object, std::string_view name);
Object call_builtin(Runtime& runtime, const Function& function, Arguments arguments);

/// In the order that the call's `key` and `reverse` ask for.
Objects sort_objects(Call& call, const Objects& items);
/// Python's int() of a float.
Object truncate(const Runtime& runtime, double number);
/// Without white space at either end.
std::string_view strip_spaces(std::string_view text);

}  // namespace blocksmith::recipe::python
