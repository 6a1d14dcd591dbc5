#include "engine/resume/tracker.hpp"

#include "system/digest.hpp"
#include "system/files.hpp"
#include "system/lists.hpp"
#include "system/pattern.hpp"

#include <blocksmith/json.hpp>

#include <sys/stat.h>

namespace blocksmith::engine {
namespace {

constexpr std::size_t longest_text = 4096;

std::string short_digest(std::string_view text) {
    return sha256_of_text(text).substr(0, 12);
}

// When each loaded package was installed. Its folder's own time would change with every file that Python caches.
std::map<std::string, std::string> installs_in(const Environment& loaded) {
    std::map<std::string, std::string> installs;
    for (const auto& [name, root] : loaded) {
        if (!name.starts_with("EBROOT")) continue;
        struct stat status {};
        const bool is_dated = stat(join_path(root, ".blocksmith/manifest.jsonl").c_str(), &status) == 0 ||
                              stat(join_path(root, "easybuild").c_str(), &status) == 0;
        installs.emplace(
            root, is_dated ? std::to_string(status.st_mtim.tv_sec) + "." + std::to_string(status.st_mtim.tv_nsec) : "");
    }
    return installs;
}

std::string without_jobs(const std::string& text) {
    static const Pattern jobs(R"((\B-j|--jobs|--local_test_jobs|--parallel)[= ]?\d+)");
    return jobs.replace_all(text, "\\1");
}

bool is_same(const Value& then, const Value& now) {
    return then == now ||
           (then.is_text() && now.is_text() && without_jobs(then.as_text()) == without_jobs(now.as_text()));
}

std::string texts_with_secrets(const Value& value, const Redactor& redactor) {
    if (value.is_text()) return redactor.redact(value.as_text()) == value.as_text() ? "" : value.as_text() + "\n";
    std::string texts;
    for (const Value& item : value.is_list() ? value.as_list() : List()) texts += texts_with_secrets(item, redactor);
    for (const Entry& entry : value.is_dict() ? value.as_dict() : Dict())
        texts += texts_with_secrets(entry.value, redactor);
    return texts;
}

Strings keys_of_both(Dict one, const Dict& other) {
    one.update(other);
    return one.keys();
}

std::string in_ticks(const Value& value) {
    return value.is_none() ? "unset" : "`" + std::string(trim(to_display(value))) + "`";
}

Action without_remarks(const Action& action) {
    Action plain{.kind = action.kind,
                 .may_fail = action.may_fail,
                 .always = action.always,
                 .once = action.once,
                 .given = action.given};
    for (const char* remark : {"id", "why", "by", "edited_by", "jobs", "shares_jobs"}) plain.given.erase(remark);
    if (action::ShellCommand* shell = plain.shell()) {
        shell->jobs = 0;
        shell->shares_jobs = false;
    }
    return plain;
}

// Another node has other GPUs.
bool selects_gpus(const std::string& variable) {
    return matches_any({"BLOCKSMITH_GPU*", "*_VISIBLE_DEVICES"}, variable);
}

bool counts_threads_or_jobs(const std::string& variable) {
    return matches_any({"*THREADS", "*THREAD_LIMIT", "*THREAD_COUNT", "*JOBS", "*PROCS", "*CORES", "*CPUS",
                        "*CPU_COUNT", "*TASKS", "*WORKERS", "*PARALLEL_LEVEL"},
                       variable);
}

/// Those that the action sets or runs with, and that may bear on the result of a test.
Dict telling_variables(const Action& action) {
    Dict all = action.shell() ? action.shell()->env : Dict(), telling;
    if (const auto* set = action.as<action::SetVariable>()) all.set(set->name, set->value);
    for (const auto& [name, value] : all) {
        if (!selects_gpus(name) && !(counts_threads_or_jobs(name) && parse_integer(to_display(value))))
            telling.set(name, value);
    }
    return telling;
}

std::string changed_variable(const Dict& then, const Dict& now, bool any_number) {
    for (const std::string& name : keys_of_both(then, now)) {
        const Value &before = then[name], &after = now[name];
        if (is_same(before, after) || (any_number && parse_integer(before.text_or()) && parse_integer(after.text_or())))
            continue;
        return "the variable " + name + " was " + in_ticks(before) + " and is now " + in_ticks(after);
    }
    return {};
}

}  // namespace

std::optional<StepIdentity> Tracker::begin(const StepStart& step, const Job& job) {
    unit_ = step.place.extension.value_or("") + "/" + step.place.component.value_or("");
    count_ = 0;
    askings_.clear();
    history_.clear();
    if (!traits_of(step.name).is_traced) return std::nullopt;
    const std::string key = name_of(step.name) + "/" + unit_ + "/" + std::to_string(step.place.iteration);
    return StepIdentity{key + "/" + std::to_string(visits_[key]++),
                        step.name,
                        step.place,
                        {step.parallel, job.host.cores, job.node.memory_mib, job.host.memory_mib},
                        step.name == StepName::extract ? sources_[unit_] : Dict()};
}

void Tracker::add_file(const action::Fetch& fetch, const sources::Obtained& file) {
    const std::string name = base_name(fetch.name), digest = file.sha256.substr(0, 12);
    if (fetch.role == action::Role::source) sources_[unit_].set(name, digest);
    files_[file.path] = name + " (sha256 " + digest + ")";
}

std::string Tracker::key_of(const Look& look) {
    const auto key_for = [&](const Value& asked) {
        return std::to_string(count_) + "/" + short_digest(to_json(asked));
    };
    // Each extension asks for the same search paths.
    if (const auto* search = std::get_if<look::SearchPaths>(&look.question))
        return key_for(List{search->path, search->pattern, encode(search->needs)});
    Dict asked = encode_tagged("ask", look.question);
    if (!look.directory.empty()) asked.set("directory", look.directory);
    const std::string key = key_for(asked);
    return key + "/" + std::to_string(askings_[key]++);
}

Fingerprint Tracker::fingerprint(const Action& action, const std::optional<Environment>& loaded) const {
    Fingerprint print{without_remarks(action)};
    if (auto* test = print.action.as<action::Test>()) test->shell.command = test->_command;
    // A patch is the same wherever it was found.
    change_paths(print.action, [&](std::string& path) {
        if (const auto file = files_.find(path); file != files_.end()) path = file->second;
    });
    if (auto* write = print.action.as<action::Write>(); write && write->text.size() > longest_text)
        write->text = "text with the digest " + short_digest(write->text);
    if (loaded) print.installs = installs_in(*loaded);
    const Value fields = encode(print);
    if (const std::string hidden = texts_with_secrets(fields, redactor_); !hidden.empty()) {
        print = decode<Fingerprint>(redactor_.redact(fields));
        print.secrets = sha256_of_text(without_jobs(hidden));
    }
    return print;
}

std::string Tracker::name_suite(const Action& action) {
    static const Pattern number(R"((?:\b|(?<=-[a-z]))\d+\b)");
    const auto* test = action.as<action::Test>();
    Strings parts{test ? join_words({test->runner, test->_command, join(test->targets, " ")})
                       : describe_action(action)};
    if (const action::ShellCommand* shell = action.shell()) {
        parts.push_back(shell->directory);
        // Parts on other nodes have other GPUs, and a node with other cores other thread limits.
        for (const auto& [name, value] : shell->env) {
            const std::string text = to_display(value);
            if (!selects_gpus(name) && !parse_integer(text)) parts.push_back(join({name, text}, "="));
        }
    }
    const std::string own = number.replace_all(redactor_.redact(join(parts, "\n")), "0") + (test ? test->suite : "");
    if (!test) return history_ = sha256_of_text(history_ + own);
    // Suites do not bear on each other, but two may be alike.
    return short_digest(history_ + own) + "-" + std::to_string(askings_[own]++);
}

std::string results_of_step(const std::string& work_dir, const StepIdentity& step) {
    return join_path(all_results(work_dir), short_digest(step.key));
}

bool runs_every_time(const Action& action) {
    return action.is<action::LoadModules, action::WrapCompilers>();
}

bool is_traced(const Action& action) {
    return !action.is<action::Say>();
}

std::string name_of_action(const Action& action) {
    return (action.shell() ? "the command " : "the action ") + in_ticks(describe_action(action));
}

bool has_other_command(const Action& then, const Action& now) {
    return then.shell() && now.shell() && !is_same(then.shell()->command, now.shell()->command);
}

bool has_other_variables(const Action& then, const Action& now) {
    return !changed_variable(telling_variables(then), telling_variables(now), false).empty();
}

std::string difference(const Fingerprint& then, const Fingerprint& now, bool any_number) {
    const Action &before = then.action, &after = now.action;
    if (before.kind.index() != after.kind.index() || !is_same(describe_action(before), describe_action(after)))
        return name_of_action(before) + " is now " + in_ticks(describe_action(after));
    const auto variables = [](const Action& action) { return action.shell() ? action.shell()->env : Dict(); };
    if (std::string what = changed_variable(variables(before), variables(after), any_number); !what.empty())
        return what;
    if (after.is<action::Test>() && has_other_variables(before, after))
        return changed_variable(telling_variables(before), telling_variables(after), false);
    for (const auto& [one, other] : {std::pair{&then, &now}, {&now, &then}}) {
        for (const auto& [root, time] : one->installs) {
            if (!other->installs.contains(root) || other->installs.at(root) != time)
                return "the dependency in " + root + " was replaced";
        }
    }
    if (then.secrets != now.secrets) return "a secret of " + name_of_action(before) + " has changed";
    // Field by field, whatever the kind, to name the one that differs.
    static const Strings settled = {"env", "exclusions", "allowed_failures", "known_failures", "time_limit"};
    const Value old_fields = encode(before), fields = encode(after);
    for (const std::string& name : keys_of_both(old_fields.as_dict(), fields.as_dict())) {
        if (!contains(settled, name) && !is_same(old_fields[name], fields[name]))
            return name_of_action(before) + " has another '" + name + "'";
    }
    return {};
}

}  // namespace blocksmith::engine
