#include "cli/building/loaded_modules.hpp"

#include "cli/terminal/output.hpp"
#include "lmod/modulefile.hpp"
#include "system/files.hpp"

namespace blocksmith::cli {

void check_loaded_modules(const Invocation& invocation) {
    const std::string action = invocation.settings.text("detect-loaded-modules");
    if (action != "error" && action != "warn") return;
    Strings allowed = invocation.settings.list("allow-loaded-modules");
    for (std::string& name : allowed) name = lmod::variable_suffix(name);
    Strings loaded = split(value_of(invocation.environment, "LOADEDMODULES"), ':');
    // A vendor's or the site's own modules, such as StdEnv, set no EBROOT variable.
    std::erase_if(loaded, [&](const std::string& module) {
        const std::string suffix = lmod::variable_suffix(base_name(parent_path(module)));
        return contains(allowed, suffix) || !invocation.environment.contains("EBROOT" + suffix);
    });
    if (loaded.empty()) return;
    if (action == "error") {
        throw Error::input("modules are loaded, and detect-loaded-modules is error: " + join(loaded, ", "))
            .with_suggestion("unload them, or name their software in --allow-loaded-modules");
    }
    tell(with_waivers({Severity::warning,
                       "loaded-modules",
                       "builds will run without these loaded modules: " + join(loaded, ", "),
                       {}},
                      invocation.settings.list("waive"))
             .render());
}

}  // namespace blocksmith::cli
