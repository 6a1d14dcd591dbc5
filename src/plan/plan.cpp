#include "plan/plan.hpp"

#include "plan/conflicts.hpp"
#include "system/errors.hpp"
#include "system/files.hpp"
#include "system/lists.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>
#include <utility>

namespace blocksmith::plan {
namespace {

/// A dependency with neither a module nor a recipe.
struct Missing {
    resolve::Dependency dependency;
    std::shared_ptr<const resolve::Package> needed_by;
};

void describe_search(const resolve::Resolver& resolver, const Missing& missing, Strings& lines) {
    const resolve::Dependency& dependency = missing.dependency;
    if (dependency.external) {
        lines.emplace_back("  it is an external module, and is not on $MODULEPATH");
        return;
    }
    const recipe::ToolchainName& own = missing.needed_by->toolchain;
    if (dependency.toolchain.text() == own.text()) {
        Strings names;
        for (const recipe::ToolchainName& toolchain : resolver.hierarchy(own)) names.push_back(toolchain.text());
        if (names.size() > 1) lines.push_back("  the toolchains for it are " + join(names, ", "));
    }
    const Strings near = resolver.finder().near_matches(dependency.name, base_name(dependency.install_subdir));
    if (!near.empty()) lines.push_back("  near matches: " + join(near, ", "));
}

/// One error that lists each module once, with who needs it and the recipes that come near.
Error missing_error(const resolve::Resolver& resolver, const std::vector<Missing>& missing) {
    Strings modules, lines;
    for (const Missing& first : missing) {
        const std::string& module = first.dependency.module;
        if (contains(modules, module)) continue;
        modules.push_back(module);
        lines.push_back(module);
        for (const Missing& other : missing) {
            if (other.dependency.module != module) continue;
            lines.push_back("  needed by " + other.needed_by->module + " (" + other.dependency.position.text() + ")");
        }
        describe_search(resolver, first, lines);
    }
    for (const std::string& root : resolver.finder().roots())
        lines.push_back("looked in " + root + (is_directory(root) ? "" : ", which does not exist"));

    Error error =
        Error::input(std::to_string(modules.size()) + (modules.size() == 1 ? " dependency has" : " dependencies have") +
                     " neither a module nor a recipe");
    error.context = std::move(lines);
    error.suggestion = "name directories of recipes with --robot-paths, or what the system provides with --filter-deps";
    return error;
}

/// Itself, unless it is an alias such as Java/11.
std::string module_behind(const std::string& module, const resolve::ModuleTree& modules) {
    const std::string file = modules.file_of(module);
    const std::string name = base_name(file.ends_with(".lua") ? file.substr(0, file.size() - 4) : file);
    const std::string target = join_path(parent_path(module), name);
    return !file.empty() && modules.file_of(target) == file ? target : module;
}

using resolve::Dependency;
using resolve::Package;
using PackagePointer = std::shared_ptr<const Package>;

/// Far beyond any real stack, and well within the call stack.
constexpr std::size_t max_depth = 4000;

/// Walks depth first, so each node follows what it needs.
class Planner {
public:
    explicit Planner(const std::vector<Request>& requests) : requests_(requests) {}

    Plan run() {
        std::vector<PackagePointer> named;
        for (request_ = 0; request_ < requests_.size(); ++request_) {
            rebuilds_ = rebuilds_ || options().rebuild;
            for (const std::string& operand : requests_[request_].operands) {
                errors_.attempt([&] {
                    PackagePointer package =
                        resolver().kept(resolver().finder().locate(operand), resolver().options().hidden);
                    add_request(package);
                    named.push_back(std::move(package));
                });
            }
        }
        request_ = 0;
        // After a cycle there is no graph to judge.
        if (!errors_.attempt([&] {
                for (const PackagePointer& package : named) visit(package);
            }))
            errors_.throw_if_any();

        if (!checking()) errors_.attempt([&] { report_missing(); });
        if (errors_.empty()) require_robot();
        errors_.attempt([&] { check_install_folders(); });
        for (const Conflict& conflict : find_conflicts(plan_, resolver().modules())) report(conflict);
        errors_.throw_if_any();
        return std::move(plan_);
    }

private:
    const resolve::Resolver& resolver() const { return *requests_[request_].resolver; }
    const Options& options() const { return requests_[request_].options; }
    bool listing() const { return options().purpose != Options::Purpose::install; }
    bool checking() const { return options().purpose == Options::Purpose::check; }

    void add_request(const PackagePointer& package) {
        named_by_.emplace(package->module, request_);
        const std::string& first = requested_.emplace(package->module, package).first->second->recipe.file;
        if (first == package->recipe.file || real_path(first) == real_path(package->recipe.file)) return;
        throw Error::input("two recipes would both make the module " + package->module)
            .with_context(first)
            .with_context(package->recipe.file);
    }

    std::size_t add(Node node) {
        if (plan_.nodes.size() == options().most_modules)
            throw Error::input("the plan has more than the limit of " + std::to_string(plan_.nodes.size()) +
                               " modules");
        indices_.emplace(node.module, plan_.nodes.size());
        plan_.nodes.push_back(std::move(node));
        return plan_.nodes.size() - 1;
    }

    void enter(const Package& package) {
        const auto start = std::ranges::find(path_, package.module);
        if (start != path_.end()) {
            throw Error::input(
                "dependency cycle: " + join(Strings(start, path_.end()), " -> ") + " -> " + package.module,
                {package.recipe.file});
        }
        if (path_.size() == max_depth)
            throw Error::input("dependencies are nested more than " + std::to_string(max_depth) + " deep",
                               {package.recipe.file});
        path_.push_back(package.module);
    }

    std::size_t visit(const PackagePointer& found) {
        if (const auto known = indices_.find(found->module); known != indices_.end()) return known->second;
        const auto request = requested_.find(found->module);
        Node node{.module = found->module, .requested = request != requested_.end()};
        node.package = node.requested ? request->second : found;
        node.request = node.requested ? named_by_.at(node.module) : request_;
        const std::size_t outer = std::exchange(request_, node.request);
        // Such a recipe has only a module to give.
        const bool installed =
            recipe::core::module_only(node.package->recipe.parameters).truthy()
                ? resolver().modules().exists(node.module)
                : resolve::is_installed(resolver().modules(), node.module, node.package->install_subdir);
        node.build = !installed || (node.requested && options().rebuild);

        enter(*node.package);
        const bool is_refused = node.build && !checking() && has_error(node.package->findings);
        // What such a recipe needs may be misnamed for the same cause.
        if (is_refused) keep_errors(*node.package);
        if (!is_refused) node.build || listing() ? link(node) : link_installed(node);
        path_.pop_back();

        if (installed && options().changes) node.changes = options().changes(*node.package);
        node.state = !installed ? State::missing : node.changes.empty() ? State::installed : State::changed;
        request_ = outer;
        return add(std::move(node));
    }

    void keep_errors(const Package& package) {
        for (const Finding& finding : package.findings) {
            if (finding.severity == Severity::error) errors_.add(Error::input(finding.message, finding.position));
        }
    }

    /// The last that is announced is read first.
    void announce(const Package& package) const {
        for (const resolve::Dependencies* list : {&package.dependencies, &package.build_dependencies}) {
            std::for_each(list->rbegin(), list->rend(), [&](const Dependency& item) { resolver().announce(item); });
        }
    }

    void link(Node& node) {
        const auto need = [&](const Dependency& dependency, bool at_run_time) {
            const std::optional<std::size_t> index = dependency.filtered ? std::nullopt : follow(dependency, node);
            if (index) add_once(node.needs, *index);
            if (index && at_run_time) add_once(node.run_needs, *index);
        };
        const Package& package = *node.package;
        if (listing() && !checking()) announce(package);
        if (package.toolchain_module) need(*package.toolchain_module, true);
        for (const Dependency& dependency : package.build_dependencies) need(dependency, false);
        for (const Dependency& dependency : package.dependencies) need(dependency, true);
        adopt_renames(node);
    }

    /// An installed module needs nothing built, but what loads it must wait for a rebuild of what it loads.
    void link_installed(Node& node) {
        if (!rebuilds_ || requested_.size() < 2) return;
        std::set<std::string> seen{node.module};
        for (Strings open{node.module}; !open.empty();) {
            Strings loads = resolver().modules().loads_of(open.back());
            loads.push_back(module_behind(open.back(), resolver().modules()));
            open.pop_back();
            for (const std::string& module : loads) {
                if (!seen.insert(module).second || contains(path_, module)) continue;
                const auto request = requested_.find(module);
                request == requested_.end() ? open.push_back(module) : add_once(node.needs, visit(request->second));
            }
        }
    }

    std::optional<std::size_t> follow(const Dependency& dependency, const Node& owner) {
        if (const auto known = indices_.find(dependency.module); known != indices_.end()) return known->second;
        if (const auto request = requested_.find(dependency.module); request != requested_.end())
            return visit(request->second);

        const resolve::ModuleTree& modules = resolver().modules();
        const bool installed = dependency.external
                                   ? modules.can_load(dependency.module)
                                   : resolve::is_installed(modules, dependency.module, dependency.install_subdir);
        if (const PackagePointer package = recipe_for(dependency, installed, owner)) {
            const bool is_renamed = package->module != dependency.module;
            if (is_renamed && !installed) renames_.emplace(dependency.module, package);
            if (!is_renamed || !installed) return visit(package);
        }
        if (installed) {
            Node node{.module = dependency.module, .external = dependency.external, .state = State::installed};
            link_installed(node);
            return add(std::move(node));
        }
        if (!refused_.contains(dependency.file)) missing_.push_back({dependency, owner.package});
        return std::nullopt;
    }

    PackagePointer recipe_for(const Dependency& dependency, bool installed, const Node& owner) {
        if (dependency.file.empty() || (installed && !listing())) return nullptr;
        PackagePointer package;
        if (!installed && owner.build && !checking()) {
            if (!errors_.attempt([&] { package = resolver().package_of(dependency); }))
                refused_.insert(dependency.file);
            return package;
        }
        // Nothing is built from this recipe, so a mistake in it stops nothing.
        const auto error = catch_error([&] { package = resolver().package_of(dependency); });
        if (error && unreadable_.insert(dependency.file).second)
            plan_.findings.push_back({Severity::warning, "unreadable-dependency", error->message, error->position});
        return package;
    }

    /// `hidden` or `modaltsoftname` in a dependency's recipe changes the name by which it is loaded.
    void adopt_renames(Node& node) const {
        if (renames_.empty()) return;
        auto package = std::make_shared<Package>(*node.package);
        resolve::for_each_dependency(*package, [&](Dependency& dependency) {
            const auto renamed = renames_.find(dependency.module);
            if (renamed == renames_.end()) return;
            dependency.module = renamed->second->module;
            dependency.level = renamed->second->placement.level;
            dependency.hidden = renamed->second->hidden;
        });
        node.package = std::move(package);
    }

    /// What only an installed module needs is no obstacle.
    void report_missing() {
        if (missing_.empty()) return;
        std::vector<bool> wanted(plan_.nodes.size());
        for (std::size_t index = wanted.size(); index-- > 0;) {
            const Node& node = plan_.nodes[index];
            wanted[index] = node.build && (wanted[index] || node.requested);
            if (!wanted[index]) continue;
            for (const std::size_t need : node.needs) wanted[need] = true;
        }
        std::vector<Missing> obstacles;
        for (const Missing& missing : missing_) {
            if (wanted[indices_.at(missing.needed_by->module)]) {
                obstacles.push_back(missing);
                continue;
            }
            plan_.findings.push_back({Severity::note, "missing-dependency",
                                      missing.dependency.module +
                                          " has neither a module nor a recipe; only a new build of " +
                                          missing.needed_by->module + " would need it",
                                      missing.dependency.position});
        }
        if (!obstacles.empty()) throw missing_error(resolver(), obstacles);
    }

    void require_robot() const {
        if (listing()) return;
        Strings lines;
        for (const Node& node : plan_.nodes) {
            if (node.build && !node.requested && !requests_[node.request].options.robot) lines.push_back(node.module);
        }
        if (lines.empty()) return;
        const bool one = lines.size() == 1;
        Error error = Error::input(std::to_string(lines.size()) + (one ? " dependency is" : " dependencies are") +
                                   " not installed");
        error.context = std::move(lines);
        throw std::move(error).with_suggestion(one ? "add --robot to install it too"
                                                   : "add --robot to install them too");
    }

    void check_install_folders() const {
        std::unordered_map<std::string_view, const Node*> owners;
        for (const Node& node : plan_.nodes) {
            if (!node.build) continue;
            const Node* first = owners.emplace(node.package->install_subdir, &node).first->second;
            if (first == &node) continue;
            throw Error::input(first->module + " and " + node.module + " would both be installed in " +
                               node.package->install_subdir)
                .with_suggestion("hide the module everywhere or nowhere: --hide-deps, --hide-toolchains, --hidden");
        }
    }

    void report(const Conflict& conflict) {
        const Node& node = plan_.nodes[conflict.node];
        const std::string message = node.module + " would load two versions of " + conflict.name;
        const std::string first = join(conflict.first, " -> ");
        const std::string second = join(conflict.second, " -> ");
        const bool waived = contains(requests_[node.request].options.waive, "version-conflict");
        const Position position{node.package->recipe.file};
        const bool is_error = node.build && conflict.certain && !waived;
        if (is_error && !checking()) {
            // What loads that module has the same conflict, and one mention is enough.
            if (!conflicts_.insert(conflict.first.back() + " " + conflict.second.back()).second) return;
            return errors_.add(Error::input(message, position)
                                   .with_context(first)
                                   .with_context(second)
                                   .with_suggestion("make the versions agree, or go on with --waive=version-conflict"));
        }
        plan_.findings.push_back({is_error ? Severity::error
                                  : waived ? Severity::note
                                           : Severity::warning,
                                  "version-conflict", message + ": " + first + ", and " + second, position});
    }

    const std::vector<Request>& requests_;
    std::size_t request_ = 0;  ///< the one that the walk is in
    bool rebuilds_ = false;
    Plan plan_;
    std::unordered_map<std::string, std::size_t> named_by_;
    std::unordered_map<std::string, std::size_t> indices_;
    std::unordered_map<std::string, PackagePointer> requested_;
    std::unordered_map<std::string, PackagePointer> renames_;
    std::set<std::string> unreadable_;
    std::set<std::string> refused_;  ///< unreadable, and needed
    std::set<std::string> conflicts_;
    Errors errors_;
    std::vector<Missing> missing_;
    Strings path_;
};

}  // namespace

Options options_from(const Settings& settings, Options::Purpose purpose) {
    const bool revisits = settings[setting::rebuild] || settings[setting::skip] || settings[setting::module_only] ||
                          settings[setting::sanity_check_only];
    // The commit is one package's, and must not get into the recipes of others.
    const bool robot = settings[setting::robot] && !settings.has(setting::software_commit);
    return {purpose, robot, revisits, settings[setting::waive]};
}

Plan make_plan(const resolve::Resolver& resolver, const Strings& operands, const Options& options) {
    return make_plan({{&resolver, operands, options}});
}

void keep_only_dependencies(Plan& plan) {
    std::set<std::size_t> needed, direct;
    for (const Node& node : plan.nodes) {
        needed.insert(node.needs.begin(), node.needs.end());
        if (node.requested) direct.insert(node.needs.begin(), node.needs.end());
    }
    std::vector<Node> kept;
    std::vector<std::size_t> new_index(plan.nodes.size());
    for (const std::size_t index : needed) {
        new_index[index] = kept.size();
        Node& node = kept.emplace_back(std::move(plan.nodes[index]));
        node.build = node.state == State::missing;
        // So a run says of these that they are installed, and gives the others no option that is for named recipes.
        node.requested = !node.build && !node.external && direct.contains(index);
        for (std::size_t& need : node.needs) need = new_index[need];
        for (std::size_t& need : node.run_needs) need = new_index[need];
    }
    plan.nodes = std::move(kept);
}

Plan make_plan(const std::vector<Request>& requests) {
    return Planner(requests).run();
}

}  // namespace blocksmith::plan
