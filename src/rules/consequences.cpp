#include "recipe/parameters.hpp"
#include "recipe/recipe.hpp"
#include "rules/keys.hpp"
#include "rules/rule.hpp"
#include "system/environment.hpp"
#include "system/files.hpp"
#include "system/lists.hpp"

#include <blocksmith/json.hpp>
#include <blocksmith/shell.hpp>

#include <algorithm>

namespace blocksmith::rules {
namespace {

using EditKind = ParameterEdit::Kind;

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

const std::string& filled_text(const Field& field) {
    if (trim(field.text()).empty()) throw field.error("cannot be empty");
    return field.text();
}

Strings filled_texts(const Field& field) {
    Strings texts;
    for (const Field& item : one_or_more(field)) texts.push_back(filled_text(item));
    return texts;
}

std::int64_t at_least(const Field& field, std::int64_t least) {
    if (field.integer() < least) throw field.error("must be at least " + std::to_string(least));
    return field.integer();
}

StepName step_named(const std::string& name, const Field& field, bool StepTraits::*trait) {
    const std::optional<StepName> step = find_step(name);
    if (step && traits_of(*step).*trait) return *step;
    const Strings steps = steps_with(trait);
    const std::string nearest = did_you_mean(name, steps);
    throw field
        .error(step && traits_of(*step).is_handled ? "cannot be: the step " + name + " runs no commands"
                                                   : "names '" + name + "', which is not a step")
        .with_suggestion(nearest.empty() ? "the steps are " + join(steps, ", ") : nearest);
}

/// {from, to}, or a table of those for the entries of a table.
void read_replacements(const Field& field, const Strings& keys, std::vector<ParameterEdit::Replacement>& all) {
    const std::vector<Field> entries = field.entries();
    const auto is_table = [](const Field& entry) { return entry.node().is_table(); };
    if (!entries.empty() && std::ranges::all_of(entries, is_table)) {
        for (const Field& entry : entries) {
            Strings inner = keys;
            inner.push_back(entry.key());
            read_replacements(entry, inner, all);
        }
        return;
    }
    field.allow_keys({"from", "to"});
    if (field.require("from").text().empty()) throw field.require("from").error("cannot be empty");
    all.push_back({keys, field.require("from").text(), field.require("to").text()});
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
        then.allow_keys(names_of(then_keys));
        refuse_choices(then);
        for (const Field& entry : then.entries()) {
            read_parameter_edits(entry);
            read_dependencies(entry);
            read_module(entry);
            read_build(entry);
        }
        if (result_.edits.empty() && result_.did.empty()) throw then.error("asks for nothing");
        std::ranges::stable_sort(result_.edits, {}, &ParameterEdit::kind);
        return std::move(result_);
    }

private:
    void add(EditKind kind, std::string parameter, Value value, Value other = {}) {
        result_.edits.push_back({kind, std::move(parameter), std::move(value), std::move(other)});
    }

    void unset(const std::string& name, const Field& field) {
        if (name == "name" || name == "version" || name == "toolchain") {
            throw field.error("cannot unset '" + name + "': every recipe needs it");
        }
        add(EditKind::unset, name, {});
    }

    void read_parameter_edits(const Field& field) {
        const std::string& key = field.key();
        if (key == "unset") {
            for (const Field& item : one_or_more(field)) unset(parameter_name(item.text(), item), item);
        } else if (key == "add_patches") {
            for (const Field& item : one_or_more(field)) read_patch(item);
        } else if (contains(Strings{"set", "append", "prepend", "replace", "remove"}, key)) {
            for (const Field& entry : field.entries()) read_parameter_edit(key, entry);
        }
    }

    void read_parameter_edit(const std::string& verb, const Field& entry) {
        const std::string name = parameter_name(entry.key(), entry);
        Value value = to_value(entry.node());
        if (verb == "replace") {
            add(EditKind::replace, name, value);
            return read_replacements(entry, {}, result_.edits.back().replacements);
        }
        if (verb == "remove") {
            check_removal(entry);
            return add(EditKind::remove, name, value);
        }
        if (verb == "set") {
            value = canonical(name, value, entry);
            return value.is_none() ? unset(name, entry) : add(EditKind::set, name, value);
        }
        if (!value.is_text() && !value.is_list() && !value.is_dict())
            throw entry.error("must be text, a list or a table");
        const recipe::Parameter* core = recipe::find_core_parameter(name);
        if (core && core->default_value.is_list() && !value.is_list()) value = List{value};
        add(verb == "append" ? EditKind::append : EditKind::prepend, name, canonical(name, value, entry));
    }

    void read_patch(const Field& field) {
        Value patch = to_value(field.node());
        Value checksum;
        if (patch.is_dict()) {
            field.allow_keys(names_of(patch_keys));
            const auto given = field.find("checksum");
            checksum = canonical("checksums", List{given ? to_value(given->node()) : Value()}, field).items().front();
            patch.as_dict().erase("checksum");
        }
        const std::string path =
            absolute_path(join_path(folder_, (patch.is_dict() ? field.require("name") : field).text()));
        if (!is_file(path)) throw field.error("names " + path + ", which is not a file");
        result_.files.push_back(path);
        if (patch.is_dict()) patch.set("name", path);
        add(EditKind::add_patch, "patches",
            canonical("patches", List{patch.is_dict() ? patch : path}, field).items().front(), checksum);
    }

    static Value dependency_in(const Field& field) {
        const Value listed = canonical("dependencies", List{to_value(field.node())}, field);
        if (listed.items().empty()) throw field.error("needs a version");
        return listed.items().front();
    }

    void read_dependencies(const Field& field) {
        const std::string& key = field.key();
        if (key == "add_dependencies" || key == "add_build_dependencies") {
            const char* list = key == "add_dependencies" ? "dependencies" : "builddependencies";
            for (const Field& item : one_or_more(field)) add(EditKind::add_dependency, list, dependency_in(item));
        } else if (key == "drop_dependencies") {
            for (const std::string& name : filled_texts(field)) add(EditKind::drop_dependency, "dependencies", name);
        } else if (key == "move_to_build_dependencies") {
            for (const std::string& name : filled_texts(field)) add(EditKind::move_dependency, "dependencies", name);
        } else if (key == "swap_dependencies") {
            for (const Field& entry : field.entries())
                add(EditKind::swap_dependency, "dependencies", entry.key(), dependency_in(entry));
        }
    }

    static Dict read_variables(const Field& table, bool can_unset) {
        Dict variables;
        for (const Field& entry : table.entries()) {
            if (!is_variable_name(entry.key())) throw entry.error("is not a valid variable name");
            const Value value = to_value(entry.node());
            const bool unsets = can_unset && value == Value(Dict{{"none", true}});
            variables.append(entry.key(), unsets ? Value() : value.is_integer() ? to_display(value) : entry.text());
        }
        return variables;
    }

    void read_module(const Field& field) {
        const std::string& key = field.key();
        if (key == "module_variables") add(EditKind::set, "modextravars", read_variables(field, false));
        if (key == "module_message") add(EditKind::append, "modloadmsg", field.text());
        if (key == "module_lua_footer") add(EditKind::append, "modluafooter", field.text());
        if (key == "hidden") add(EditKind::set, key, field.boolean());
        if (key == "module_thread_limits") {
            add(EditKind::set, key, field.node().scalar.is_bool() ? Value(field.boolean()) : Value(at_least(field, 1)));
        }
    }

    void read_build(const Field& field) {
        const std::string& key = field.key();
        Strings& did = result_.did;
        resolve::BuildRequests& build = result_.build;
        if (key == "environment") {
            decode_into(read_variables(field, true), build.environment);
            for (const auto& [name, text] : build.environment) did.push_back((text ? "set $" : "unset $") + name);
        } else if (key == "optarch") {
            build.settings.emplace_back(key, filled_text(field));
            did.push_back("set --optarch to " + field.text());
        } else if (key == "divide_parallel") {
            did.push_back("divide the cores by " + std::to_string(build.divide_parallel.emplace(at_least(field, 1))));
        } else if (key == "max_parallel") {
            did.push_back("cap the jobs at " + std::to_string(build.max_parallel.emplace(at_least(field, 1))));
        } else if (key == "memory_per_job_mib") {
            did.push_back("give each job " + std::to_string(build.memory_per_job_mib.emplace(at_least(field, 1))) +
                          " MiB");
        } else if (key == "allow_failures") {
            did.push_back("allow test failures: " + std::to_string(build.allow_failures.emplace(at_least(field, 0))));
        } else if (key == "exclude_tests") {
            for (const std::string& test : build.exclude_tests = filled_texts(field)) did.push_back("exclude " + test);
        } else if (key == "known_failures") {
            for (const std::string& test : build.known_failures = filled_texts(field))
                did.push_back("expect the failure of " + test);
        } else if (key == "test_time_limit_seconds") {
            did.push_back("give each test " +
                          std::to_string(build.test_time_limit_seconds.emplace(at_least(field, 1))) + " s");
        } else if (key == "include_tests") {
            for (const std::string& test : build.include_tests = filled_texts(field))
                did.push_back("bring back " + test);
        } else if (key == "before" || key == "after") {
            for (const Field& entry : field.entries()) {
                step_named(entry.key(), entry, &StepTraits::acts);
                Strings& commands = (key == "before" ? build.before : build.after)[entry.key()];
                for (const std::string& command : commands = filled_texts(entry))
                    did.push_back(join_words({key, entry.key() + ", run", command}));
            }
        } else if (key == "refuse") {
            if (trim(field.text()).empty()) throw field.error("needs a message");
            build.refuse = field.text();
            did.emplace_back("refuse the build");
        }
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

/// The files in `folder` that the words of a shell command name, and those of a command in quotes.
Strings files_named_in(std::string command, const std::string& folder) {
    std::ranges::replace_if(
        command, [](char c) { return contains(";&|<>()=", std::string_view(&c, 1)); }, ' ');
    Strings files;
    for (const std::string& written : split_command(command)) {
        const std::string word = scan_shell(written).unquoted, path = absolute_path(join_path(folder, word));
        if (is_within(path, folder) && is_file(path)) {
            files.push_back(path);
        } else if (word != written) {
            append(files, files_named_in(word, folder));
        }
    }
    return files;
}

}  // namespace

Consequences read_consequences(const Field& then, const std::string& folder) {
    return Reader(folder).read(then);
}

Consequences read_script(const Field& script, const std::string& folder) {
    const std::string& command = script.require("command").text();
    if (trim(command).empty()) throw script.require("command").error("cannot be empty");
    resolve::ScriptHook hook{command, folder};
    for (const Field& step : one_or_more(script.require("steps")))
        hook.steps.push_back(step_named(step.text(), step, &StepTraits::is_handled));
    hook.time_limit_seconds = time_limit_of(script);
    return {.build = {.script = hook},
            .did = {"let " + command + " edit the actions of " + join(encode(hook.steps).texts(), ", ")},
            .files = files_named_in(command, folder)};
}

}  // namespace blocksmith::rules
