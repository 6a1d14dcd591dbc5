#include "plugins/catalog.hpp"
#include "recipe/parameters.hpp"
#include "recipe/recipe.hpp"
#include "rules/changes.hpp"
#include "rules/condition.hpp"
#include "rules/keys.hpp"
#include "system/environment.hpp"
#include "system/files.hpp"

#include <blocksmith/json.hpp>

#include <algorithm>

namespace blocksmith::rules {
namespace {

using Kind = Change::Kind;

constexpr double default_time_limit_seconds = 30;
constexpr double longest_time_limit_seconds = 24 * 60 * 60;

void refuse_choices(const Field& field) {
    if (field.node().find("by_arch")) {
        throw field.error("cannot use by_arch").with_suggestion("write one rule for each cpu.arch");
    }
    if (field.node().shape == Node::Shape::scalar) return;
    for (const Field& part : field.node().is_table() ? field.entries() : field.items()) refuse_choices(part);
}

Value canonical(const std::string& parameter, const Value& value, const Field& field) {
    // Alone, hidden dependencies would be refused for not repeating others.
    const std::string name = parameter == "hiddendependencies" ? "dependencies" : parameter;
    Value result;
    auto problem = catch_error([&] { result = recipe::canonical_parameters({{name, value}})[name]; });
    if (!problem) return result;
    problem->position = field.position();
    throw Error(std::move(*problem));
}

std::vector<Field> one_or_more(const Field& field) {
    if (!field.node().is_sequence()) return {field};
    if (field.items().empty()) throw field.error("cannot be empty");
    return field.items();
}

Strings filled_texts(const Field& field) {
    Strings texts;
    for (const Field& item : one_or_more(field)) {
        if (trim(item.text()).empty()) throw item.error("cannot be empty");
        texts.push_back(item.text());
    }
    return texts;
}

std::int64_t at_least(const Field& field, std::int64_t least) {
    if (field.integer() < least) throw field.error("must be at least " + std::to_string(least));
    return field.integer();
}

void check_step(const std::string& step, const Field& field, bool must_act) {
    const Strings steps = must_act ? acting_steps() : plugins::step_names();
    if (contains(steps, step)) return;
    const std::string nearest = did_you_mean(step, steps);
    throw field
        .error(contains(plugins::step_names(), step) ? "cannot be: the step " + step + " runs no commands"
                                                     : "names '" + step + "', which is no step")
        .with_suggestion(nearest.empty() ? "the steps are " + join(steps, ", ") : nearest);
}

/// {from, to}, or a table of those for the entries of a table.
void check_replacement(const Field& field) {
    const std::vector<Field> entries = field.entries();
    const auto is_table = [](const Field& entry) { return entry.node().is_table(); };
    if (!entries.empty() && std::all_of(entries.begin(), entries.end(), is_table)) {
        for (const Field& entry : entries) check_replacement(entry);
        return;
    }
    field.allow_keys({"from", "to"});
    if (field.require("from").text().empty()) throw field.require("from").error("cannot be empty");
    field.require("to").text();
}

void check_removal(const Field& field) {
    if (!field.node().is_table()) {
        filled_texts(field);
        return;
    }
    for (const Field& entry : field.entries()) check_removal(entry);
}

class Reader {
public:
    explicit Reader(std::string folder) : folder_(std::move(folder)) {}

    Consequences read(const Field& then) {
        then.allow_keys(names_of(change_keys));
        refuse_choices(then);
        for (const Field& entry : then.entries()) {
            read_parameter_changes(entry);
            read_dependencies(entry);
            read_module(entry);
            read_build(entry);
        }
        if (result_.changes.empty() && result_.did.empty()) throw then.error("asks for nothing");
        std::stable_sort(result_.changes.begin(), result_.changes.end(),
                         [](const Change& left, const Change& right) { return left.kind < right.kind; });
        return std::move(result_);
    }

private:
    void add(Kind kind, std::string parameter, Value value, Value other = {}) {
        result_.changes.push_back({kind, std::move(parameter), std::move(value), std::move(other)});
    }

    void unset(const std::string& name, const Field& field) {
        if (name == "name" || name == "version" || name == "toolchain") {
            throw field.error("cannot unset '" + name + "': every recipe needs it");
        }
        add(Kind::unset, name, {});
    }

    void read_parameter_changes(const Field& field) {
        const std::string& key = field.key();
        if (key == "unset") {
            for (const Field& item : one_or_more(field)) unset(parameter_name(item.text(), item), item);
        } else if (key == "add_patches") {
            for (const Field& item : one_or_more(field)) read_patch(item);
        } else if (contains(Strings{"set", "append", "prepend", "replace", "remove"}, key)) {
            for (const Field& entry : field.entries()) read_parameter_change(key, entry);
        }
    }

    void read_parameter_change(const std::string& verb, const Field& entry) {
        const std::string name = parameter_name(entry.key(), entry);
        Value value = to_value(entry.node());
        if (verb == "replace") {
            check_replacement(entry);
            return add(Kind::replace, name, value);
        }
        if (verb == "remove") {
            check_removal(entry);
            return add(Kind::remove, name, value);
        }
        if (verb == "set") {
            value = canonical(name, value, entry);
            return value.is_none() ? unset(name, entry) : add(Kind::set, name, value);
        }
        if (!value.is_text() && !value.is_list() && !value.is_dict())
            throw entry.error("must be text, a list or a table");
        const recipe::Parameter* core = recipe::find_core_parameter(name);
        if (core && core->default_value.is_list() && !value.is_list()) value = List{value};
        add(verb == "append" ? Kind::append : Kind::prepend, name, canonical(name, value, entry));
    }

    void read_patch(const Field& field) {
        Value patch = to_value(field.node());
        Value checksum;
        if (patch.is_dict()) {
            field.allow_keys(names_of(patch_keys));
            checksum = canonical("checksums", List{patch["checksum"]}, field).items().front();
            patch.as_dict().erase("checksum");
        }
        const std::string path =
            absolute_path(join_path(folder_, (patch.is_dict() ? field.require("name") : field).text()));
        if (!is_file(path)) throw field.error("names " + path + ", which is no file");
        result_.files.push_back(path);
        if (patch.is_dict()) patch.set("name", path);
        add(Kind::add_patch, "patches",
            canonical("patches", List{patch.is_dict() ? patch : path}, field).items().front(), checksum);
    }

    static Value dependency_in(const Value& written, const Field& field) {
        const Value listed = canonical("dependencies", List{written}, field);
        if (listed.items().empty()) throw field.error("needs a version");
        return listed.items().front();
    }

    void read_dependencies(const Field& field) {
        const std::string& key = field.key();
        if (key == "add_dependencies" || key == "add_build_dependencies") {
            for (const Field& item : one_or_more(field)) {
                add(Kind::add_dependency, key == "add_dependencies" ? "dependencies" : "builddependencies",
                    dependency_in(to_value(item.node()), item));
            }
        } else if (key == "drop_dependencies") {
            for (const std::string& name : filled_texts(field)) add(Kind::drop_dependency, "dependencies", name);
        } else if (key == "swap_dependencies") {
            for (const Field& entry : field.entries()) {
                add(Kind::swap_dependency, "dependencies", entry.key(), dependency_in(to_value(entry.node()), entry));
            }
        }
    }

    static Dict read_variables(const Field& table, bool can_unset) {
        Dict variables;
        for (const Field& entry : table.entries()) {
            if (!is_variable_name(entry.key())) throw entry.error("is no variable's name");
            const Value value = to_value(entry.node());
            const bool unsets = can_unset && value == Value(Dict{{"none", true}});
            variables.append(entry.key(), unsets ? Value() : value.is_integer() ? to_display(value) : entry.text());
        }
        return variables;
    }

    void read_module(const Field& field) {
        const std::string& key = field.key();
        if (key == "module_variables") add(Kind::set, "modextravars", read_variables(field, false));
        if (key == "module_message") add(Kind::append, "modloadmsg", field.text());
        if (key == "module_lua_footer") add(Kind::append, "modluafooter", field.text());
        if (key == "hidden") add(Kind::set, key, field.boolean());
        if (key == "module_thread_limits") {
            add(Kind::set, key, field.node().scalar.is_bool() ? Value(field.boolean()) : Value(at_least(field, 1)));
        }
    }

    void read_build(const Field& field) {
        const std::string& key = field.key();
        Strings& did = result_.did;
        Value value;
        if (key == "environment") {
            value = read_variables(field, true);
            for (const auto& [name, text] : value.as_dict())
                did.push_back((text.is_none() ? "unset $" : "set $") + name);
        } else if (key == "max_parallel") {
            value = at_least(field, 1);
            did.push_back("cap the jobs at " + to_display(value));
        } else if (key == "memory_per_job_mib") {
            value = at_least(field, 1);
            did.push_back("give each job " + to_display(value) + " MiB");
        } else if (key == "allow_failures") {
            value = at_least(field, 0);
            did.push_back("allow test failures: " + to_display(value));
        } else if (key == "exclude_tests" || key == "include_tests") {
            value = filled_texts(field);
            for (const std::string& test : value.texts())
                did.push_back((key == "exclude_tests" ? "exclude " : "bring back ") + test);
        } else if (key == "before" || key == "after") {
            for (const Field& entry : field.entries()) {
                check_step(entry.key(), entry, true);
                const Strings commands = value.set(entry.key(), filled_texts(entry)).texts();
                for (const std::string& command : commands)
                    did.push_back(join_words({key, entry.key() + ", run", command}));
            }
        } else if (key == "refuse") {
            if (trim(field.text()).empty()) throw field.error("needs a message");
            value = field.text();
            did.emplace_back("refuse the build");
        }
        if (!value.is_none()) result_.for_worker.set(key, value);
    }

    std::string folder_;
    Consequences result_;
};

double time_limit_of(const Field& script) {
    const auto field = script.find("time_limit_seconds");
    if (!field) return default_time_limit_seconds;
    const Value& limit = field->node().scalar;
    const double seconds = limit.is_real() ? limit.as_real() : static_cast<double>(field->integer());
    if (seconds > 0 && seconds <= longest_time_limit_seconds) return seconds;
    throw field->error("must be above 0, and at most a day");
}

/// The files in `folder` that the words of a shell command name.
Strings files_named_in(std::string command, const std::string& folder) {
    std::replace_if(
        command.begin(), command.end(), [](char c) { return contains("\"';&|<>()", std::string_view(&c, 1)); }, ' ');
    Strings files;
    for (const std::string& word : split_words(command)) {
        const std::string path = absolute_path(join_path(folder, word));
        if (is_within(path, folder) && is_file(path)) files.push_back(path);
    }
    return files;
}

}  // namespace

Strings acting_steps() {
    Strings steps = plugins::step_names();
    std::erase_if(steps, [](const auto& name) { return contains(Strings{"amend", "check", "module"}, name); });
    return steps;
}

Consequences read_consequences(const Field& then, const std::string& folder) {
    return Reader(folder).read(then);
}

Consequences read_script(const Field& script, const std::string& folder) {
    const std::string& command = script.require("command").text();
    if (trim(command).empty()) throw script.require("command").error("cannot be empty");
    Strings steps;
    for (const Field& step : one_or_more(script.require("steps"))) {
        check_step(step.text(), step, false);
        steps.push_back(step.text());
    }
    const Dict entry{
        {"command", command}, {"directory", folder}, {"steps", steps}, {"time_limit_seconds", time_limit_of(script)}};
    return {.for_worker = {{"script", entry}},
            .did = {"let " + command + " edit the actions of " + join(steps, ", ")},
            .files = files_named_in(command, folder)};
}

}  // namespace blocksmith::rules
