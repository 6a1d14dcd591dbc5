#pragma once

#include "recipe/python/object.hpp"
#include "system/finding.hpp"

#include <optional>
#include <utility>

namespace blocksmith::recipe::python {

struct Call;
struct Scope;
struct Syntax;

struct Arguments {
    Objects positional;
    Object keywords;  ///< a dict, or none
};

/// A function or method of ours, with the number of arguments that it takes by position.
struct Builtin {
    std::string_view name;
    std::size_t least;
    std::size_t most;
    Object (*run)(Call&);
};

/// A builtin, perhaps bound to an object, or a function that the file defines.
struct Function {
    const Builtin* builtin = nullptr;
    std::optional<Object> self;
    std::optional<Type> self_type;  ///< for an unbound method such as str.lower
    const Syntax* definition = nullptr;
    const Scope* closure = nullptr;
    Objects defaults;  ///< one for each parameter
};

/// Makes and compares objects within the limits. The interpreter adds what needs names and syntax.
class Runtime {
public:
    explicit Runtime(Source& source) : source_(source) {}
    Runtime(const Runtime&) = delete;
    Runtime& operator=(const Runtime&) = delete;
    virtual ~Runtime() = default;

    Place here;  ///< what is being evaluated: the place of errors and of new objects

    virtual Object call(const Object& function, Arguments arguments) = 0;
    /// The names of the innermost scope, or of the file, as a dict.
    virtual Object expose_names(bool innermost) = 0;
    /// A dict's value, also for the dicts of expose_names. A missing key is an error.
    virtual Object look_up(const Object& dict, const Object& key) = 0;
    virtual void report(Severity severity, std::string id, std::string message) = 0;
    /// Of the environment; none if it is not set.
    virtual Object read_variable(std::string_view name) = 0;
    [[noreturn]] virtual void fail_on_unset_variable(std::string_view name) const = 0;

    [[noreturn]] void fail(std::string_view message, std::string_view suggestion = {}) const {
        source_.fail(here, message, suggestion);
    }
    [[noreturn]] void need_python(std::string_view message, std::string_view suggestion = {}) const {
        source_.need_python(here, message, suggestion);
    }
    void spend_steps(std::size_t count);
    /// For going through text once, and for searching in it.
    void spend_on(std::string_view text, std::string_view needle = {});
    void spend_memory(std::size_t count, std::size_t size = 1);
    /// Fails if this much would not fit, without spending it: call it before building something.
    void require_room(std::size_t count, std::size_t size = 1) const;
    /// One level further into nested values, which may hold themselves.
    Level descend();

    Object none() const { return {Type::none, here}; }
    Object boolean(bool value) const { return {.type = Type::boolean, .place = here, .integer = value}; }
    Object integer(std::int64_t value) const { return {.type = Type::integer, .place = here, .integer = value}; }
    Object count(std::size_t value) const { return integer(static_cast<std::int64_t>(value)); }
    Object real(double value) const { return {.type = Type::real, .place = here, .real = value}; }
    Object text(std::string value);
    /// For text that lives as long as the source, such as a part of another object's.
    Object borrowed(std::string_view value) const { return {Type::text, here, value}; }
    /// For a dict or set, give no items and use put.
    Object container(Type type, Objects items = {});
    Object function(Function value);

    void append(const Object& list, const Object& item);
    void extend(const Object& list, const Object& iterable);
    /// What a for loop would go through. It uses an iterator up.
    Objects items_of(const Object& iterable);

    // Dicts and sets.
    std::optional<std::size_t> position_of(const Object& keyed, const Object& key);
    std::optional<Object> get(const Object& dict, const Object& key);
    /// Returns the key's position.
    std::size_t put(const Object& keyed, const Object& key, const Object& value = {});
    void erase(const Object& keyed, std::size_t position);
    /// From a dict, or from pairs.
    void update(const Object& dict, const Object& other);
    Object set_of(const Object& iterable);

    // In comparison.cpp.
    bool equal(const Object& left, const Object& right);
    bool less(const Object& left, const Object& right);
    bool holds(const Object& whole, const Object& part);
    bool is_subset(const Object& part, const Object& whole);

protected:
    Source& source_;

private:
    std::size_t hash(const Object& key);

    std::deque<Container> containers_;
    std::deque<Function> functions_;
    std::size_t steps_ = 0;
    std::size_t memory_ = 0;
    int value_depth_ = 0;
};

}  // namespace blocksmith::recipe::python
