#include "easyblocks/plan_of.hpp"

#include "engine/install/explain.hpp"
#include "resolve/resolver.hpp"

namespace blocksmith::testing {

Value plan_of(const std::string& recipe, const std::string& host) {
    const Installation installation(build_path(""));
    Settings settings;
    settings.assign(setting::prefix, "/p", "test");
    settings.assign(setting::parallel, "4", "test");
    const auto ignore = [](const engine::Event&) {};
    static const engine::Resources resources(settings, installation, {}, ignore);

    std::string text;
    for (const std::string line :
         {"name = 'a'", "version = '1'", "homepage = 'h'", "description = 'd'", "toolchain = 'system'"}) {
        if (!contains("\n" + recipe, "\n" + line.substr(0, line.find('=')))) text += line + "\n";
    }
    const host::Host profile = host::load_profile(host, installation.data("configs"));
    const resolve::Resolver resolver(resolve::options_from(settings, installation, {}, {}, profile.cpu.arch));
    const resolve::Package package =
        resolver.resolve(recipe::parse_recipe(text + recipe, "/recipes/a.toml", resolver.options().read));
    engine::PackagePlan plan = engine::explain_package({package, settings, profile, profile}, resources, ignore);
    if (plan.error) throw Error(*plan.error);
    for (const engine::PlanFinding& found : plan.findings) plan.explanation.findings.push_back(found.finding);
    return encode(plan.explanation);
}

}  // namespace blocksmith::testing
