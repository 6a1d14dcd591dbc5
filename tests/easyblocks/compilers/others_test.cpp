#include "easyblocks/fields_in.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

Value binutils_plan(const std::string& version, const std::string& rest = "") {
    return plan_of("name = 'binutils'\nversion = '" + version + "'\n" + rest);
}

}  // namespace

TEST_CASE("binutils has gold until it is gone or the recipe disables it") {
    CHECK_THAT(commands_in(binutils_plan("2.42"), "configure"), has("--enable-gold"));
    CHECK_THAT(commands_in(binutils_plan("2.42"), "sanitycheck"), has("ld.gold --version"));
    CHECK_THAT(commands_in(binutils_plan("2.44"), "configure"), !has("gold"));
    CHECK_THAT(commands_in(binutils_plan("2.42", "configopts = '--disable-gold'"), "sanitycheck"), !has("gold"));
}

TEST_CASE("binutils uses only the libraries that it lists") {
    CHECK_THAT(commands_in(binutils_plan("2.40"), "configure"),
               has("--without-msgpack --without-zstd") && !has("zlib"));
    CHECK(contains(findings_in(binutils_plan("2.38", "dependencies = ['zstd/1']")), "error unused-dependency"));

    const Value shared = binutils_plan("2.40", "dependencies = ['zlib/1', 'zstd/1']");
    CHECK_THAT(commands_in(shared, "configure"), has("--with-system-zlib --without-msgpack --with-zstd"));
    CHECK(fields_in(shared, "edit", "replacement").empty());

    const Value linked_in = binutils_plan("2.40", "builddependencies = ['zlib/1', 'zstd/1']");
    CHECK_THAT(fields_in(linked_in, "edit", "replacement"),
               has("ZLIB = /p/software/zlib/1/lib/libz.a") && has("ZSTD_LIBS = /p/software/zstd/1/lib/libzstd.a"));
    CHECK_THAT(commands_in(linked_in, "sanitycheck"), has("grep -F libz.so"));
}

TEST_CASE("Java fetches the archive for the host") {
    const std::string recipe = "name = 'Java'\nversion = '21.0.8'\nsources = ['jdk_%(jdkarch)s.tar.gz']";
    CHECK(fields_in(plan_of(recipe), "fetch", "name") == "jdk_x64.tar.gz");
    CHECK(fields_in(plan_of(recipe, "neoverse-v1"), "fetch", "name") == "jdk_aarch64.tar.gz");
    CHECK(fields_in(plan_of(recipe, "power9"), "fetch", "name") == "jdk_ppc64le.tar.gz");
}

TEST_CASE("a stand-in for a JDK becomes JAVA_HOME") {
    const Site site;
    const std::string program = "#!/bin/sh\necho stand-in\n";
    site.succeed(
        {"install",
         site.recipe("Java/21.0.8",
                     site.archive("jdk", {{"bin/java", program}, {"bin/javac", program}, {"lib/modules", ""}}))});
    CHECK(site.shell("module load Java; $JAVA_HOME/bin/java; echo \"[${UCX_ERROR_SIGNALS-unset}]\"").output ==
          "stand-in\n[]\n");
}

TEST_CASE("Rust is a stable release unless the recipe says otherwise") {
    const std::string rust = "name = 'Rust'\nversion = '1.88.0'\n";
    const Value plan = plan_of(rust);
    CHECK_THAT(commands_in(plan, "configure"), has("--set=rust.channel=stable --set=llvm.ninja=false"));
    CHECK(commands_in(plan, "build") == "./x.py build -j 4");
    CHECK_THAT(commands_in(plan, "install"), has("./x.py install -j 4\nfor file in lib/lib*.so bin/*;"));
    CHECK_THAT(first_command(plan, "build")["env"]["CARGO_HOME"].text_or(), has("/p/build/"));

    CHECK_THAT(commands_in(plan_of(rust + "channel = 'nightly'\nbuilddependencies = ['Ninja/1']"), "configure"),
               has("channel=nightly") && !has("ninja"));
    CHECK_THAT(commands_in(plan_of(rust + "configopts = '--set=rust.channel=beta'"), "configure"), !has("stable"));
    CHECK(contains(findings_in(plan_of(rust + "channel = 'stabel'")), "error invalid-parameter"));
}

TEST_CASE("Rust downloads nothing if it is given a compiler") {
    const auto plan_with = [](const std::string& option) {
        return plan_of("name = 'Rust'\nversion = '1.88.0'\nconfigopts = '" + option + "'");
    };
    CHECK(contains(findings_in(plan_with("")), "note downloads-during-build"));
    for (const char* option : {"--local-rust-root=/usr", "--set=build.rustc=/usr/bin/rustc"}) {
        const Value plan = plan_with(option);
        CHECK_FALSE(contains(findings_in(plan), "note downloads-during-build"));
        CHECK_THAT(commands_in(plan, "configure"), has("--enable-vendor"));
    }
    for (const char* option : {"--disable-vendor", "--set=build.vendor=false"})
        CHECK_THAT(commands_in(plan_with(option), "configure"), !has("--enable-vendor"));
}

TEST_CASE("the read-only files of a JDK are installed writable") {
    const Site site;
    for (const char* file : {"bin/java", "bin/javac", "lib/LICENSE"}) site.write(join_path("jdk", file), "#!/bin/sh\n");
    REQUIRE(site.shell("chmod 444 jdk/lib/LICENSE && tar -czf jdk.tar.gz jdk").status == 0);
    site.succeed({"install", site.recipe("Java/21.0.8", "sources = ['jdk.tar.gz']")});
    CHECK(site.shell("module load Java; stat -c %A $JAVA_HOME/lib/LICENSE").output == "-rw-r--r--\n");
}

TEST_CASE("Rust says beforehand that it needs patchelf") {
    const std::string rust = "name = 'Rust'\nversion = '1.88.0'\n";
    CHECK(contains(findings_in(plan_of(rust)), "warning missing-dependency"));
    CHECK_FALSE(
        contains(findings_in(plan_of(rust + "builddependencies = ['patchelf/1']")), "warning missing-dependency"));
}
