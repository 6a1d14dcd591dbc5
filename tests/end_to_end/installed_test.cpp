// A recipe meets the install that is there already.

#include "end_to_end/marked_site.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

void edit(const Site& site, const std::string& recipe, const std::string& from, const std::string& to) {
    site.write(recipe, replace_all(read_file(site.path(recipe)), from, to));
}

/// It has no record then, but its easyconfig.
void pass_off_as_easybuilds(const Site& site, const std::string& extensions) {
    remove_tree(site.installed("app/1.0/.blocksmith"));
    write_file(site.installed("app/1.0/easybuild/app-1.0.eb"),
               "easyblock = 'ConfigureMake'\nname = 'app'\nversion = '1.0'\nhomepage = 'x'\ndescription = 'x'\n"
               "toolchain = SYSTEM\nsources = ['app-1.0.tar.gz']\nexts_list = " +
                   extensions + "\n");
}

}  // namespace

TEST_CASE("a rebuild refuses a source that is not the one in the record") {
    const Site site;
    const auto with_data = [&](const std::string& data) {
        site.archive("app-1", {{"README", ""}, {"data", data}});
        return site.recipe("app/1",
                           "easyblock = 'Tarball'\nsources = ['app-1.tar.gz']\n"
                           "sanity_check_paths = { files = ['data'], dirs = [] }\n");
    };
    const std::string recipe = with_data("one");
    site.succeed({"install", recipe});
    site.succeed({"install", "--rebuild", recipe});
    const Ran refused = site.blocksmith({"install", "--rebuild", with_data("two")});
    CHECK(refused.status == 1);
    CHECK_THAT(refused.errors,
               has("app-1.tar.gz is not the file that the install was built from") && has("[source-changed]"));
    CHECK(read_file(site.installed("app/1/data")) == "one");

    const std::string digest = site.shell("sha256sum < app-1.tar.gz").output.substr(0, 64);
    site.write(recipe, read_file(site.path(recipe)) + "\nchecksums = ['" + digest + "']\n");
    site.succeed({"install", "--rebuild", recipe});
    CHECK(read_file(site.installed("app/1/data")) == "two");
}

TEST_CASE("a module never names a version of an extension that the install lacks") {
    MarkedSite site;
    const std::string recipe = site.with_extensions({"a"});
    site.succeed({"install", recipe});
    edit(site, recipe, "version = '1.0' }", "version = '2.0' }");
    const auto refuses = [&](const char* option) {
        CHECK_THAT(site.blocksmith({"install", option, recipe}).errors, has("[extension-version-differs]"));
        CHECK(site.shell("module load app/1.0 && echo $EBEXTSLISTAPP").output == "a-1.0\n");
    };
    refuses("--skip");
    refuses("--module-only");
    pass_off_as_easybuilds(site, "[('a', '1.0')]");
    refuses("--skip");
    refuses("--module-only");
}

TEST_CASE("skip installs an extension of which a dependency has a copy") {
    MarkedSite site;
    site.succeed({"install", site.recipe("a/0.1", site.c_package("a", "0.1"))});
    const auto with = [&](const Strings& extensions) {
        std::string recipe = site.with_extensions(extensions);
        edit(site, recipe, "test -e %(installdir)s/bin/%(ext_name)s", "command -v %(ext_name)s");
        site.write(recipe, read_file(site.path(recipe)) + "\ndependencies = ['a/0.1']\n");
        return recipe;
    };
    site.succeed({"install", with({})});
    site.succeed({"install", "--skip", with({"a"})});
    CHECK(is_file(site.installed("app/1.0/bin/a")));
}

TEST_CASE("skip runs new postinstallcmds and refuses what it cannot apply") {
    MarkedSite site;
    const auto app = [&](const Strings& commands, const std::string& more = "") {
        Strings quoted;
        for (const std::string& name : commands) quoted.push_back("'" + site.mark(name) + "'");
        return site.app("postinstallcmds = [" + join(quoted, ", ") + "]\n" + more);
    };
    site.succeed({"install", app({"one"})});
    site.ran();
    site.succeed({"install", "--skip", app({"one", "two"})});
    CHECK(site.ran() == "two");
    CHECK(site.succeed({"plan", "--json", "app-1.0.toml"}).json()["modules"].items().at(0)["state"] == "installed");

    const auto refusal = [&](const std::string& recipe) {
        return site.blocksmith({"install", "--skip", recipe}).errors;
    };
    CHECK_THAT(refusal(app({"other", "two"})),
               has("since the install: postinstallcmds") && has("[skip-leaves-changes]"));
    CHECK_THAT(refusal(app({"one", "two"}, "configopts = '--safe'")), has("since the install: configopts"));
    CHECK(site.ran().empty());

    site.succeed({"install", "--rebuild", site.with_extensions({"a"})});
    CHECK_THAT(refusal(site.with_extensions({"a"}, {{"a", ", buildopts = 'V=2'"}})), has("buildopts of a"));
    pass_off_as_easybuilds(site, "[('a', '1.0')]");
    site.ran();
    site.succeed({"install", "--skip", site.with_extensions({"a", "b"})});
    CHECK(site.ran() == "configure-b build-b test-b install-b");
}

TEST_CASE("extensions that were skipped are named neither in the module nor in the record") {
    MarkedSite site;
    const std::string recipe = site.with_extensions({"a"});
    site.succeed({"install", "--skip-extensions", recipe});
    CHECK_THAT(read_file(site.module_file("app/1.0")), !has("a-1.0") && !has("a/1.0"));
    CHECK(site.record()["extensions"].items().empty());
    CHECK(site.succeed({"plan", "--json", recipe}).json()["modules"].items().at(0)["state"] == "changed");
    site.succeed({"install", "--skip", recipe});
    CHECK(site.shell("module load app/1.0 && echo $EBEXTSLISTAPP").output == "a-1.0\n");
}
