#include "support/site.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

/// bin/app, which links libown from `folder` and the system's libm. `compiler` is how both are linked.
std::string app_recipe(const Site& site, const std::string& compiler, const std::string& folder = "lib",
                       const std::string& more = "") {
    const std::string makefile = "all:\n\t" + compiler + " -shared -fPIC -o libown.so own.c\n\t" + compiler +
                                 " -o app app.c -L. -lown -Wl,--no-as-needed -lm\n";
    return site.recipe(
        "app/1", site.archive("app-1", {{"Makefile", makefile},
                                        {"own.c", "int own(void) { return 0; }\n"},
                                        {"app.c", "int own(void);\nint main(void) { return own(); }\n"},
                                        {"script", "#!/bin/sh\n"}}) +
                     "easyblock = 'MakeCp'\nfiles_to_copy = [[['app', 'script'], 'bin'], [['libown.so'], '" + folder +
                     "']]\nsanity_check_paths = { files = ['bin/app'], dirs = [] }\n" + more);
}

std::string failure_of(const Site& site, const Strings& arguments) {
    const Ran ran = site.blocksmith(arguments);
    INFO(ran.all());
    REQUIRE(ran.status == 1);
    CHECK_FALSE(path_exists(site.module_file("app/1")));
    return ran.errors;
}

}  // namespace

TEST_CASE("what is linked through the wrappers passes the strict RPATH check") {
    const Site site;
    site.succeed({"install", app_recipe(site, "gcc"), "--strict-rpath-sanity-check"});
    CHECK(site.shell(site.installed("app/1/bin/app")).status == 0);
}

TEST_CASE("a program that was linked past the wrappers fails for its missing RPATH") {
    const Site site;
    const std::string bypass = "PATH=/usr/bin:/bin gcc";
    CHECK_THAT(failure_of(site, {"install", app_recipe(site, bypass)}), has("bin/app: there is no RPATH"));

    const std::string lenient = app_recipe(site, bypass, "lib", "check_readelf_rpath = false");
    CHECK_THAT(failure_of(site, {"install", lenient, "--strict-rpath-sanity-check"}),
               has("bin/app: libown.so is not found without LD_LIBRARY_PATH"));
    site.succeed({"install", lenient});
    site.succeed({"install", app_recipe(site, bypass), "--rebuild", "--disable-rpath"});
}

TEST_CASE("a library that is not found fails the check unless it is filtered") {
    const Site site;
    const std::string recipe = app_recipe(site, "gcc", "elsewhere");
    CHECK_THAT(failure_of(site, {"install", recipe}), has("bin/app: libown.so is not found"));
    site.succeed({"install", recipe, "--filter-rpath-sanity-libs=libown.so"});
}

TEST_CASE("banned and required libraries come from the settings and the recipe") {
    const Site site;
    const std::string recipe = app_recipe(site, "gcc");
    for (const std::string& name : Strings{"own", "libown.so", site.installed("app/1/lib/libown.so")}) {
        CHECK_THAT(failure_of(site, {"install", recipe, "--banned-linked-shared-libs=" + name}),
                   has(join_words({"bin/app: the banned library", name, "is linked"})));
    }
    CHECK_THAT(failure_of(site, {"install", app_recipe(site, "gcc", "lib", "required_linked_shared_libs = ['z']"),
                                 "--disable-rpath"}),
               has("the required library z is not linked"));
    site.succeed({"install",
                  app_recipe(site, "gcc", "lib", "bin_lib_subdirs = ['bin']\nbanned_linked_shared_libs = ['ow']"),
                  "--required-linked-shared-libs=m"});
}

TEST_CASE("a prebuilt program needs no RPATH") {
    const Site site;
    const std::string recipe =
        site.recipe("app/1", site.archive("app-1", {{"README", ""}, {"bin/app", read_file("/bin/true")}}) +
                                 "easyblock = 'Tarball'\n"
                                 "sanity_check_paths = { files = ['bin/app'], dirs = [] }");
    CHECK(decision_on(site.explain(recipe), "rpath_check")["value"] == "none");
    CHECK_THAT(failure_of(site, {"install", recipe, "--banned-linked-shared-libs=c"}), has("banned library c"));
    site.succeed({"install", recipe});
}

TEST_CASE("shebangs are replaced or added and other files are left alone") {
    const Site site;
    const std::string binary = read_file("/bin/true");
    const std::string recipe = site.recipe("app/1", site.archive("app-1", {{"README", ""},
                                                                           {"bin/old", "#! /opt/bin/python3.9 -E\nx\n"},
                                                                           {"bin/bare", "x\n"},
                                                                           {"bin/other", "#!/bin/sh\n#!/bin/python\n"},
                                                                           {"bin/binary", binary}}) +
                                                        "easyblock = 'Tarball'\nfix_python_shebang_for = 'bin/*'\n"
                                                        "sanity_check_paths = { files = ['bin/old'], dirs = [] }");
    site.succeed({"install", recipe, "--env-for-shebang=/usr/bin/env -S"});
    CHECK(read_file(site.installed("app/1/bin/old")) == "#!/usr/bin/env -S python\nx\n");
    CHECK(read_file(site.installed("app/1/bin/bare")) == "#!/usr/bin/env -S python\nx\n");
    CHECK(read_file(site.installed("app/1/bin/other")) == "#!/bin/sh\n#!/bin/python\n");
    CHECK((read_file(site.installed("app/1/bin/binary")) == binary));
    CHECK_THAT(site.blocksmith({"install", recipe, "--rebuild", "--env-for-shebang=/no/env"}).errors,
               has("/no/env is not a program"));
}
