#pragma once

// The one header that a plugin needs.

#include <blocksmith/manifest.hpp>
#include <blocksmith/step.hpp>
#include <blocksmith/text.hpp>
#include <blocksmith/version.hpp>

#include <functional>

namespace blocksmith {

using StepHandler = std::function<void(Step&)>;
using DecisionHandler = std::function<Decision(Context&)>;

/// The declaration of one easyblock. What it leaves out comes from the easyblocks that it extends.
class Easyblock {
public:
    Easyblock(std::string_view name, std::string_view summary, bool generic);

    /// The software's versions that it serves, such as ">=2.4,<2.18"; all by default.
    Easyblock& versions(std::string_view range);
    /// In order of precedence. Its own name means the easyblock that would be chosen without this one.
    Easyblock& extends(std::string_view easyblock);
    Easyblock& alias(std::string_view name);

    /// `type` is text, bool, integer, list, texts, table or any, or several joined by "|". Declaring a parameter again
    /// replaces what a parent or the core declared.
    Easyblock& parameter(std::string_view name, std::string_view type, Value fallback, std::string_view help);
    Easyblock& required_parameter(std::string_view name, std::string_view type, std::string_view help);
    /// A parameter whose text goes into a command, so that paths from templates are quoted for the shell.
    Easyblock& shell_parameter(std::string_view name, std::string_view type, Value fallback, std::string_view help);

    /// In the order of a build: amend, check, fetch, extract, patch, prepare, configure, build, test, install,
    /// postproc, module, sanitycheck, probes.
    Easyblock& step(std::string_view name, StepHandler handler);
    /// The step does nothing, whatever the parents do.
    Easyblock& skip(std::string_view step);
    Easyblock& decision(std::string_view name, DecisionHandler handler);

private:
    friend class Plugin;

    EasyblockDeclaration declared_;
    std::vector<std::pair<std::string, StepHandler>> steps_;
    std::vector<std::pair<std::string, DecisionHandler>> decisions_;
};

class Plugin {
public:
    /// An easyblock for the software of this name. EasyBuild's "EB_name" is an alias.
    Easyblock& easyblock(std::string_view software, std::string_view summary);
    /// One that is chosen only by a recipe's `easyblock`.
    Easyblock& generic_easyblock(std::string_view name, std::string_view summary);
    /// Called for those steps of each unit, or for all, with the actions planned so far in Step::actions().
    void hook(std::string_view name, StepHandler handler, const Strings& steps = {});

    /// The reply to a message of the engine.
    Value answer(const blocksmith_engine& engine, Value message) const;

private:
    Value manifest() const;

    std::list<Easyblock> easyblocks_;
    std::vector<std::pair<HookDeclaration, StepHandler>> hooks_;
};

/// What BLOCKSMITH_PLUGIN defines. A plugin may have one in each of its files.
struct Declaration {
    explicit Declaration(void (*declare)(Plugin&)) noexcept;

    void (*declare)(Plugin&);
    const Declaration* next;
};

}  // namespace blocksmith

/// BLOCKSMITH_PLUGIN(plugin) { plugin.easyblock("zlib", "...").extends("ConfigureMake"); }
#define BLOCKSMITH_PLUGIN(name) BLOCKSMITH_PLUGIN_EXPANDED(name, __COUNTER__)
#define BLOCKSMITH_PLUGIN_EXPANDED(name, number) BLOCKSMITH_PLUGIN_NUMBERED(name, number)
// NOLINTBEGIN(bugprone-macro-parentheses): the argument names a parameter
#define BLOCKSMITH_PLUGIN_NUMBERED(name, number)                                                         \
    static void blocksmith_declare_##number(::blocksmith::Plugin& name);                                 \
    static const ::blocksmith::Declaration blocksmith_declaration_##number(blocksmith_declare_##number); \
    static void blocksmith_declare_##number(::blocksmith::Plugin& name)
// NOLINTEND(bugprone-macro-parentheses)
