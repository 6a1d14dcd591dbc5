#pragma once

#include "engine/steps/session.hpp"
#include "plugins/chain.hpp"

#include <list>

namespace blocksmith::engine {

/// What one chain of easyblocks builds: the package itself, or one of its components or extensions.
class Unit final : public plugins::QueryHandler {
public:
    /// `parameters` have raw templates. Throws an input error if no easyblock serves it.
    Unit(Session& session, Dict parameters, UnitKind kind = UnitKind::package, Unit* parent = nullptr,
         const std::string& default_easyblock = {});
    Unit(const Unit&) = delete;
    Unit& operator=(const Unit&) = delete;

    /// For this iteration, with templates expanded, or else the default. A template that has no value is a finding.
    Value parameter(std::string_view name);
    /// The same with its templates. Throws Error for a name that nothing declares.
    Value unexpanded(std::string_view name) const;
    Value expand(const Value& value, std::string_view parameter = {}) const;
    /// The declaration by an easyblock or by the core; null if there is none.
    const ParameterDeclaration* declaration(std::string_view parameter) const;
    /// Some parameters with their templates expanded, for the views of the recipe layer.
    Dict expanded(const Strings& names);
    /// So that it is not reported as unused.
    void note_read(std::string_view parameter);
    /// Brings the templates up to date with the iteration, the folders and the budget.
    void refresh_templates();

    // For hooks. A component or extension follows where it had only inherited the old value.
    void set_parameter(const std::string& name, const Value& value);
    void set_parallel(int jobs);
    /// One with Trait::in_build, for the whole package.
    void set_setting(SettingKey key, const Value& value);

    /// Whether the parameter is meant for this unit, and not merely inherited.
    bool is_own(std::string_view parameter) const {
        return !parent || contains(own_names, parameter) || contains(shared_names, parameter);
    }

    /// None for one that is not.
    Value own(std::string_view name) { return is_own(name) ? parameter(name) : Value(); }
    /// A finding about one of its parameters.
    void report(Severity severity, const std::string& id, const std::string& message,
                std::string_view parameter = {}) const;
    void error(const std::string& id, const std::string& message, std::string_view parameter = {}) const {
        report(Severity::error, id, message, parameter);
    }
    /// What the rules that matched this very unit ask of its build.
    std::vector<const resolve::Effect*> own_effects() const;
    /// Those on its package, and then its own.
    std::vector<const resolve::Effect*> effects() const;
    /// "", "extension numpy" or "component zlib".
    std::string label() const { return parent ? enum_name(kind) + " " + name : ""; }
    StepPlace place() const;
    UnitFacts facts() const;
    const plugins::Block& easyblock() const { return *chain.lineage().front(); }
    /// Whether one of its easyblocks takes the step over.
    bool handles(StepName step) const;

    /// {value}, with `unknown` if the value is a placeholder.
    std::string answer(const Value& query, const std::string& asker) override;
    List base_step(const std::string& step) override;

    Session& session;
    const UnitKind kind;
    Unit* const parent;
    Dict parameters;
    std::string name;
    std::string version;
    plugins::Chain chain;
    List path;             ///< where the recipe describes it; empty for the package
    Strings own_names;     ///< the parameters that are written there, and not inherited
    Strings shared_names;  ///< those that the parent gives to all its children
    Strings read_names;
    Dict extra_templates;
    recipe::Templates templates;
    std::vector<Dict> iterations;  ///< parameters for each, if an easyblock asked for them
    std::list<Unit> children;
    bool has_sanity_check = true;
    bool is_usable = true;  ///< false if its parameters are too wrong to plan with

    std::vector<SourceFile> sources;
    std::vector<SourceFile> patches;
    std::string start_dir;
    std::string current_dir;  ///< where its commands run; easyblocks know it as working_dir
    int parallel = 1;

private:
    Dict host_gpu_templates_;  ///< only the package has them
    // Nearly every call of an easyblock asks for these, and they seldom change.
    UnitFacts told_facts_;
    std::string told_facts_reply_;
};

/// The parameters that may be lists, with one item for each iteration.
const Strings& iterated_parameters();

}  // namespace blocksmith::engine
