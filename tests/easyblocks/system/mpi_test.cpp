// With the system's real Open MPI.

#include "support/site.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

std::string system_version(const Site& site) {
    return split_words(site.shell("ompi_info --version").output).at(2).substr(1);
}

}  // namespace

TEST_CASE("the system's Open MPI gets a module") {
    const Site site;
    site.succeed(
        {"install", site.recipe("OpenMPI/system", "easyblock = 'SystemMPI'\ngenerate_standalone_module = true")});
    CHECK(site.shell("module load OpenMPI/system && echo $EBROOTOPENMPI $EBVERSIONOPENMPI").output ==
          "/usr " + system_version(site) + "\n");
    CHECK_THAT(read_file(site.module_file("OpenMPI/system")), !has("prepend_path"));
}

TEST_CASE("a system MPI of another version or kind is refused") {
    const Site site;
    const auto failure = [&](const std::string& module) {
        const Ran ran = site.blocksmith({"install", site.recipe(module, "easyblock = 'SystemMPI'")});
        CHECK(ran.status == 1);
        return ran.all();
    };
    CHECK_THAT(failure("OpenMPI/1.2.3"), has("is version " + system_version(site) + ", not 1.2.3"));
    CHECK_THAT(failure("impi/system"), has("PATH has no mpiicc"));
    CHECK(findings_in(site.explain(site.recipe("MPICH/system", "easyblock = 'SystemMPI'"))) ==
          Strings{"error unknown-mpi"});
}

TEST_CASE("an MPI outside /usr gets onto the search paths with its settings") {
    Site site;
    site.write("vendor/bin/ompi_info",
               "#!/bin/sh\n# A stand-in.\necho '  Open MPI: 4.1.1'\necho '  Prefix: " + site.path("vendor") + "'\n");
    const std::string path = site.environment["PATH"];
    site.environment["PATH"] = site.path("vendor/bin:") + path;
    site.environment["OMPI_MCA_btl"] = "^openib";
    site.succeed({"install", site.recipe("OpenMPI/4.1.1", "easyblock = 'SystemMPI'\ngenerate_standalone_module = true"),
                  "--keep-env=OMPI_*"});
    site.environment["PATH"] = path;
    site.environment.erase("OMPI_MCA_btl");
    CHECK(site.shell("module load OpenMPI && command -v ompi_info && echo $OMPI_MCA_btl").output ==
          site.path("vendor/bin/ompi_info") + "\n^openib\n");
}
