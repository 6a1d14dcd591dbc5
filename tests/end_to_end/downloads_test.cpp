#include "support/forge_stand_in.hpp"
#include "support/site.hpp"
#include "system/digest.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

/// The repository served/tool.git has the tags v1 and v2, whose file `which` names them.
struct GitSite : Site {
    GitSite() {
        write("home/.gitconfig", "[user]\nname = Test\nemail = test@example.org\n[init]\ndefaultBranch = main\n");
        run("git init -q work; cd work; for tag in v1 v2; do echo $tag > which; git add .; git commit -qm $tag; "
            "git tag $tag; done; git clone -q --bare . ../served/tool.git; git -C ../served/tool.git "
            "update-server-info");
    }

    std::string run(const std::string& script) const {
        const Ran ran = shell("set -e; " + script);
        INFO(script << "\n" << ran.all());
        REQUIRE(ran.status == 0);
        return std::string(trim(ran.output));
    }

    std::string tool(const std::string& version, const std::string& source) const {
        return recipe("tool/" + version,
                      "easyblock = 'Tarball'\nsanity_check_paths = { files = ['which'], dirs = [] }\n" + source);
    }

    std::string from_git(const std::string& tag, const std::string& url = {}) const {
        return "sources = [{ filename = 'tool.tar.xz', git_config = { repo_name = 'tool', tag = '" + tag +
               "', url = '" + (url.empty() ? path("served") : url) + "' } }]\n";
    }

    /// What an install of that source holds.
    std::string built_from(const std::string& source, const Strings& options = {}) {
        const std::string version = std::to_string(++installs);
        Strings call{"install", tool(version, source)};
        call.insert(call.end(), options.begin(), options.end());
        succeed(call);
        return std::string(trim(read_file(installed("tool/" + version + "/which"))));
    }

    int installs = 0;
};

/// Real servers for served/, whose certificate is in ca.pem.
struct ServedSite : GitSite {
    ServedSite() {
        write("served/data.txt", "data\n");
        run("openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -days 2 "
            "-addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out ca.pem; cat key.pem ca.pem > server.pem");
    }

    /// `source` and `variables` may name the servers as servers.py does.
    Ran fetch(const std::string& source, const std::string& variables, const std::string& faults = {}) const {
        remove_tree(prefix());
        tool("1", source);
        const std::string script = R"(sed -i "s|\$HTTPS_URL|$HTTPS_URL|; s|\$FTP_URL|$FTP_URL|" tool-1.toml; )" +
                                   variables + " " + command_line({"install", "--fetch", "tool-1.toml"});
        return shell("/usr/bin/python3 " + shell_quote(source_path("tests/end_to_end/servers.py")) + " " + faults +
                     " -- served server.pem bash -c " + shell_quote(script));
    }

    std::string fetched() const { return try_read_file(prefix() + "/sources/t/tool/data.txt").value_or("nothing"); }
};

std::string data_at(const std::string& url) {
    return "sources = ['data.txt']\nsource_urls = ['" + url + "']\n";
}

}  // namespace

TEST_CASE("a stored archive from git serves only the revision that it was made of") {
    GitSite site;
    CHECK(site.built_from(site.from_git("v1")) == "v1");
    CHECK(site.built_from(site.from_git("v2")) == "v2");
    const std::string stored = site.prefix() + "/sources/t/tool/tool.tar.xz";
    const std::string checksum_of_v1 = "checksums = ['" + digest_of_file(stored) + "']";

    // Both are kept, so neither needs the repository again.
    site.run("mv served gone");
    CHECK(site.built_from(site.from_git("v1")) == "v1");
    CHECK(site.built_from(site.from_git("v2")) == "v2");
    CHECK(site.built_from(site.from_git("v1", "/moved") + checksum_of_v1) == "v1");
    CHECK(site.blocksmith({"install", site.tool("9", site.from_git("v2") + checksum_of_v1)}).status == 1);

    // As EasyBuild leaves it.
    remove_tree(parent_path(stored) + "/.origins");
    const Ran refused = site.blocksmith({"install", site.tool("9", site.from_git("v2"))});
    CHECK(refused.status == 1);
    CHECK_THAT(refused.errors, has("[unknown-source-origin]"));
    CHECK(site.built_from(site.from_git("v1") + checksum_of_v1) == "v1");
    CHECK(site.built_from(site.from_git("v1"), {"--waive=unknown-source-origin"}) == "v1");
    site.run("mv gone served");
    CHECK(site.built_from(site.from_git("v2")) == "v2");
    CHECK_THAT(checksum_of_v1, has(digest_of_file(stored)));
}

TEST_CASE("a stored download serves only the URL that it came from") {
    GitSite site;
    site.run("for tag in v1 v2; do mkdir $tag; git -C work archive --prefix=tool/ $tag > $tag/tool.tar; done");
    const auto from = [&](const std::string& tag) {
        return "sources = ['tool.tar']\nsource_urls = ['file://" + site.path(tag) + "']\n";
    };
    CHECK(site.built_from(from("v1")) == "v1");
    site.succeed({"inject-checksums", site.tool("9", from("v2"))});
    CHECK_THAT(read_file(site.path("tool-9.toml")), has(digest_of_file(site.path("v2/tool.tar"))));
    site.succeed({"install", "tool-9.toml"});
    CHECK(site.built_from(from("v2")) == "v2");
    // A file that was put there by hand is taken by its name.
    site.run("cp v2/tool.tar prefix/sources/t/tool");
    CHECK(site.built_from(from("nowhere")) == "v2");
}

TEST_CASE("HTTPS is checked, tunnelled, and tried again after a broken handshake") {
    const ServedSite site;
    CHECK_THAT(site.fetch(data_at("$HTTPS_URL"), "").errors, has("certificate") && !has("attempts"));
    CHECK(site.fetched() == "nothing");
    CHECK_THAT(site.fetch(data_at("$HTTPS_URL"), "SSL_CERT_FILE=ca.pem https_proxy=$TUNNEL_URL").errors,
               has("server: tunnel"));
    CHECK(site.fetched() == "data\n");
    CHECK_THAT(site.fetch(data_at("$HTTPS_URL"), "CURL_CA_BUNDLE=ca.pem", "--resets=1").errors, has("server: reset"));
    CHECK(site.fetched() == "data\n");
}

TEST_CASE("git trusts the certificates of downloads unless it has its own") {
    const ServedSite site;
    const std::string source = site.from_git("v1", "$HTTPS_URL");
    CHECK_THAT(site.fetch(source, "").errors, has("certificate"));
    CHECK(site.fetch(source, "SSL_CERT_FILE=ca.pem").status == 0);
    CHECK(site.fetch(source, "REQUESTS_CA_BUNDLE=$PWD/ca.pem").status == 0);
    site.run("mkdir trusted; cp ca.pem trusted; openssl rehash trusted");
    CHECK(site.fetch(source, "SSL_CERT_DIR=trusted").status == 0);
    site.run("git config --global http.sslCAInfo $PWD/ca.pem");
    CHECK(site.fetch(source, "SSL_CERT_FILE=key.pem").status == 0);
}

TEST_CASE("FTP is tried again only after a reply that says so") {
    const ServedSite site;
    CHECK_THAT(site.fetch(data_at("$FTP_URL"), "", "--ftp-fault=421 --ftp-fault=450").errors,
               has("FTP 421") && has("FTP 450"));
    CHECK(site.fetched() == "data\n");
    CHECK(site.fetch(data_at("$FTP_URL"), "", "--ftp-fault=550").status == 1);
    CHECK(site.fetched() == "nothing");
}

TEST_CASE("the status of an HTTP proxy counts for every kind of URL") {
    ServedSite site;
    const HttpServer proxy([](const HttpRequest& request) -> HttpResponse {
        if (request.method == "CONNECT") return {403, "denied"};
        if (contains(request.target, "/missing/")) return {404, "no such file"};
        return {200, request.header("accept-encoding") == "identity" ? "data\n" : "compressed"};
    });
    site.environment["all_proxy"] = proxy.url();
    CHECK_THAT(site.fetch(data_at("$HTTPS_URL"), "").errors, has("403"));
    CHECK(proxy.requests().size() == 1);
    CHECK_THAT(site.fetch(data_at("$FTP_URL/missing"), "").errors, has("HTTP status 404"));
    CHECK(site.fetched() == "nothing");
    site.fetch(data_at("$FTP_URL"), "");
    CHECK(site.fetched() == "data\n");
}

TEST_CASE("the matrix has every host of a pull request or fails") {
    Site site;
    ForgeStandIn forge;
    forge.edit([](auto& state) { state.pulls[12] = {"head", "base"}; });
    const auto report = [&](const std::string& action, const std::string& more) {
        return site.blocksmith(
            {"report", action, more, "--repo=site/recipes", "--pr=12", "--github-api-url=" + forge.api_url("github")});
    };
    site.environment["GITHUB_TOKEN"] = "token-of-tester";
    REQUIRE(report("upload", source_path("docs/example-site/reports/zen2.json")).status == 0);
    site.environment["GITHUB_TOKEN"] = "token-of-app";
    REQUIRE(report("upload", source_path("docs/example-site/reports/icelake.json")).status == 0);
    CHECK_THAT(report("matrix", "--format=text").output, has("zen2") && has("icelake"));

    forge.edit([](auto& state) { state.attachments.at(0).files = {}; });
    const Ran refused = report("matrix", "--report=matrix.html");
    CHECK(refused.status == 1);
    CHECK_THAT(refused.errors, has("comment 1 by tester") && has("[unreadable-report]"));
    CHECK_FALSE(path_exists(site.path("matrix.html")));
    CHECK_THAT(report("matrix", "--waive=unreadable-report").output, has("icelake") && !has("zen2"));
}

TEST_CASE("the files of a commit stay only while a command uses them") {
    GitSite site;
    ForgeStandIn forge;
    make_directories(site.path("tmp"));
    site.environment["TMPDIR"] = site.path("tmp");
    site.environment["XDG_CACHE_HOME"] = site.path("home/.cache");
    site.recipe("tool/1", "easyblock = 'Bundle'\npostinstallcmds = ['touch " + site.path("begun") + "; until [ -e " +
                              site.path("go") + " ]; do sleep 0.1; done']");
    const std::string commit = site.run("mv tool-1.toml work; cd work; git add .; git commit -qm new; git rev-parse @");
    const auto call = [&](const std::string& command) {
        return site.command_line({command, "--from-commit=" + commit, "--repo=site/recipes", "--git-url=work",
                                  "--github-api-url=" + forge.api_url("github")}) +
               " >&2";
    };
    const std::string count = "; find tmp home -name which | wc -l; ";
    CHECK(site.run(call("install") + " & until [ -e begun ]; do kill -0 $!; sleep 0.1; done; " + call("plan") + count +
                   "touch go; wait $!" + count) == "2\n0");
}
