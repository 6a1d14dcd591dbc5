#include "support/site.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

/// The text's only letter beyond ASCII is é.
Dict other_encodings(const std::string& text) {
    const std::string latin1 = replace_all(text, "é", "\xe9");
    std::string utf16 = "\xff\xfe";
    for (const char c : replace_all(latin1, "\n", "\r\n")) utf16.append(1, c).append(1, '\0');
    return {{"Latin-1", latin1}, {"UTF-16", utf16}};
}

/// As editors save it.
Dict saved_forms(const std::string& text) {
    return {{"a byte-order mark", "\xef\xbb\xbf" + text},
            {"CRLF", replace_all(text, "\n", "\r\n")},
            {"CR", replace_all(text, "\n", "\r")},
            {"trailing spaces", replace_all(text, "\n", "  \n")},
            {"no last line break", trim(text)}};
}

/// Each form gives the output of the clean file, which has `expected` in it. Other encodings are refused.
void check_forms(const Site& site, const std::string& file, const std::string& text, const Strings& command,
                 const std::string& expected) {
    site.write(file, text);
    const std::string clean = site.succeed(command).all();
    CHECK_THAT(clean, has(expected));
    for (const auto& [form, bytes] : saved_forms(text)) {
        INFO(file << " with " << form);
        site.write(file, bytes.as_text());
        CHECK(site.blocksmith(command).all() == clean);
    }
    for (const auto& [form, bytes] : other_encodings(text)) {
        INFO(file << " in " << form);
        site.write(file, bytes.as_text());
        const Ran refused = site.blocksmith(command);
        CHECK(refused.status != 0);
        CHECK_THAT(refused.all(), has("not UTF-8") && has("iconv"));
    }
}

}  // namespace

TEST_CASE("recipes and their checksums read the same however they were saved") {
    const Site site;
    check_forms(site, "a.eb", "name = 'a'\nversion = '1'\ndescription = 'café'\ntoolchain = SYSTEM\n",
                {"show", "a.eb", "--json"}, "café");
    check_forms(site, "a.toml", "name = 'a'\nversion = '1'\ndescription = 'café'\ntoolchain = 'system'\n",
                {"show", "a.toml", "--json"}, "café");
    const std::string digest(64, 'a');
    check_forms(
        site, "checksums.json", "{\n\"café.tgz\": \"" + digest + "\"\n}\n",
        {"explain", "--json", "--host=zen2", site.recipe("b/1", "easyblock = 'Tarball'\nsources = ['café.tgz']")},
        digest);
}

TEST_CASE("a site's files read the same however they were saved") {
    const Site site;
    const std::string recipe = site.recipe("a/1", "easyblock = 'Bundle'");
    check_forms(site, "site.toml", "buildpath = '/café'\nparallel = 3\n", {"config", "--configfiles=site.toml"},
                "/café");
    check_forms(site, "site.cfg", "[config]\nbuildpath = /café\n", {"config", "--configfiles=site.cfg"}, "/café");
    check_forms(site, "node.toml", "name = 'café'\ncores = 2\n[cpu]\narch = 'x86_64'\n",
                {"host", "--host=node.toml", "--json"}, "café");
    check_forms(site, "cpuinfo", "processor\t: 0\nmodel name\t: café\nflags\t: avx2\n",
                {"host", "--cpuinfo=cpuinfo", "--json"}, "café");
    check_forms(site, "rules.toml", "[[rule]]\nid = 'r'\nwhy = 'café'\nwhen.name = 'a'\nthen.max_parallel = 1\n",
                {"explain", recipe, "--host=zen2", "--hooks=rules.toml"}, "café");
    check_forms(site, "stack.yml", "# café\neasyconfigs:\n  - a-1.toml:\n      options:\n        hidden: true\n",
                {"plan", "--easystack=stack.yml"}, "a/.1");
    site.write("prefix/modules/all/cray/1.lua", "-- a module\n");
    check_forms(site, "external.cfg", "[cray/1]\nname = FFTW\nversion = 3\nprefix = /café\n",
                {"explain", site.recipe("b/1", "easyblock = 'Bundle'\ndependencies = [{ external = 'cray/1' }]"),
                 "--host=zen2", "--external-modules-metadata=external.cfg", "--json"},
                "/café");
}

TEST_CASE("a file's ending may be in capitals") {
    const Site site;
    site.write("a-1.TOML", read_file(site.path(site.recipe("a/1", "easyblock = 'Bundle'"))));
    site.write("STACK.YML", "easyconfigs:\n  - a-1.TOML\n");
    CHECK_THAT(site.succeed({"plan", "STACK.YML"}).output, has("a/1") && has("a-1.TOML"));
}

TEST_CASE("a zero byte does not cut a path short") {
    const Site site;
    const std::string recipe =
        site.recipe("a/1", "easyblock = 'Bundle'\nsanity_check_paths = { files = [], dirs = [\".\\u0000gone\"] }");
    const Ran ran = site.blocksmith({"install", recipe});
    CHECK(ran.status != 0);
    CHECK_THAT(ran.errors, has("'sanity_check_paths' contains a zero byte"));
    for (const char* line : {R"(buildpath = "b\u0000c")", R"(robot-paths = ["b\u0000c"])"}) {
        site.write("site.toml", line);
        CHECK_THAT(site.blocksmith({"config", "--configfiles=site.toml"}).errors,
                   has("site.toml:1") && has("contains a zero byte"));
    }
}

TEST_CASE("no-break spaces from a web page do not change a setting or a processor") {
    const Site site;
    site.write("site.cfg", "[config]\nbuildpath\u00a0=\u00a0/scratch/b\u00a0\n");
    CHECK_THAT(site.succeed({"config", "--configfiles=site.cfg", "--json"}).output, has("\"/scratch/b\""));
    site.write("cpuinfo", "flags\t:\u00a0avx\u00a0avx2\n");
    CHECK(contains(site.succeed({"host", "--cpuinfo=cpuinfo", "--json"}).json()["cpu"]["features"].texts(), "avx2"));
}

TEST_CASE("what is ambiguous or cannot be seen in a file is named") {
    const Site site;
    const std::string recipe = site.recipe("a/1", "easyblock = 'Tarball'\nsources = ['a.tgz']");
    const auto says = [&](const std::string& file, const std::string& text, const Strings& command) {
        site.write(file, text);
        return site.blocksmith(command).all();
    };
    const Strings config{"config", "--configfiles=site.cfg"}, stack{"plan", "--easystack=stack.yml"};
    CHECK_THAT(says("site.cfg", "[config]\nbuildpath = /b  # fast\n", config),
               has("a comment needs a line of its own"));
    CHECK_THAT(says("site.cfg", "[config]\nbuildpath = '/b'\n", config), has("the quotes are part of the value"));
    CHECK_THAT(says("stack.yml", "easyconfigs:\n  - a-1.toml:\n\toptions:\n", stack), has("allows no tab"));
    CHECK_THAT(
        says("stack.yml",
             "easyconfigs:\n  - a-1.toml:\n      options:\n        hidden:\u00a0true\n        parallel: 2\n", stack),
        has("no-break space"));
    CHECK_THAT(says("external.cfg", "[cray]\nversion = \"3, 4\"\n",
                    {"plan", recipe, "--external-modules-metadata=external.cfg"}),
               has("external.cfg:2: error: a quote must enclose one whole item"));
    CHECK_THAT(says("node.toml", "name = 'a'\ncores = 1\ncpu = { arch = 'x86_64', vendor = 'intel.' }\n",
                    {"host", "--host=node.toml"}),
               has("did you mean 'intel'?"));
    CHECK_THAT(says("node.json", "// ours\n{}", {"host", "--host=node.json"}), has("JSON has no comments"));
    CHECK_THAT(says("checksums.json", R"({"a.tgz": "1",})", {"explain", recipe}), has("no comma may follow"));
    CHECK_THAT(says("checksums.json", R"({"a.tgz": "1", "a.tgz": "2"})", {"explain", recipe}), has("comes twice"));
}

TEST_CASE("every directory may have spaces and accents") {
    Site site("préfixe à nous");
    site.environment["HOME"] = site.path("chez Zoé");
    site.environment.erase("XDG_CACHE_HOME");
    site.write("chez Zoé/.config/blocksmith/config.toml", "robot-paths = ['~/mes dépendances']\n");
    site.recipe("hello/1.0", site.c_package("hello", "1.0"));
    site.recipe("top/1", "easyblock = 'Bundle'\ndependencies = ['hello/1.0']");
    const Ran ran = site.shell(
        "mkdir 'chez Zoé/mes dépendances' 'mes recettes é' 'où je suis' && mv hello-* 'chez Zoé/mes dépendances' && "
        "mv top-1.toml 'mes recettes é' && cd 'où je suis' && " +
        site.command_line({"install", "../mes recettes é/top-1.toml", "--robot"}) + " >&2 && " +
        site.command_line({"verify", "hello/1.0"}) + " >&2 && module load top/1 && hello");
    INFO(ran.errors);
    CHECK(ran.output == "hello\n");
}

TEST_CASE("a build speaks English in any locale unless the user keeps theirs") {
    Site site;
    const std::string recipe =
        site.recipe("a/1", "easyblock = 'Bundle'\npostinstallcmds = ['echo $LC_ALL $LANG >%(installdir)s/locale']");
    const auto locale_of_build = [&](const std::string& locale, const std::string& kept) {
        site.environment["LC_ALL"] = site.environment["LANG"] = locale;
        site.succeed({"install", recipe, "--rebuild", "--keep-env=" + kept});
        return read_file(site.installed("a/1/locale"));
    };
    CHECK(locale_of_build("tr_TR.UTF-8", "OTHER") == "C.UTF-8 C.UTF-8\n");
    CHECK(locale_of_build("de_DE.UTF-8", "LANG") == "C.UTF-8 de_DE.UTF-8\n");
    CHECK(locale_of_build("C", "OTHER") == "C C\n");
}

TEST_CASE("references that multiply in EasyBuild's settings are refused") {
    const Site site;
    std::string text = "[DEFAULT]\nA0 =\n";
    for (int level = 1; level < 9; ++level) {
        text += "A" + std::to_string(level) + " = ";
        for (int count = 0; count < 50; ++count) text += "%(A" + std::to_string(level - 1) + ")s";
        text += "\n";
    }
    site.write("site.cfg", text + "[config]\nbuildpath = /b%(A8)s\n");
    CHECK_THAT(site.blocksmith({"config", "--configfiles=site.cfg"}).errors, has("more than 100000 references"));
}
