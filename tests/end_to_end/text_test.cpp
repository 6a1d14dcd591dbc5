#include "support/http_server.hpp"
#include "support/site.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

TEST_CASE("descriptions and variables reach the user byte for byte") {
    const Site site;
    const Strings values = {R"(say "hi" it's)",     R"(C:\temp\new)", R"(a\tb)",    "a\tb",
                            "`id` $(id) ${x} $5 !", "]==] é *",       "ends in \\", " spaced "};
    std::string variables, echo, expected;
    for (std::size_t index = 0; index < values.size(); ++index) {
        const std::string name = "V" + std::to_string(index);
        variables.append(name).append(" = ").append(to_json(values[index])).append("\n");
        echo.append("printenv ").append(name).append("\n");
        expected.append(values[index]).append("\n");
    }
    const std::string description = "a]==]b ]] \tc\nsecond line ]=";
    site.succeed(
        {"install", site.recipe("a/1", "easyblock = 'Bundle'\ndescription = " + to_json(description) +
                                           "\nmodloadmsg = '%s ]==]'\n[modextravars]\nHOMELY = '$HOME/x'\nPLAIN = { "
                                           "value = '$HOME', resolve_env_vars = false }\n" +
                                           variables)});
    const Ran loaded = site.shell("module load a/1\n" + echo + "printenv HOMELY PLAIN");
    CHECK(loaded.output == expected + site.path("home/x\n$HOME\n"));
    CHECK(loaded.errors == "%s ]==]\n");
    CHECK_THAT(site.shell("module whatis a/1").errors, has("a]==]b ]] \tc") && has("second line ]="));
}

TEST_CASE("a prefix with a space is quoted wherever we write it") {
    const Site site("pre fix");
    site.succeed({"install", site.recipe("hello/1.0", site.c_package("hello", "1.0") + R"(postinstallcmds = [
        "touch %(installdir)s/bare", 'touch "%(installdir)s/double"', "touch '%(installdir)s/single'",
        "cat > %(installdir)s/bare <<END\nP=%(installdir)s\nEND\ntouch %(installdir)s/bare"])")});
    CHECK(read_file(site.installed("hello/1.0/bare")) == "P=" + site.installed("hello/1.0\n"));
    CHECK(list_directory(site.installed("hello/1.0")) == Strings{".blocksmith", "bare", "bin", "double", "single"});
    CHECK(site.shell("module load hello/1.0 && hello").output == "hello\n");
    CHECK_FALSE(path_exists(site.path("pre")));
}

TEST_CASE("a build that splits the prefix leaves nothing outside it") {
    const Site site("pre fix");
    for (const std::string careless : {"mkdir -p $EBPREFIX/bin", "rm -rf $EBPREFIX/bin; mkdir -p $EBPREFIX/bin"}) {
        const std::string recipe =
            site.recipe("a/1", "easyblock = 'Bundle'\npostinstallcmds = ['EBPREFIX=%(installdir)s; " + careless + "']");
        const Ran ran = site.blocksmith({"install", recipe});
        CHECK(ran.status == 1);
        CHECK_THAT(ran.errors, has("may not cope with the space"));
        CHECK_FALSE(path_exists(site.path("pre")));
    }
    site.write("pre/precious", "data");
    CHECK_THAT(site.blocksmith({"install", "a-1.toml"}).errors, has("[unsafe-prefix]"));
    CHECK(read_file(site.path("pre/precious")) == "data");
}

TEST_CASE("no secret reaches a log or record or report") {
    Site site;
    const std::string package = site.c_package("hello", "1.0");
    const std::string archive = read_file(site.path("hello-1.0.tar.gz"));
    remove_tree(site.path("hello-1.0.tar.gz"));
    const HttpServer server([&](const HttpRequest&) { return HttpResponse{.body = archive}; });
    site.environment.insert({{"DB_PASS", "hunter2-db"},
                             {"MYSQL_PWD", "hunter2-sql"},
                             {"SLURM_JWT", "hunter2-jwt"},
                             {"GITHUB_TOKEN", "hunter2-git"},
                             {"https_proxy", "http://me:hunter2-proxy@127.0.0.1:9"}});
    const std::string rest =
        package + "source_urls = ['" + replace_all(server.url("/s"), "://", "://me:hunter2-url@") + "']\n" +
        "preconfigopts = 'export API_TOKEN=hunter2-recipe &&'\n"
        R"(prebuildopts = 'env; tr "\0" "\n" < /proc/$PPID/environ; echo "Authorization: Bearer hunter2-bearer"; ')";
    std::string said =
        site.succeed({"install", site.recipe("hello/1.0", rest), "--keep-env=DB_PASS", "--report=passed.json"}).all();
    said += site.blocksmith({"install", "--rebuild", site.recipe("hello/1.0", rest + "\nbuildopts = 'nothing'"),
                             "--report=failed.json"})
                .all();
    said += site.succeed({"explain", "--json", "hello-1.0.toml"}).all();
    said += site.shell("find prefix passed.json failed.json -type f -exec zcat -f {} +").output;
    CHECK(contains(said, "DB_PASS=***"));
    CHECK(contains(said, "BLOCKSMITH_COMMAND"));
    const std::size_t leak = said.find("hunter2");
    CHECK((leak == std::string::npos ? "" : said.substr(leak - 60, 80)).empty());
}

TEST_CASE("a password that is also a name or a word of ours harms nothing") {
    for (const char* password : {"postgres", "success", "module"}) {
        Site site;
        site.environment["PGPASSWORD"] = password;
        const std::string recipe =
            site.recipe("postgres/1.0",
                        site.c_package("postgres", "1.0") + "sanity_check_commands = ['%(installdir)s/bin/postgres']");
        const Value report = site.succeed({"install", "--json", "--keep-env=PGPASSWORD", recipe}).json();
        CHECK(report["builds"].items().at(0)["module"] == "postgres/1.0");
        const std::string kept = site.installed("postgres/1.0/.blocksmith/");
        CHECK(parse_json(read_file(kept + "record.json"))["module"] == "postgres/1.0");
        CHECK_THAT(site.shell("zcat " + kept + "build.log.gz").output,
                   has("PGPASSWORD=") && !has(std::string("PGPASSWORD=") + password));
        CHECK(site.succeed({"verify", "--json"})
                  .json()["modules"]
                  .items()
                  .at(0)["sanity_check"]["not_run"]
                  .items()
                  .empty());
        site.succeed({"uninstall", "postgres/1.0"});
        CHECK_FALSE(path_exists(site.installed("postgres")));
    }
}

TEST_CASE("a short secret and a password among the options are in no file that others can read") {
    Site site;
    site.environment["DB_PASS"] = "k9z7q";
    const std::string rest = site.c_package("hello", "1.0") +
                             "configopts = '--with-password=w8x4j --db-password \"two words\"'\n"
                             "prebuildopts = 'echo mysql -p$DB_PASS w8x4j two words | tee config.log; '\n";
    const auto readable = [&] {
        return site.shell("find prefix report.json ! -perm -o=r -prune -o -type f -exec zcat -f {} +").output;
    };
    site.succeed({"install", site.recipe("hello/1.0", rest), "--keep-env=DB_PASS", "--report=report.json"});
    std::string text = readable();
    CHECK(contains(text, "mysql -p*** *** ***"));
    CHECK(site.blocksmith({"install", site.recipe("hello/1.0", rest + "buildopts = 'nothing'"), "--rebuild",
                           "--keep-env=DB_PASS", "--report=report.json"})
              .status == 1);
    text += readable();
    for (const char* secret : {"k9z7q", "w8x4j", "two words"}) CHECK_FALSE(contains(text, secret));
}

TEST_CASE("an install that contains a secret of its build is not published") {
    Site site;
    site.environment["DB_PASS"] = "k9z7q";
    const std::string recipe = site.recipe(
        "hello/1.0", site.c_package("hello", "1.0") + "postinstallcmds = ['env > %(installdir)s/build-info']");
    const Ran ran = site.blocksmith({"install", recipe, "--keep-env=DB_PASS"});
    CHECK_THAT(ran.errors, has("build-info: a secret of the build") && has("[secret-in-install]"));
    CHECK_FALSE(path_exists(site.module_file("hello/1.0")));
    CHECK_THAT(site.shell("find prefix ! -perm -o=r -prune -o -type f -exec zcat -f {} +").output, !has("k9z7q"));
    site.succeed({"install", recipe});
    site.succeed({"verify"});
}

TEST_CASE("a record whose password was not blanked is not called changed") {
    const Site site;
    const std::string recipe =
        site.recipe("hello/1.0", site.c_package("hello", "1.0") + "configopts = '--password=w8x4j'");
    site.succeed({"install", recipe});
    const std::string kept = site.installed("hello/1.0/.blocksmith/");
    Value record = parse_json(replace_all(read_file(kept + "record.json"), "***", "w8x4j")), inputs = record["inputs"];
    inputs.as_dict().find("parameters")->set("configopts", "the digest with it");
    inputs.set("recipe", "the digest with it");
    record.set("inputs", inputs);
    write_file(kept + "record.json", to_json(record));
    write_file(kept + recipe, read_file(site.path(recipe)));
    CHECK(site.succeed({"plan", "--json", recipe}).json()["modules"].items().at(0)["state"] == "installed");
}
