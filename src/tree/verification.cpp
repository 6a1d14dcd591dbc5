#include "tree/verification.hpp"

#include "engine/job/clean_environment.hpp"
#include "engine/job/redaction.hpp"
#include "engine/steps/probes.hpp"
#include "lmod/load.hpp"
#include "lmod/shell_load.hpp"
#include "store/adoption.hpp"
#include "store/manifest.hpp"
#include "system/error.hpp"
#include "system/files.hpp"
#include "system/linked_libraries.hpp"
#include "system/signals.hpp"

#include <algorithm>
#include <set>

namespace blocksmith::tree {
namespace {

Strings regular_files(const std::string& install_dir) {
    Strings files;
    store::describe_files(install_dir, [&](const store::ManifestEntry& entry) {
        if (entry.type == store::FileType::file) files.push_back(entry.path);
    });
    return files;
}

std::vector<MissingLibrary> missing_libraries(const std::string& install_dir, const Strings& files,
                                              const Environment& environment, const Strings& ignored) {
    const Loader loader(environment);
    std::map<std::string, Strings> users;
    std::set<std::string> own;
    for (const std::string& file : files) {
        own.insert(base_name(file));
        const auto linking = loader.linking_of(join_path(install_dir, file));
        for (const std::string& name : linking ? linking->missing() : Strings()) users[name].push_back(file);
    }
    std::vector<MissingLibrary> missing;
    for (const auto& [name, needing] : users) {
        if (!has_library(own, name) && !contains(ignored, name)) missing.push_back({name, needing});
    }
    return missing;
}

bool has_failed(const Verification& result) {
    const auto& files = result.files;
    return !result.problems.empty() || !result.missing_libraries.empty() ||
           (result.sanity_check && !result.sanity_check->failed.empty()) ||
           (files && !(files->missing.empty() && files->changed.empty() && files->added.empty())) ||
           std::ranges::count(result.probes, suites::ProbeStatus::failed, &suites::Probe::status) > 0;
}

class Inspection {
public:
    Inspection(const Verifier& verifier, const Install& install)
        : verifier_(verifier), install_(install), result_{install.module} {}

    Verification run() {
        attempt([&] { compare(); });
        if (const std::string& file = install_.place.module_file; !install_.has_module && install_.record)
            result_.problems.push_back(file.empty() ? "its module now loads other software"
                                                    : "the modulefile " + file + " is missing");
        if (install_.has_module && !verifier_.files_only) attempt([&] { try_module(); });
        if (install_.record) result_.status = suites::ProbeStatus::passed;
        if (has_failed(result_)) result_.status = suites::ProbeStatus::failed;
        return std::move(result_);
    }

    Verification run_for(HostFit& profile) {
        attempt([&] {
            const std::string& directory = install_.place.install_dir;
            if (!directory.empty() && !is_directory(directory)) throw Error::failure(directory + " is missing");
            Fit fit = profile.judge(directory, install_.has_module ? load({}) : Environment());
            result_.needs = std::move(fit.needs);
            result_.problems = std::move(fit.obstacles);
            result_.notes = std::move(fit.doubts);
        });
        result_.status = has_failed(result_) ? suites::ProbeStatus::failed : suites::ProbeStatus::passed;
        return std::move(result_);
    }

private:
    void attempt(const std::function<void()>& work) {
        if (const auto error = catch_unless_interrupted(work))
            result_.problems.push_back(join_words({error->message, join(error->context, " ")}));
    }

    void compare() {
        const std::string& folder = install_.place.install_dir;
        if (!install_.damage.empty()) throw Error::failure(install_.damage);
        if (!install_.record) {
            if (!folder.empty() && !is_directory(folder)) throw Error::failure(folder + " is missing");
            result_.not_run.emplace_back(
                store::is_easybuilds(install_.place) && !path_exists(install_.place.record_dir())
                    ? "files and sanity check: EasyBuild built it, and 'blocksmith adopt' gives it a record"
                    : "files, sanity check and probes: Blocksmith did not install it, so it has no record");
            // The root of a wrapper for system software is the whole system.
            if (is_within(folder, install_.place.software_path) && !verifier_.files_only)
                present_ = regular_files(folder);
            return;
        }
        if (install_.record->adopted && store::is_outdated(install_.place, store::recorded_adoption(install_.place)))
            result_.problems.emplace_back("EasyBuild has changed it since it was adopted; adopt it again");
        const int given = verifier_.settings[setting::parallel];
        result_.files = compare_files(install_.place, given > 0 ? given : verifier_.node.cores);
        present_ = std::move(result_.files->present);
    }

    Environment load(const Strings& beside) const {
        const ModuleGraph& graph = verifier_.inventory.graph();
        const std::string& file = install_.place.module_file;
        const Strings gateways = graph.gateways(file);
        Strings names;
        for (const std::string& gateway : gateways) names.push_back(graph.short_name(gateway));
        for (const std::string& module : beside) {
            const std::string other = join_path(verifier_.settings.all_modules_path(), module + ".lua");
            add_once(names, graph.files().contains(other) ? graph.short_name(other) : module);
        }
        names.push_back(graph.short_name(file));

        const Environment& user = verifier_.user;
        const std::string program = lmod::find_lmod(user);
        Environment purged = value_of(user, "LOADEDMODULES").empty() ? user : lmod::unload_all(program, user);
        purged.insert_or_assign("MODULEPATH", graph.level_of(gateways.empty() ? file : gateways.front()) + ":" +
                                                  value_of(user, "MODULEPATH"));
        return lmod::load_as_in_shell({program, names, engine::clean_environment(purged, verifier_.settings), user});
    }

    void try_module() {
        Environment environment = load({});
        result_.missing_libraries = missing_libraries(install_.place.install_dir, present_, environment,
                                                      verifier_.settings[setting::filter_rpath_sanity_libs]);
        if (!install_.record) return;
        attempt([&] {
            result_.sanity_check = repeat_sanity_check(install_.place, verifier_.data_dir, [&](const Strings& beside) {
                return beside.empty() ? environment : load(beside);
            });
        });
        engine::describe_node(verifier_.node, 0, environment);
        const store::Record record = store::read_record(install_.place).value_or(store::Record());
        for (const store::RecordedProbe& probe : record.probes)
            result_.probes.push_back(repeat_probe(probe, environment));
    }

    const Verifier& verifier_;
    const Install& install_;
    Verification result_;
    Strings present_;
};

}  // namespace

Verification Verifier::verify(const Install& install) const {
    return engine::redacted(Inspection(*this, install).run(), Redactor(user));
}

Verification Verifier::verify_for(HostFit& profile, const Install& install) const {
    return engine::redacted(Inspection(*this, install).run_for(profile), Redactor(user));
}

}  // namespace blocksmith::tree
