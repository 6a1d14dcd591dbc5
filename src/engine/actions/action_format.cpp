#include "engine/actions/action.hpp"
#include "system/error.hpp"

#include <blocksmith/json.hpp>
#include <blocksmith/text.hpp>

#include <algorithm>
#include <utility>

namespace blocksmith::engine {
namespace {

template <class Visitor>
void visit_shared_fields(Action& a, Visitor& visitor) {
    using fields::sparse;
    static const fields::FieldKeys keys("id, why, by, edited_by, may_fail, always, once");
    visitor(keys, sparse(a.id), sparse(a.why), sparse(a.by), sparse(a.edited_by), sparse(a.may_fail), sparse(a.always),
            sparse(a.once));
}

Dict all_fields(const Action& action) {
    fields::Writer writer;
    writer.entries = encode_tagged("kind", action.kind);
    visit_shared_fields(const_cast<Action&>(action), writer);
    if (action.given.empty()) return std::move(writer.entries);
    Dict all;
    all.reserve(writer.entries.size() + action.given.size());
    all.append("kind", {});
    for (const auto& [key, value] : action.given) all.append(key, value);
    for (auto& [key, value] : writer.entries) all.set(key, std::move(value));
    return all;
}

/// False for an unknown kind.
bool read_action(const Value& value, Action& action) {
    if (value["exclusions"].is_list()) {
        Value spelled_out = value;
        bool had_names = false;
        for (Value& item : spelled_out.as_dict().find("exclusions")->as_list()) {
            had_names = had_names || item.is_text();
            if (item.is_text()) item = Dict{{"test", item}};
        }
        if (had_names) return read_action(spelled_out, action);
    }
    if (!decode_tagged("kind", value, action.kind)) return false;
    fields::Reader reader{value};
    visit_shared_fields(action, reader);
    return true;
}

const Strings& known_fields(const Action& action) {
    const auto of = []<class Kind>(const Kind&) -> const Strings& {
        static const Strings names = [] {
            fields::KeyLister lister;
            lister.keys = field_names<Kind>();
            Action any;
            visit_shared_fields(any, lister);
            return lister.keys;
        }();
        return names;
    };
    return std::visit(of, action.kind);
}

struct UnknownField {
    std::string place, suggestion;
};

std::optional<UnknownField> unknown_field(const Value& value, const Action& action) {
    std::optional<UnknownField> unknown;
    const auto search = [&](const Value& table, const Strings& known, const std::string& within) {
        if (!table.is_dict()) return;
        for (const auto& [key, item] : table.as_dict()) {
            if (unknown || contains(known, key) || (within.empty() && key == "kind")) continue;
            unknown = {"'" + key + "'" + (within.empty() ? "" : " in '" + within + "'"), did_you_mean(key, known)};
        }
    };
    search(value, known_fields(action), "");
    if (!action.is<action::Test>()) return unknown;
    search(value["allowances"], field_names<action::Allowances>(), "allowances");
    for (const char* list : {"exclusions", "known_failures"}) {
        if (!value[list].is_list()) continue;
        for (const Value& item : value[list].as_list()) search(item, field_names<action::Exclusion>(), list);
    }
    return unknown;
}

void note_given(const Value& value, Action& action) {
    const Strings& known = known_fields(action);
    action.given = {};
    action.given.reserve(value.as_dict().size());
    for (const auto& [key, item] : value.as_dict()) {
        if (contains(known, key)) action.given.append(key, item.truthy() ? Value() : item);
    }
}

std::string misplacement(const Action& action, StepName step) {
    const auto of = [&]<class Kind>(const Kind&) -> std::string {
        if constexpr (requires { Kind::step; }) {
            return Kind::step == step ? "" : "but it belongs in " + name_of(Kind::step);
        } else {
            return traits_of(step).acts ? "" : "which changes nothing";
        }
    };
    return std::visit(of, action.kind);
}

}  // namespace

Value action::to_value(const Allowance& allowance) {
    return allowance.is_any ? Value(true) : Value(allowance.count);
}

void action::from_value(const Value& value, Allowance& allowance) {
    allowance = value.is_bool() ? Allowance{.is_any = value.as_bool()} : Allowance{.count = value.as_integer()};
}

Value to_value(const Action& action) {
    Dict all = all_fields(action);
    const auto is_shown = [](const Entry& entry) { return !entry.key.starts_with('_'); };
    if (std::ranges::all_of(all, is_shown)) return all;
    Dict shown;
    for (Entry& entry : all) {
        if (is_shown(entry)) shown.append(entry.key, std::move(entry.value));
    }
    return shown;
}

Value into_value(Action action) {
    action::ShellCommand* shell = action.shell();
    if (!shell || shell->env.empty()) return to_value(action);
    Dict variables = std::exchange(shell->env, {{"", {}}});  // an empty table would not keep its place
    Value value = to_value(action);
    value.set("env", std::move(variables));
    return value;
}

void from_value(const Value& value, Action& action) {
    if (!read_action(value, action)) throw TypeError("there is no action of kind '" + value["kind"].text_or() + "'");
    note_given(value, action);
}

List to_plugin(const Actions& actions) {
    List values;
    values.reserve(actions.size());
    for (const Action& action : actions) values.emplace_back(all_fields(action));
    return values;
}

Action parse_action(const Value& value, StepName step, const std::string& author) {
    const auto wrong = [&](const std::string& problem) {
        return Error::failure((author.empty() ? value["by"].text_or("an easyblock") : author) +
                              " returned an action of kind '" + value["kind"].as_text() + "' in the step " +
                              name_of(step) + ", " + problem);
    };
    if (!value["kind"].is_text())
        throw Error::failure(author + " returned an action without a kind: " + to_json(value));
    Action action;
    std::string fault;
    try {
        if (!read_action(value, action)) throw wrong("which this release of Blocksmith does not know");
    } catch (const TypeError& error) {
        fault = error.what();
    }
    if (const std::string problem = misplacement(action, step); !problem.empty()) throw wrong(problem);
    // A misspelt field is the likelier cause of a missing one.
    if (value.as_dict().contains("allowed_failures"))
        throw wrong("with 'allowed_failures', which only the engine sets");
    if (const auto unknown = unknown_field(value, action))
        throw wrong("with the unknown field " + unknown->place).with_suggestion(unknown->suggestion);
    if (!fault.empty()) {
        const std::string field = fault.substr(0, fault.find(':')), problem = fault.substr(field.size() + 2);
        const bool lacks_text = problem == "it is missing" || problem.starts_with("expected text");
        throw wrong(lacks_text && !value[field].is_list() ? "without text in '" + field + "'"
                                                          : "with a wrong '" + field + "': " + problem);
    }
    if (action.is<action::Extract>() && !action.shell()) {
        for (const std::string& key : field_names<action::ShellCommand>()) {
            if (!value[key].is_none()) throw wrong("with '" + key + "' but no 'command'");
        }
    }
    note_given(value, action);
    return action;
}

}  // namespace blocksmith::engine
