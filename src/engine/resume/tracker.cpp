#include "engine/resume/tracker.hpp"

#include "engine/actions/actions.hpp"
#include "system/digest.hpp"
#include "system/files.hpp"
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
Dict installs_in(const Environment& loaded) {
    Dict installs;
    for (const auto& [name, root] : loaded) {
        if (!name.starts_with("EBROOT")) continue;
        struct stat status {};
        const bool is_dated = stat(join_path(root, ".blocksmith/manifest.jsonl").c_str(), &status) == 0 ||
                              stat(join_path(root, "easybuild").c_str(), &status) == 0;
        installs.set(
            root, is_dated ? std::to_string(status.st_mtim.tv_sec) + "." + std::to_string(status.st_mtim.tv_nsec) : "");
    }
    return installs;
}

std::string without_jobs(const std::string& text) {
    static const Pattern jobs(R"((\B-j|--jobs|--parallel)[= ]?\d+)");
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

Strings keys_of_both(const Value& one, const Value& other) {
    Dict both = one.entries();
    both.update(other.entries());
    return both.keys();
}

std::string in_ticks(const Value& value) {
    return value.is_none() ? "unset" : "`" + std::string(trim(to_display(value))) + "`";
}

}  // namespace

Value Tracker::begin(const Value& step, const Job& job) {
    static const Strings untraced = {"amend", "check", "fetch", "module", "sanitycheck", "probes"};
    unit_ = step["extension"].text_or() + "/" + step["component"].text_or();
    count_ = 0;
    askings_.clear();
    const std::string& name = step["name"].as_text();
    if (contains(untraced, name)) return {};
    const std::string key = name + "/" + unit_ + "/" + to_json(step["iteration"]);
    return Dict{{"key", key + "/" + std::to_string(visits_[key]++)},
                {"name", name},
                {"extension", step["extension"]},
                {"component", step["component"]},
                {"iteration", step["iteration"]},
                {"budget", Dict{{"parallel", step["parallel"]},
                                {"memory_mib", job.node.memory_mib},
                                {"host_cores", job.host.cores},
                                {"host_memory_mib", job.host.memory_mib}}},
                {"sources", name == "extract" ? sources_[unit_] : Dict()}};
}

void Tracker::add_file(const Value& action, const Value& file) {
    const std::string name = base_name(action["name"].as_text()), digest = file["sha256"].text_or().substr(0, 12);
    if (action["role"] == "source") sources_[unit_].set(name, digest);
    files_[file["path"].as_text()] = name + " (sha256 " + digest + ")";
}

std::string Tracker::key_of(const Value& query) {
    // Each extension asks for the same search paths, under an id of its own.
    const bool is_search = query["ask"] == "search_paths";
    const Value asked = is_search ? List{query["path"], query["pattern"], query["needs"]} : query;
    const std::string key = std::to_string(count_) + "/" + short_digest(to_json(asked));
    return is_search ? key : key + "/" + std::to_string(askings_[key]++);
}

Value Tracker::fingerprint(const Value& action, const std::optional<Environment>& loaded) const {
    static const Strings remarks = {"id", "why", "by", "edited_by", "jobs", "shares_jobs"};
    Dict fields;
    for (const auto& [name, value] : action.entries()) {
        if (!name.starts_with('_') && !contains(remarks, name)) fields.append(name, value);
    }
    if (action["kind"] == "test") fields.set("command", action["_command"]);
    // A patch is the same wherever it was found.
    for (const char* name : {"path", "from"}) {
        if (const auto file = files_.find(action[name].text_or()); file != files_.end()) fields.set(name, file->second);
    }
    if (fields["text"].text_or().size() > longest_text)
        fields.set("text", "text with the digest " + short_digest(fields["text"].as_text()));
    if (loaded) fields.set("installs", installs_in(*loaded));
    if (const std::string hidden = texts_with_secrets(fields, redactor_); !hidden.empty()) {
        fields = redactor_.redact(Value(fields)).as_dict();
        fields.set("secrets", sha256_of_text(without_jobs(hidden)));
    }
    return fields;
}

bool runs_every_time(const Value& action) {
    return action["kind"] == "load_modules" || action["kind"] == "wrap_compilers";
}

bool is_traced(const Value& action) {
    return action["kind"] != "say";
}

std::string name_of_action(const Value& fingerprint) {
    return (fingerprint["command"].is_text() ? "the command " : "the action ") + in_ticks(describe_action(fingerprint));
}

std::string difference(const Value& then, const Value& now, bool any_number) {
    if (then["kind"] != now["kind"] || !is_same(describe_action(then), describe_action(now)))
        return name_of_action(then) + " is now " + in_ticks(describe_action(now));
    for (const std::string& name : keys_of_both(then["env"], now["env"])) {
        const Value &before = then["env"][name], &after = now["env"][name];
        if (is_same(before, after) || (any_number && parse_integer(before.text_or()) && parse_integer(after.text_or())))
            continue;
        return "the variable " + name + " was " + in_ticks(before) + " and is now " + in_ticks(after);
    }
    for (const std::string& root : keys_of_both(then["installs"], now["installs"])) {
        if (then["installs"][root] != now["installs"][root]) return "the dependency in " + root + " was replaced";
    }
    if (then["secrets"] != now["secrets"]) return "a secret of " + name_of_action(then) + " has changed";
    static const Strings settled = {"env", "installs", "exclusions", "allowed_failures"};
    for (const std::string& name : keys_of_both(then, now)) {
        if (!contains(settled, name) && !is_same(then[name], now[name]))
            return name_of_action(then) + " has another '" + name + "'";
    }
    return {};
}

}  // namespace blocksmith::engine
