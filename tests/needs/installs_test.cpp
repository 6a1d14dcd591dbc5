#include "support/site.hpp"
#include "support/skipping.hpp"
#include "system/pattern.hpp"
#include "system/process.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

/// The recipe of a package whose silent makefile runs `commands` to make the program `a`.
std::string made_by(const Site& site, const std::string& module, const std::string& commands, Dict files,
                    const std::string& rest = {}) {
    files.set("Makefile", "all:\n\t@" + commands + "\n");
    return site.recipe(module,
                       "easyblock = 'MakeCp'\nfiles_to_copy = [[['a'], 'bin']]\n"
                       "sanity_check_paths = { files = ['bin/a'], dirs = [] }\n" +
                           site.archive(replace_all(module, "/", "-"), files) + rest);
}

Value needs_in_record(const Site& site, const std::string& module) {
    return parse_json(read_file(site.installed(module + "/.blocksmith/record.json")))["needs"];
}

/// Puts it on the site's PATH, or else skips the test.
bool provide(Site& site, const char* program) {
    const std::optional<std::string> path = find_program(program, current_environment());
    if (path) site.environment["PATH"] += ":" + parent_path(*path);
    if (!path) skip(std::string(program) + " is not installed");
    return path.has_value();
}

}  // namespace

#ifdef __x86_64__
namespace {

const char* const vector_loop = "int x[64];\nint main(int n) { for (int i = 0; i < 64; ++i) x[i] *= n; }\n";

void write_nehalem(const Site& site) {
    site.write("old.toml", "name = 'old'\ncores = 8\n[cpu]\narch = 'x86_64'\nmicroarchitecture = 'nehalem'\n");
}

}  // namespace

TEST_CASE("a build that goes beyond the site's processor fails with the file and the flag") {
    const Site site;
    const auto install = [&](const std::string& flags, const std::string& options) {
        Strings words = split_words("install --rebuild " + options);
        words.push_back(made_by(site, "a/1", "gcc -O3 " + flags + " a.c -o a", {{"a.c", vector_loop}}));
        return site.blocksmith(words);
    };
    const Ran refused = install("-march=haswell", "--optarch=GENERIC");
    CHECK(refused.status == 1);
    CHECK_THAT(refused.errors, has("bin/a: the package's build adds -march=haswell, so it needs avx avx2") &&
                                   has("[built-above-target]"));
    CHECK_FALSE(path_exists(site.module_file("a/1")));
    // What the failed build left is judged as that build was.
    CHECK_THAT(install("-march=haswell", "--optarch=GENERIC --module-only").errors, has("adds -march=haswell"));
    CHECK_THAT(install("-s -mavx2", "--optarch=GCC:march=nehalem --disable-rpath").errors, has("adds -mavx2"));
    CHECK(install("-s -mavx2", "--optarch=GCC:march=nehalem --disable-rpath --resume --waive=built-above-target")
              .status == 0);
    CHECK(install("-march=haswell", "--optarch=march=znver2").status == 0);
    CHECK(needs_in_record(site, "a/1")["processor"] == "x86_64_v3");
    CHECK(needs_in_record(site, "a/1")["compiled_for"] == "-march=haswell");
}

TEST_CASE("native is refused under GENERIC unless only a test of the compiler had it") {
    if (!contains(read_file("/proc/cpuinfo"), " avx ")) return skip("this processor has no AVX");
    const Site site;
    const Dict files{{"a.c", "int main(void) {}\n"}, {"try.c", vector_loop}};
    const Ran refused =
        site.blocksmith({"install", made_by(site, "a/1", "gcc -march=native a.c -o a", files), "--optarch=GENERIC"});
    CHECK(refused.status == 1);
    CHECK_THAT(refused.errors, has("bin/a: the package's build adds -march=native"));
    site.succeed(
        {"install", made_by(site, "b/1", "gcc -march=native try.c && gcc a.c -o a", files), "--optarch=GENERIC"});
}

TEST_CASE("a prebuilt file beyond the site's processor is only named") {
    const Site site;
    site.write("a.c", vector_loop);
    REQUIRE(site.shell("gcc -O3 -mavx2 a.c -o vendors").status == 0);
    const std::string recipe = site.recipe("a/1",
                                           "easyblock = 'Binary'\nsources = ['vendors']\n"
                                           "sanity_check_paths = { files = ['vendors'], dirs = [] }\n");
    CHECK_THAT(site.succeed({"install", recipe, "--optarch=GENERIC"}).errors,
               has("vendors: it needs avx avx2") && has("[prebuilt-above-target]"));
}

TEST_CASE("verify says whether an install and its dependencies run on a type of node") {
    const Site site;
    write_nehalem(site);
    site.succeed({"install", made_by(site, "a/1", "gcc -O3 -mavx2 a.c -o a", {{"a.c", vector_loop}}),
                  site.recipe("user/1", "easyblock = 'Bundle'\ndependencies = ['a/1']\n")});
    const auto verify = [&](const char* module, const char* profile) {
        return site.blocksmith({"verify", module, "--host", profile});
    };
    const Ran old = verify("a/1", "old.toml");
    CHECK(old.status == 1);
    CHECK_THAT(old.output, has("cannot run on old") && has("nehalem, lacks avx avx2: needed by bin/a"));
    CHECK_THAT(verify("user/1", "old.toml").output, has("needed by a/1/bin/a"));
    CHECK(verify("a/1", "zen2").status == 0);
    CHECK_THAT(verify("a/1", "power9").output, has("it is built for x86_64, not ppc64le"));

    remove_tree(site.installed("a/1/.blocksmith"));  // as EasyBuild leaves it
    const Ran by_files = verify("a/1", "old.toml");
    CHECK(by_files.status == 1);
    CHECK_THAT(by_files.output, has("lacks avx avx2") && has("only its files were checked"));
}
#endif

TEST_CASE("a library of the system that nothing declares is named with its module") {
    const Site site;
    const auto install = [&](const std::string& rest, const std::string& option) {
        const Dict files{{"a.c", "const char* zlibVersion(void);\nint main(void) { return !zlibVersion(); }\n"}};
        return site.succeed(
            {"install", made_by(site, "a/1", "gcc a.c -l:libz.so.1 -o a", files, rest), "--rebuild", option});
    };
    CHECK_THAT(install("", "--rpath").output, has("libz.so.1, for bin/a; zlib would provide it") && !has("libc.so"));
    site.write("prefix/software/zlib/1.3/lib/libz.so.1", "");
    CHECK_THAT(install("", "--rpath").output, has("zlib/1.3 would provide it"));
    CHECK_THAT(install("", "--filter-deps=zlib").output, !has("libz"));
    const Value reported =
        install("osdependencies = [['zlib1g-dev', 'zlib-devel', 'sh']]", "--json").json()["builds"].items()[0]["needs"];
    CHECK(reported["libraries"].items().back()["accounted_by"] == "osdependencies");
    CHECK(reported == needs_in_record(site, "a/1"));
    CHECK_THAT(read_file(site.installed("a/1/.blocksmith/sbom.spdx.json")),
               has("libz.so.1") && has("glibc " + reported["glibc"].as_text() + " or later"));

    site.succeed({"host", "--save", "here.toml"});
    site.succeed({"verify", "a/1", "--host", "here.toml"});
    site.write("other.toml",
               Pattern(R"(^glibc = .*)")
                   .replace_all(replace_all(read_file(site.path("here.toml")), "\"libz.so.1\",", ""), "glibc = '2.1'"));
    const Ran other = site.blocksmith({"verify", "a/1", "--host", "other.toml"});
    CHECK(other.status == 1);
    CHECK_THAT(other.output, has("the node lacks libz.so.1: needed by bin/a") && has(", and the node has 2.1\n"));
}

TEST_CASE("a CUDA build must have code for the compute capabilities") {
    Site site;
    if (!provide(site, "nvcc")) return;
    site.write("k.cu", "__global__ void twice(float* x) { *x *= 2; }\n");
    REQUIRE(site.shell("nvcc -c k.cu -gencode arch=compute_80,code=sm_80 -gencode arch=compute_86,code=compute_86")
                .status == 0);
    // Linking adds an empty code object for nvcc's default GPU.
    const auto install = [&](const std::string& options, const std::string& rest = {}) {
        Strings words = split_words("install --rebuild --cuda-compute-capabilities " + options);
        words.push_back(
            made_by(site, "a/1", "nvcc a.c " + site.path("k.o") + " -o a", {{"a.c", "int main() {}\n"}}, rest));
        return site.blocksmith(words);
    };
    const Ran lacking = install("7.5,8.0,9.0");
    CHECK(lacking.status == 1);
    CHECK_THAT(lacking.errors,
               has("bin/a: there is no device code for 9.0 (sm_90), only code for sm_80 and PTX for sm_86") &&
                   has("no device code for 7.5") && !has("no device code for 8.0"));
    const auto check_again = [&](const std::string& options, const std::string& rest = {}) {
        return install(options + " --sanity-check-only", rest);
    };
    CHECK_THAT(install("8.0,8.6").errors, has("warning") && has("no device code for 8.6"));
    REQUIRE(is_file(site.module_file("a/1")));
    CHECK(needs_in_record(site, "a/1")["cuda"] == Strings{"8.0"});
    CHECK(check_again("9.0 --cuda-sanity-check-accept-ptx-as-devcode").status == 0);
    CHECK(check_again("9.0 --disable-cuda-sanity-check-error-on-failed-checks").status == 0);
    CHECK(check_again("9.0", "cuda_sanity_ignore_files = ['bin/a']").status == 0);
    CHECK(check_again("8.0 --cuda-sanity-check-error-on-failed-checks").status == 1);
    CHECK(check_again("8.0 --cuda-sanity-check-error-on-failed-checks --cuda-sanity-check-accept-missing-ptx").status ==
          0);
    CHECK_THAT(check_again("8.6 --cuda-sanity-check-strict").errors, has("there is code for sm_80 too"));
#ifdef __x86_64__
    CHECK(site.blocksmith({"verify", "a/1", "--host", "icelake-a100"}).status == 0);
    CHECK_THAT(site.succeed({"verify", "a/1", "--host", "zen4-h100"}).output, has("must compile PTX"));
    CHECK_THAT(site.blocksmith({"verify", "a/1", "--host", "cascadelake-v100"}).output,
               has("cannot run") && has("the GPU is 7.0"));
    CHECK_THAT(site.blocksmith({"verify", "a/1", "--host", "zen2"}).output, has("no NVIDIA GPU"));
#endif
}

TEST_CASE("a HIP build must have code for the AMD targets") {
    Site site;
    if (!provide(site, "clang")) return;
    site.write("k.hip",
               "struct dim3 { unsigned x, y, z; };\n"
               "extern \"C\" int hipLaunchKernel(const void*, dim3, dim3, void**, unsigned long, void*);\n"
               "__attribute__((global)) void twice(float* x) { *x *= 2; }\n");
    if (site.shell("clang -nogpulib -nogpuinc --offload-arch=gfx90a --offload-arch=gfx1030 -fPIC -c k.hip").status != 0)
        return skip("this clang cannot compile for AMD GPUs");
    const std::string recipe =
        made_by(site, "a/1", "gcc -shared " + site.path("k.o") + " -Wl,--no-as-needed -lm -o a", {});
    const Ran lacking = site.blocksmith({"install", recipe, "--amdgcn-capabilities=gfx906,gfx90a"});
    CHECK(lacking.status == 1);
    CHECK_THAT(lacking.errors, has("bin/a: there is no device code for gfx906"));
    site.succeed({"install", recipe, "--amdgcn-capabilities=gfx90a,gfx1030"});
    CHECK(needs_in_record(site, "a/1")["amdgcn"] == Strings{"gfx90a", "gfx1030"});
    CHECK(site.blocksmith({"verify", "a/1", "--host", "zen2-radeon"}).status == 1);
}
