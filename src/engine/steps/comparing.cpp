#include "engine/steps/comparing.hpp"

#include "engine/job/record_merging.hpp"
#include "engine/job/redaction.hpp"
#include "engine/steps/sanity.hpp"
#include "system/lists.hpp"
#include "system/wording.hpp"

#include <algorithm>

namespace blocksmith::engine {
namespace {

constexpr const char* rebuilding = "--rebuild builds it anew";

struct GitOptions {
    Value keep_git_dir;
    BLOCKSMITH_FIELDS(keep_git_dir)
};

/// It makes a value comparable with a record's.
Redactor redactor_of(const Unit& package) {
    return redactor_for(package.session.job, package.session.resources.environment);
}

/// They say where sources are and how a build is run or checked, and leave no trace in the files.
bool leaves_files_alone(const std::string& parameter) {
    static const Strings names = split_words(
        "checksums source_urls download_instructions builddependencies osdependencies runtest *testopts tests "
        "exclude_tests allowed_test_failures *parallel memory_per_job_mib sanity_* options skip stop hidden");
    return matches_any(names, parameter) || matches_any(module_parameters(), parameter);
}

Strings changed_names(const Dict& then, const Dict& now) {
    Dict both = then;
    both.update(now);
    Strings names = both.keys();
    std::erase_if(names, [&](const std::string& name) { return then[name] == now[name] || leaves_files_alone(name); });
    return names;
}

bool only_gained(const List& then, const List& now) {
    return std::ranges::all_of(then, [&](const Value& item) { return contains(now, item); });
}

/// How many of the recipe's postinstallcmds the install has had.
std::size_t commands_done(const Unit& package, const Installed& installed) {
    const Redactor redactor = redactor_of(package);
    const Strings then = redactor.redact(recipe::core::postinstallcmds(installed.parameters)).texts();
    const Strings now =
        redactor.redact(recipe::core::postinstallcmds(package.session.package.recipe.parameters)).texts();
    return std::ranges::mismatch(then, now).in1 - then.begin();
}

/// The parameters, also of extensions, by which the files would differ if they were built now.
Strings changes_to_files(const Unit& package, const Installed& installed) {
    const Redactor redactor = redactor_of(package);
    const Dict then = redactor.redact(Value(installed.parameters)).as_dict();
    const Dict now = redactor.redact(Value(package.session.package.recipe.parameters)).as_dict();
    Strings changed = changed_names(then, now);
    std::erase_if(changed, [&](const std::string& name) {
        return name == "dependencies" && only_gained(then[name].items(), now[name].items());
    });
    for (const recipe::Child& extension : recipe::extensions_of(now, package.templates)) {
        std::vector<Strings> differences;
        for (const recipe::Child& old : installed.extensions) {
            if (old.name == extension.name && old.version == extension.version)
                differences.push_back(changed_names(redactor.redact(Value(old.options)).as_dict(), extension.options));
        }
        if (!differences.empty() && std::ranges::none_of(differences, &Strings::empty))
            changed.push_back(differences.front().front() + " of " + extension.name);
    }
    return changed;
}

}  // namespace

void compare_sources(Session& session, const Installed& installed) {
    if (session.settings[setting::ignore_checksums]) return;
    for (const store::RecordedSource& file : session.transcript.sources) {
        if (!file.is_source() || file.verified || file.sha256.empty()) continue;
        // An archive with a .git directory differs from clone to clone.
        if (decode<GitOptions>(file.git_config).keep_git_dir.truthy()) continue;
        Strings digests;
        for (const auto& then : installed.sources) {
            if (file.name == then.name && file.git_config == then.git_config) digests.push_back(then.sha256);
        }
        if (digests.empty() || contains(digests, file.sha256)) continue;
        session.transcript.report(Severity::error, "source-changed",
                                  file.path + " is not the file that the install was built from, whose sha256 is " +
                                      digests.back() + "; if the new one is right, give its checksum, " + file.sha256,
                                  {"sources"});
    }
}

void compare_extensions(const Unit& package, const Installed& installed, bool adds_missing) {
    for (const Unit& extension : package.children) {
        if (extension.kind != UnitKind::extension || extension.version.empty()) continue;
        Strings versions;
        for (const recipe::Child& then : installed.extensions) {
            if (then.name == extension.name && !then.version.empty()) versions.push_back(then.version);
        }
        if (contains(versions, extension.version) || (versions.empty() && adds_missing)) continue;
        extension.error("extension-version-differs",
                        "the module would name version " + extension.version + ", but the install " +
                            (versions.empty() ? "lacks it; --skip adds it"
                                              : "has " + versions.back() + ", whose files would stay; " + rebuilding));
    }
}

void compare_parameters(const Unit& package, const std::optional<Installed>& installed) {
    if (!installed) {
        return package.error(
            "skip-leaves-changes",
            std::string("the install has neither a record nor an easyconfig that lists its contents; ") + rebuilding);
    }
    Strings changed = changes_to_files(package, *installed);
    std::erase_if(changed, [&](const std::string& name) {
        if (name == "postinstallcmds")
            return commands_done(package, *installed) == installed->parameters[name].texts().size();
        return name != "dependencies" && matches_any(extending_parameters(), name);
    });
    if (changed.empty()) return;
    package.error(
        "skip-leaves-changes",
        "--skip cannot apply what has changed since the install: " + first_few(changed, 10) + "; " + rebuilding,
        changed.front());
}

void compare_with_failed_build(const Unit& package, const Installed& built) {
    static const Strings others =
        split_words("exts_list exts_filter postinstallmsgs bin_lib_subdirs check_readelf_rpath *_linked_shared_libs");
    Strings changed = changes_to_files(package, built);
    std::erase_if(changed, [](const std::string& name) { return matches_any(others, name); });
    if (changed.empty()) return;
    package.error("built-otherwise",
                  "the files of the failed build lack what has changed since: " + first_few(changed, 10) +
                      "; give --resume in place of --module-only",
                  changed.front());
}

bool is_installed_already(Runner& runner, Unit& extension, const std::optional<Installed>& installed) {
    Session& session = extension.session;
    runner.begin(extension, StepName::extensions);
    // The filter alone would also pass for another version, or for a dependency's copy.
    const auto is_it = [&](const recipe::Child& each) {
        return each.name == extension.name && each.version == extension.version;
    };
    if (!installed || std::ranges::none_of(installed->extensions, is_it)) {
        session.transcript.decide("extension", "installed", "the install lacks this version");
        return false;
    }
    Actions filters;
    add_recipe_checks(extension, filters);
    std::erase_if(filters, [](const Action& action) { return action.id != "exts_filter"; });
    for (std::size_t index = 0; index < filters.size(); ++index) {
        Action& filter = filters[index];
        filter.id += "-" + std::to_string(index + 1);
        filter.why = "the extension is skipped if this succeeds";
        filter.may_fail = true;
        filter.shell()->directory = session.layout.work_dir;
    }
    runner.perform(extension, filters);
    const bool passes = !filters.empty() && std::ranges::all_of(session.results, [](const auto& ran) {
        return ran.second && ran.second->exit_code == 0;
    });
    if (filters.empty()) session.transcript.decide("extension", "installed", "it has no exts_filter");
    if (passes) session.transcript.decide("extension", "skipped", "its exts_filter passes");
    return passes;
}

void keep_repeatable_or_new(Actions& actions, const Unit& package, const std::optional<Installed>& installed) {
    const std::size_t done = installed ? commands_done(package, *installed) : 0;
    std::size_t commands = 0;
    std::erase_if(actions, [&](const Action& action) {
        if (action.is<action::Run>()) return action.by != "recipe" || ++commands <= done;
        const auto* link = action.as<action::Symlink>();
        return !action.is<action::FixShebang>() && !(link && link->if_needed);
    });
}

}  // namespace blocksmith::engine
