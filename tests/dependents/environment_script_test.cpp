#include "dependents/chain_site.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

TEST_CASE("a program compiles in the environment that a script gives") {
    const ChainSite site;
    site.add("GCCcore", {});  // a stand-in: the system's gcc
    site.write("answer.c", "int answer(void) { return 42; }\n");
    site.add("answer", {}, "",
             "postinstallcmds = ['cd %(installdir)s && mkdir -p lib include && echo \"int answer(void);\" > "
             "include/answer.h && gcc -shared -fPIC -o lib/libanswer.so " +
                 site.path("answer.c") + "']");
    site.add("app", {}, "",
             "easyblock = 'ConfigureMake'\ntoolchain = {'name': 'GCCcore', 'version': '1'}\n"
             "toolchainopts = {'pic': True}\ndependencies = [('answer', '1', '', SYSTEM)]");
    CHECK_THAT(site.succeed({"plan", "--dump-env-script", "app-1.eb"}).all(),
               has("module load answer/1") && has("install --only-deps"));
    CHECK_FALSE(path_exists(site.path("app-1.env")));

    site.succeed({"install", "--only-deps", "app-1.eb"});
    const std::string way = GENERATE("flags", "cpath");
    const Ran ran = site.succeed({"eb", "--dump-env-script", "--search-path-cpp-headers=" + way, "app-1.eb"});
    CHECK_THAT(ran.all(), has("app-1.env") && !has("warning"));
    site.write("main.c", "#include <answer.h>\n#include <stdio.h>\nint main(void) { printf(\"%d\", answer()); }\n");
    CHECK(site.shell("unset MODULEPATH; . ./app-1.env && [[ $CFLAGS == *-fPIC* && $PATH != *rpath* ]] && "
                     "$CC $CPPFLAGS $CFLAGS main.c $LDFLAGS -lanswer && ./a.out")
              .all() == "42");
    CHECK_FALSE(path_exists(site.installed("app")));
}

TEST_CASE("a script keeps text as text, has no secret, and replaces no file unasked") {
    ChainSite site;
    site.environment["MY_TOKEN"] = "fromtheshell";
    const std::string text = "a 'b' \"$(touch pwned)\" `touch pwned`\n\\";
    site.write("rules.toml",
               "[[rule]]\nid = 'env'\nwhy = 'A test'\nwhen = { name = 'app' }\n[rule.then]\nenvironment = { ODD = " +
                   to_json(text) + ", DB_PASS = 'opensesame', COPY = 'x fromtheshell' }\n");
    const Strings dump{"install", "--dump-env-script", "--hooks=rules.toml", "--json", site.add("app", {})};
    const Value result = site.succeed(dump).json();
    CHECK(result["findings"].items().size() == 2);
    CHECK_THAT(read_file(site.path("app-1.env")), has("DB_PASS is left out") && !has("opensesame") && !has("fromthe"));
    CHECK(site.shell(". ./app-1.env; printf %s \"$ODD\"").all() == text);
    CHECK_FALSE(path_exists(site.path("pwned")));

    site.succeed(dump);
    site.write("app-1.env", "mine");
    CHECK_THAT(site.blocksmith(dump).all(), has("app-1.env exists") && has("--overwrite"));
    CHECK_THAT(site.blocksmith({"eb", "--dump-env-script", "app-1.eb"}).errors, has("--force"));
    CHECK(read_file(site.path("app-1.env")) == "mine");
    site.succeed({"eb", "--dump-env-script", "-f", "app-1.eb"});
    CHECK_THAT(read_file(site.path("app-1.env")), has("export CC=gcc\n"));
}

TEST_CASE("a script needs no easyblock") {
    const ChainSite site;
    site.add("low", {});
    site.add("app", {"low"}, "", "easyblock = 'EB_WRF'\nbuildtype = 'serial'");
    CHECK_THAT(site.succeed({"plan", "--dump-env-script", "app-1.eb"}).all(),
               has("module load low/1") && has("lacks what the easyblock EB_WRF may add"));
}
