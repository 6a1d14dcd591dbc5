#include "easyblocks/plan_of.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

// A stand-in for NVIDIA's .run file. It takes the options of the installation guide's "Advanced Options" and of
// Makeself, refuses others, and lays out its files as the toolkit does.
constexpr std::string_view stand_in_installer = R"sh(#!/bin/bash
set -eu
if [ "$1" = --noexec ]; then
    [ "$2 $3" = "--nox11 --target" ]
    install "$0" "$4/cuda-installer"
    exit
fi
for option; do
    case $option in
    --toolkitpath=*) prefix=${option#*=} ;;
    --silent | --toolkit | --override | --defaultroot=*) ;;
    *) echo "Unknown option: $option"; exit 1 ;;
    esac
done
cd "$prefix"
target=targets/$(uname -m)-linux
mkdir -p bin "$target"/{include,lib/stubs} extras/CUPTI/{include,lib64} nvvm/bin pkgconfig
ln -s "$target/include" include
ln -s "$target/lib" lib64
for program in bin/{fatbinary,nvcc,nvlink,ptxas} nvvm/bin/cicc; do
    printf '#!/bin/sh\necho "$@"\n' > $program
    chmod +x $program
done
touch include/cuda.h extras/CUPTI/{include/cupti.h,lib64/libcupti.so} pkgconfig/cudart-12.1.pc
touch lib64/lib{cublas,cudart,cufft,curand,cusparse}.so lib64/stubs/libcublas.so
echo 'int cuInit;' | gcc -x c -shared -fPIC -Wl,-soname,libcuda.so.1 -o lib64/stubs/libcuda.so -
)sh";

std::string cuda_recipe(const Site& site, const std::string& more = "") {
    site.write("cuda.run", stand_in_installer);
    return site.recipe("CUDA/12.1.1", "sources = ['cuda.run']\n" + more);
}

std::string fetched(const Value& plan) {
    for (const Value& step : plan["steps"].items()) {
        if (step["name"] == "fetch") return step["actions"].items().at(0)["name"].as_text();
    }
    return "";
}

}  // namespace

TEST_CASE("CUDA installs from a stand-in installer and its stubs are for linking only") {
    const Site site("pre fix");
    site.succeed({"install", cuda_recipe(site, "host_compilers = ['g++']"), "--accept-eula-for=CUDA"});
    const std::string root = site.installed("CUDA/12.1.1");
    for (const char* file : {"stubs/lib/libcuda.so.1", "pkgconfig/cudart.pc", "include/cupti.h", "lib64/libcupti.so"})
        CHECK(is_file(join_path(root, file)));
    CHECK_FALSE(path_exists(root + "/lib64/stubs/libcublas.so"));

    const auto shows = [&](const std::string& command) { return site.shell("module load CUDA; " + command).output; };
    CHECK(shows("echo \"$CUDA_HOME\"; nvcc_g++ a.cu; cicc b") == root + "\n-ccbin=g++ a.cu\nb\n");
    CHECK_THAT(shows("echo \"$LIBRARY_PATH\""), has(root + "/stubs/lib64"));
    CHECK_THAT(shows("echo \"$LD_LIBRARY_PATH\""), has("extras/CUPTI/lib64") && !has("stubs"));
    CHECK_THAT(shows("echo \"$PATH\""), !has(root + ":"));
}

TEST_CASE("without the licence agreement nothing is built but plans can be read") {
    const Site site;
    cuda_recipe(site);
    site.recipe("first/1", "easyblock = 'Bundle'");
    const std::string user = site.recipe("user/1", "easyblock = 'Bundle'\ndependencies = ['first/1', 'CUDA/12.1.1']");
    CHECK_THAT(site.succeed({"check", user, "--robot=."}).output, has("--accept-eula-for=CUDA"));
    site.succeed({"explain", user, "--robot=."});
    for (const char* option : {"--accept-eula-for=cuDNN", "--waive=eula-not-accepted"}) {
        const Ran ran = site.blocksmith({"install", user, "--robot=.", option});
        CHECK(ran.status == 1);
        CHECK_THAT(ran.errors, has("--accept-eula-for=CUDA"));
        CHECK_FALSE(path_exists(site.module_file("first/1")));
    }
}

TEST_CASE("a licence is accepted by name or pattern or recipe") {
    const Site site;
    const auto is_accepted = [&](const std::string& names, const std::string& line = "") {
        const Value plan = site.explain(cuda_recipe(site, line), {"--accept-eula-for=" + names});
        return !contains(findings_in(plan), "warning eula-not-accepted");
    };
    for (const char* names : {"cuDNN,CUDA", ".*", "*", "C.DA"}) CHECK(is_accepted(names));
    for (const char* names : {"UDA", "x*", "*x"}) CHECK_FALSE(is_accepted(names));
    CHECK(is_accepted("other", "accept_eula = true"));
}

TEST_CASE("NVIDIA's file names follow the host") {
    const auto files_on = [](const std::string& host) {
        const std::string cudnn = "name = 'cuDNN'\nsources = ['%(cudnnarch)s.tgz']\n";
        return Strings{
            fetched(plan_of("name = 'CUDAcore'\nversion = '11.2.2'\nsources = ['linux%(cudaarch)s.run']", host)),
            fetched(plan_of(cudnn + "version = '8.2.1.32'", host)),
            fetched(plan_of(cudnn + "version = '8.9.2.26'", host))};
    };
    CHECK(files_on("zen2") == Strings{"linux.run", "x64.tgz", "x86_64.tgz"});
    CHECK(files_on("neoverse-v1") == Strings{"linux_sbsa.run", "aarch64sbsa.tgz", "sbsa.tgz"});
    CHECK(files_on("power9") == Strings{"linux_ppc64le.run", "ppc64le.tgz", "ppc64le.tgz"});
}

TEST_CASE("each era of CUDA has its own installer options") {
    const auto commands = [](const std::string& version) {
        return commands_in(plan_of("name = 'CUDA'\nversion = '" + version + "'\nsources = ['a.run', 'b.run']"),
                           "install");
    };
    const std::string old = commands("9.2.88");
    CHECK_THAT(old.substr(0, old.find('\n')), has("of=/tmp/cuda-installer.log conv=excl"));
    CHECK(old.substr(old.find('\n') + 1) ==
          "perl cuda-installer.pl -verbose -silent -toolkit -toolkitpath=/p/software/CUDA/9.2.88\n"
          "/bin/sh /p/sources/c/CUDA/b.run --accept-eula --silent --installdir=/p/software/CUDA/9.2.88");
    CHECK_THAT(commands("11.5.2"), has("--samplespath=/p/build/"));
    CHECK_THAT(commands("11.6.0"), !has("--samples"));
}

TEST_CASE("cuDNN keeps the links between the names of a library") {
    const Site site;
    REQUIRE(
        site.shell(
                "mkdir -p a/lib a/include && echo x > a/lib/libcudnn.so.8 && ln -s libcudnn.so.8 a/lib/libcudnn.so && "
                "tar czf cudnn.tgz a")
            .status == 0);
    site.succeed(
        {"install", "--accept-eula-for=cuDNN",
         site.recipe("cuDNN/8.9.2.26",
                     "sources = ['cudnn.tgz']\nsanity_check_paths = {files = ['lib64/libcudnn.so'], dirs = []}")});
    CHECK(is_symlink(site.installed("cuDNN/8.9.2.26/lib/libcudnn.so")));
}

TEST_CASE("the CUDA that comes with NVIDIA's compilers has templates") {
    const Site site;
    const std::string recipe = site.recipe("a/1", R"(easyblock = "Bundle"
toolchain = "nvidia-compilers/25.1"
modextravars = { BUILT_FOR = "cuda%(cudaver)s of %(cudamajver)s" })");
    const Value plan = site.explain(recipe);
    CHECK_FALSE(contains(findings_in(plan), "error unknown-template"));
    CHECK_THAT(plan["modulefile"].as_text(), has("cuda<cudamajver>.<cudaminver> of <cudamajver>"));

    // A stand-in for the module that EasyBuild makes.
    const std::string module = site.module_file("nvidia-compilers/25.1");
    const std::string root =
        "setenv('EBROOTNVIDIAMINCOMPILERS', '/usr')\nsetenv('EBVERSIONNVIDIAMINCOMPILERS', '25.1')\n";
    write_file(module, root);
    CHECK_THAT(site.blocksmith({"install", recipe}).all(), has("%(cudaver)s has no value here"));
    write_file(module, root + "setenv('EBNVHPCCUDAVER', '12.6')\n");
    site.succeed({"install", recipe});
    CHECK(site.shell("module load a && echo $BUILT_FOR").output == "cuda12.6 of 12\n");
}
