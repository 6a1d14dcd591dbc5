#include "recipe/python/constants.hpp"
#include "recipe/python/interpreter.hpp"
#include "recipe/python/library.hpp"
#include "recipe/python/limits.hpp"
#include "recipe/python/trust.hpp"

#include <blocksmith/text.hpp>

namespace blocksmith::recipe::python {

Interpreter::Interpreter(Source& source, const ReadOptions& options, Findings& findings)
    : Runtime(source), options_(options), findings_(findings), constants_(container(Type::dict)) {
    scope_ = new_scope(nullptr, false);
}

Object Interpreter::run(const Syntax& file) {
    execute(file);
    return scope_->names;
}

Level Interpreter::deeper(const Syntax& part) {
    if (part.place.line > 0) here = part.place;
    spend_steps(1);
    return {depth_, max_evaluation_depth, source_, here};
}

void Interpreter::report(Severity severity, std::string id, std::string message) {
    constexpr std::size_t weight = 4096;  // keeps a loop from making millions of them
    spend_memory(weight + message.size());
    findings_.push_back({severity, std::move(id), std::move(message), source_.position(here)});
}

Object Interpreter::read_variable(std::string_view name) {
    const Position position = source_.position(here);
    spend_on(position.file);
    if (!environment_) environment_ = environment_for(position.file, options_);
    const auto found = environment_->find(name);
    if (variables_read_.emplace(name, position).second) {
        spend_memory(sizeof(Finding) + 2 * name.size() + position.file.size());
        if (found == environment_->end() && options_.environment && options_.environment->contains(name))
            findings_.push_back(withheld_secret(std::string(name), position));
    }
    return found == environment_->end() ? none() : borrowed(found->second);
}

void Interpreter::fail_on_unset_variable(std::string_view name) const {
    const bool is_withheld = options_.environment && options_.environment->contains(name);
    fail("the environment variable " + in_quotes(name) + " is not set",
         is_withheld ? "it looks like a secret, and the recipe of a pull request gets none" : "");
}

const Scope* Interpreter::new_scope(const Scope* outer, bool is_comprehension) {
    spend_memory(sizeof(Scope));
    return &scopes_.emplace_back(Scope{container(Type::dict), outer, is_comprehension});
}

Object Interpreter::read_name(std::string_view name) {
    if (name == "True" || name == "False") return boolean(name == "True");
    if (name == "None") return none();
    for (const Scope* scope = scope_; scope; scope = scope->outer) {
        const auto value = get(scope->names, borrowed(name));
        if (!value) continue;
        if (!scope->outer && name != being_changed_) variables_.insert(name);
        return *value;
    }
    if (const auto constant = find_constant(name)) return *constant;
    if (const Builtin* builtin = find_builtin(builtin_functions(), name)) return function({.builtin = builtin});
    fail_on_unknown_name(name);
}

std::optional<Object> Interpreter::find_constant(std::string_view name) {
    if (!is_constant(name)) return std::nullopt;
    std::optional<Object> value = get(constants_, borrowed(name));
    if (!value) {
        value = make_constant(*this, name, options_);
        put(constants_, borrowed(name), *value);
        if (is_host_constant(name)) host_values_.emplace_back(name, source_.position(here));
    }
    value->place = here;
    return value;
}

void Interpreter::fail_on_unknown_name(std::string_view name) {
    const Strings of_python = split_words(
        "ascii bytearray bytes callable compile complex delattr dir eval exec exit frozenset getattr hasattr hash id "
        "input issubclass iter object open quit setattr slice __import__ __name__");
    if (contains(of_python, name)) need_python(in_quotes(name) + " is not supported in an easyconfig");
    if (name == "true" || name == "false" || name == "none")
        fail(in_quotes(name) + " needs a capital in an easyconfig");
    constexpr std::size_t most = 1000;
    Strings known = constant_names();
    for (const Scope* scope = scope_; scope; scope = scope->outer) {
        for (const Object& key : scope->names.items()) {
            if (known.size() < most && key.text.size() < most) known.emplace_back(key.text);
        }
    }
    for (const Builtin& builtin : builtin_functions()) known.emplace_back(builtin.name);
    fail(in_quotes(name) + " is not set above, and is no constant or supported function",
         did_you_mean(name.substr(0, most), known));
}

void Interpreter::bind(const Scope& scope, const Syntax& name, const Object& value) {
    const std::size_t position = put(scope.names, borrowed(name.text), value);
    scope.names.items()[position].place = name.place;
}

Object Interpreter::expose_names(bool innermost) {
    names_exposed_ = true;
    const Scope* scope = innermost ? scope_ : &scopes_.front();
    if (!scope->is_comprehension) return scope->names;
    // As from Python 3.12, a comprehension sees the names around it.
    std::vector<const Scope*> visible{scope};
    while (visible.back()->is_comprehension) visible.push_back(visible.back()->outer);
    const Object names = container(Type::dict);
    for (; !visible.empty(); visible.pop_back()) update(names, visible.back()->names);
    return names;
}

Object Interpreter::look_up(const Object& dict, const Object& key) {
    // Copies of the names, as **locals() makes, cannot be told from other dicts, so any key counts as a name then.
    const bool may_be_name = names_exposed_ && key.is(Type::text);
    if (may_be_name) variables_.insert(key.text);
    if (const auto value = get(dict, key)) return *value;
    if (const auto constant = may_be_name ? find_constant(key.text) : std::nullopt) return *constant;
    fail_on_missing_key(*this, dict, key);
}

Object Interpreter::call(const Object& callee, Arguments arguments) {
    if (!callee.is(Type::function)) {
        fail("a value of type " + callee.type_name() + " cannot be called", "is a comma missing before the '('?");
    }
    spend_steps(1);
    const Level level(depth_, max_evaluation_depth, source_, here);
    const Function& function = *callee.function;
    if (function.builtin) return call_builtin(*this, function, std::move(arguments));

    const Scope* inner = new_scope(function.closure, false);
    bind_arguments(function, arguments, inner->names);
    const Place place = here;
    const Scope* outer = std::exchange(scope_, inner);
    const Flow flow = execute((*function.definition)[1]);
    scope_ = outer;
    here = place;
    return flow == Flow::leave_function ? returned_ : none();
}

void Interpreter::bind_arguments(const Function& function, const Arguments& arguments, const Object& names) {
    Call call{*this, function.definition->text, {}, arguments};
    const std::vector<Syntax>& parameters = (*function.definition)[0].children;
    std::size_t used = 0;
    for (std::size_t at = 0; at < parameters.size(); ++at) {
        const Syntax& parameter = parameters[at];
        std::optional<Object> value;
        if (parameter.is(Kind::star)) {
            value = container(Type::tuple);
            while (used < call.size()) append(*value, call[used++]);
        } else if (parameter.is(Kind::double_star)) {
            value = call.keywords();
        } else {
            value = call.keyword(parameter.text);
            if (value && used < call.size()) call.fail("is given " + in_quotes(parameter.text) + " twice");
            if (used < call.size()) value = call[used++];
            if (!value && parameter[0].is(Kind::absent)) call.fail("needs the argument " + in_quotes(parameter.text));
        }
        put(names, borrowed(parameter.text), value.value_or(function.defaults[at]));
    }
    if (used < call.size()) call.fail("is given too many arguments");
    if (call.arguments.keywords.truthy()) {
        call.fail("takes no argument " + in_quotes(call.arguments.keywords.items()[0].text));
    }
}

}  // namespace blocksmith::recipe::python
