#pragma once

#include "resolve/resolver.hpp"
#include "support/testing.hpp"

namespace blocksmith::testing {

/// A folder of recipes and a module tree, to be filled by a test.
struct RecipeTree {
    TemporaryDirectory top;
    resolve::Options options{.recipe_paths = {top / "recipes"},
                             .toolchain_paths = {source_path("configs/toolchains")},
                             .module_paths = {top / "modules"}};

    /// Writes NAME-VERSION[-TOOLCHAIN].toml; `module` is "name/version", and `more` further lines.
    std::string add(const std::string& module, const std::string& toolchain = "system",
                    const std::string& more = "") const {
        const std::string stem = replace_all(toolchain == "system" ? module : module + "/" + toolchain, "/", "-");
        std::string file = top / ("recipes/" + stem + ".toml");
        write_file(file, "name = '" + parent_path(module) + "'\nversion = '" + base_name(module) + "'\ntoolchain = '" +
                             toolchain + "'\n" + more + "\n");
        return file;
    }

    /// A stand-in for an install: its module file alone.
    void install(const std::string& module, const std::string& lua = "-- a module") const {
        write_file(top / ("modules/" + module + ".lua"), lua + "\n");
    }

    /// foss/2023a over gompi and gfbf, GCC/12 and GCCcore/12.
    void add_foss() const {
        add("GCCcore/12");
        add("GCC/12", "system", "dependencies = ['GCCcore/12']");
        add("OpenMPI/4", "GCC/12");
        const std::string components =
            "dependencies = ['GCC/12', { name = 'OpenMPI', version = '4', toolchain = 'GCC/12' }]";
        add("gompi/2023a", "system", components);
        add("gfbf/2023a", "system", "dependencies = ['GCC/12']");
        add("foss/2023a", "system", components);
    }
};

}  // namespace blocksmith::testing
