#include "build_cache/cached_site.hpp"
#include "support/forge_stand_in.hpp"
#include "support/http_server.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

void flip_byte(const std::string& file) {
    std::string bytes = read_file(file);
    bytes[bytes.size() * 2 / 3] ^= 1;
    write_file(file, bytes);
}

std::string state_of_cache(const Site& site) {
    return site.shell("find cache -type f ! -path '*/.drafts/*' | sort | xargs -r sha256sum").output;
}

/// Runs a command until `moment` holds, and then kills it and its workers at once. The test fails if it ends before.
void kill_at(const Site& site, const Strings& arguments, const std::string& moment) {
    const Ran ran = site.shell(site.command_line(arguments) + " & main=$!\nuntil " + moment +
                               "; do [ -e /proc/$main/exe ] || exit 1; done\nkill -STOP $main\n"
                               "kill -KILL $(cat /proc/$main/task/*/children) $main\nwait $main; [ $? = 137 ]");
    INFO(ran.all());
    REQUIRE(ran.status == 0);
}

std::string prebuilt(const Site& site, const std::string& name, const std::string& content) {
    return site.recipe(name + "/1", "easyblock = 'Tarball'\n" +
                                        site.archive(name + "-1", {{"bin/tool", content}, {"README", ""}}) +
                                        "sanity_check_paths = { files = ['bin/tool'], dirs = [] }");
}

}  // namespace

TEST_CASE("a pushed install is restored with the same files, and its record says where from") {
    CachedSite site;
    const std::string app = site.recipe(
        "app/1",
        site.c_package("app", "1") + "sanity_check_commands = ['app >> " + site.path("checked") + "']\n" +
            "postinstallcmds = ['cd %(installdir)s && ln bin/app bin/same && ln -s app bin/link && mkdir empty "
            "&& touch -d 2020-01-02 old && chmod 444 old && mkdir shut && touch shut/" +
            std::string(120, 'x') + " && chmod 555 shut']");
    site.succeed({"install", app, "--build-cache="});
    const std::string manifest = site.manifest("app/1"), module = read_file(site.module_file("app/1"));
    const Value built = site.record("app/1");
    write_file(site.installed("app/1/licence.key"), "ours alone");
    const Strings push{"cache", "push", "app", "--cache-signing-key=site.key"};
    CHECK_THAT(site.succeed(push).output, has("pushed app/1 (for this prefix only"));
    CHECK_THAT(site.succeed(push).output, has("present app/1"));
    site.empty_tree();
    remove_tree(site.path("app-1.tar.gz"));
    remove_tree(site.path("checked"));

    const Ran planned = site.succeed({"plan", app});
    CHECK_THAT(planned.all(), has("would be restored from " + site.path("cache")) && has("1 would be restored"));
    CHECK(site.succeed({"install", app, "--json"}).json()["builds"].items().at(0)["outcome"] == "restored");
    CHECK(site.manifest("app/1") == manifest);
    CHECK(read_file(site.module_file("app/1")) == module);
    CHECK(read_file(site.path("checked")) == "hello\n");
    CHECK(site.shell("cd " + site.installed("app/1") + "; stat -c %h bin/app; date -r old +%F").output ==
          "2\n2020-01-02\n");
    CHECK_FALSE(path_exists(site.installed("app/1/licence.key")));
    const Value record = site.record("app/1");
    CHECK(record["restored"]["from"] == site.path("cache"));
    CHECK(record["restored"]["built"] == built["installed"]);
    CHECK(record["host"] == built["host"]);
    CHECK(record["sources"] == built["sources"]);
    site.succeed({"verify", "app"});
    CHECK(site.succeed({"plan", app, "--json"}).json()["modules"].items().at(0)["state"] == "installed");
}

TEST_CASE("an entry that is damaged, unsigned or signed by another key is named, and the package is built") {
    CachedSite site;
    const std::string app = site.package("app");
    site.publish({app});
    const std::string entry = site.in_cache("app/1/*.entry"), archive = site.in_cache("app/1/*.tar.zst");
    std::string complaint;
    SECTION("a byte of the archive") {
        flip_byte(archive);
        complaint = archive + " is not used: it is damaged: its digest is not the signed one";
    }
    SECTION("a longer archive") {
        write_file(archive, read_file(archive) + "x");
        complaint = archive + " is not used: it is damaged: it has more than";
    }
    SECTION("no archive") {
        remove_tree(archive);
        complaint = archive + " is not used: it is missing";
    }
    SECTION("a byte of the entry") {
        flip_byte(entry);
        complaint = entry + " is not used: it is damaged: its signature is invalid";
    }
    SECTION("no signature") {
        write_file(entry, read_file(entry).substr(read_file(entry).find('{')));
        complaint = entry + " is not used: it is not signed";
    }
    SECTION("another key") {
        site.succeed({"cache", "keygen", "keys/other"});
        site.environment["BLOCKSMITH_CACHE_TRUSTED_KEYS"] = site.path("keys");
        complaint = entry + " is not used: it is signed by the key ";
    }
    const std::string before = state_of_cache(site);
    CHECK_THAT(site.succeed({"install", app}).errors, has(complaint) && has("[cache-entry-refused]"));
    CHECK(site.built() == "app");
    CHECK(site.record("app/1")["restored"].is_none());
    site.succeed({"verify", "app"});
    CHECK(state_of_cache(site) == before);
}

TEST_CASE("a signed entry does not pass under the name of another") {
    CachedSite site;
    site.publish({site.package("app", "", "touch old")});
    const std::string old = read_file(site.in_cache("app/1/*.entry"));
    remove_tree(site.in_cache("app/1/*.entry"));
    site.publish({site.package("app")});
    write_file(site.in_cache("app/1/*.entry"), old);
    site.succeed({"install", "app-1.toml"});
    CHECK(site.built() == "app");
}

TEST_CASE("an entry that fails its sanity check on this node is undone, and the package is built") {
    CachedSite site;
    const std::string driver = site.path("driver");
    site.write("driver", "1");
    const std::string app = site.package("app", "sanity_check_commands = ['cmp %(installdir)s/for " + driver + "']",
                                         "[ ! -e for ] && cp " + driver + " for");
    site.publish({app});
    site.write("driver", "2");
    CHECK_THAT(site.succeed({"install", app}).errors, has("is not used: it fails on this node"));
    CHECK(read_file(site.installed("app/1/for")) == "2");
    CHECK(list_directory(site.installed("app")) == Strings{"1"});
}

TEST_CASE("a kill during a push or a restore leaves the cache and the tree whole") {
    CachedSite site;
    const std::string app = site.package("app",
                                         "sanity_check_commands = ['while [ -e " + site.path("hold") + " ]; do : > " +
                                             site.path("checking") + "; sleep 0.05; done']",
                                         "head -c 30M /dev/urandom > large && touch z");
    site.succeed({"install", app});
    const std::string manifest = site.manifest("app/1");
    const Strings push{"cache", "push", "app", "--cache-signing-key=site.key"};
    kill_at(site, push, "[ -s cache/.drafts/*/archive ]");
    CHECK(state_of_cache(site).empty());
    site.succeed({"verify", "app", "--files-only"});
    site.succeed(push);
    const std::string whole = state_of_cache(site);
    site.empty_tree();

    site.write("hold", "");
    for (const char* moment :
         {"[ -e prefix/build/app/1/*.work/entry.tar.zst ]", "[ -e prefix/software/app/1/large ]", "[ -e checking ]"}) {
        kill_at(site, {"install", app}, moment);
        CHECK_FALSE(path_exists(site.module_file("app/1")));
        site.succeed({"clean"});
        CHECK_FALSE(path_exists(site.installed("app/1")));
    }
    remove_tree(site.path("hold"));
    CHECK_THAT(site.succeed({"install", app}).output, has("restored app/1"));
    CHECK(site.manifest("app/1") == manifest);
    CHECK(state_of_cache(site) == whole);
}

TEST_CASE("a cache is read over HTTP, and a server that fails only means a build") {
    CachedSite site;
    const std::string app = site.package("a+b");
    site.publish({app});
    const HttpServer server([&](const HttpRequest& request) -> HttpResponse {
        if (request.target.starts_with("/closed/")) return {403};
        const auto content = try_read_file(site.path(replace_all(request.target.substr(1), "%2B", "+")));
        return content ? serve_content(request, *content) : HttpResponse{404};
    });
    site.environment["BLOCKSMITH_BUILD_CACHE"] = server.url("/empty") + "," + server.url("/cache/");
    const Ran restored = site.succeed({"install", app});
    CHECK_THAT(restored.output, has("restored a+b/1 (from " + server.url("/cache;")));
    CHECK_THAT(restored.errors, !has("warning"));
    site.empty_tree();
    CHECK(site.outlook({app, "--disable-rpath"}) == "it was built without the setting rpath");
    CHECK_THAT(site.succeed({"install", app, "--build-cache", server.url("/closed")}).errors, has("HTTP status 403"));
    CHECK(site.built() == "a+b");
    const Ran pushed = site.blocksmith({"cache", "push", "a+b", "--cache-signing-key=site.key"});
    CHECK(pushed.status == 2);
    CHECK_THAT(pushed.errors, has("must name a directory"));
}

TEST_CASE("an entry serves another prefix only if nothing was compiled and no binary contains its path") {
    CachedSite site;
    const std::string own = site.installed("text/1"), other = site.path("other");
    const Strings recipes{site.package("app"), prebuilt(site, "text", "#!/bin/sh\necho -L" + own + "/lib\n"),
                          prebuilt(site, "binary",
                                   "\x7f"
                                   "ELF\1" +
                                       site.installed("binary/1"))};
    site.publish(recipes);
    const std::string elsewhere = "--installpath=" + other;
    CHECK_THAT(site.outlook({recipes[0], elsewhere}), has("it was built for " + site.prefix() + "/software"));
    CHECK_THAT(site.outlook({recipes[2], elsewhere}), has("the binary file bin/tool contains its path"));
    CHECK_THAT(site.outlook({recipes[1], elsewhere + " tree"}), has("this path has special characters"));
    CHECK_THAT(site.succeed({"install", recipes[0], recipes[1], recipes[2], elsewhere}).output,
               has("installed app/1") && has("restored text/1") && has("installed binary/1"));
    CHECK(site.shell("module use other/modules/all; module load text/1; tool").output ==
          "-L" + other + "/software/text/1/lib\n");
    site.succeed({"verify", elsewhere});
}

TEST_CASE("only an install that is as it was built is pushed, for those who may read it") {
    CachedSite site;
    site.succeed({"install", site.package("edited"), site.package("amended"),
                  site.package("secret", "", "true --password=hunter22")});
    site.succeed({"install", site.package("closed"), "--umask=077"});
    write_file(site.installed("edited/1/where"), to_upper(read_file(site.installed("edited/1/where"))));
    site.succeed({"install", "amended-1.toml", "--module-only", "--rebuild"});
    const Ran ran = site.blocksmith({"cache", "push", "*", "--cache-signing-key=site.key"});
    CHECK(ran.status == 1);
    CHECK_THAT(ran.output, has("failed edited/1 (where is no longer as it was built") &&
                               has("failed amended/1 (a partial build has changed it") &&
                               has("failed secret/1 (it has no cache key, since its build is given a secret"));
    CHECK(site.shell("stat -c %a " + site.in_cache("*/1/*.tar.zst")).output == "600\n");

    site.succeed({"install", site.package("open"), "--umask=022", "--cache-signing-key=site.key"});
    const std::string mode = "stat -c %a " + site.in_cache("open/1/*.tar.zst");
    CHECK(site.shell(mode).output == "644\n");
    site.shell("chmod 750 " + site.installed("open"));
    site.succeed({"cache", "push", "open", "--cache-signing-key=site.key"});
    CHECK(site.shell(mode).output == "640\n");
}

TEST_CASE("keys are checked before anything is built, and never replaced") {
    CachedSite site;
    const std::string app = site.package("app");
    const auto refusal = [&](const Strings& arguments) {
        const Ran ran = site.blocksmith(arguments);
        CHECK(ran.status == 2);
        return ran.errors;
    };
    CHECK(site.shell("stat -c %a site.key").output == "600\n");
    CHECK_THAT(refusal({"cache", "keygen", "site.key"}), has("a key is never replaced"));
    CHECK_THAT(refusal({"install", app, "--cache-trusted-keys="}), has("needs --cache-trusted-keys"));
    CHECK_THAT(refusal({"install", app, "--cache-trusted-keys=site.key"}), has("not a public Ed25519 key"));
    CHECK_THAT(refusal({"install", app, "--cache-signing-key=site.key.pub"}), has("not a private Ed25519 key"));
    CHECK_THAT(refusal({"install", app, "--build-cache=s3://bucket"}), has("a directory or an http or https URL"));
    site.shell("chmod 644 site.key");
    CHECK_THAT(refusal({"install", app, "--cache-signing-key=site.key"}), has("everyone has access"));
    CHECK(site.built().empty());
}

TEST_CASE("a pull request's packages are built although a cache has them, and are not pushed") {
    CachedSite site;
    ForgeStandIn forge;
    site.write("home/.gitconfig", "[user]\nname = Test\nemail = test@example.org\n[init]\ndefaultBranch = main\n");
    const std::string tool = site.recipe("tool/1", "easyblock = 'Bundle'");
    const Ran commits = site.shell(
        "set -e; git init -q --bare origin.git; git clone -q origin.git work; cd work; git commit -qm a --allow-empty; "
        "git push -q origin HEAD:main; git rev-parse HEAD; cp ../tool-1.toml .; git add .; git commit -qm b; "
        "git push -q origin HEAD:refs/pull/12/head; git rev-parse HEAD");
    const Strings ids = split_words(commits.output);
    REQUIRE(ids.size() == 2);
    forge.edit([&](auto& state) {
        state.repository = site.path("origin.git");
        state.pulls[12] = {ids[1], ids[0]};
    });
    const auto outcome_of = [&](Strings arguments) {
        append(arguments, {"--json", "--cache-signing-key=site.key", "--repo=site/recipes",
                           "--github-api-url=" + forge.api_url("github")});
        return site.succeed(arguments).json()["builds"].items().at(0)["outcome"].text_or("built");
    };
    CHECK(outcome_of({"test-pr", "12"}) == "built");
    CHECK_FALSE(path_exists(site.path("cache")));
    site.publish({tool});
    REQUIRE(site.outlook({tool, "--installpath=other"}) == "restored");
    CHECK(outcome_of({"test-pr", "12"}) == "built");
    CHECK(outcome_of({"install", "--from-pr=12"}) == "built");
    CHECK_THAT(site.blocksmith({"cache", "push", "tool", "--cache-signing-key=site.key"}).output,
               has("its recipe is from a pull request"));
}
