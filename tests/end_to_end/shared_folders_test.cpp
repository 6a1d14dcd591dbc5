#include "support/site.hpp"
#include "support/skipping.hpp"
#include "system/cache.hpp"
#include "system/safe_folders.hpp"

#include <sys/stat.h>
#include <unistd.h>

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

constexpr uid_t stranger = 54321;

/// A stand-in for /tmp.
std::string shared_folder(const Site& site) {
    REQUIRE(site.shell("mkdir -m 1777 shared").status == 0);
    return site.path("shared");
}

/// Only root can.
bool give_away(const std::string& path) {
    if (lchown(path.c_str(), stranger, stranger) == 0) return true;
    skip("this user cannot make a file that belongs to another");
    return false;
}

unsigned mode_of(const std::string& path) {
    struct stat status {};
    REQUIRE(lstat(path.c_str(), &status) == 0);
    return status.st_mode & 07777;
}

}  // namespace

TEST_CASE("what a build makes in a shared directory is closed to others whatever the umask") {
    Site site;
    const std::string shared = shared_folder(site);
    site.environment["TMPDIR"] = shared;
    const std::string recipe =
        site.recipe("a/1", "easyblock = 'Bundle'\npostinstallcmds = ['find " + shared +
                               " -mindepth 1 -maxdepth 1 -printf \"%m %f\\n\" | sort >%(installdir)s/seen']");
    REQUIRE(site.shell("umask 000; mkdir -pm 755 prefix/software; " +
                       site.command_line({"install", recipe, "--buildpath=shared/build"}))
                .status == 0);
    // The others have random names, and one of them holds the jobserver.
    Strings seen = split(trim(read_file(site.installed("a/1/seen"))), '\n');
    CHECK(std::erase(seen, "700 build") == 1);
    CHECK(!seen.empty());
    for (const std::string& line : seen) CHECK(matches_wildcard("700 blocksmith-*", line));

    site.succeed({"install", recipe, "--rebuild", "--tmpdir=shared/own/tmp"});
    CHECK(mode_of(shared + "/own") == 0700);
}

TEST_CASE("a directory or link that another user has put in a shared directory is not used") {
    const Site site;
    const std::string shared = shared_folder(site);
    const std::string recipe = site.recipe("a/1", "easyblock = 'Bundle'");
    REQUIRE(site.shell("mkdir -p shared/{theirs,a/1/x.work} precious && touch shared/a/1/x.work/build.log && "
                       "ln -s ../precious shared/link && ln -s shared/theirs ours")
                .status == 0);
    for (const char* name : {"/theirs", "/link", "/a"}) {
        if (!give_away(shared + name)) return;
    }
    for (const char* option : {"--buildpath=shared/theirs/build", "--buildpath=shared/link", "--buildpath=ours",
                               "--buildpath=shared", "--tmpdir=shared/theirs"}) {
        INFO(option);
        const Ran ran = site.blocksmith({"install", recipe, option});
        CHECK(ran.status != 0);
        CHECK_THAT(ran.all(), has("belongs to another user (54321)"));
    }
    for (const char* option : {"--job-state-dir=shared/theirs", "--job-output-dir=shared/theirs"})
        CHECK_THAT(site.blocksmith({"install", recipe, "--job", option}).errors, has("belongs to another user"));
    CHECK(list_directory(shared + "/theirs").empty());
    CHECK(list_directory(site.path("precious")).empty());
    CHECK_THAT(site.succeed({"clean", "--buildpath=shared"}).all(), has("has left nothing"));
    CHECK_THAT(error_of([&] {
                   private_cache({{"XDG_CACHE_HOME", shared + "/theirs"}}, "plugins");
               }).message,
               has("belongs to another user"));
}

TEST_CASE("those who may write to the install tree share a build path") {
    const Site site;
    const std::string shared = shared_folder(site), tree = site.path("tree");
    REQUIRE(site.shell("mkdir -m 755 tree shared/theirs").status == 0);
    if (!give_away(shared + "/theirs")) return;
    REQUIRE(chown(tree.c_str(), geteuid(), stranger) == 0);
    CHECK_FALSE(is_safe_folder(shared + "/theirs/build", {tree}));
    REQUIRE(chmod(tree.c_str(), 0775) == 0);
    CHECK(is_safe_folder(shared + "/theirs/build", {tree}));
    make_safe_folder(shared + "/ours/build", {tree});
    CHECK(mode_of(shared + "/ours") == 0770);
}

TEST_CASE("the files of jobs are not put where everyone may write") {
    const Site site;
    shared_folder(site);
    const std::string recipe = site.recipe("a/1", "easyblock = 'Bundle'");
    for (const char* option : {"--job-state-dir=shared", "--job-output-dir=shared"})
        CHECK_THAT(site.blocksmith({"install", recipe, "--job", option}).errors, has("everyone may write"));
    CHECK(list_directory(site.path("shared")).empty());
}

TEST_CASE("nobody else can replace the cache of plugins") {
    const Site site;
    const Environment environment{{"XDG_CACHE_HOME", shared_folder(site) + "/cache"}};
    const std::string cache = private_cache(environment, "plugins");
    for (const std::string& folder : {cache, parent_path(cache), parent_path(parent_path(cache))}) {
        INFO(folder);
        CHECK(mode_of(folder) == 0700);
        REQUIRE(chmod(folder.c_str(), 0777) == 0);
        CHECK_THAT(error_of([&] { private_cache(environment, "plugins"); }).message, has("others can"));
        REQUIRE(chmod(folder.c_str(), 0700) == 0);
    }
}
