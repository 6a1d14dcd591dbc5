#include "toolchain/rpath.hpp"

#include "support/testing.hpp"
#include "system/process.hpp"

#include <algorithm>

using namespace blocksmith;
using namespace blocksmith::testing;
using namespace blocksmith::toolchain;

namespace {

/// The real gcc and ld behind the wrappers, with a library in $DEP and a program that needs it.
struct Build {
    TemporaryDirectory top;
    std::string dep;
    Environment environment{{"PATH", value_of(current_environment(), "PATH")}};
    RpathOptions options;

    explicit Build(const std::string& dep_name = "dep") : dep(top / dep_name) {
        options = {
            .folder = top / "wrap pers",
            .install_path = top / "install",
            .temporary_paths = {top / "build", top.path()},
            .filters = {"/lib.*", "/usr.*"},
            .find_program = [plain = environment](const std::string& name) { return find_program(name, plain); }};
        environment["DEP"] = dep;
        write_file(top / "build/dep.c", "int answer(void) { return 42; }\n");
        write_file(top / "build/main.c", "int answer(void);\nint main(void) { return answer() != 42; }\n");
        run(R"(mkdir "$DEP" && gcc -shared -fPIC dep.c -o "$DEP/libdep.so")");
    }

    void wrap() {
        const RpathWrappers wrappers =
            rpath_wrappers({.rpath = true, .compilers = {"gcc", "no-such-cc"}, .linkers = {"ld"}}, options);
        REQUIRE(wrappers.files.size() == 2);
        for (const Wrapper& wrapper : wrappers.files) write_file(wrapper.path, wrapper.text, 0755);
        environment["PATH"] = wrappers.path_entry + ":" + environment["PATH"];
    }

    std::string run(const std::string& script) const {
        const Captured captured = capture_command({{"sh", "-c", script}, environment, top / "build", "", 60});
        INFO(script << "\n" << captured.errors);
        REQUIRE(captured.exit.ok());
        return captured.output;
    }

    Strings rpath_of(const std::string& file) const {
        const std::string line = run("readelf -d " + file + R"( | sed -n 's/.*(RPATH).*\[\(.*\)\]/\1/p')");
        return split(trim(line), ':');
    }
};

}  // namespace

TEST_CASE("a program finds its library with no module loaded") {
    for (const char* name : {"dep", "it's a, dep"}) {
        Build build(name);
        build.wrap();
        build.run(
            R"(gcc main.c -L"$DEP" -L "$DEP/." -L"$PWD" -L. -L/usr/lib -L/no/such -ldep -Wl,--enable-new-dtags && ./a.out)");
        CHECK(build.rpath_of("a.out") == Strings{build.top / "install/lib", build.top / "install/lib64", "$ORIGIN",
                                                 "$ORIGIN/../lib", "$ORIGIN/../lib64", build.dep});
    }
}

TEST_CASE("every way to name a library directory gives an RPATH entry") {
    Build build;
    build.wrap();
    for (const char* command : {R"(LIBRARY_PATH=":$DEP" gcc main.c -ldep)", R"(gcc -v main.c -L"$DEP" -ldep)",
                                R"(gcc main.c -Wl,-L"$DEP" -ldep)", R"(echo "main.c -L$DEP -ldep" > args && gcc @args)",
                                R"(gcc -c -fPIC main.c && ld -shared main.o -L "$DEP" -ldep -o a.out)"}) {
        CAPTURE(command);
        build.run(std::string("rm -f a.out && ") + command);
        CHECK(contains(build.rpath_of("a.out"), build.dep));
    }
}

TEST_CASE("a directory of LIBRARY_PATH is in the RPATH once, however the compiler spells it") {
    Build build("lib");
    build.wrap();
    build.run(R"(LIBRARY_PATH="$DEP/." gcc main.c -ldep && ./a.out)");
    const Strings rpath = build.rpath_of("a.out");
    CAPTURE(rpath);
    CHECK(std::ranges::count_if(rpath, [&](const std::string& path) {
              return is_directory(path) && real_path(path) == real_path(build.dep);
          }) == 1);
}

TEST_CASE("stubs stay out of the RPATH and overrides come first") {
    Build build;
    build.options.overrides = {"/override"};
    build.wrap();
    build.run(R"(mkdir -p "$DEP/lib64/stubs" && gcc main.c -L"$DEP/lib64/stubs" -L"$DEP" -ldep -Wl,-rpath,/own)");
    const Strings rpath = build.rpath_of("a.out");
    CHECK(rpath.at(0) == "/override");
    CHECK(contains(rpath, "/own"));
    CHECK(!contains(rpath, build.dep + "/lib64/stubs"));
}

TEST_CASE("calls that link nothing are passed on as they are") {
    Build build;
    const std::string script = "gcc -v && gcc -v -I . && gcc -dumpversion && ld --version && echo a | gcc -E -";
    const std::string plain = build.run(script);
    build.wrap();
    CHECK(build.run(script) == plain);
    CHECK(build.run("echo 'int f(void);' > a.h && gcc a.h && gcc -x c-header dep.c -o b.gch && ls *.gch") ==
          "a.h.gch\nb.gch\n");
    for (const std::string header :
         {"-xc-header dep.c", "--language=c-header dep.c", "--language c-header dep.c", "-iquote . -idirafter . a.h"})
        CHECK(build.run("rm b.gch && gcc " + header + " -o b.gch && head -c 4 b.gch") == "gpch");
    CHECK(build.run("gcc -static-pie main.c dep.c && ./a.out && echo ran") == "ran\n");
    CHECK(build.run("gcc no-such.c 2>/dev/null || echo $?") == "1\n");
}

TEST_CASE("a compiler that looks for itself on the PATH does not loop") {
    Build build;
    write_file(build.top / "cache/gcc",
               "#!/bin/sh\nPATH=$(echo \"$PATH\" | sed 's|:[^:]*/cache:|:|')\nexec gcc \"$@\"\n", 0755);
    build.environment["PATH"] = build.top / "cache:" + build.environment["PATH"];
    build.options.find_program = [plain = build.environment](const std::string& name) {
        return find_program(name, plain);
    };
    build.wrap();
    CHECK(build.run(R"(gcc main.c -L"$DEP" -ldep && ./a.out && echo ran)") == "ran\n");
}

TEST_CASE("there are no wrappers without RPATH and none with a wrong filter") {
    CHECK(rpath_wrappers({.rpath = false, .compilers = {"gcc"}}, {}).files.empty());
    CHECK_THAT(error_of([] { rpath_wrappers({.rpath = true}, {.filters = {"/usr("}}); }).message,
               has("--rpath-filter"));
}
