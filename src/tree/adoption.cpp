#include "tree/adoption.hpp"

#include "contents/declared.hpp"
#include "document/text_file.hpp"
#include "engine/record/lineage.hpp"
#include "store/install_lock.hpp"
#include "store/moves.hpp"
#include "store/recovery.hpp"
#include "system/files.hpp"
#include "system/lists.hpp"
#include "system/pattern.hpp"
#include "system/signals.hpp"

#include <oneapi/tbb/parallel_for_each.h>
#include <oneapi/tbb/task_arena.h>

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <mutex>
#include <set>
#include <tuple>

namespace blocksmith::tree {
namespace {

constexpr const char* at_work = "it is being built or changed; adopt it once that has ended";

std::string cause_in(const Error& error) {
    return (error.position.file.empty() ? "" : error.position.text() + ": ") + error.message +
           (error.suggestion.empty() ? "" : "; " + error.suggestion);
}

std::string stamp_of_record(const store::Place& place) {
    return store::inode_of(place.record_dir());
}

/// EasyBuild's module with the environment of a build. It loads those of all that was loaded then.
std::string devel_module_of(const std::string& module) {
    return replace_all(module, "/", "-") + "-easybuild-devel";
}

bool declare_the_same(const Dict& one, const Dict& other) {
    const contents::Declared first = contents::declared_in(one), second = contents::declared_in(other);
    return std::tie(first.components, first.extensions, first.crates) ==
           std::tie(second.components, second.extensions, second.crates);
}

/// The record of a build that was passed to EasyBuild knows more than the install tells, so only its files are taken
/// anew. Returns whether it is such.
bool take_passed_on_record(engine::RecordDraft& draft) {
    std::optional<store::Record> old;
    catch_error([&] { old = engine::current_record(draft.place()); });
    if (!old || !old->lineage || old->module != draft.record.module) return false;
    const std::string copy = join_path(draft.place().record_dir(), base_name(old->recipe.file));
    draft.take_recipe_file(old->recipe.file, try_read_file(copy).value_or(""));
    draft.record = std::move(*old);
    draft.adoption.unread.clear();
    return true;
}

/// Which modules an install was built with. An easyconfig leaves open the subtoolchain of a dependency and the name of
/// its module, so this goes by what EasyBuild's modules load.
class LoadedModules {
public:
    explicit LoadedModules(const Inventory& inventory) : graph_(inventory.graph()) {
        for (const Install& install : inventory.installs()) {
            by_devel_module_.emplace(devel_module_of(install.module), &install);
            if (!install.place.module_file.empty()) by_file_.emplace(install.place.module_file, &install);
            by_directory_.emplace(install.place.install_dir, &install);
        }
    }

    /// `built` is null if no easyconfig could be read.
    void settle(store::Record& record, const store::Place& place, const resolve::Package* built) const {
        Strings loads;
        std::vector<const Install*> loaded;
        for (const std::string& file : graph_.needs(place.module_file)) {
            if (const auto known = graph_.files().find(file); known != graph_.files().end())
                loads.push_back(known->second.name);
            if (by_file_.contains(file)) loaded.push_back(by_file_.at(file));
        }
        const std::vector<const Install*> in_build = loaded_in_build(place);
        append(loaded, in_build);

        record.dependencies.clear();
        record.builddependencies.clear();
        const auto add = [&](Strings& modules, const resolve::Dependency& dependency) {
            if (!dependency.filtered) add_once(modules, module_of(dependency, loaded, place.software_path));
        };
        if (built) {
            if (built->toolchain_module) add(record.dependencies, *built->toolchain_module);
            for (const resolve::Dependency& each : built->dependencies) add(record.dependencies, each);
            for (const resolve::Dependency& each : built->build_dependencies) add(record.builddependencies, each);
        }
        for (std::string& module : loads) add_once(record.dependencies, std::move(module));
        for (const Install* install : in_build) {
            if (!built && !contains(record.dependencies, install->module))
                add_once(record.builddependencies, install->module);
        }
    }

private:
    std::vector<const Install*> loaded_in_build(const store::Place& place) const {
        static const Pattern devel_module(R"([^\s"'{}()/]+-easybuild-devel)");
        std::vector<const Install*> loaded;
        for (const std::string& file : glob_paths(store::easybuild_dir(place), "*-easybuild-devel")) {
            const std::string text = try_read_file(file).value_or("");
            for (const Match& match : devel_module.search_all(text)) {
                const auto found = by_devel_module_.find(match[0]);
                if (found != by_devel_module_.end() && found->second->place.install_dir != place.install_dir)
                    add_once(loaded, found->second);
            }
        }
        return loaded;
    }

    std::string module_of(const resolve::Dependency& dependency, const std::vector<const Install*>& loaded,
                          const std::string& software_path) const {
        if (dependency.external) return dependency.module;
        const std::string start = join({software_path, dependency.name, dependency.version}, "/");
        for (const Install* install : loaded) {
            const std::string& directory = install->place.install_dir;
            if (directory == start + dependency.versionsuffix ||
                (directory.starts_with(start + "-") && directory.ends_with(dependency.versionsuffix)))
                return install->module;
        }
        const auto [first, last] = by_directory_.equal_range(join_path(software_path, dependency.install_subdir));
        const auto is_it = [&](const auto& entry) { return entry.second->module == dependency.module; };
        return first == last || std::any_of(first, last, is_it) ? dependency.module : first->second->module;
    }

    const ModuleGraph& graph_;
    std::map<std::string, const Install*> by_devel_module_, by_file_;
    std::multimap<std::string, const Install*> by_directory_;
};

/// The two easyconfigs that EasyBuild keeps in an install, as far as they can be read.
struct KeptRecipes {
    KeptRecipes(const store::Place& place, const AdoptionOptions& options) : file(store::kept_easyconfig(place)) {
        const recipe::ReadOptions& read = options.with_rules.options().read;
        const auto failure = catch_unless_interrupted([&] {
            if (file.empty()) throw Error::failure("EasyBuild has kept no easyconfig");
            text = read_text_file(file);
            written = recipe::read_recipe(file, read);
            planned = options.with_rules.resolve(*written);
        });
        if (failure) unread = cause_in(*failure);
        if (const std::string dumped = store::dumped_easyconfig(place); !dumped.empty())
            catch_unless_interrupted([&] { built = options.without_rules.resolve(dumped); });
        if (!built && written) catch_unless_interrupted([&] { built = options.without_rules.resolve(*written); });
    }

    std::string file, text;
    std::optional<recipe::Recipe> written;
    std::optional<resolve::Package> planned;  ///< that with today's rules and parse_hook
    std::optional<resolve::Package> built;    ///< with what parse_hook did in EasyBuild
    std::string unread;                       ///< why nothing is `planned`
};

class AdoptionPlanner {
public:
    AdoptionPlanner(const Inventory& inventory, const AdoptionOptions& options)
        : options_(options), loaded_(inventory) {
        for (const Install& install : inventory.installs()) {
            if (install.has_module && !install.place.install_dir.empty())
                modules_[real_path(install.place.install_dir)].push_back(&install);
        }
    }

    /// Nothing for a further module of an install that has had its turn.
    std::optional<Adoption> plan(const Install& install, bool is_named) {
        Adoption adoption{.module = install.module};
        const store::Place place = place_of(install);
        if (!place.install_dir.empty()) adoption.path = place.install_dir;
        const auto failure = catch_unless_interrupted([&] {
            if (settle_recorded(install, place, adoption) || settle_foreign(place, is_named, adoption)) return;
            if (store::is_busy(place)) throw Error::failure(at_work);
            store::require_adoptable(place);
            if (drafted_.insert(real_path(place.install_dir)).second) draft(install, place, adoption);
        });
        if (failure) return Adoption{install.module, AdoptionStatus::failed, cause_in(*failure), adoption.path};
        if (adoption.status == AdoptionStatus::adoptable && !adoption.draft) return std::nullopt;
        return adoption;
    }

private:
    // An alias declares no directory, but EasyBuild keeps the log of a ModuleRC recipe in the usual one.
    store::Place place_of(const Install& install) const {
        store::Place place = install.place;
        if (install.alias_of.empty() || !place.install_dir.empty()) return place;
        place.install_dir = join_path(place.software_path, resolve::short_name(install.module));
        if (!store::is_easybuilds(place) || modules_.contains(real_path(place.install_dir))) place.install_dir.clear();
        return place;
    }

    static bool skip(Adoption& adoption, std::string why) {
        adoption.status = AdoptionStatus::skipped;
        adoption.why = std::move(why);
        return true;
    }

    /// Whether its record stays.
    bool settle_recorded(const Install& install, const store::Place& place, Adoption& adoption) const {
        if (place.install_dir.empty() || !path_exists(place.record_dir())) return false;
        std::optional<store::Record> record;
        const auto damage = catch_error([&] { record = store::read_record(place); });
        if (!record) {
            const std::string cause = damage ? damage->message : "cannot read the record in " + place.record_dir();
            if (!store::is_easybuilds(place)) throw Error::failure(cause);
            if (!options_.again) throw Error::failure(cause).with_suggestion("--again replaces it");
            adoption.why = cause;
            return false;
        }
        if (!record->adopted) {
            return skip(adoption, record->module == install.module ? "Blocksmith built it"
                                                                   : "its install is that of " + record->module);
        }
        if (store::is_outdated(place, record->adopted)) {
            adoption.why = "EasyBuild has changed it since it was adopted";
            return false;
        }
        if (!record->updates.empty()) return skip(adoption, "it is adopted, and Blocksmith has changed it since");
        if (!options_.again) {
            return skip(adoption, record->module == install.module ? "it is adopted already"
                                                                   : "it is adopted as " + record->module);
        }
        adoption.why = "--again was given";
        return false;
    }

    /// Whether there is no install of EasyBuild's to adopt.
    static bool settle_foreign(const store::Place& place, bool is_named, Adoption& adoption) {
        const std::string& directory = place.install_dir;
        std::string why;
        if (directory.empty()) {
            why = "its module declares no install directory, so it is not EasyBuild's";
        } else if (!is_within(parent_path(directory), place.software_path)) {
            why = "it lies in " + directory + ", outside " + place.software_path;
        } else if (store::is_busy(place)) {
            return false;
        } else if (!is_directory(directory)) {
            throw Error::failure(directory + " is missing");
        } else if (access(store::easybuild_dir(place).c_str(), R_OK | X_OK) != 0 && errno == EACCES) {
            throw Error::from_errno("read " + store::easybuild_dir(place), EACCES);
        } else if (!store::is_easybuilds(place)) {
            why = "it has no log and no easyconfig of EasyBuild's in " + store::easybuild_dir(place);
        }
        if (!why.empty() && is_named) throw Error::failure(why);
        return !why.empty() && skip(adoption, why);
    }

    // Several modules may declare one install, such as a site's wrapper or those of two naming schemes.
    std::vector<const Install*> modules_by_claim(const Install& install, const store::Place& place,
                                                 const KeptRecipes& kept) const {
        const auto found = modules_.find(real_path(place.install_dir));
        std::vector<const Install*> modules = found == modules_.end() ? std::vector{&install} : found->second;
        std::ranges::stable_sort(modules, std::greater(), [&](const Install* each) {
            return std::pair(kept.planned && kept.planned->module == each->module,
                             is_file(join_path(store::easybuild_dir(place), devel_module_of(each->module))));
        });
        return modules;
    }

    void draft(const Install& install, const store::Place& place, Adoption& adoption) const {
        const KeptRecipes kept(place, options_);
        const std::vector<const Install*> modules = modules_by_claim(install, place, kept);
        const Install& owner = *modules.front();
        engine::RecordDraft draft(place_of(owner), owner.module);
        store::Record& record = draft.record;
        draft.take_recipe_file(kept.file, kept.text);
        draft.adoption.unread = kept.unread;
        if (kept.built) draft.take_build(*kept.built);
        if (kept.planned) draft.take_inputs(*kept.planned);
        // The dump spells parameters in its own way, so it counts only where a hook has changed the contents.
        if (kept.written && declare_the_same(kept.written->parameters, record.recipe.parameters))
            record.recipe.parameters = kept.written->parameters;
        loaded_.settle(record, draft.place(), kept.built ? &*kept.built : nullptr);
        const bool was_passed_on = take_passed_on_record(draft);

        for (const Install* other : modules) {
            if (other == &owner) continue;
            add_once(record.modulefiles, other->place.module_file);
            adoption.notes.push_back("the module " + other->module + " loads this install too");
        }
        if (!draft.adoption.unread.empty()) {
            adoption.notes.push_back((kept.built ? "'plan' cannot compare its parameters: "
                                                 : "only its files and its module are recorded: ") +
                                     kept.unread);
        }
        for (const resolve::Effect& effect :
             kept.planned ? kept.planned->edits.effects : std::vector<resolve::Effect>()) {
            if (!effect.is_hook && !effect.shipped && !was_passed_on)
                add_once(adoption.notes, "the rule " + effect.rule + " applies to it, but only a rebuild applies it");
        }
        adoption.module = owner.module;
        adoption.path = draft.place().install_dir;
        if (!kept.file.empty()) adoption.easyconfig = kept.file;
        adoption.dependencies = record.dependencies;
        adoption.builddependencies = record.builddependencies;
        adoption.record_stamp = stamp_of_record(place);
        adoption.draft = std::move(draft);
    }

    const AdoptionOptions& options_;
    const LoadedModules loaded_;
    std::map<std::string, std::vector<const Install*>> modules_;  ///< by the real path of their install
    std::set<std::string> drafted_;
};

void write_draft(Adoption& adoption, const engine::RecordDraft& draft, const Redactor& redactor) {
    const store::Place& place = draft.place();
    const std::optional<store::InstallLock> lock = store::InstallLock::try_take(place);
    if (!lock) throw Error::failure(at_work);
    store::recover(place);
    // The user may have been asked in between.
    if (!store::is_easybuilds(place) || store::easybuild_runs(place) != draft.adoption.runs ||
        stamp_of_record(place) != adoption.record_stamp)
        throw Error::failure("another process has changed it meanwhile");
    store::discard_draft_record(place);
    const store::Additions additions = store::additions_in(real_path(place.install_dir));
    const store::Record record = draft.write(additions, redactor);
    adoption.files = record.files;
    adoption.bytes = record.bytes;
    adoption.site_files = additions.added;
}

}  // namespace

std::vector<Adoption> plan_adoptions(const Inventory& inventory, const Strings& operands,
                                     const AdoptionOptions& options) {
    std::vector<const Install*> installs = inventory.select(operands);
    for (const Install& install : inventory.installs()) {
        if (operands.empty()) installs.push_back(&install);
    }
    AdoptionPlanner planner(inventory, options);
    std::vector<Adoption> adoptions;
    for (const Install* install : installs) {
        throw_if_interrupted();
        const auto names = [&](const std::string& operand) { return names_one_version(operand, install->module); };
        if (auto adoption = planner.plan(*install, std::ranges::any_of(operands, names)))
            adoptions.push_back(std::move(*adoption));
    }
    return adoptions;
}

void carry_out(std::vector<Adoption>& adoptions, int threads, const Redactor& redactor,
               const std::function<void(const Adoption&)>& done) {
    std::mutex mutex;
    std::string software_path;
    const auto adopt = [&](Adoption& adoption) {
        if (!adoption.draft || interruption() != 0) return;
        const auto failure = catch_error([&] { write_draft(adoption, *adoption.draft, redactor); });
        adoption.status = failure ? AdoptionStatus::failed : AdoptionStatus::adopted;
        if (failure) adoption.why = cause_in(*failure);
        const std::lock_guard lock(mutex);
        software_path = adoption.draft->place().software_path;
        adoption.draft.reset();
        done(adoption);
    };
    const int most = tbb::this_task_arena::max_concurrency();
    tbb::task_arena(threads > 0 ? std::min(threads, most) : most).execute([&] {
        tbb::parallel_for_each(adoptions, adopt);
    });
    if (!software_path.empty()) store::prune_empty(store::state_dir(software_path), software_path);
    throw_if_interrupted();
}

}  // namespace blocksmith::tree
