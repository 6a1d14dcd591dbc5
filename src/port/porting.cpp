#include "port/porting.hpp"

#include "port/choosing.hpp"
#include "port/companions.hpp"
#include "resolve/toolchain_change.hpp"
#include "system/files.hpp"
#include "system/lists.hpp"
#include "system/pattern.hpp"
#include "system/signals.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace blocksmith::port {
namespace {

using Part = Draft::Part;

template <class Versioned>
Variant variant_of(const Versioned& each) {
    return {each.version, each.versionsuffix, each.toolchain.text()};
}

/// What the ports of one run share.
struct Run {
    const resolve::Resolver& resolver;
    Generations generations{resolver};
    std::map<std::string, std::optional<Offer>> done;  ///< by file and target; none while it is being ported
    std::map<std::string, std::string> named;          ///< files by install directory; they win over the robot path's
    Port port;

    /// None for a recipe that needs itself.
    std::optional<Offer> add(const Request& request, const std::string& needed_by);
};

/// Ports one recipe.
class Move {
public:
    Move(Run& run, const Request& request)
        : run_(run),
          resolver_(run.resolver),
          top_(request.to),
          draft_(resolver_, request.file),
          original_(draft_.package()),
          before_(draft_.listed()),
          level_(request.is_exact ? top_ : first_level()),
          chooser_(resolver_, run.generations, original_, top_, level_) {
        result_.why = request.is_exact || level_.text() == top_.text() ? "as asked"
                      : level_.is_system()                             ? "it needs no toolchain"
                                           : "the lowest below " + top_.text() + " with the same capabilities";
    }

    Ported finish() {
        // Suffixes name the versions of dependencies that have none themselves, so those come first.
        std::vector<Choice> choices(before_.size());
        for (const bool has_suffix : {false, true}) {
            for (std::size_t index = 0; index < before_.size(); ++index) {
                if (before_[index].dependency.versionsuffix.empty() != has_suffix) choices[index] = move(index);
            }
        }
        set({Part::versionsuffix}, chooser_.follow(draft_.package().versionsuffix, draft_.listed()));
        if (!level_.is_system()) set_toolchain({}, level_);
        for (Choice& choice : choices) add_once(result_.dependencies, std::move(choice));

        const resolve::Package& package = draft_.package();
        result_.name = package.name;
        result_.original = original_.recipe.file;
        result_.file =
            replace_all(package.install_subdir, "/", "-") + (recipe::is_toml_file(result_.original) ? ".toml" : ".eb");
        result_.from = variant_of(original_);
        result_.to = variant_of(package);
        result_.text = draft_.bytes();
        add_companions(original_, package, result_);
        const std::string rival = resolver_.finder().find(package.name, base_name(package.install_subdir));
        if (!rival.empty()) result_.notes.push_back("there is a recipe of this name already: " + rival);
        return std::move(result_);
    }

    Offer as_offer() const {
        const resolve::Package& package = draft_.package();
        return {package.version, package.versionsuffix, package.toolchain};
    }

private:
    ToolchainName first_level() const {
        const ToolchainName& own = original_.toolchain;
        if (own.is_system()) return own;
        for (const ToolchainName& level : resolver_.hierarchy(top_)) {
            if (level.name == own.name) return level;
        }
        if (const auto fit = resolve::lowest_fit(resolver_, own, top_)) return *fit;
        throw Error::input(top_.text() + " lacks parts that " + own.text() + " has",
                           original_.recipe.position_of({"toolchain"}))
            .with_suggestion("give --to a toolchain that has them, such as another version of " + own.name);
    }

    void set(const Draft::Field& field, const std::string& value) {
        if (draft_.set(field, value)) return;
        const std::string& owner = field.dependency ? before_[*field.dependency].dependency.name : original_.name;
        const char* part = field.part == Part::version         ? "version"
                           : field.part == Part::versionsuffix ? "suffix"
                                                               : "toolchain";
        result_.problems.push_back(fmt::format("found no way to write '{}' for the {} of {}", value, part, owner));
    }

    void set_toolchain(std::optional<std::size_t> dependency, const ToolchainName& toolchain) {
        set({Part::toolchain_name, dependency}, toolchain.name);
        set({Part::toolchain_version, dependency}, toolchain.version);
    }

    /// Whether both stand on one compiler.
    bool is_of_old_generation(const ToolchainName& toolchain) const {
        return std::ranges::any_of(resolver_.hierarchy(toolchain), [&](const ToolchainName& level) {
            return !level.is_system() && sees(resolver_, original_.toolchain, level);
        });
    }

    bool is_tied(const Listed& listed) const {
        const resolve::Dependency& dependency = listed.dependency;
        if (dependency.version != original_.version) return false;
        const Pattern by_variable("['\"]" + Pattern::escape(dependency.name) + R"(['"],\s*version\b\s*[,)])");
        return contains(listed.written.version, "%(version") || by_variable.found_in(draft_.bytes());
    }

    /// For what the generation has no recipe for.
    Pick supply(const resolve::Dependency& dependency, const std::string& versionsuffix) {
        const bool is_system = dependency.toolchain.is_system();
        Offer same{dependency.version, versionsuffix, is_system ? ToolchainName() : level_};
        if (dependency.filtered) return {same, "the system provides it"};
        if (is_system && versionsuffix == dependency.versionsuffix)
            return {same, "it needs no toolchain, and the generation uses no other version"};
        for (const ToolchainName& level : resolver_.hierarchy(same.toolchain)) {
            const resolve::Identity identity{dependency.name, dependency.version, "", versionsuffix, level};
            if (resolver_.modules().exists(resolver_.naming_of(identity).module) ||
                !resolver_.finder().find(identity.name, identity.full_version()).empty())
                return {{dependency.version, versionsuffix, level}, "the same version is there already"};
        }
        std::optional<Offer> ported;
        const auto named = run_.named.find(dependency.install_subdir);
        const std::string& file = named == run_.named.end() ? dependency.file : named->second;
        std::string cause = file.empty() ? "it has no recipe" : "it needs itself";
        if (!file.empty()) {
            if (const auto error = catch_error([&] { ported = run_.add({file, top_}, original_.name); }))
                cause = error->position.text() + ": " + error->message;
            throw_if_interrupted();
        }
        if (ported) {
            const std::string others = join(run_.generations.of(top_).versions_of(dependency.name), ", ");
            return {*ported, others.empty() ? "the generation lacks it, so it is ported too"
                                            : "the generation has only " + others + ", so it is ported too"};
        }
        result_.problems.push_back("cannot port " + dependency.install_subdir + ": " + cause);
        return {same, "the generation lacks it, and it cannot be ported"};
    }

    /// Moves the recipe up to the lowest toolchain that has both its own and the dependency's.
    void reach(const std::string& name, const ToolchainName& needed) {
        if (needed.is_system() || sees(resolver_, level_, needed)) return;
        const std::vector<ToolchainName> levels = resolver_.hierarchy(top_);
        const auto fit = std::find_if(levels.rbegin(), levels.rend(), [&](const ToolchainName& level) {
            return sees(resolver_, level, level_) && sees(resolver_, level, needed);
        });
        if (fit == levels.rend()) return;
        level_ = *fit;
        result_.why = "the generation has " + name + " only with " + needed.text();
    }

    Choice move(std::size_t index) {
        const Listed& listed = before_[index];
        const resolve::Dependency& old = listed.dependency;
        Choice choice{old.name, listed.is_for_build, variant_of(old), variant_of(old)};
        if (old.external || !(old.toolchain.is_system() || is_of_old_generation(old.toolchain))) {
            choice.why = old.external ? "an external module" : "its toolchain is not of the recipe's generation";
            return choice;
        }
        const std::string suffix = chooser_.follow(draft_.listed()[index].dependency.versionsuffix, draft_.listed());
        std::optional<Pick> pick = chooser_.pick(listed, suffix, is_tied(listed));
        if (!pick) pick = supply(old, suffix);
        const Offer& offer = pick->offer;
        set({Part::version, index}, offer.version);
        set({Part::versionsuffix, index}, offer.versionsuffix);
        if (!listed.written.toolchain) {
            if (!old.filtered) reach(old.name, offer.toolchain);
        } else if (!old.toolchain.is_system()) {
            set_toolchain(index, offer.toolchain);
        }
        choice.to = variant_of(offer);
        choice.why = pick->why;
        return choice;
    }

    Run& run_;
    const resolve::Resolver& resolver_;
    const ToolchainName top_;
    Draft draft_;
    const resolve::Package original_;
    const std::vector<Listed> before_;
    ToolchainName level_;
    Chooser chooser_;
    Ported result_;
};

std::optional<Offer> Run::add(const Request& request, const std::string& needed_by) {
    const std::string key = request.to.text() + " " + real_path(request.file);
    if (const auto [known, is_new] = done.try_emplace(key); !is_new) return known->second;
    const auto error = catch_error([&] {
        Move move(*this, request);
        Ported ported = move.finish();
        ported.needed_by = needed_by;
        port.recipes.push_back(std::move(ported));
        done[key] = move.as_offer();
    });
    if (!error) return done[key];
    done.erase(key);
    throw Error(*error);
}

}  // namespace

Port port_recipes(const resolve::Resolver& resolver, const std::vector<Request>& requests) {
    Run run{resolver};
    for (const Request& request : requests)
        run.named.try_emplace(resolver.kept(request.file, false)->install_subdir, request.file);
    for (const Request& request : requests) {
        if (request.to.is_system()) throw Error::input("the system toolchain has no generation to port to");
        resolve::require_toolchain(resolver, request.to);
        if (!request.is_exact && resolver.kept(request.file, false)->toolchain.is_system()) {
            run.port.notes.push_back(request.file + " is left out: with the system toolchain it serves any generation");
            continue;
        }
        run.add(request, "");
        for (Ported& ported : run.port.recipes) {
            if (ported.original == request.file) ported.needed_by.clear();
        }
        for (const std::string& why : run.generations.of(request.to).unreadable())
            add_once(run.port.notes, "not counted for the generation: " + why);
    }
    return std::move(run.port);
}

}  // namespace blocksmith::port
