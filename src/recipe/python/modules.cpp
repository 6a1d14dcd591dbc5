#include "recipe/python/modules.hpp"

#include "recipe/python/formatting.hpp"
#include "recipe/python/library.hpp"

#include <blocksmith/text.hpp>

#include <algorithm>

namespace blocksmith::recipe::python {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;

Object get_variable(Call& call) {
    const Object value = find_variable(call.runtime, call.option(0, "key"));
    const Object fallback = call.option(1, "default");
    return value.is(Type::none) ? fallback : value;
}

Object join_paths(Call& call) {
    std::string path;
    for (const Object& argument : call.arguments.positional) {
        const std::string_view part = call.text(argument);
        if (part.starts_with('/')) path.clear();
        if (!path.empty() && !path.ends_with('/')) path += '/';
        append_within_limit(call.runtime, path, part);
    }
    return call.runtime.text(std::move(path));
}

Object two_texts(Runtime& runtime, std::string_view first, std::string_view second) {
    return runtime.container(Type::tuple, {runtime.borrowed(first), runtime.borrowed(second)});
}

/// split, dirname and basename.
Object split_path(Call& call) {
    const std::string_view path = call.text(call[0]);
    const std::size_t start = path.rfind('/') + 1;
    std::string_view head = path.substr(0, start);
    if (const std::size_t last = head.find_last_not_of('/'); last != nowhere) head = head.substr(0, last + 1);
    if (call.name == "split") return two_texts(call.runtime, head, path.substr(start));
    return call.runtime.borrowed(call.name == "dirname" ? head : path.substr(start));
}

Object split_extension(Call& call) {
    const std::string_view path = call.text(call[0]);
    // The dots that a name starts with are no extension's.
    const std::size_t stem = path.find_first_not_of('.', path.rfind('/') + 1);
    const std::size_t dot = path.rfind('.');
    const std::size_t end = dot != nowhere && dot > stem ? dot : path.size();
    return two_texts(call.runtime, path.substr(0, end), path.substr(end));
}

Object normalize_path(Call& call) {
    const std::string_view path = call.text(call[0]);
    call.runtime.require_room(path.size(), sizeof(std::string));
    call.runtime.spend_steps(path.size() / 4);
    const std::size_t slashes = std::min(path.find_first_not_of('/'), path.size());
    Strings parts;
    for (std::string& part : split(path, '/')) {
        if (part.empty() || part == ".") continue;
        if (part == ".." && !parts.empty() && parts.back() != "..") {
            parts.pop_back();
        } else if (part != ".." || slashes == 0) {
            parts.push_back(std::move(part));
        }
    }
    // POSIX lets exactly two slashes mean something else than one.
    const std::string normal = std::string(slashes > 2 ? 1 : slashes, '/') + join(parts, "/");
    return call.runtime.text(normal.empty() ? "." : normal);
}

Object expand_user(Call& call) {
    const std::string_view path = call.text(call[0]);
    if (!path.starts_with('~')) return call[0];
    const bool is_own = path == "~" || path.starts_with("~/");
    const Object home = is_own ? find_variable(call.runtime, call.runtime.borrowed("HOME")) : Object();
    if (!home.is(Type::text)) call.runtime.need_python("expanduser() would have to look a user up");
    const std::string whole = std::string(home.text.substr(0, home.text.find_last_not_of('/') + 1)).append(path, 1);
    return call.runtime.text(whole.empty() ? "/" : whole);
}

Object expand_variables(Call& call) {
    std::string_view rest = call.text(call[0]);
    const auto is_in_name = [](char c) { return is_letter(c) || is_digit(c) || c == '_'; };
    std::string result;
    for (std::size_t sign = rest.find('$'); sign != nowhere; sign = rest.find('$')) {
        call.runtime.spend_on(rest);
        append_within_limit(call.runtime, result, rest.substr(0, sign));
        rest.remove_prefix(sign);
        const std::size_t closing = rest.starts_with("${") ? rest.find('}') : nowhere;
        const auto name_end = std::find_if_not(rest.begin() + 1, rest.end(), is_in_name);
        const std::string_view name =
            closing != nowhere ? rest.substr(2, closing - 2) : std::string_view(rest.begin() + 1, name_end);
        const std::size_t length = closing != nowhere ? closing + 1 : name.size() + 1;
        const Object value = name.empty() ? Object() : find_variable(call.runtime, call.runtime.borrowed(name));
        append_within_limit(call.runtime, result, value.is(Type::text) ? value.text : rest.substr(0, length));
        rest.remove_prefix(length);
    }
    append_within_limit(call.runtime, result, rest);
    return call.runtime.text(std::move(result));
}

constexpr Builtin os_functions[] = {{"getenv", 0, 2, get_variable}};
constexpr Builtin environ_methods[] = {{"get", 0, 2, get_variable}};
constexpr Builtin path_functions[] = {
    {"basename", 1, 1, split_path},
    {"dirname", 1, 1, split_path},
    {"expanduser", 1, 1, expand_user},
    {"expandvars", 1, 1, expand_variables},
    {"isabs", 1, 1, [](Call& call) { return call.runtime.boolean(call.text(call[0]).starts_with('/')); }},
    {"join", 1, Call::unlimited, join_paths},
    {"normpath", 1, 1, normalize_path},
    {"split", 1, 1, split_path},
    {"splitext", 1, 1, split_extension},
};

/// Both modules have them.
constexpr std::pair<std::string_view, std::string_view> path_constants[] = {
    {"curdir", "."}, {"extsep", "."}, {"pardir", ".."}, {"pathsep", ":"}, {"sep", "/"}};

}  // namespace

bool is_known_module(std::string_view name) {
    return name == "os" || name == "os.path";
}

Object import_name(Runtime& runtime, std::string_view name) {
    const std::size_t dot = name.rfind('.');
    if (dot == nowhere) return {Type::module, runtime.here, name};
    return module_attribute(runtime, import_name(runtime, name.substr(0, dot)), name.substr(dot + 1));
}

Object module_attribute(Runtime& runtime, const Object& module, std::string_view name) {
    const bool is_os = module.text == "os";
    if (is_os && name == "path") return {Type::module, runtime.here, "os.path"};
    if (is_os && name == "environ") return {Type::module, runtime.here, "os.environ"};
    if (is_os && name == "linesep") return runtime.borrowed("\n");
    for (const auto& [constant, text] : path_constants) {
        if (name == constant && !is_environ(module)) return runtime.borrowed(text);
    }
    const Builtins members = is_os ? os_functions : is_environ(module) ? environ_methods : Builtins(path_functions);
    if (const Builtin* member = find_builtin(members, name)) return runtime.function({.builtin = member});
    runtime.need_python(in_quotes(std::string(module.text).append(".").append(name)) + " is not supported");
}

bool is_environ(const Object& object) {
    return object.is(Type::module) && object.text == "os.environ";
}

Object find_variable(Runtime& runtime, const Object& name) {
    if (!name.is(Type::text)) runtime.fail("the name of a variable must be text, not of type " + name.type_name());
    runtime.spend_on(name.text);
    return runtime.read_variable(name.text);
}

Object require_variable(Runtime& runtime, const Object& name) {
    const Object value = find_variable(runtime, name);
    if (value.is(Type::none)) runtime.fail_on_unset_variable(name.text);
    return value;
}

}  // namespace blocksmith::recipe::python
