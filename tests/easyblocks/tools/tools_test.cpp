#include "easyblocks/fields_in.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

TEST_CASE("flex is lex too") {
    CHECK_THAT(fields_in(plan_of("name = 'flex'"), "symlink", "path"), has("/bin/lex\n") && has("/bin/lex++\n"));
}

TEST_CASE("CMake uses the libraries that it depends on") {
    const auto options = [](const std::string& rest) {
        const std::string command = commands_in(plan_of("name = 'CMake'\nversion = '4.0.3'\n" + rest), "configure");
        return replace_all(command, "./configure --prefix=/p/software/CMake/4.0.3 ", "");
    };
    CHECK(options("dependencies = ['cURL/8', 'ncurses/6']\nbuilddependencies = ['zlib/1']") ==
          "--parallel=4 -- -DCMAKE_USE_OPENSSL=ON -DCMAKE_USE_SYSTEM_CURL=ON");
    CHECK(options("dependencies = ['cURL/8']\nconfigopts = '--no-system-curl -- -DCMAKE_USE_OPENSSL:BOOL=OFF'") ==
          "--no-system-curl --parallel=4 -- -DCMAKE_USE_OPENSSL:BOOL=OFF");
    CHECK(options("use_openssl = false\nconfigopts = '-- -DA=1'") == "--parallel=4 -- -DA=1");
    CHECK_THAT(fields_in(plan_of("name = 'CMake'\nversion = '4.0.3'"), "symlink", "path"), has("/bin/ctest4\n"));
}

TEST_CASE("Bazel builds with the module's JDK and names its tests") {
    const std::string rest =
        "name = 'Bazel'\nsources = ['bazel.zip']\nruntest = true\ntestopts = '-- //examples/...'\n";
    const Value six = plan_of(rest + "version = '6.3.1'"), seven = plan_of(rest + "version = '7.4.1'\nstatic = false");
    CHECK(first_command(six, "build")["env"]["EXTRA_BAZEL_ARGS"] == "--jobs=4 --host_javabase=@local_jdk//:jdk");
    CHECK(first_command(six, "build")["env"]["BAZEL_LINKLIBS"] == "-l%:libstdc++.a");
    CHECK(first_command(seven, "build")["env"]["BAZEL_LINKLIBS"].is_none());
    const Value test = first_command(seven, "test");
    CHECK(test["runner"] == "bazel");
    CHECK_THAT(test["command"].as_text(), has("--tool_java_runtime_version=local_jdk") && has("-- //examples/..."));
    CHECK(test["env"]["OMP_NUM_THREADS"] == "1");
    CHECK(test["env"]["TMPDIR"].truthy());
}

TEST_CASE("libxml2 has bindings only for a Python that it depends on") {
    const std::string libxml2 = "name = 'libxml2'\nversion = '2.12.7'\n";
    const Value plan = plan_of(libxml2 + "dependencies = ['XZ/5']");
    CHECK_THAT(commands_in(plan, "configure"), has("--with-lzma=/p/software/XZ/5 --without-python --enable-static"));
    CHECK(commands_in(plan, "test") == "make check");
    CHECK_THAT(plan["modulefile"].as_text(), has(R"("CPATH", pathJoin(root, "include/libxml2"))"));
    CHECK(commands_in(plan_of(libxml2 + "runtest = false"), "test").empty());
}

TEST_CASE("libxml2 gets the options that its version knows") {
    const auto plan = [](const std::string& version) {
        return plan_of("name = 'libxml2'\ndependencies = ['Python/3.12.3', 'XZ/5']\nversion = '" + version + "'");
    };
    const Value old = plan("2.9.14"), recent = plan("2.15.1");
    CHECK_THAT(commands_in(old, "configure"),
               has("--with-python=/p/software/Python/3.12.3/bin/python "
                   "--with-python-install-dir=/p/software/libxml2/2.9.14/lib/python3.12/site-packages"));
    CHECK(findings_in(old).empty());
    CHECK_THAT(commands_in(recent, "configure"),
               has("--with-python PYTHON=/p/software/Python/3.12.3/bin/python ") &&
                   has("pyexecdir=/p/software/libxml2/2.15.1/lib/python3.12/site-packages") && !has("install-dir") &&
                   !has("lzma"));
    CHECK(contains(findings_in(recent), "warning unused-dependency"));
    CHECK_THAT(commands_in(recent, "sanitycheck"), has("import libxml2"));
}

TEST_CASE("a stand-in for bzip2 gets the compiler and each name of its library") {
    const Site site;
    const std::string makefile =
        "BIGFILES = -DBIG\nCC = none\nall:\n\techo $(CC) $(CFLAGS) > bzlib.h\n"
        "install:\n\tmkdir $(addprefix $(PREFIX)/,bin lib include)\n\tcp bzlib.h $(PREFIX)/include\n"
        "\tcd $(PREFIX) && touch lib/libbz2.a $(addprefix bin/b,unzip2 zcat zdiff zgrep zip2 zip2recover zmore)\n";
    const std::string sources =
        site.archive("bzip2", {{"Makefile", makefile}, {"Makefile-libbz2_so", "all:\n\ttouch libbz2.so.1.0.8\n"}});
    site.succeed({"install", site.recipe("bzip2/1.0.8", sources)});
    CHECK(read_file(site.installed("bzip2/1.0.8/include/bzlib.h")) == "gcc -Wall -Winline -g -DBIG\n");
    for (const std::string name : {"libbz2.so", "libbz2.so.1", "libbz2.so.1.0"})
        CHECK(base_name(real_path(site.installed("bzip2/1.0.8/lib/" + name))) == "libbz2.so.1.0.8");
}
