// With the system's Python, on a stand-in for PyTorch's source.

#include "support/site.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

/// Its setup.py leaves a CMake cache in which CUDA is off, and stands for the compile with a file.
std::string stand_in(const Site& site) {
    return site.archive("pytorch", {{"setup.py", R"(import os, sys
os.makedirs("build/confu-srcs", exist_ok=True)
open("build/CMakeCache.txt", "w").write("USE_CUDA:BOOL=OFF\n")
if "DOWNLOAD" in os.environ:
    os.makedirs("build/confu-srcs/six/six.py", exist_ok=True)
if "--cmake-only" not in sys.argv:
    open(os.environ["COMPILED"], "w")
)"}});
}

}  // namespace

TEST_CASE("PyTorch is not compiled if CMake drops CUDA or downloads, or if the tests could not start") {
    const Site site;
    const std::string source =
        stand_in(site) + "custom_opts = ['BLAS=Generic', 'COMPILED=" + site.path("compiled") + "', ";
    const auto build = [&](const std::string& rest) {
        return site.blocksmith({"install", "--stop=build", site.recipe("PyTorch/2.1.2", source + rest)}).all();
    };
    CHECK_THAT(build("'USE_CUDA=1']\nruntest = false"), has("CMake has switched USE_CUDA off"));
    CHECK_THAT(build("'DOWNLOAD=1']\nruntest = false"), has("CMake has downloaded six"));
    site.write("broken/expecttest.py", "raise ImportError");
    CHECK_THAT(site.shell("PYTHONPATH=$PWD/broken " + site.command_line({"install", "--keep-env=PYTHONPATH",
                                                                         site.recipe("PyTorch/2.1.2", source + "]")}))
                   .all(),
               has("cannot import expecttest"));
    CHECK_FALSE(path_exists(site.path("compiled")));
    build("]\nruntest = false");
    CHECK(path_exists(site.path("compiled")));
}
