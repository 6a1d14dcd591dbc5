#include "toolchain/environment.hpp"

#include "support/testing.hpp"

#include <blocksmith/text.hpp>

using namespace blocksmith;
using namespace blocksmith::testing;
using namespace blocksmith::toolchain;

namespace {

/// A stand-in for an install.
Software software(const std::string& module) {
    return {parent_path(module), base_name(module), "/s/" + parent_path(module)};
}

/// Inputs with settings of their own.
struct Setup : Inputs {
    Setup() { settings = site.get(); }
    void set(SettingKey key, const std::string& text) const { site->assign(key, text, "test"); }

    std::shared_ptr<Settings> site = std::make_shared<Settings>();
};

Setup inputs_for(const std::string& toolchain, const std::string& components = "", const Dict& options = {}) {
    Setup inputs;
    inputs.toolchain = software(toolchain);
    for (const std::string& module : split_words(components)) inputs.components.push_back(software(module));
    inputs.toolchainopts = options;
    inputs.exists = [](const std::string& path) {
        return !contains(path, "lib64") && !contains(path, "latest") && !path.ends_with(".a");
    };
    return inputs;
}

BuildEnvironment build(const Inputs& inputs, Strings folders = {}) {
    folders.push_back(source_path("configs/toolchains"));
    const Definitions definitions = Definitions::load(folders);
    return build_environment(definitions.require(inputs.toolchain.name), Parts::load(folders, definitions), inputs);
}

std::string cflags(const Dict& options, const std::string& optarch = "", const std::string& arch = "x86_64") {
    Setup inputs = inputs_for("GCC/13.2.0", "GCCcore/13.2.0", options);
    inputs.set(setting::optarch, optarch);
    inputs.arch = arch;
    return build(inputs).value_of("CFLAGS");
}

std::string findings_of(const Inputs& inputs) {
    std::string text;
    for (const Finding& finding : build(inputs).findings) text += finding.render() + "\n";
    return text;
}

std::string load_error(const std::string& file, const std::string& text) {
    const TemporaryDirectory site;
    write_file(site / file, text);
    return error_of([&] { build(inputs_for("GCC/13"), {site.path()}); }).render();
}

const char* const foss = "GCC/12.3.0 OpenMPI/4.1.5 FlexiBLAS/3.3.1 FFTW/3.3.10 FFTW.MPI/3.3.10 ScaLAPACK/2.2.0";

}  // namespace

TEST_CASE("every shipped toolchain gives compilers and a reason for each variable") {
    const Strings folders{source_path("configs/toolchains")};
    const Definitions definitions = Definitions::load(folders);
    const Parts parts = Parts::load(folders, definitions);
    CHECK(definitions.names().size() >= 102);
    for (const std::string& name : definitions.names()) {
        CAPTURE(name);
        Setup inputs = inputs_for(name + "/2023a");
        inputs.set(setting::optarch, "-some-flag");
        const BuildEnvironment result = build_environment(definitions.require(name), parts, inputs);
        CHECK(result.findings.empty());
        CHECK(!result.value_of("CXX").empty());
        for (const Variable& variable : result.variables)
            CHECK((!variable.why.empty() && !contains(variable.value, "{")));
    }
}

TEST_CASE("the system toolchain sets only the minimal variables") {
    Setup inputs = inputs_for("system/system", "", {{"pic", true}});
    const BuildEnvironment result = build(inputs);
    CHECK(result.variables.size() == 2);
    CHECK(result.value_of("CXX") == "g++");
    CHECK(result.rpath);
    CHECK_THAT(findings_of(inputs), has("warning: the system toolchain sets no flags, so the option 'pic'"));
    CHECK(!build(inputs_for("system/system", "", {{"rpath", false}})).rpath);
    inputs.set(setting::minimal_build_env, "CC");
    CHECK_THAT(error_of([&] { build(inputs); }).message, has("NAME:VALUE"));
}

TEST_CASE("toolchain options become flags") {
    CHECK(cflags({}) == "-O2 -ftree-vectorize -march=native -fno-math-errno");
    CHECK(cflags({{"pic", "True"}, {"openmp", true}, {"cstd", "c99"}, {"extra_cflags", "-DX"}}) ==
          "-O2 -ftree-vectorize -fopenmp -march=native -fno-math-errno -fPIC -std=c99 -DX");
    CHECK(cflags({{"vectorize", false}, {"precise", true}}) == "-O2 -fno-tree-vectorize -march=native -mno-recip");
    CHECK(cflags({{"noopt", 1}, {"optarch", false}, {"i8", true}}) == "-O0 -fno-math-errno");
    CHECK(cflags({{"lowopt", true}, {"loose", true}}, "", "aarch64") == "-O1 -mcpu=native -fno-math-errno");
    const BuildEnvironment result =
        build(inputs_for("GCCcore/13", "", {{"i8", true}, {"cstd", "c11"}, {"cciscxx", true}}));
    CHECK(result.value_of("FFLAGS") == "-O2 -ftree-vectorize -march=native -fno-math-errno -fdefault-integer-8");
    CHECK(result.value_of("CXX") == "gcc");
}

TEST_CASE("optarch is the recipe's or the site's or the node's") {
    CHECK_THAT(cflags({}, "march=haswell"), has(" -march=haswell "));
    CHECK_THAT(cflags({{"optarch", "-mavx"}}, "march=haswell"), has("vectorize -mavx -fno"));
    CHECK_THAT(cflags({{"optarch", false}}, "GENERIC"), has("-march=x86-64 -mtune=generic"));
    CHECK_THAT(cflags({}, "Intel:-xAVX;GCC:-march=znver2"), has("-march=znver2"));
    CHECK_THAT(cflags({}, "Intel:-xAVX;GCCcore:GENERIC"), has("-march=native"));
    CHECK_THAT(cflags({}, "GCC:GENERIC", "ppc64le"), has("-mcpu=powerpc64le"));
    CHECK_THAT(error_of([] { cflags({}, "GCC:a;GCC:b"); }).message, has("each compiler once"));
    Setup inputs = inputs_for("GCC/13");
    inputs.arch = "s390x";
    CHECK_THAT(findings_of(inputs), has("no processor flags are known for GCC 13 on s390x"));
}

TEST_CASE("no toolchain option is ignored in silence") {
    const auto of = [](const Dict& options) { return findings_of(inputs_for("GCC/13", "", options)); };
    CHECK_THAT(of({{"opnmp", true}}), has("error: the toolchain GCC has no option 'opnmp'; did you mean 'openmp'?"));
    CHECK_THAT(of({{"usempi", true}}), has("[unknown-toolchainopt]"));
    CHECK_THAT(of({{"pic", "yes"}}), has("'pic' must be true or false, not \"yes\""));
    CHECK_THAT(of({{"cstd", true}}), has("'cstd' must be text"));
    CHECK_THAT(of({{"extra_cflags", "DX"}}), has("must start with a dash"));
    CHECK_THAT(of({{"lto", true}}), has("note: the option 'lto' adds no flag"));
    CHECK_THAT(of({{"opt", true}, {"lowopt", true}}), has("'opt' has no effect beside 'lowopt'"));
    CHECK_THAT(of({{"search-path-linker", "magic"}}), has("must be one of flags, library_path"));
}

TEST_CASE("foss gives MPI wrappers and numerical libraries") {
    const BuildEnvironment result = build(inputs_for("foss/2023a", foss, {{"usempi", true}, {"openmp", true}}));
    CHECK(result.value_of("CC") == "mpicc");
    CHECK(result.value_of("CC_SEQ") == "gcc");
    CHECK(result.value_of("OMPI_FC") == "gfortran");
    CHECK(result.mpi_cmd_prefix == "mpirun -n 1");
    CHECK(result.value_of("LIBSCALAPACK_MT") == "-lscalapack -lflexiblas -lgfortran -lpthread");
    CHECK(result.value_of("BLAS_SHARED_LIBS") == "libflexiblas.so,libgfortran.so");
    CHECK(result.value_of("LAPACK_INC_DIR") == "/s/FlexiBLAS/include/flexiblas");
    CHECK(result.value_of("LIBFFT") == "-lfftw3_mpi -lfftw3");
    CHECK(result.value_of("FFT_LIB_DIR") == "/s/FFTW.MPI/lib");
    CHECK(result.facts.families.blas == "FlexiBLAS");
    CHECK(build(inputs_for("foss/2020b", "GCC/10.2.0 OpenBLAS/0.3.12")).value_of("LIBBLAS") == "-lopenblas -lgfortran");

    Setup inputs = inputs_for("gompi/2023a");
    inputs.set(setting::mpi_cmd_template, "srun -n %(nr_ranks)s %(cmd)s");
    CHECK(build(inputs).mpi_cmd_prefix == "srun -n 1");
}

TEST_CASE("Intel's compilers and MKL follow their versions") {
    const auto intel = [](const std::string& version, const Dict& options = {}) {
        return build(inputs_for("intel/2023a", "intel-compilers/" + version + " impi/2021.9.0 imkl/2023.1.0", options));
    };
    CHECK(intel("2021.4.0").value_of("CC") == "icc");
    CHECK(intel("2023.1.0").value_of("CC") == "icx");
    CHECK(intel("2023.1.0").value_of("FC") == "ifort");
    CHECK(intel("2024.0.0").value_of("FC") == "ifx");
    CHECK(intel("2024.0.0", {{"oneapi", false}}).value_of("CC") == "icc");
    CHECK(intel("2023.1.0", {{"i8", true}}).value_of("LIBBLAS_MT") ==
          "-Wl,-Bstatic -Wl,--start-group -lmkl_intel_ilp64 -lmkl_intel_thread -lmkl_core -Wl,--end-group "
          "-Wl,-Bdynamic -liomp5 -lpthread");
    CHECK(intel("2023.1.0", {{"packed-linker-options", true}}).value_of("LIBBLACS") ==
          "-Wl,-Bstatic,--start-group,-lmkl_blacs_intelmpi_lp64,--end-group,-Bdynamic");
    CHECK(intel("2023.1.0").value_of("BLAS_LIB_DIR") == "/s/imkl/mkl/2023.1.0/lib/intel64");
}

TEST_CASE("CUDA and the vendors' toolchains") {
    const BuildEnvironment cuda =
        build(inputs_for("gcccuda/2020b", "GCC/10.2.0 CUDA/11.1.1", {{"cuda_gencode", Strings{"arch=a"}}}));
    CHECK(cuda.value_of("CUDA_CC") == "nvcc -ccbin=\"g++\"");
    CHECK(cuda.value_of("LIBS") == "-lm -lrt -lcudart -lpthread");
    CHECK(cuda.value_of("CUDA_CFLAGS").ends_with("-L/s/CUDA/lib -lm -lrt -lcudart -lpthread\" -gencode arch=a"));
    CHECK(build(inputs_for("NVHPC/25.3", "nvidia-compilers/25.3")).value_of("MPICC") == "mpicc");
    CHECK(build(inputs_for("NVHPC/23.7", "GCCcore/12.3.0")).value_of("MPICC").empty());
    Setup cray = inputs_for("CrayGNU/19.06");
    CHECK_THAT(findings_of(cray), has("needs --optarch"));
    cray.set(setting::optarch, "haswell");
    CHECK(build(cray).modules == Strings{"craype-haswell"});
}

TEST_CASE("the toolchains of Cray EX take their targets from modules") {
    Setup cpe = inputs_for("cpeAMD/24.03", "", {{"usehip", true}, {"lto", true}});
    CHECK(findings_of(cpe).empty());
    CHECK(build(cpe).modules.empty());
    CHECK(build(cpe).value_of("CFLAGS") == "-O2 -ffp-model=precise -flto");
    CHECK(build(cpe).value_of("CXXFLAGS") == "-O2 -ffp-model=precise -flto -xhip");
    cpe.set(setting::optarch, "AMD:znver3;CPE:x86-trento+accel-amd-gfx90a");
    CHECK(build(cpe).modules == Strings{"craype-x86-trento", "craype-accel-amd-gfx90a"});
    cpe.set(setting::optarch, "AMD:znver3");
    CHECK(build(cpe).modules.empty());
    cpe.set(setting::optarch, "GENERIC");
    CHECK_THAT(findings_of(cpe), has("needs --optarch other than GENERIC"));
}

TEST_CASE("dependencies are on the search paths") {
    Setup inputs = inputs_for("GCC/13");
    inputs.toolchain.root.clear();
    inputs.dependencies = {software("zlib/1"), {"lib-x"}, {"odd", "1", "/pre fix/odd"}};
    inputs.loaded = {{"EBROOTGCCCORE", "/core"}, {"EBROOTLIBMINX", "/x"}, {"CPATH", "/x/include/x:/xy/include"}};
    const BuildEnvironment result = build(inputs);
    CHECK(result.value_of("CPPFLAGS") == "-I/x/include/x -I/s/zlib/include");
    CHECK(result.value_of("LDFLAGS") == "-L/x/lib -L/s/zlib/lib -L/core/lib");
    CHECK(result.value_of("CPATH") == "/pre fix/odd/include:/x/include/x:/xy/include");
    CHECK(result.value_of("LIBRARY_PATH") == "/pre fix/odd/lib");
    inputs.set(setting::search_path_linker, "library_path");
    CHECK(build(inputs).value_of("LIBRARY_PATH") == "/pre fix/odd/lib:/x/lib:/s/zlib/lib");
}

TEST_CASE("a site adds toolchains and builds on our parts") {
    const TemporaryDirectory site;
    write_file(site / "site.toml", R"(gaocl = { subtoolchains = ["GCC"], parts = ["gcc", "aocl"] })");
    write_file(site / "parts/site.toml", R"(
        [aocl]
        extends = "blis"
        software = "AOCL"
        variables.AOCL_HOME = "{root}"
        [gcc]
        extends = "gcc"
        cases = [{ when.microarchitecture = "zen2", native.x86_64 = "-march=znver2" }])");
    Setup inputs = inputs_for("gaocl/1", "GCC/13 AOCL/4.1");
    inputs.microarchitecture = "zen2";
    const BuildEnvironment result = build(inputs, {site.path()});
    CHECK(result.value_of("LIBBLAS_MT") == "-lblis-mt -lgfortran -lpthread");
    CHECK(result.value_of("AOCL_HOME") == "/s/AOCL");
    CHECK_THAT(result.value_of("CFLAGS"), has("-march=znver2"));
}

TEST_CASE("mistakes in a site's toolchains are refused with their place") {
    CHECK_THAT(load_error("a.toml", "x = { part = [] }"), has("a.toml:1:7: error: unknown key 'x.part'"));
    CHECK_THAT(load_error("a.toml", "x = { parts = 'gcc', subtoolchains = ['gompy'] }"), has("did you mean 'gompi'?"));
    CHECK_THAT(load_error("a.toml", "x = { parts = ['gcc', 'fftv'] }"), has("unknown part 'fftv'"));
    CHECK_THAT(load_error("a.toml", "x = { parts = ['fftw'] }"), has("must have one compiler"));
    CHECK_THAT(load_error("parts/a.toml", "x.extends = 'y'\ny.extends = 'x'"), has("leads back to itself"));
    CHECK_THAT(load_error("parts/a.toml", "x.extends = 'x'"), has("names no part"));
    CHECK_THAT(load_error("parts/a.toml", "x = { role = 'mpi', cases = [{ when.version = '>=' }] }"),
               has("is not a version range"));
    CHECK_THAT(load_error("parts/a.toml", "x = { role = 'mpi', options.a.group = 'b' }"), has("must be one of level"));
    CHECK_THAT(error_of([] { Definitions::load({"/no/such"}); }).message, has("does not exist"));
}
