#pragma once

#include "engine/job/job.hpp"
#include "resolve/module_tree.hpp"
#include "store/record.hpp"
#include "system/secrets.hpp"

// Whether a module was rebuilt differently, judged by what its builds were made from. Their files would not tell,
// since few builds give the same bytes twice.

namespace blocksmith::engine {

/// Nothing if EasyBuild has changed the install since it was adopted. Throws as store::read_record().
std::optional<store::Record> current_record(const store::Place& place);
/// Whether Blocksmith built the install or had EasyBuild build it, and did not only adopt it later.
bool is_own_build(const std::optional<store::Record>& record);
/// The easyconfig that EasyBuild kept in an install. Empty for an own build, whose `record` tells more.
std::string easybuild_recipe_in(const store::Place& place, const std::optional<store::Record>& record);
/// The names of the patches that lie beside that easyconfig.
Strings patches_beside(const std::string& easyconfig);

/// Whether a record keeps the setting's value, so that a rebuild can repeat it.
bool is_kept_for_rebuilds(SettingKey key);
/// The values that EasyBuild built an install with, for those of them that the test report in it lists.
Dict settings_of_easybuild(const store::Place& place);

/// The builds behind the installed modules. Each is read once.
class InstalledBuilds {
public:
    struct Build {
        std::string id;  ///< empty if neither tool built it
        std::string since, installed;
        Strings loads;
        Strings build_dependencies;  ///< unknown without a record
        std::optional<std::map<std::string, std::string>> built_against;
    };

    explicit InstalledBuilds(resolve::ModuleTree modules) : modules_(std::move(modules)) {}

    const Build& of(const std::string& module);
    /// As current_record(). If the module leads to that place, of() need not read it again.
    std::optional<store::Record> record_of(const std::string& module, const store::Place& place);
    /// For these modules and all that they load.
    std::map<std::string, std::string> ids_of(Strings modules);
    /// In words, what the module was built against and has since been rebuilt differently.
    Strings changes_below(const std::string& module);

private:
    void describe(Build& build, const std::string& module, const store::Place& place,
                  const std::optional<store::Record>& record) const;

    resolve::ModuleTree modules_;
    std::map<std::string, Build> builds_;
    std::map<std::pair<std::string, std::string>, Build> recorded_;  ///< by module and install directory
};

/// What a new build has to know of the one that it replaces, and of those that it loads.
struct Ancestry {
    std::map<std::string, std::string> built_against;
    std::string id, since;                ///< of the old build; empty if there is none
    std::optional<store::Record> record;  ///< if Blocksmith built that
    bool is_outdated = false;             ///< one that it loaded has changed
    bool has_same_easyconfig = false;     ///< if EasyBuild built it
    Strings patch_digests;                ///< likewise
    bool has_same_settings = true;        ///< likewise
};

Ancestry ancestry_of(const Job& job, const store::Place& place, const Environment& environment);
store::Record::Lineage lineage_of(const store::Record& record, const Job& job, const Ancestry& ancestry,
                                  const Redactor& redactor);

}  // namespace blocksmith::engine
