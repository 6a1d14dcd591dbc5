#include "tree/verification.hpp"

#include "engine/job/clean_environment.hpp"
#include "engine/steps/probes.hpp"
#include "lmod/load.hpp"
#include "lmod/shell_load.hpp"
#include "store/manifest.hpp"
#include "store/record.hpp"
#include "system/error.hpp"
#include "system/files.hpp"
#include "system/linked_libraries.hpp"
#include "system/secrets.hpp"
#include "system/signals.hpp"
#include "tree/file_comparison.hpp"
#include "tree/replay.hpp"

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

/// [{library, files}]
List missing_libraries(const std::string& install_dir, const Strings& files, const Environment& environment,
                       const Strings& ignored) {
    const Loader loader(environment);
    std::map<std::string, Strings> users;
    std::set<std::string> own;
    for (const std::string& file : files) {
        own.insert(base_name(file));
        const auto linking = loader.linking_of(join_path(install_dir, file));
        for (const std::string& name : linking ? linking->missing() : Strings()) users[name].push_back(file);
    }
    List missing;
    for (const auto& [name, needing] : users) {
        if (!has_library(own, name) && !contains(ignored, name))
            missing.emplace_back(Dict{{"library", name}, {"files", needing}});
    }
    return missing;
}

class Verification {
public:
    Verification(const Verifier& verifier, const Install& install) : verifier_(verifier), install_(install) {}

    Value run() {
        attempt([&] { compare(); });
        if (const std::string& file = install_.place.module_file; !install_.has_module && !install_.record.is_none())
            problems_.push_back(file.empty() ? "its module now loads other software"
                                             : "the modulefile " + file + " is missing");
        if (install_.has_module && !verifier_.files_only) attempt([&] { try_module(); });

        bool failed = !problems_.empty() || !libraries_.empty() || sanity_check_["failed"].truthy();
        for (const char* kind : {"missing", "changed", "added"}) failed = failed || files_[kind].truthy();
        for (const Value& probe : probes_) failed = failed || probe["status"] == "failed";
        const char* unfailed = install_.record.is_none() ? "not run" : "passed";
        return Dict{{"module", install_.module},
                    {"status", failed ? "failed" : unfailed},
                    {"problems", problems_},
                    {"not_run", not_run_},
                    {"files", files_},
                    {"missing_libraries", libraries_},
                    {"sanity_check", sanity_check_},
                    {"probes", probes_}};
    }

private:
    void attempt(const std::function<void()>& work) {
        if (const auto error = catch_error(work))
            problems_.push_back(join_words({error->message, join(error->context, " ")}));
        throw_if_interrupted();
    }

    void compare() {
        const std::string& folder = install_.place.install_dir;
        if (!install_.damage.empty()) throw Error::failure(install_.damage);
        if (install_.record.is_none()) {
            if (!folder.empty() && !is_directory(folder)) throw Error::failure(folder + " is missing");
            not_run_.emplace_back("files, sanity check and probes: Blocksmith did not install it, so it has no record");
            // The root of a wrapper for system software is the whole system.
            if (is_within(folder, install_.place.software_path) && !verifier_.files_only)
                present_ = regular_files(folder);
            return;
        }
        const int given = verifier_.settings[setting::parallel];
        FileComparison found = compare_files(install_.place, given > 0 ? given : verifier_.node.cores);
        present_ = std::move(found.present);
        files_ = Dict{
            {"checked", found.checked}, {"missing", found.missing}, {"changed", found.changed}, {"added", found.added}};
    }

    Environment load(const Strings& beside) const {
        const ModuleGraph& graph = verifier_.inventory.graph();
        const std::string& file = install_.place.module_file;
        const Strings gateways = graph.gateways(file);
        Strings names;
        for (const std::string& gateway : gateways) names.push_back(graph.short_name(gateway));
        for (const std::string& module : beside) {
            const std::string other = join_path(verifier_.settings.all_modules_path(), module + ".lua");
            const std::string name = graph.files().contains(other) ? graph.short_name(other) : module;
            if (!contains(names, name)) names.push_back(name);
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
        libraries_ = missing_libraries(install_.place.install_dir, present_, environment,
                                       verifier_.settings[setting::filter_rpath_sanity_libs]);
        if (install_.record.is_none()) return;
        attempt([&] {
            sanity_check_ = repeat_sanity_check(install_.place, verifier_.data_dir, [&](const Strings& beside) {
                return beside.empty() ? environment : load(beside);
            });
        });
        engine::describe_node(verifier_.node, 0, environment);
        const Value record = encode(store::read_record(install_.place));
        for (const Value& probe : record["probes"].items()) probes_.push_back(repeat_probe(probe, environment));
    }

    const Verifier& verifier_;
    const Install& install_;
    Strings problems_;
    Strings not_run_;
    Strings present_;
    Value files_;
    List libraries_;
    Value sanity_check_;
    List probes_;
};

}  // namespace

Value Verifier::verify(const Install& install) const {
    return Redactor(user).redact(Verification(*this, install).run());
}

}  // namespace blocksmith::tree
