#include "cli/building/rebuilds.hpp"

#include "settings/catalog.hpp"
#include "store/place.hpp"
#include "system/cache.hpp"
#include "system/digest.hpp"
#include "system/files.hpp"

#include <blocksmith/json.hpp>

#include <sys/stat.h>

#include <algorithm>
#include <map>
#include <random>
#include <set>

namespace blocksmith::cli {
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

/// The settings that change an install although its recipe and rules stay the same.
bool shapes_install(const SettingSpec& spec) {
    static const Strings groups{"Dependencies", "Hardware", "Compilers", "Modules"};
    static const Strings but =
        split_words("robot easystack parallel moduleclasses update-modules-tool-cache module-cache-dir");
    static const Strings also = split_words(
        "rpath keep-env toolchain-paths skip skip-extensions env-for-shebang umask group "
        "group-writable-installdir read-only-installdir set-gid-bit sticky-bit");
    return contains(also, spec.name) || (contains(groups, spec.group) && !contains(but, spec.name));
}

/// A build that went without one of these is still good with it, but not the reverse.
bool is_lenient(std::string_view name) {
    static const Strings names =
        split_words("skip-test-step skip-test-cases skip-sanity-check ignore-test-failure ignore-checksums");
    return contains(names, name);
}

Dict settings_to_note(const Settings& settings) {
    Dict values;
    for (const SettingSpec& spec : setting_specs()) {
        if (shapes_install(spec) || is_lenient(spec.name)) values.append(spec.name, settings.get(spec.name));
    }
    return values;
}

Strings changed_options(const Value& noted, const Dict& now) {
    Strings options;
    for (const auto& [name, value] : now) {
        if (noted[name] != value && !(is_lenient(name) && value.truthy())) options.push_back("--" + name);
    }
    return options;
}

struct Note {
    std::string file;
    std::string stamp;       ///< of the install as it is now
    std::string run;         ///< the last that set out to build it; empty if none did
    bool was_built = false;  ///< since then
    Value settings;          ///< of that run
};

Note note_on(const plan::Node& node, const Invocation& call) {
    const store::Place place = store::place_of(call.settings, node.package->install_subdir, node.module);
    Note note{.stamp = stamp_of(place)};
    // Without a note, a package is only built once more.
    catch_error([&] {
        note.file = join_path(private_cache(call.environment, "rebuilds"), sha256_of_text(place.module_file));
        const Value noted = parse_json(try_read_file(note.file).value_or("{}"));
        if (noted["format"] != note_format) return;
        note.run = noted["run"].as_text();
        note.settings = noted["settings"];
        note.was_built = noted["stamp"] != note.stamp && node.state != plan::State::missing;
    });
    return note;
}

std::vector<std::size_t> named_builds(const plan::Plan& plan, const CallOf& call_of) {
    std::vector<std::size_t> indices;
    bool rebuilds = false;
    for (std::size_t index = 0; index < plan.nodes.size(); ++index) {
        const plan::Node& node = plan.nodes[index];
        if (!node.requested || !node.build) continue;
        const Settings& settings = call_of(node.module).settings;
        if (settings.flag("module-only") || settings.flag("sanity-check-only")) continue;
        indices.push_back(index);
        rebuilds = rebuilds || settings.flag("rebuild") || settings.flag("skip");
    }
    return rebuilds && indices.size() > 1 ? indices : std::vector<std::size_t>();
}

}  // namespace

void continue_rebuilds(plan::Plan& plan, const CallOf& call_of) {
    std::map<std::size_t, Note> notes;
    std::set<std::string> unfinished_runs;
    bool resumes = false;
    for (const std::size_t index : named_builds(plan, call_of)) {
        const Invocation& call = call_of(plan.nodes[index].module);
        const Note& note = notes[index] = note_on(plan.nodes[index], call);
        if (!note.run.empty() && !note.was_built) unfinished_runs.insert(note.run);
        resumes = resumes || call.settings.flag("resume");
    }
    if (notes.empty()) return;
    if (!resumes) unfinished_runs.clear();
    std::random_device random;
    const std::string run =
        unfinished_runs.empty() ? std::to_string(random()) + "-" + std::to_string(random()) : *unfinished_runs.begin();

    std::vector<bool> is_renewed(plan.nodes.size());  // itself, or something that it needs
    for (std::size_t index = 0; index < plan.nodes.size(); ++index) {
        plan::Node& node = plan.nodes[index];
        const bool waits =
            std::any_of(node.needs.begin(), node.needs.end(), [&](std::size_t need) { return is_renewed[need]; });
        if (const auto found = notes.find(index); found != notes.end()) {
            const Note& note = found->second;
            const Dict settings = settings_to_note(call_of(node.module).settings);
            const Strings options = changed_options(note.settings, settings);
            const bool is_finished =
                note.was_built && unfinished_runs.contains(note.run) && !waits && node.changes.empty();
            node.build = !is_finished || !options.empty();
            if (is_finished) {
                const std::string verdict =
                    node.build
                        ? " is built again: the run that is resumed has built it with another " + join(options, ", ")
                        : " is left as it is: the run that is resumed has built it";
                plan.findings.push_back(
                    {Severity::note, "already-rebuilt", node.module + verdict, {node.package->recipe.file}});
            }
            const Value noted = Dict{{"format", note_format},
                                     {"run", run},
                                     {"stamp", node.build ? note.stamp : ""},
                                     {"settings", node.build ? Value(settings) : note.settings}};
            if (!note.file.empty()) catch_error([&] { write_file(note.file, to_json(noted)); });
        }
        is_renewed[index] = node.build || waits;
    }
}

}  // namespace blocksmith::cli
