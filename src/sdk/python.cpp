#include <blocksmith/python.hpp>
#include <blocksmith/text.hpp>
#include <blocksmith/version_tables.hpp>

namespace blocksmith {

std::string python_program(Context& context) {
    return shell_quote(context.decide("python").as_text());
}

std::string python_command(Context& context, std::string_view code) {
    return python_program(context) + " -c " + shell_quote(code);
}

std::string site_packages_of(std::string_view python_version) {
    return "lib/python" + short_version(python_version) + "/site-packages";
}

void isolate_python(Step& step) {
    const std::string cache = join_path(step.unit().work_dir, "cache");
    if (step.variable("XDG_CACHE_HOME").value == cache) return;  // the bundle has done it
    const Lifetime lifetime = step.unit().kind == UnitKind::package ? Lifetime::package : Lifetime::unit;
    const auto set = [&](const char* name, const std::string& value, const char* why) {
        step.set_variable(name, value).lasts(lifetime).because(why);
    };
    set("PYTHONNOUSERSITE", "1", "packages in your home directory would hide missing dependencies");
    set("XDG_CACHE_HOME", cache, "a wheel that pip kept from another build must not be reused");
    set("PIP_DISABLE_PIP_VERSION_CHECK", "true", "it would contact the package index");
    set("PIP_REQUIRE_VIRTUALENV", "false", "a prefix is no virtual environment");
}

}  // namespace blocksmith
