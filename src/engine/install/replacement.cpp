#include "engine/install/replacement.hpp"

#include "engine/install/kept_access.hpp"
#include "engine/job/layout.hpp"
#include "engine/steps/step_selection.hpp"
#include "lmod/modulefile.hpp"
#include "resolve/module_tree.hpp"
#include "store/install_lock.hpp"
#include "store/moves.hpp"
#include "store/permissions.hpp"
#include "store/private_view.hpp"
#include "store/record.hpp"

#include <unistd.h>

namespace blocksmith::engine {
namespace {

bool holds_anything(const std::string& path) {
    return is_directory(path) ? access(path.c_str(), R_OK) != 0 || !list_directory(path).empty() : path_exists(path);
}

std::string root_in(const std::string& module_file) {
    return lmod::root_in_modulefile(try_read_file(module_file).value_or(""));
}

/// Those of other names that load the install: its hidden or visible twin, and what its record knows.
Strings other_modules(const store::Place& place) {
    const std::string name = base_name(place.module_file);
    const std::string twin =
        join_path(parent_path(place.module_file), name.starts_with('.') ? name.substr(1) : "." + name);
    Strings files = store::module_files({.module_file = twin}), found;
    append(files, store::recorded_modulefiles(place));
    for (const std::string& file : files) {
        const std::string root = root_in(file);
        if (real_path(file) == real_path(place.module_file) || contains(found, file) || root.empty()) continue;
        if (real_path(root) == real_path(place.install_dir)) found.push_back(file);
    }
    return found;
}

Finding refusal(const Job& job, const char* id, const std::string& message) {
    return with_waivers({Severity::error, id, message, {}}, job.settings[setting::waive]);
}

Finding occupied_prefix(const Job& job, const store::Place& place) {
    const Strings others = other_modules(place);
    return refusal(
        job, "occupied-prefix",
        job.package.module + " would replace " + place.install_dir + ", which " +
            (others.empty() ? "is there without that module" : join(others, " and ") + " loads") +
            "; name its recipe with --module-only to write only the module, or with --rebuild to replace it");
}

// uninstall learns from the record which modules an install has.
std::string obstacle_to_updating_record(const store::Place& place) {
    const store::FileStatus status = store::status_of(place.record_dir());
    if (status.st_mode == 0) return {};
    if (const auto damage = catch_error([&] { store::read_record(place); })) return damage->message;
    const bool can_write =
        access(place.record_dir().c_str(), W_OK) == 0 || (errno == EACCES && status.st_uid == geteuid());
    return can_write ? "" : "you may not write to " + place.record_dir();
}

bool risks_outage(const Job& job) {
    const StepSelection selection = select_steps(job);
    const bool ends_early = selection.mode == StepSelection::Mode::build && selection.stops_after(StepName::test);
    const bool replaces = job.settings[setting::rebuild] || selection.mode == StepSelection::Mode::add_extensions;
    if (!selection.builds() || ends_early || !replaces || !job.settings[setting::private_rebuild]) return false;
    return is_present(job) || !other_modules(layout_of(job).place).empty();
}

}  // namespace

bool is_present(const Job& job) {
    const resolve::ModuleTree modules({job.settings.all_modules_path()});
    return resolve::is_installed(modules, job.package.module, job.package.install_subdir);
}

Findings check_replacement(const Job& job) {
    const store::Place place = layout_of(job).place;
    const StepSelection::Mode mode = select_steps(job).mode;
    Findings findings;
    if (mode == StepSelection::Mode::check_install) return findings;
    const bool is_occupied = holds_anything(place.install_dir);
    if (is_occupied && mode == StepSelection::Mode::build && !job.settings[setting::rebuild] && !is_present(job))
        findings.push_back(occupied_prefix(job, place));
    if (const std::string cause = obstacle_to_kept_access(job); !cause.empty())
        findings.push_back(refusal(job, "access-not-kept", cause));
    const std::string obstacle = mode == StepSelection::Mode::write_module ? obstacle_to_updating_record(place) : "";
    if (!obstacle.empty())
        findings.push_back(
            refusal(job, "record-not-updated", "the record cannot be updated for the new module: " + obstacle));
    if (is_occupied && risks_outage(job)) append(findings, check_outage(job, store::obstacle_to_private_view()));
    return findings;
}

Findings check_replacement_ahead(const Job& job) {
    const store::Place place = layout_of(job).place;
    if (store::is_busy(place)) return {};
    Findings findings = check_replacement(job);
    return store::is_busy(place) ? Findings() : findings;
}

Findings check_outage(const Job& job, const std::string& cause) {
    if (cause.empty() || !risks_outage(job)) return {};
    return {refusal(job, "rebuild-outage",
                    job.package.module + " would be unavailable during its rebuild: " + cause +
                        "; --disable-private-rebuild allows that")};
}

void refuse_on(const Findings& findings) {
    for (const Finding& finding : findings) {
        if (finding.severity == Severity::error) throw Error::failure(finding.message + " [" + finding.id + "]");
    }
}

std::string install_elsewhere(const Job& job) {
    const store::Place place = store::place_of(job.settings, job.package.install_subdir, job.package.module);
    for (const std::string& file : store::module_files(place)) {
        // The root of a wrapper, such as /usr, is no install.
        std::string root = root_in(file);
        if (!root.empty() && store::is_install(root) && real_path(root) != real_path(place.install_dir)) return root;
    }
    return {};
}

Strings what_stays(const Job& job) {
    Strings remarks;
    if (const std::string old = install_elsewhere(job); !old.empty())
        remarks.push_back("the old install stays in " + old);
    for (const std::string& file : other_modules(layout_of(job).place))
        remarks.push_back("the module " + file + " stays as it is, and loads this install");
    return remarks;
}

}  // namespace blocksmith::engine
