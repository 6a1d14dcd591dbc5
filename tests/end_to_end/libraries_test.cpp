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
    CHECK(read_file(site.installed("app/1/bin/old")) == "#!/usr/bin/env -S python -E\nx\n");
    CHECK(read_file(site.installed("app/1/bin/bare")) == "#!/usr/bin/env -S python\nx\n");
    CHECK(read_file(site.installed("app/1/bin/other")) == "#!/bin/sh\n#!/bin/python\n");
    CHECK((read_file(site.installed("app/1/bin/binary")) == binary));
    CHECK_THAT(site.blocksmith({"install", recipe, "--rebuild", "--env-for-shebang=/no/env"}).errors,
               has("/no/env is not a program"));
}

TEST_CASE("a script keeps the options of its shebang") {
    const Site site;
    const std::string recipe = site.recipe(
        "app/1", site.archive("app-1", {{"README", ""},
                                        {"bin/upper", "#!/opt/perl/bin/perl -p -I/opt/perl/lib\r\n$_ = uc\n"},
                                        {"bin/field", "#!/usr/bin/perl -naF\\$\nprint $F[1]\n"},
                                        {"bin/marked", "#!/usr/bin/env -S MARK=x perl -l\nprint $ENV{MARK}\n"},
                                        {"bin/other", "#!/opt/perl/bin/sh\n"}}) +
                     "easyblock = 'Tarball'\nfix_perl_shebang_for = 'bin/*'\n"
                     "sanity_check_paths = { files = ['bin/upper'], dirs = [] }");
    site.succeed({"install", recipe});
    CHECK(site.shell("module load app; echo abc | upper; echo 'a$b' | field; marked").all() == "ABC\nb\nx\n");
    CHECK(read_file(site.installed("app/1/bin/other")) == "#!/opt/perl/bin/sh\n");
}

TEST_CASE("an install that needs the build directory fails") {
    const Site site;
    const std::string recipe = app_recipe(site, "gcc -Wl,-rpath=$$PWD", "elsewhere");
    CHECK_THAT(failure_of(site, {"install", recipe}),
               has("bin/app: libown.so is found only in the build directory [needs-build-directory]"));
    CHECK_THAT(
        failure_of(site, {"install", app_recipe(site, "gcc", "lib",
                                                "postinstallcmds = ['ln -s $PWD/script %(installdir)s/bin/x']")}),
        has("bin/x: it is a link into the build directory"));
    // The installed copy comes first.
    site.succeed({"install", app_recipe(site, "gcc -Wl,-rpath=$$PWD")});
    site.succeed({"verify"});
}

TEST_CASE("the sanity check finds the missing libraries that verify finds") {
    const Site site;
    const std::string hide =
        "postinstallcmds = ['cd %(installdir)s && mkdir libexec && mv bin/app libexec/ && rm lib/libown.so && ";
    const std::string linked = hide + "ln -s ../libexec/app bin/app']";
    CHECK_THAT(failure_of(site, {"install", app_recipe(site, "gcc", "lib", linked)}),
               has("libexec/app: libown.so is not found [missing-library]"));
    CHECK_THAT(failure_of(site, {"install", app_recipe(site, "gcc", "lib", linked), "--disable-rpath"}),
               has("libexec/app: libown.so is not found"));
    const std::string recipe = app_recipe(site, "gcc", "lib", hide + "touch bin/app']");
    CHECK_THAT(failure_of(site, {"install", recipe}), has("libexec/app: libown.so is not found"));
    site.succeed({"install", recipe, "--waive=missing-library"});
    CHECK_THAT(site.blocksmith({"verify"}).all(), has("libown.so"));
}

TEST_CASE("of prebuilt files only the expected programs must find their libraries") {
    const Site site;
    REQUIRE(site.shell("echo 'int main(){}' >a.c; gcc -shared a.c -o libgone.so; "
                       "gcc a.c -o gui -L. -Wl,--no-as-needed -lgone")
                .status == 0);
    const std::string sources = site.archive("app-1", {{"README", ""}, {"bin/gui", read_file(site.path("gui"))}});
    const auto expecting = [&](const std::string& file) {
        return site.recipe(
            "app/1", sources + "easyblock = 'Tarball'\nsanity_check_paths = { files = ['" + file + "'], dirs = [] }");
    };
    CHECK_THAT(failure_of(site, {"install", expecting("bin/gui")}), has("bin/gui: libgone.so is not found"));
    CHECK_THAT(site.succeed({"install", expecting("README")}).errors,
               has("bin/gui: libgone.so is not found [prebuilt-lacks-library]"));
}

TEST_CASE("a program that links the system's copy of a dependency fails") {
    const Site site;
    site.succeed({"install", site.recipe("zlib/9", site.archive("zlib-9", {{"z.c", "void zlibVersion(void) {}\n"},
                                                                           {"README", ""}}) +
                                                       R"(easyblock = 'MakeCp'
build_cmd = 'gcc -shared -fPIC -Wl,-soname,libz.so.9 -o libz.so.9 z.c && ln -s libz.so.9 libz.so; :'
files_to_copy = [[['libz.so*'], 'lib']]
sanity_check_paths = { files = ['lib/libz.so'], dirs = [] })")});
    const auto linking = [&](const std::string& flags) {
        return app_recipe(site, "gcc -Wl,--no-as-needed " + flags, "lib", "dependencies = ['zlib/9']");
    };
    CHECK_THAT(failure_of(site, {"install", linking("-l:libz.so.1")}),
               has("libz.so.1 is linked in place of the library of the dependency zlib [dependency-not-linked]"));
    site.succeed({"install", linking("-L$$EBROOTZLIB/lib -lz")});
}
