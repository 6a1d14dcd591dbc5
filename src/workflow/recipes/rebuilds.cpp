#include "store/place.hpp"
#include "system/cache.hpp"
#include "system/digest.hpp"
#include "system/files.hpp"
#include "workflow/recipes/stack.hpp"

#include <blocksmith/json.hpp>

#include <sys/stat.h>

#include <algorithm>
#include <map>
#include <random>
#include <set>

// A rebuilt package looks like one that is still to be rebuilt. So a run notes which installs it set out to replace,
// and the run that resumes it sees which of them have been.

namespace blocksmith::workflow {
namespace {

constexpr int note_format = 1;

/// Differs for each build, and is the same again once a failed one was undone.
std::string stamp_of(const store::Place& place) {
    for (const std::string& path : {join_path(place.record_dir(), "manifest.jsonl"),
                                    join_path(place.install_dir, "easybuild"), place.module_file}) {
        if (struct stat status{}; stat(path.c_str(), &status) == 0)
            return std::to_string(status.st_mtim.tv_sec) + "." + std::to_string(status.st_mtim.tv_nsec);
    }
    return {};
}

Dict settings_to_note(const Settings& settings) {
    Dict values;
    for (const SettingKey key : settings_with(Trait::affects_result | Trait::lenient))
        values.append(key->name, settings.value(key));
    return values;
}

Strings differing_options(const Value& noted, const Dict& now) {
    Strings options;
    for (const auto& [name, value] : now) {
        if (noted[name] != value && !(setting_named(name).is(Trait::lenient) && value.truthy()))
            options.push_back("--" + name);
    }
    return options;
}

/// What the last run that set out to build a module has left in the cache.
struct StoredNote {
    int format = note_format;
    std::string run;
    std::string stamp;  ///< of the install before that run
    Value settings;
    BLOCKSMITH_FIELDS(required(format), run, stamp, settings)
};

struct Note {
    std::string file;
    std::string stamp;       ///< of the install as it is now
    StoredNote stored;       ///< with an empty `run` if there is none
    bool was_built = false;  ///< since then
};

Note note_on(const plan::Node& node, const Invocation& invocation) {
    const store::Place place = store::place_of(invocation.settings, node.package->install_subdir, node.module);
    Note note{.stamp = stamp_of(place)};
    // Without a note, a package is only built once more.
    catch_error([&] {
        note.file = join_path(private_cache(invocation.environment, "rebuilds"), sha256_of_text(place.module_file));
        const auto stored = decode<StoredNote>(parse_json(read_file(note.file)));
        if (stored.format != note_format) return;
        note.stored = stored;
        note.was_built = stored.stamp != note.stamp && node.state != plan::State::missing;
    });
    return note;
}

std::vector<std::size_t> named_builds(const plan::Plan& plan, const InvocationOf& invocation_of) {
    std::vector<std::size_t> indices;
    bool rebuilds = false;
    for (std::size_t index = 0; index < plan.nodes.size(); ++index) {
        const plan::Node& node = plan.nodes[index];
        if (!node.requested || !node.build) continue;
        const Settings& settings = invocation_of(node.module).settings;
        if (settings[setting::module_only] || settings[setting::sanity_check_only]) continue;
        indices.push_back(index);
        rebuilds = rebuilds || settings[setting::rebuild] || settings[setting::skip];
    }
    return rebuilds && indices.size() > 1 ? indices : std::vector<std::size_t>();
}

}  // namespace

void continue_rebuilds(plan::Plan& plan, const InvocationOf& invocation_of) {
    std::map<std::size_t, Note> notes;
    std::set<std::string> unfinished_runs;
    bool resumes = false;
    for (const std::size_t index : named_builds(plan, invocation_of)) {
        const Invocation& invocation = invocation_of(plan.nodes[index].module);
        const Note& note = notes[index] = note_on(plan.nodes[index], invocation);
        if (!note.stored.run.empty() && !note.was_built) unfinished_runs.insert(note.stored.run);
        resumes = resumes || invocation.settings[setting::resume];
    }
    if (notes.empty()) return;
    if (!resumes) unfinished_runs.clear();
    std::random_device random;
    const std::string run =
        unfinished_runs.empty() ? std::to_string(random()) + "-" + std::to_string(random()) : *unfinished_runs.begin();

    std::vector<bool> is_renewed(plan.nodes.size());  // itself, or something that it needs
    for (std::size_t index = 0; index < plan.nodes.size(); ++index) {
        plan::Node& node = plan.nodes[index];
        const bool waits = std::ranges::any_of(node.needs, [&](std::size_t need) { return is_renewed[need]; });
        if (const auto found = notes.find(index); found != notes.end()) {
            const Note& note = found->second;
            const Dict settings = settings_to_note(invocation_of(node.module).settings);
            const Strings options = differing_options(note.stored.settings, settings);
            const bool is_finished =
                note.was_built && unfinished_runs.contains(note.stored.run) && !waits && node.changes.empty();
            node.build = !is_finished || !options.empty();
            if (is_finished) {
                const std::string verdict =
                    node.build ? " is built again: the resumed run has built it with another " + join(options, ", ")
                               : " is left as it is: the resumed run has built it";
                plan.findings.push_back(
                    {Severity::note, "already-rebuilt", node.module + verdict, {node.package->recipe.file}});
            }
            const StoredNote noted{note_format, run, node.build ? note.stamp : "",
                                   node.build ? Value(settings) : note.stored.settings};
            if (!note.file.empty()) catch_error([&] { write_file(note.file, to_json(encode(noted))); });
        }
        is_renewed[index] = node.build || waits;
    }
}

}  // namespace blocksmith::workflow
