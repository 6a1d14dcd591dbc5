#include "recipe/python/library.hpp"

#include "recipe/python/modules.hpp"

#include <blocksmith/text.hpp>

#include <algorithm>

namespace blocksmith::recipe::python {
namespace {

/// The type that a builtin such as `str` stands for.
std::optional<Type> type_named_by(const Object& object) {
    if (!object.is(Type::function) || !object.function->builtin) return std::nullopt;
    for (const Type type : {Type::text, Type::list, Type::tuple, Type::dict, Type::set}) {
        if (Object{type}.type_name() == object.function->builtin->name) return type;
    }
    return std::nullopt;
}

}  // namespace

Object Call::option(std::size_t index, std::string_view word) {
    return index < size() ? (*this)[index] : keyword(word).value_or(runtime.none());
}

std::optional<Object> Call::keyword(std::string_view word) {
    if (!arguments.keywords.truthy()) return std::nullopt;
    const auto position = runtime.position_of(arguments.keywords, runtime.borrowed(word));
    if (!position) return std::nullopt;
    const Object value = arguments.keywords.container->values[*position];
    runtime.erase(arguments.keywords, *position);
    return value;
}

Object Call::keywords() {
    return arguments.keywords.is(Type::dict) ? std::exchange(arguments.keywords, {}) : runtime.container(Type::dict);
}

std::string_view Call::text(const Object& argument) const {
    if (!argument.is(Type::text)) fail("needs text, not a value of type " + argument.type_name());
    runtime.spend_on(argument.text);
    return argument.text;
}

std::int64_t Call::integer(const Object& argument) const {
    if (!argument.is_whole()) fail("needs a whole number, not a value of type " + argument.type_name());
    return argument.integer;
}

std::int64_t Call::integer_or(const Object& argument, std::int64_t fallback) const {
    return argument.is(Type::none) ? fallback : integer(argument);
}

const Builtin* find_builtin(Builtins builtins, std::string_view name) {
    const auto found = std::ranges::find(builtins, name, &Builtin::name);
    return found == builtins.end() ? nullptr : &*found;
}

Object get_attribute(Runtime& runtime, const Object& object, std::string_view name) {
    if (object.is(Type::module)) return module_attribute(runtime, object, name);
    const std::optional<Type> named = type_named_by(object);
    const Type type = named.value_or(object.type);
    const Builtins methods = type == Type::text ? text_methods() : container_methods(type);
    if (const Builtin* method = find_builtin(methods, name)) {
        if (named && name != "fromkeys") return runtime.function({.builtin = method, .self_type = type});
        return runtime.function({.builtin = method, .self = object});
    }
    const std::string problem =
        "the type " + Object{type}.type_name() + " has no method " + in_quotes(name) + " in an easyconfig";
    const Strings of_python = split_words(
        "bit_length encode expandtabs is_integer isascii isidentifier isprintable istitle maketrans translate");
    if (contains(of_python, name)) runtime.need_python(problem);
    Strings names;
    for (const Builtin& method : methods) names.emplace_back(method.name);
    const std::string nearest = did_you_mean(name, names);
    runtime.fail(problem, !nearest.empty() || names.empty() ? nearest : "it has " + join(names, ", "));
}

Object call_builtin(Runtime& runtime, const Function& function, Arguments arguments) {
    const Builtin& builtin = *function.builtin;
    Call call{runtime, builtin.name, function.self.value_or(Object()), std::move(arguments)};
    if (function.self_type) {
        if (call.size() == 0 || call[0].type != *function.self_type) {
            call.fail("needs a " + Object{*function.self_type}.type_name() + " first");
        }
        call.self = call[0];
        call.arguments.positional.erase(call.arguments.positional.begin());
    }
    if (call.size() < builtin.least || call.size() > builtin.most) {
        const std::size_t limit = call.size() < builtin.least ? builtin.least : builtin.most;
        const std::string bound = builtin.least == builtin.most ? ""
                                  : limit == builtin.least      ? "at least "
                                                                : "at most ";
        call.fail("takes " + bound + std::to_string(limit) + (limit == 1 ? " argument" : " arguments") + ", not " +
                  std::to_string(call.size()));
    }
    runtime.spend_on(call.self.text);
    const Object result = builtin.run(call);
    if (call.arguments.keywords.truthy()) {
        call.fail("takes no argument " + in_quotes(call.arguments.keywords.items()[0].text) + " here");
    }
    return result;
}

}  // namespace blocksmith::recipe::python
