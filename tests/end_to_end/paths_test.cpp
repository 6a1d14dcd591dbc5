#include "support/site.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

constexpr std::string_view way_out = "../../../../../escaped";

/// The prefix lies so deep that `way_out` stays in the site, where the test sees it.
Site deep_site() {
    return Site("1/2/3/4/5/prefix");
}

/// OUT in `lines` and `options` stands for a relative way out, and then for an absolute one.
void check_refused(const std::string& lines, const Strings& options, const std::string& cause) {
    const Site site = deep_site();
    for (const std::string& out : {std::string(way_out), site.path("escaped")}) {
        Dict parameters{{"name", "'a'"}, {"version", "'1'"}, {"toolchain", "'system'"}, {"easyblock", "'Bundle'"}};
        for (const std::string& line : split(replace_all(lines, "OUT", out), '\n'))
            parameters.set(line.substr(0, line.find(" = ")), line.substr(line.find(" = ") + 3));
        std::string text;
        for (const auto& [name, value] : parameters) text += name + " = " + value.as_text() + "\n";
        site.write("a.toml", text);
        Strings arguments{"install", "a.toml"};
        for (const std::string& option : options) arguments.push_back(replace_all(option, "OUT", out));

        const Ran ran = site.blocksmith(arguments);
        INFO(text << join(arguments, " "));
        CHECK(ran.status != 0);
        CHECK_THAT(ran.all(), has(cause));
        CHECK(site.shell("find . -name '*escaped*'").output.empty());
    }
}

}  // namespace

TEST_CASE("no part of a package's name leads out of the prefix") {
    for (const std::string name : {"name", "version", "versionprefix", "modaltsoftname", "moduleclass"})
        check_refused(name + " = 'OUT'", {}, name == "versionprefix" ? "version" : name);
    check_refused("versionsuffix = '/OUT'", {}, "version");
    check_refused("github_account = '/OUT'\nversionsuffix = '%(github_account)s'", {}, "out of the prefix");
    check_refused("toolchain = { name = 'GCC', version = 'x/OUT' }", {}, "out of the prefix");
    check_refused("dependencies = [{ name = 'OUT', version = '1' }]", {"--robot"}, "out of the prefix");
}

TEST_CASE("no extension or component leads out of the build directory") {
    for (const std::string list : {"exts_list", "components"}) {
        check_refused(list + " = [{ name = 'OUT', version = '1' }]", {}, "cannot be a path");
        check_refused(list + " = [{ name = 'b', version = 'OUT' }]", {}, "cannot be a path");
    }
}

TEST_CASE("no option leads out of the prefix") {
    for (const char* option : {"--subdir-software=OUT", "--subdir-modules=OUT", "--suffix-modules-path=OUT"})
        check_refused("", {option}, "relative path without ..");
    for (const char* option : {"--try-software-name=OUT", "--try-software-version=OUT"})
        check_refused("", {option}, "cannot be a path");
}

TEST_CASE("no source or patch is downloaded to a place outside the source path") {
    const Site site = deep_site();
    site.write("server/a.txt", "text");
    const std::string out(way_out),
        start = "easyblock = 'Tarball'\nsource_urls = ['file://" + site.path("server") + "']\n";
    for (const std::string& lines :
         {"sources = [{ filename = '" + out + "', download_filename = 'a.txt' }]", "patches = ['" + out + "']",
          "sources = [{ filename = 'a.txt', alt_location = '" + out + "' }]",
          "sources = [{ filename = '" + site.path("escaped") + "', download_filename = 'a.txt' }]"}) {
        INFO(lines);
        CHECK(site.blocksmith({"install", site.recipe("a/1", start + lines)}).status != 0);
        CHECK(site.shell("find . -name '*escaped*'").output.empty());
    }
}

TEST_CASE("a file among the patches is copied only within the build directory or the install") {
    const Site site = deep_site();
    site.write("extra", "text");
    const std::string sources = site.c_package("a", "1");
    const auto install = [&](const std::string& list, const std::string& folder, const std::string& more = "") {
        const std::string line = list + " = [{ name = 'extra', copy = '" + folder + "' }]\n";
        return site.blocksmith({"install", "--rebuild", site.recipe("a/1", sources + line + more)});
    };
    CHECK(install("patches", "..", "preconfigopts = 'test -f %(builddir)s/extra && '").status == 0);
    CHECK(install("postinstallpatches", "bin").status == 0);
    CHECK(is_file(site.installed("a/1/bin/extra")));
    for (const char* list : {"patches", "postinstallpatches"}) {
        for (const std::string& out : {std::string(way_out), site.path("escaped")})
            CHECK_THAT(install(list, out).errors, has("leads out of"));
    }
    CHECK(site.shell("find . -name '*escaped*'").output.empty());
}

TEST_CASE("a node type's name is no path") {
    const Site site;
    site.write("nodes.toml", "[node-type.'../escaped']\npartition = 'a'\n");
    const Ran ran = site.blocksmith(
        {"install", site.recipe("a/1", "easyblock = 'Bundle'"), "--job", "--job-node-types=nodes.toml"});
    CHECK(ran.status == 2);
    CHECK_THAT(ran.errors, has("needs a name of letters"));
}
