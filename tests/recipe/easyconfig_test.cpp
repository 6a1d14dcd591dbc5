#include "support/testing.hpp"

#include "recipe/convert.hpp"

using namespace blocksmith;
using namespace blocksmith::recipe;
using namespace blocksmith::testing;

namespace {

/// `body` starts on line 3.
std::string with_head(const std::string& body) {
    return "name, version, toolchain = 'Hello', '1.0', SYSTEM\nhomepage = description = 'x'\n" + body;
}

Recipe easyconfig(const std::string& body, const ReadOptions& options = {}) {
    return parse_recipe(with_head(body), "a.eb", options);
}

std::string spelled(const std::string& name, const std::string& python) {
    return replace_all(to_json(easyconfig(name + " = " + python).parameters[name]), "\"", "'");
}

}  // namespace

TEST_CASE("tuples get the spelling of TOML") {
    CHECK(
        spelled("dependencies", "[('a', '1', '', True), ('b', '2', '-s', ('GCC', '9')), ('m/1', EXTERNAL_MODULE)]") ==
        "[{'name':'a','version':'1','toolchain':{'name':'system','version':'system'}},"
        "{'name':'b','version':'2','versionsuffix':'-s','toolchain':{'name':'GCC','version':'9'}},{'external':'m/1'}]");
    CHECK(spelled("builddependencies", "[[('a', '1')], []]") == "[[{'name':'a','version':'1'}],[]]");
    CHECK(spelled("patches", "['a.patch', ('b.patch', 0), ('c.patch', 'src'), ('d', '.')]") ==
          "['a.patch',{'name':'b.patch','level':0},{'name':'c.patch','sourcepath':'src'},{'name':'d','copy':'.'}]");
    CHECK(spelled("checksums", "[{'f.tar.gz': ('sha256', 'X')}, ('1', '2'), ['3', ('size', 4)], None]") ==
          "[{'f.tar.gz':['sha256','X']},{'any':['1','2']},['3',['size',4]],null]");
    CHECK(spelled("sanity_check_paths", "{'files': [('a', 'b')], 'dirs': []}") ==
          "{'files':[{'any':['a','b']}],'dirs':[]}");
    CHECK(spelled("exts_list", "['a', ('b', '1', {'checksums': '2'})]") ==
          "[{'name':'a'},{'name':'b','version':'1','checksums':['2']}]");
    CHECK(spelled("components", "['part']") == "['part']");
}

TEST_CASE("the loose types of easyconfigs are tightened") {
    const Recipe recipe =
        easyconfig("parallel = False\nbuildininstalldir = 'True'\nkeepsymlinks = 'False'\npatches = ''");
    CHECK(recipe.parameters["maxparallel"] == Value(1));
    CHECK(recipe.parameters["buildininstalldir"] == Value(true));
    CHECK(recipe.parameters["patches"] == Value(List()));
    REQUIRE(recipe.findings.size() == 1);
    CHECK_THAT(recipe.findings[0].render(), has("a.eb:5:1") && has("counts as true"));
    CHECK_THAT(error_of([] { easyconfig("testopts = '-k',"); }).render(), has("a comma after a value"));
    CHECK_THAT(error_of([] { easyconfig("version = 2.30"); }).render(), has("a.eb:3:11") && has("quote the version"));
}

TEST_CASE("variables are told from misspelt parameters") {
    const Recipe recipe = easyconfig(R"(local_a = _b = c = 1
pyver = '3.7'
versionsuffix = '-' + pyver
config_flags = '-a'
config_flags += ' -b'
config_flags = config_flags + ' -c'
dependancies = []
dependancies.append(('a', '1'))
for unused in [1]: pass
def helper(): pass
exts_list = [('e', '1', {'nosuch': 1})])");
    CHECK(recipe.parameters.keys() == Strings{"name", "version", "toolchain", "homepage", "description",
                                              "versionsuffix", "config_flags", "dependancies", "exts_list",
                                              "local_variables"});
    CHECK(recipe.parameters["local_variables"] == Value(Dict{{"pyver", "3.7"}, {"unused", 1}}));
    CHECK(recipe.position_of({"dependancies"}).text() == "a.eb:9:1");
    CHECK(recipe.position_of({"exts_list", 0, "nosuch"}).text() == "a.eb:13:26");
}

TEST_CASE("an easyconfig is the same however it was saved") {
    const TemporaryDirectory folder;
    const std::string clean = with_head("usage = '''caf\xc3\xa9\nau lait'''\n");
    for (const std::string& bytes : {"\xef\xbb\xbf" + clean, replace_all(clean, "\n", "\r\n")}) {
        write_file(folder / "a.eb", bytes);
        CHECK(read_recipe(folder / "a.eb").parameters["usage"] == Value("caf\xc3\xa9\nau lait"));
    }
}

TEST_CASE("print becomes a note") {
    CHECK_THAT(easyconfig("print('for', name)").findings.at(0).render(), has("note: the easyconfig prints: for Hello"));
}

TEST_CASE("convert writes readable TOML with the comments") {
    const std::string source = R"(# Written at our site
name = 'Hello'
version = '1.0'
homepage = None
description = """Says "hi"
twice"""
toolchain = {'name': 'foss', 'version': '2023a'}
dependencies = [
    ('zlib', '1.3'),  # for logs
    ('CUDA', '12', '', SYSTEM),
]
exts_list = [('e', '1', {'checksums': ['0' * 64], 'source_tmpl': SOURCE_TGZ})]
configopts = '-a '
# or it crashes
configopts += r'-b="\n"'
)";
    const Conversion conversion = convert_easyconfig(source, "a.eb");
    CHECK(conversion.findings.empty());
    CHECK(conversion.toml == R"(# Written at our site

name = "Hello"
version = "1.0"
homepage = { none = true }

description = '''
Says "hi"
twice'''

toolchain = "foss/2023a"

dependencies = [
    # for logs
    "zlib/1.3",
    { name = "CUDA", version = "12", toolchain = "system" },
]

# or it crashes
configopts = '-a -b="\n"'

[[exts_list]]
name = "e"
version = "1"
checksums = [")" + std::string(64, '0') +
                                 R"("]
source_tmpl = "%(name)s-%(version)s.tgz"
)");
}

TEST_CASE("convert keeps architectures and warns of what it freezes") {
    const std::string body = "dependencies = [('a', {'arch=x86_64': '1', 'arch=POWER': '2', 'arch=*': False})]";
    const Conversion kept = convert_easyconfig(with_head(body), "a.eb");
    CHECK(kept.findings.empty());
    for (const char* arch : {"x86_64", "ppc64le", "aarch64"}) {
        CHECK(Value(parse_recipe(kept.toml, "a.toml", {arch}).parameters) ==
              Value(easyconfig(body, {arch}).parameters));
    }
    CHECK(easyconfig(body, {"ppc64le"}).parameters["dependencies"].items().at(0)["version"] == Value("2"));

    const Conversion frozen = convert_easyconfig(with_head("start_dir = HOME + ARCH"), "a.eb", {.home = "/h/"});
    CHECK_THAT(frozen.toml, has(R"(start_dir = "/h/x86_64")"));
    REQUIRE(frozen.findings.size() == 2);
    CHECK_THAT(frozen.findings[1].render(), has("a.eb:3:20: warning") && has("ARCH") && has("frozen-host-value"));
}
