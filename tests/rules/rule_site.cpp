#include "rule_site.hpp"

#include "rules/rule.hpp"

namespace blocksmith::testing {

host::Host profile(const std::string& name) {
    return host::load_profile(name, source_path("configs"));
}

RuleSite::RuleSite() : host(profile("zen2")) {
    const std::string table = "configs/microarchitectures.toml";
    write_file(folder / ("share/blocksmith/" + table), read_file(source_path(table)));
    make_directories(folder / "site");
    settings.assign(setting::hooks, folder / "site", "test");
}

rules::Rules RuleSite::load() const {
    return rules::Rules::load(settings, Installation(folder.path()));
}

Strings RuleSite::ids() const {
    const rules::Rules loaded = load();
    Strings ids;
    for (const rules::Rule& rule : loaded.all()) ids.push_back(rule.id);
    return ids;
}

resolve::Edits RuleSite::run(const std::string& rules, const std::string& parameters) {
    write_file(folder / "site/rules.toml", rules);
    rules::Context context{.settings = settings, .environment = environment, .explain_unmatched = true};
    context.host = [&] {
        ++host_questions;
        return host;
    };
    context.easyblocks = [&](const std::string& easyblock, const std::string& software, const std::string&) {
        ++easyblock_questions;
        if (easyblock == "CMakeMake") return Strings{"CMakeMake", "ConfigureMake"};
        if (easyblock.empty()) return software == "numpy" ? Strings{"numpy", "PythonPackage"} : Strings();
        return Strings{easyblock};
    };
    recipe::Recipe recipe = recipe::parse_recipe(identity + parameters, "hello.toml");
    resolve::Edits edits = rules::as_edit(load(), context)(recipe, components);
    this->parameters = recipe.parameters;
    last_recipe = recipe;
    return edits;
}

resolve::Edits RuleSite::run_one(const std::string& when, const std::string& then, const std::string& parameters) {
    return run("[[rule]]\nid = 'r'\nwhy = 'because'\nwhen = {" + when + "}\nthen = {" + then + "}\n", parameters);
}

bool RuleSite::matches(const std::string& when, const std::string& parameters) {
    return !run_one(when, "max_parallel = 1", parameters).effects.empty();
}

}  // namespace blocksmith::testing
