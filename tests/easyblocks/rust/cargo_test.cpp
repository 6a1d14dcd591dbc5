// With the system's real Cargo. The crates are written here, and lie where fetched ones would.

#include "easyblocks/plan_of.hpp"
#include "system/digest.hpp"

#if CATCH_MAJOR_VERSION >= 3
#include <catch2/generators/catch_generators.hpp>
#endif

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

std::string manifest(const std::string& name, const std::string& dependencies = "") {
    return "[package]\nname = \"" + name + "\"\nversion = \"1.0.0\"\nedition = \"2018\"\n[dependencies]\n" +
           dependencies;
}

/// Has the crate words, as from crates.io.
struct RustSite : Site {
    std::string words_digest;

    RustSite() {
        // rustup's cargo would look for a compiler in the site's home.
        Strings folders = split(environment["PATH"], ':');
        std::erase_if(folders, [](const std::string& folder) { return path_exists(folder + "/rustup"); });
        environment["PATH"] = join(folders, ":");
        archive("words-1.0.0",
                {{"Cargo.toml", manifest("words")}, {"src/lib.rs", "pub const HELLO: &str = \"hello\";\n"}});
        words_digest = digest_of_file(path("words-1.0.0.tar.gz"));
        REQUIRE(
            shell("mkdir -p prefix/sources/c/crates.io && mv words-1.0.0.tar.gz prefix/sources/c/crates.io").status ==
            0);
    }

    /// The lines of a recipe for a program that prints a word of that crate.
    std::string program(const std::string& name, Dict files = {}) const {
        files.update({{"Cargo.toml", manifest(name, "words = \"1\"\n")},
                      {"src/main.rs", "fn main() { println!(\"{}\", words::HELLO); }\n"},
                      {"Cargo.lock",
                       "version = 3\n[[package]]\nname = \"words\"\nversion = \"1.0.0\"\nsource = "
                       "\"registry+https://github.com/rust-lang/crates.io-index\"\nchecksum = \"" +
                           words_digest + "\"\n"}});
        return archive(name + "-1.0", files);
    }
};

const std::string crates = "crates = [['words', '1.0.0']]\n";

}  // namespace

TEST_CASE("Cargo builds offline with the recipe's crates and names its tests") {
    const RustSite site;
    site.write("home/.cargo/config.toml", "[build]\nrustc-wrapper = 'false'\n");
    const std::string source = site.program("tool", {{"tests/all.rs", R"(
#[test] fn good() {}
#[test] fn crash() { std::process::abort() }
#[test] fn crash_is_survived() {}
#[test] #[should_panic] fn panics() { panic!() }
#[test] fn bad() { println!("test fake ... ok"); panic!() }
#[test] #[ignore] fn later() {}
)"}});
    const std::string recipe =
        "easyblock = 'Cargo'\nallowed_test_failures = 1\ntestopts = '-- --test-threads=1'\n" + crates + source;
    site.succeed({"install", site.recipe("tool/1.0", recipe + "lto = 'off'\nexclude_tests = ['crash']"),
                  "--report=report.json"});
    const Value tests = parse_json(read_file(site.path("report.json")))["builds"].as_list().at(0)["tests"];
    CHECK(tests["suites"].as_list().at(0)["passed"].texts() == Strings{"crash_is_survived", "good", "panics"});
    CHECK(tests["failed"].as_list().at(0)["test"] == "bad");
    CHECK(tests["not_run"].as_list().at(0)["test"] == "later");
    CHECK(site.shell("module load tool && tool").output == "hello\n");

    const Ran crashed = site.blocksmith({"install", site.recipe("tool/2.0", recipe)});
    CHECK(crashed.status == 1);
    CHECK_THAT(crashed.all(), has("had a test program that crashed"));
}

TEST_CASE("the exclusion of a test outside Cargo's filter is not stale") {
    const RustSite site;
    const std::string source =
        site.program("tool", {{"tests/all.rs", "#[test] fn good() {}\n#[test] fn bad() { panic!() }"}});
    const std::string recipe = "easyblock = 'Cargo'\nlto = 'off'\ntestopts = 'good'\nexclude_tests = ['bad', 'gone']\n";
    CHECK_THAT(site.succeed({"install", site.recipe("tool/1.0", recipe + crates + source)}).errors,
               has("'gone' (rule recipe) is stale") && !has("'bad'"));
}

TEST_CASE("a crate is verified and a missing one is not downloaded") {
    const RustSite site;
    const std::string source = "easyblock = 'Cargo'\n" + site.program("tool");
    const std::string wrong = replace_all(source, "\"]\n", "\", \"" + std::string(64, '0') + "\"]\n");
    const std::string with_checksum =
        source.substr(0, source.find("checksums")) + wrong.substr(wrong.find("checksums"));
    CHECK_THAT(site.blocksmith({"install", site.recipe("tool/1.0", with_checksum + crates)}).all(),
               has(site.words_digest));
    CHECK_THAT(site.blocksmith({"install", site.recipe("tool/1.0", source)}).all(), has("no matching package"));
}

TEST_CASE("crates come from a workspace in git") {
    const RustSite site;
    site.write(
        "kit.git/Cargo.toml",
        "[workspace]\nmembers = [\n  \"parts/*\",  # not \"broken\"]\n]\n[workspace.package]\nversion = \"1.0.0\"\n"
        "[workspace.dependencies]\ninner = { path = \"parts/inner\" }\nwords = \"1\"\n");
    const auto member = [&](const std::string& name, const std::string& needs, const std::string& value) {
        site.write("kit.git/parts/" + name + "/Cargo.toml",
                   replace_all(manifest(name, needs + ".workspace = true\n"), "version = \"1.0.0\"",
                               "version.workspace = true"));
        site.write("kit.git/parts/" + name + "/src/lib.rs", "pub const WORD: &str = " + value + ";\n");
    };
    member("inner", "words", "words::HELLO");
    member("outer", "inner", "inner::WORD");
    site.write("kit.git/broken/Cargo.toml", "[package]\nname = \"broken\"\nversion = 7\n");
    const std::string commit(
        trim(site.shell("cd kit.git && git init -q && git add . && git -c user.name=a -c user.email=a@b "
                        "commit -qm a && git rev-parse HEAD")
                 .output));
    const std::string url = "file://" + site.path("kit.git");

    // Without a lock file, only a commit can be named.
    const bool follows_branch = GENERATE(false, true);
    const std::string pin = follows_branch ? "branch = \"next\"" : "rev = \"" + commit + "\"";
    Dict files{{"Cargo.toml", manifest("tool", "outer = { git = \"" + url + "\", " + pin + " }\n")},
               {"src/main.rs", "fn main() { println!(\"{}\", outer::WORD); }\n"}};
    if (follows_branch) {
        files.set("Cargo.lock", "version = 3\n[[package]]\nname = \"outer\"\nversion = \"1.0.0\"\nsource = \"git+" +
                                    url + "?branch=next#" + commit + "\"\n");
    }
    const std::string from_git = "', '1.0.0', '" + url + "', '" + commit + "']";
    site.succeed({"install",
                  site.recipe("tool/1.0",
                              "easyblock = 'Cargo'\nenable_tests = false\n" + site.archive("tool-1.0", files) +
                                  "crates = [['words', '1.0.0'], ['inner" + from_git + ", ['outer" + from_git + "]")});
    CHECK(site.shell("module load tool && tool").output == "hello\n");
}

TEST_CASE("the Cargo that pip starts finds the crates too") {
    const RustSite site;
    const std::string source = site.program("mixed", {{"mixed.py", ""}, {"setup.py", R"(import subprocess, setuptools
subprocess.check_call(["cargo", "build"])
setuptools.setup(name="mixed", version="1.0", py_modules=["mixed"], data_files=[("bin", ["target/debug/mixed"])])
)"}});
    const std::string recipe =
        GENERATE(true, false) ? "easyblock = 'CargoPythonPackage'\n" + source
                              : "easyblock = 'CargoPythonBundle'\nexts_list = [{name = 'mixed', version = '1.0'}]\n";
    site.succeed({"install", site.recipe("mixed/1.0", crates + recipe)});
    CHECK(site.shell("module load mixed && /usr/bin/python3 -c 'import mixed' && mixed").output == "hello\n");
}

TEST_CASE("Cargo keeps to the budget and says what is wrong with a recipe") {
    const Value plan = plan_of("easyblock = 'Cargo'\nlto = 'thin'\n" + crates);
    CHECK(commands_in(plan, "build") == "rustc --print cfg\ncargo build --profile=release --tests -j 4");
    const Value variables = first_command(plan, "install")["env"];
    CHECK(variables["CARGO_BUILD_JOBS"] == "4");
    CHECK(variables["CARGO_PROFILE_RELEASE_LTO"] == "thin");
    CHECK(variables["RUSTFLAGS"] == "-C target-cpu=native -C linker=gcc");
    CHECK(first_command(plan_of("easyblock = 'CargoPythonPackage'"), "install")["jobs"] == 4);
    for (const char* wrong : {"crates = [['a']]", "crates = [['../a', '1']]", "lto = 'much'",
                              "exts_list = [{name = 'b', version = '1', easyblock = 'Cargo', crates = [['a', '1']]}]"})
        CHECK(contains(findings_in(plan_of(std::string("easyblock = 'Cargo'\n") + wrong)), "error invalid-parameter"));
    CHECK(contains(findings_in(plan_of("easyblock = 'Cargo'\noffline = false")), "warning downloads-crates"));

    const Site site;
    const std::string recipe = site.recipe("a/1", "easyblock = 'Cargo'");
    const auto flags = [&](const std::string& optarch) {
        return first_command(site.explain(recipe, {"--host=zen2", "--optarch=" + optarch}),
                             "build")["env"]["RUSTFLAGS"];
    };
    CHECK(flags("GENERIC") == "-C target-cpu=x86-64 -C linker=gcc");
    CHECK(flags("march=x86-64-v3") == "-C target-cpu=x86-64-v3 -C linker=gcc");
    CHECK(flags("Intel:-xHost;GCC:-march=haswell -mtune=skylake") == "-C target-cpu=haswell -C linker=gcc");
    CHECK(flags("-mavx2") == "-C target-cpu=x86-64 -C linker=gcc");
    CHECK(flags("GCC:-march=znver2;rustc:-Ctarget-cpu=znver2") == "-Ctarget-cpu=znver2 -C linker=gcc");
}

TEST_CASE("the Cargo that Meson starts finds the crates too") {
    const RustSite site;
    const std::string source = site.program("tool", {{"meson.build", R"(project('tool')
custom_target('tool', output: 'tool', install: true, install_dir: 'bin', command: ['sh', '-c',
  'cd "$0" && cargo build && cp target/debug/tool "$OLDPWD"', meson.current_source_dir()])
)"}});
    const std::string checks = "sanity_check_paths = {files = ['bin/tool'], dirs = []}\n";
    site.succeed({"install", site.recipe("tool/1.0", "easyblock = 'CargoMesonNinja'\n" + checks + crates + source)});
    CHECK(site.shell("module load tool && tool").output == "hello\n");
}
