#include "tree/dependents.hpp"

#include "engine/record/lineage.hpp"
#include "store/adoption.hpp"
#include "system/errors.hpp"
#include "system/files.hpp"
#include "system/signals.hpp"
#include "workflow/python_hooks.hpp"
#include "workflow/recipes/kept_recipe.hpp"
#include "workflow/recipes/stack.hpp"
#include "workflow/resolving.hpp"

#include <blocksmith/json.hpp>

#include <algorithm>
#include <deque>
#include <set>
#include <utility>

// Each dependent becomes an entry of the stack. So its order, --resume, --keep-going and --job are those of any
// recipe that was named.

namespace blocksmith::workflow {
namespace {

std::string software_name(const std::string& module) {
    return base_name(parent_path(module));
}

bool is_hidden_module(const std::string& module) {
    return base_name(module).starts_with('.');
}

/// As far as they are known. Only a lineage tells which were at their defaults.
Dict known_settings(const store::Place& place, const std::optional<store::Record>& record) {
    if (!engine::is_own_build(record)) return engine::settings_of_easybuild(place);
    if (record->lineage) return record->lineage->settings;
    Dict flags;
    for (const std::string& option : record->options) flags.set(replace_all(option, "--", ""), true);
    return flags;
}

/// What the command line gives holds for dependents too, unless it is for the named recipes alone.
Settings settings_as_built(Settings settings, const store::Place& place, const std::optional<store::Record>& record) {
    settings.reset_all(Trait::named_only | Trait::tries);
    settings.reset(setting::software_commit);
    settings.assign(setting::rebuild, "true", "--with-dependents");
    const Dict known = known_settings(place, record);
    static const Settings defaults;
    for (const SettingKey key : setting_specs()) {
        if (!engine::is_kept_for_rebuilds(key) || settings.origin(key) == "command line") continue;
        const Value& then = known[key->name];
        // A lineage leaves out what was at its default, and that may be "on".
        const bool was_set = then.is_none() ? defaults.has(key) : then.truthy();
        if (!was_set && (key->is(Trait::lenient) || !settings.has(key))) continue;
        // The site's files may have moved, and a secret is blanked in a record.
        const bool names_files = key->kind == SettingSpec::Kind::path || key->kind == SettingSpec::Kind::paths;
        if ((names_files && settings.has(key)) || contains(to_display(then), "***")) continue;
        if (!then.is_none()) {
            settings.set(key, then);
        } else if (record && record->lineage) {
            settings.reset(key);
        }
    }
    return settings;
}

std::string options_in_words(const Settings& own, const Settings& run) {
    Strings words;
    for (const SettingKey key : differences(own, run)) {
        if (!engine::is_kept_for_rebuilds(key) || (key->is(Trait::named_only) && !own.has(key))) continue;
        const bool is_flag = key->kind == SettingSpec::Kind::flag;
        words.push_back(is_flag ? (own.has(key) ? "--" : "--disable-") + key->name
                                : join({"--", key->name, "=", join(own.value(key).texts(), ",")}, ""));
    }
    return join(words, " ");
}

/// How the modules that a package would load differ from `then`. That list `is_whole` if a record of ours gave it.
Strings other_needs(const resolve::Package& package, const Strings& then, bool is_whole) {
    Strings loads = resolve::modules_of(package.dependencies), changes;
    if (package.toolchain_module) loads.push_back(package.toolchain_module->module);
    Strings now = loads;
    append(now, resolve::modules_of(package.build_dependencies));
    // In a hierarchy, a module does not load all of its dependencies itself.
    for (const std::string& module : is_whole ? now : package.placement.level.empty() ? loads : Strings()) {
        if (!contains(then, module)) changes.push_back("it now needs " + module);
    }
    for (const std::string& module : then) {
        const auto is_alike = [&](const std::string& other) { return software_name(other) == software_name(module); };
        if (!contains(now, module) && (is_whole || std::ranges::any_of(now, is_alike)))
            changes.push_back("it no longer needs " + module);
    }
    return changes;
}

Finding differs(const std::string& module, const Strings& changes, const Settings& settings) {
    return with_waivers({Severity::error, "dependent-differs",
                         module + " would not be built as it was: " + join(changes, ", ") +
                             ". Name its recipe too, to build it from today's"},
                        settings[setting::waive]);
}

class DependentEntries {
public:
    explicit DependentEntries(Stack& stack)
        : stack_(stack),
          run_(stack.invocations.front()),
          inventory_(run_.settings, run_.environment, entry_levels(run_)) {
        for (const tree::Install& install : inventory_.installs()) {
            if (install.has_module) modules_in_.emplace(install.place.install_dir, install.module);
        }
    }

    void add() {
        const Strings named = take_named();
        const auto read = [&](const tree::Install& install) { return build_dependencies_of(install); };
        for (const tree::Dependent& dependent : tree::all_dependents(inventory_, named, read)) {
            throw_if_interrupted();
            const tree::Install* install = inventory_.find(dependent.module);
            if (install && (!install->alias_of.empty() || is_second_module(*install))) continue;
            const std::string why = (dependent.only_to_build ? "was built with " : "needs ") + dependent.need;
            const std::string obstacle = !install               ? "it is in another tree"
                                         : !install->has_module ? "it has lost its module"
                                         : !has_files(*install) ? "it is only a module, with no install in this tree"
                                                                : "";
            const auto failure =
                obstacle.empty() ? catch_unless_interrupted([&] { add_entry(*install, "it " + why); }) : std::nullopt;
            if (obstacle.empty() && !failure) continue;
            report(
                failure ? Severity::error : Severity::warning,
                join({dependent.module, " ", why, ", but cannot be rebuilt: ", failure ? failure->message : obstacle},
                     ""));
        }
    }

private:
    void report(Severity severity, const std::string& message) {
        stack_.findings.push_back(
            with_waivers({severity, "dependent-not-rebuilt", message}, run_.settings[setting::waive]));
    }

    bool has_files(const tree::Install& install) const {
        return install.is_ours || is_within(install.place.install_dir, run_.settings.software_path());
    }

    /// Such as a site's shorter name for an install.
    bool is_second_module(const tree::Install& install) const {
        const std::string& directory = install.place.install_dir;
        if (install.record || !install.damage.empty() || directory.empty()) return false;
        if (is_directory(install.place.record_dir()) || taken_.contains(directory)) return true;
        const auto is_named_after_it = [&](const std::string& module) {
            return software_name(module) == software_name(directory) &&
                   base_name(directory).starts_with(base_name(module).substr(is_hidden_module(module) ? 1 : 0));
        };
        const auto [first, last] = modules_in_.equal_range(directory);
        return !is_named_after_it(install.module) &&
               std::any_of(first, last, [&](const auto& entry) { return is_named_after_it(entry.second); });
    }

    const resolve::Resolver& resolver_for(const Settings& settings) {
        for (const auto& [invocation, resolver] : resolvers_) {
            if (differences(invocation.settings, settings).empty()) return *resolver;
        }
        Invocation own = run_;
        own.settings = settings;
        auto resolver = std::make_unique<resolve::Resolver>(resolve_options(own));
        return *resolvers_.emplace_back(std::move(own), std::move(resolver)).second;
    }

    /// Null if the operand is not a module of this tree. In a hierarchy it may leave out the level.
    const tree::Install* named_install(const std::string& operand, const Position& position) const {
        if (is_file(operand)) return nullptr;
        if (const tree::Install* install = inventory_.find(operand); install || !contains(operand, "/")) return install;
        Strings modules;
        for (const tree::Install& install : inventory_.installs()) {
            if (tree::names_one_version(operand, install.module)) modules.push_back(install.module);
        }
        if (modules.size() < 2) return modules.empty() ? nullptr : inventory_.find(modules.front());
        throw Error::input(operand + " could mean several modules: " + join(modules, ", "), position)
            .with_suggestion("name those that you mean");
    }

    /// Returns the modules of the stack's entries, and leaves one recipe in each. An installed module may stand in
    /// place of a recipe.
    Strings take_named() {
        Strings modules;
        Errors errors;
        std::map<std::size_t, std::unique_ptr<resolve::Resolver>> resolvers;
        const auto take = [&](const Stack::Entry& entry, const std::string& recipe) {
            if (const tree::Install* install = named_install(recipe, entry.position)) {
                if (const auto failure = catch_unless_interrupted([&] { add_entry(*install, "it was named"); }))
                    throw Error::input(recipe + " cannot be rebuilt: " + failure->message, entry.position);
                return install->module;
            }
            auto& resolver = resolvers[entry.invocation];
            if (!resolver)
                resolver = std::make_unique<resolve::Resolver>(resolve_options(stack_.invocations[entry.invocation]));
            const auto package = resolver->kept(locate_entry(recipe, entry, *resolver), resolver->options().hidden);
            stack_.entries.push_back({{package->recipe.file}, entry.position, entry.invocation});
            taken_.insert(join_path(run_.settings.software_path(), package->install_subdir));
            return package->module;
        };
        for (const Stack::Entry& entry : std::exchange(stack_.entries, {})) {
            for (const std::string& recipe : entry.recipes)
                errors.attempt([&] { modules.push_back(take(entry, recipe)); });
        }
        errors.throw_if_any();
        return modules;
    }

    /// For an install without a record. EasyBuild's copy in reprod/ has what its hooks added, and each subtoolchain.
    const Strings& build_dependencies_of(const tree::Install& install) {
        const auto [entry, is_new] = build_dependencies_.try_emplace(install.module);
        Strings& modules = entry->second;
        if (!is_new || !has_files(install)) return modules;
        Strings files{store::dumped_easyconfig(install.place), store::kept_easyconfig(install.place)};
        std::erase(files, "");
        if (files.empty()) return modules;
        if (!plain_resolver_) {
            resolve::Options options = options_without_rules(run_, run_.operands);
            options.use_existing_modules = true;
            plain_resolver_ = std::make_unique<resolve::Resolver>(std::move(options));
        }
        std::optional<Error> failure;
        for (const std::string& file : files) {
            failure = catch_unless_interrupted([&] {
                for (const resolve::Dependency& dependency : plain_resolver_->resolve(file).build_dependencies) {
                    // By its directory, since its module may be hidden.
                    const auto found =
                        modules_in_.find(join_path(run_.settings.software_path(), dependency.install_subdir));
                    if (dependency.filtered) continue;
                    const bool is_so_named = found == modules_in_.end() || inventory_.find(dependency.module);
                    modules.push_back(is_so_named ? dependency.module : found->second);
                }
            });
            if (!failure) return modules;
        }
        if (failure) {
            report(Severity::warning, "the build dependencies of " + install.module +
                                          " are unknown, so it may be left out: " + failure->message);
        }
        return modules;
    }

    /// Finds the settings with which the recipe gets the dependencies that it had, and returns what differs if none do.
    /// Other recipes may have come or gone since, and not every build has noted its settings.
    Strings settle_needs(Settings& settings, const std::string& file, const Strings& then, bool is_whole) {
        const auto changes_with = [&](const Settings& tried) {
            const resolve::Resolver& resolver = resolver_for(tried);
            resolve::Package package = *resolver.kept(file, tried[setting::hidden]);
            resolver.settle_modules(package);
            return other_needs(package, then, is_whole);
        };
        Strings changes = changes_with(settings);
        if (changes.empty()) return changes;
        Settings hiding = settings;
        Strings hidden, toolchains;
        for (const std::string& module : then) {
            if (!is_hidden_module(module)) continue;
            hidden.push_back(software_name(module));
            if (resolver_for(settings).definitions().find(hidden.back())) toolchains.push_back(hidden.back());
        }
        if (!hidden.empty() || hiding.has(setting::hide_deps)) hiding.set(setting::hide_deps, hidden);
        if (!toolchains.empty() || hiding.has(setting::hide_toolchains))
            hiding.set(setting::hide_toolchains, toolchains);
        std::vector<Settings> guesses(3, hiding);
        guesses[1].set(setting::use_existing_modules, true);
        guesses[2].set(setting::minimal_toolchains, !hiding[setting::minimal_toolchains]);
        for (const Settings& guess : guesses) {
            if (!changes_with(guess).empty()) continue;
            settings = guess;
            return {};
        }
        return changes;
    }

    void add_entry(const tree::Install& install, const std::string& why) {
        if (!install.damage.empty()) throw Error::input(install.damage);
        const auto record = install.record ? engine::current_record(install.place) : std::nullopt;
        Settings settings = settings_as_built(run_.settings, install.place, record);
        settings.set(setting::hidden, is_hidden_module(install.module));
        const KeptRecipe recipe =
            recipe_as_built(install.place, record, resolver_for(settings).finder(), settings, run_.environment);
        Strings then = record ? record->dependencies : resolver_for(settings).modules().loads_of(install.module);
        append(then, record ? record->builddependencies : build_dependencies_of(install));
        const Strings changes = settle_needs(settings, recipe.file, then, engine::is_own_build(record));

        const auto package = resolver_for(settings).kept(recipe.file, settings[setting::hidden]);
        const std::string directory = join_path(settings.software_path(), package->install_subdir);
        if (package->module != install.module || directory != install.place.install_dir)
            throw Error::input("its recipe now makes the module " + package->module + ", in " + directory);
        if (!changes.empty()) stack_.findings.push_back(differs(install.module, changes, settings));

        Strings reasons{why};
        if (recipe.is_copy) reasons.emplace_back("from the recipe and patches that the install has kept");
        if (const std::string words = options_in_words(settings, run_.settings); !words.empty())
            reasons.push_back("with " + words);
        if (!recipe.directories.empty()) {
            Strings paths = settings[setting::robot_paths];
            append(paths, recipe.directories);
            settings.set(setting::robot_paths, paths);
        }
        std::vector<Invocation>& all = stack_.invocations;
        const auto same = std::ranges::find_if(
            all, [&](const Invocation& other) { return differences(other.settings, settings).empty(); });
        stack_.entries.push_back({{recipe.file}, {}, static_cast<std::size_t>(same - all.begin()), reasons});
        if (same == all.end()) all.emplace_back(run_).settings = settings;
        taken_.insert(directory);
    }

    Stack& stack_;
    const Invocation run_;
    const tree::Inventory inventory_;
    std::multimap<std::string, std::string> modules_in_;  ///< by the install's directory
    std::set<std::string> taken_;                         ///< the directories of the entries so far
    std::deque<std::pair<Invocation, std::unique_ptr<resolve::Resolver>>> resolvers_;
    std::unique_ptr<resolve::Resolver> plain_resolver_;
    std::map<std::string, Strings> build_dependencies_;
};

}  // namespace

void add_dependents(Stack& stack) {
    DependentEntries(stack).add();
}

Findings find_changed_dependents(const plan::Plan& plan, const Stack& stack) {
    Findings findings;
    for (const plan::Node& node : plan.nodes) {
        if (node.reasons.empty() || node.changes.empty()) continue;
        const Settings& settings = stack.invocations[stack.entries[node.request].invocation].settings;
        findings.push_back(differs(node.module, node.changes, settings));
    }
    return findings;
}

}  // namespace blocksmith::workflow
