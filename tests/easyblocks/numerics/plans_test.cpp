#include "easyblocks/plan_of.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

std::string recipe(const std::string& name, const std::string& version, const std::string& toolchain = "GCC/12.3.0") {
    return "name = '" + name + "'\nversion = '" + version + "'\ntoolchain = '" + toolchain + "'\n";
}

std::string target_for(const std::string& version, const std::string& host) {
    return decision_on(plan_of(recipe("OpenBLAS", version), host), "target")["value"].as_text();
}

// What follows the prefix, for each iteration.
Strings fftw_options(const Value& plan) {
    Strings lines = split(commands_in(plan, "configure"), '\n');
    for (std::string& line : lines) {
        const Strings words = split_words(line);
        line = replace_all(join(Strings(words.begin() + 2, words.end()), " "), "--enable-", "");
    }
    return lines;
}

const std::string plain_fftw =
    recipe("FFTW", "3.3.10") + "with_openmp = false\nwith_threads = false\nwith_shared = false\n";

}  // namespace

TEST_CASE("OpenBLAS gets the best target that its version has for the host") {
    CHECK(target_for("0.3.27", "zen2") == "ZEN");
    CHECK(target_for("0.3.27", "zen4-h100") == "COOPERLAKE");
    CHECK(target_for("0.3.20", "zen4-h100") == "ZEN");
    CHECK(target_for("0.3.27", "icelake-a100") == "SKYLAKEX");
    CHECK(target_for("0.3.27", "broadwell-k80") == "HASWELL");
    CHECK(target_for("0.3.27", "neoverse-v1") == "NEOVERSEV1");
    CHECK(target_for("0.3.18", "neoverse-v1") == "NEOVERSEN1");
    CHECK(target_for("0.3.27", "power9") == "POWER9");
}

TEST_CASE("each step of each OpenBLAS library gets the recipe's make options") {
    const Value plan = plan_of(recipe("OpenBLAS", "0.3.20") + "buildopts = 'TARGET=NEHALEM USE_OPENMP=0'");
    CHECK_THAT(commands_in(plan, "build"), has("make libs netlib shared -j 4") && has("CFLAGS='-O2"));
    for (const char* step : {"build", "test", "install"}) {
        const Strings commands = split(commands_in(plan, step), '\n');
        REQUIRE(commands.size() == 3);
        for (const std::string& command : commands)
            CHECK_THAT(command, has("TARGET=NEHALEM") && has("USE_OPENMP=0") && !has("USE_OPENMP=1") && !has("ZEN"));
        CHECK_THAT(commands[2], !has("INTERFACE64"));
        CHECK_THAT(commands[1], has("INTERFACE64=1 LIBPREFIX=libopenblas64"));
        CHECK_THAT(commands[0], has("INTERFACE64=1 SYMBOLSUFFIX=64_"));
    }
    CHECK(first_command(plan, "test")["env"]["OMP_NUM_THREADS"] == "4");
    CHECK(first_command(plan, "test")["env"]["OPENBLAS_NUM_THREADS"] == "4");
}

TEST_CASE("a generic build runs on every processor of the architecture") {
    const Site site;
    const std::string openblas = site.recipe("OpenBLAS/0.3.27", "toolchain = 'GCC/12.3.0'");
    CHECK_THAT(commands_in(site.explain(openblas, {"--optarch=GENERIC", "--host=zen2"}), "build"),
               has("TARGET=PRESCOTT DYNAMIC_ARCH=1"));
    CHECK_THAT(
        commands_in(site.explain(openblas, {"--optarch=GCC:GENERIC;Intel:xHost", "--host=neoverse-v1"}), "build"),
        has("TARGET=ARMV8 DYNAMIC_ARCH=1") && !has("-mcpu=generic"));
    CHECK_THAT(commands_in(site.explain(openblas, {"--optarch=Intel:GENERIC", "--host=zen2"}), "build"),
               has("TARGET=ZEN"));

    const Value fftw = site.explain(site.recipe("FFTW/3.3.10", ""), {"--optarch=GENERIC", "--host=zen2"});
    CHECK_THAT(commands_in(fftw, "configure"), has("--enable-sse2") && !has("avx"));
    CHECK(decision_on(fftw, "--enable-avx2")["why"] == "--optarch=GENERIC");
}

TEST_CASE("FFTW gets the host's vector instructions in the precisions that have them") {
    CHECK(fftw_options(plan_of(plain_fftw, "icelake-a100")) ==
          Strings{"single sse sse2 avx avx2", "sse2 avx avx2", "long-double", "quad-precision"});
    CHECK(fftw_options(plan_of(plain_fftw, "neoverse-v1")) ==
          Strings{"single neon fma armv8-cntvct-el0", "neon fma armv8-cntvct-el0", "long-double"});
    CHECK(fftw_options(plan_of(plain_fftw, "power9")) == Strings{"single vsx", "vsx", "long-double"});
    CHECK(fftw_options(plan_of(plain_fftw + "use_avx512 = true\nuse_avx = false\nwith_single_prec = false")).at(0) ==
          "sse2 avx2 avx512");
    CHECK(decision_on(plan_of(plain_fftw), "--enable-avx2")["why"] == "zen2 (zen2) has avx2");
}

TEST_CASE("the tests of FFTW's MPI libraries count their ranks") {
    const std::string text = recipe("FFTW.MPI", "3.3.10", "gompi/2023a") + "runtest = 'check'\n";
    const Value plan = plan_of(text + "dependencies = ['FFTW/3.3.10']");
    CHECK(fftw_options(plan).at(2) == "long-double mpi shared");
    const Value test = first_command(plan, "test");
    CHECK(test["suite"] == "FFTW.MPI single");
    CHECK(test["env"]["OMP_NUM_THREADS"] == "1");
    CHECK(test["env"]["OMPI_MCA_rmaps_base_oversubscribe"] == "1");
    CHECK(contains(findings_in(plan_of(text)), "error missing-dependency"));
}

TEST_CASE("FlexiBLAS links the backends that are dependencies") {
    const std::string text = recipe("FlexiBLAS", "3.4.5") + "dependencies = ['OpenBLAS/0.3.27']\n";
    const Value plan =
        plan_of(text + "builddependencies = ['AOCL-BLAS/5']\nbackends = ['OpenBLAS', 'AOCL-BLAS', 'imkl']");
    CHECK_THAT(commands_in(plan, "configure"),
               has("-DAOCL_mt_LIBRARY=blis-mt -DEXTRA='OpenBLAS;AOCL_mt' -DFLEXIBLAS_DEFAULT=OpenBLAS"));
    CHECK_THAT(to_json(plan["steps"]), has("libflexiblas_imkl_gnu_thread.so"));
    CHECK_THAT(plan["modulefile"].as_text(), has("flexiblas"));
    CHECK(first_command(plan, "test")["runner"] == "ctest");
    CHECK(contains(findings_in(plan_of(text + "backends = ['OpenBLAS', 'BLIS']")), "error missing-dependency"));
    CHECK(contains(findings_in(plan_of(text + "flexiblas_default = 'ATLAS'")), "error unknown-backend"));
}

TEST_CASE("HDF5 is parallel only with the toolchain option usempi") {
    const std::string text = recipe("HDF5", "1.14.0", "gompi/2023a") + "dependencies = ['zlib/1.3']\n";
    const Value parallel = plan_of(text + "toolchainopts = { usempi = true }");
    CHECK_THAT(commands_in(parallel, "configure"),
               has("FC=mpifort --enable-parallel") && has("--with-zlib=/p/software/zlib"));
    CHECK_THAT(commands_in(parallel, "build"), has("-DOMPI_SKIP_MPICXX"));
    CHECK_THAT(parallel["modulefile"].as_text(), has("HDF5_DIR"));
    CHECK_THAT(commands_in(plan_of(text + "configopts = '--disable-cxx'"), "configure"),
               has("--disable-parallel") && !has("--enable-cxx"));
}

TEST_CASE("ScaLAPACK needs MPI and Eigen's headers go directly under include") {
    CHECK(contains(findings_in(plan_of(recipe("ScaLAPACK", "2.2.0"))), "error missing-mpi"));
    const Value test = first_command(plan_of(recipe("ScaLAPACK", "2.2.0", "gompi/2023a") + "runtest = true"), "test");
    CHECK(test["env"]["OPENBLAS_NUM_THREADS"] == "1");
    CHECK_THAT(commands_in(plan_of(recipe("Eigen", "3.4.0")), "configure"),
               has("-DINCLUDE_INSTALL_DIR:STRING=include"));
}

TEST_CASE("ScaLAPACK on FlexiBLAS must not link to a backend") {
    const auto banned = [](const std::string& rest) {
        const Value plan = plan_of(recipe("ScaLAPACK", "2.2.0", "gompi/2023a") + rest);
        for (const Value& step : plan["steps"].items()) {
            for (const Value& action : step["actions"].items()) {
                if (action["kind"] == "expect_libraries") return action["banned"].texts();
            }
        }
        return Strings();
    };
    CHECK(banned("dependencies = ['FlexiBLAS/3.3.1']\nbanned_linked_shared_libs = ['lapack']") ==
          Strings{"lapack", "openblas", "blis", "blis-mt"});
    CHECK(banned("dependencies = ['OpenBLAS/0.3.23']").empty());
}

TEST_CASE("BLIS chooses its kernels at run time if it is built for a profile") {
    const std::string text = recipe("BLIS", "1.0");
    CHECK_THAT(commands_in(plan_of(text), "configure"),
               has(R"(--enable-cblas --enable-shared --enable-threading=openmp CC="$CC" x86_64)"));
    CHECK(decision_on(plan_of(text, "neoverse-v1"), "configuration")["value"] == "arm64");
    CHECK(decision_on(plan_of(text + "cpu_architecture = 'zen2'"), "configuration")["value"] == "zen2");
}

TEST_CASE("OpenBLAS is tested and installed with the recipe's buildopts as the shell would read them") {
    const Value plan = plan_of(recipe("OpenBLAS", "0.3.23") + R"(buildopts = 'CC="$CC -m64" FC="$F77"')");
    for (const char* step : {"test", "install"})
        CHECK_THAT(commands_in(plan, step), has(R"( CC="$CC -m64" FC="$F77" )"));
}

TEST_CASE("a component's own directory of headers gets into the bundle's module") {
    const std::string bundle =
        "easyblock = 'Bundle'\ncomponents = [{ name = 'BLIS', version = '1.0' }, { name = 'libxml2', version = '2.11' "
        "}]\n";
    for (const std::string folder : {"blis", "libxml2"}) {
        const std::string path = R"(", pathJoin(root, "include/)" + folder;
        CHECK_THAT(plan_of(bundle)["modulefile"].as_text(), has("CPATH" + path));
        CHECK_THAT(plan_of(bundle + "module_search_path_headers = 'include_paths'")["modulefile"].as_text(),
                   has("C_INCLUDE_PATH" + path));
    }
}
