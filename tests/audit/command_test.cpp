// The advisories are made up, and EasyBuild's installs are written here as it lays them out.

#include "store/record.hpp"
#include "support/site.hpp"
#include "support/skipping.hpp"

namespace blocksmith::testing {
namespace {

std::string advisory(const std::string& id, const std::string& ecosystem, const std::string& name,
                     const std::string& fixed, const Dict& more = {}) {
    const Dict range{{"type", "ECOSYSTEM"}, {"events", List{Dict{{"introduced", "0"}}, Dict{{"fixed", fixed}}}}};
    const Dict affected{{"package", Dict{{"ecosystem", ecosystem}, {"name", name}}}, {"ranges", List{range}}};
    Dict whole{{"id", id}, {"modified", "2025-01-02T00:00:00Z"}, {"affected", List{affected}}};
    whole.update(more);
    return to_json(whole);
}

void easybuild_install(const Site& site, const std::string& name, const std::string& rest,
                       const std::string& loads = "") {
    const std::string root = site.installed(name + "/1");
    write_file(root + "/easybuild/" + name + "-1.eb",
               "name = '" + name + "'\nversion = '1'\nhomepage = 'https://example.org'\ndescription = 'x'\n" +
                   "toolchain = SYSTEM\n" + rest + "\n");
    write_file(site.module_file(name + "/1"),
               "local root = \"" + root + "\"\n" + (loads.empty() ? "" : "depends_on(\"" + loads + "\")\n"));
}

Ran audited(const Site& site, Strings arguments = {}) {
    arguments.insert(arguments.begin(), {"audit", "--advisories", site.path("osv")});
    return site.blocksmith(arguments);
}

void vulnerable_bundle(const Site& site) {
    easybuild_install(site, "bundle", "easyblock = 'PythonBundle'\nexts_list = [('Web_Kit', '1.9'), ('fine', '1')]");
    site.write("osv/a.json", advisory("A-1", "PyPI", "web.kit", "1.10",
                                      {{"aliases", Strings{"CVE-1"}}, {"summary", "It \x1b[2J leaks"}}));
}

TEST_CASE("audit gives the advisory, the fix and all that loads the install") {
    const Site site;
    vulnerable_bundle(site);
    easybuild_install(site, "middle", "easyblock = 'ConfigureMake'", "bundle/1");
    easybuild_install(site, "top", "easyblock = 'Bundle'", "middle/1");
    easybuild_install(site, "apart", "easyblock = 'PythonPackage'");
    const Ran ran = audited(site);
    CHECK(ran.status == 1);
    CHECK(ran.output ==
          "bundle/1: vulnerable\n  Web_Kit 1.9: A-1 (CVE-1), fixed in 1.10\n    It [2J leaks\n"
          "  loaded by middle/1, top/1\n"
          "not judged in 1 install, since the software is no Python package, crate, R package or Go module:\n"
          "  middle/1: middle 1\n"
          "advisories for python: 1, the newest of 2025-01-02\n"
          "1 finding in 1 of 4 installs; 3 packages judged; 1 install not judged in full\n");
    CHECK(audited(site, {"apart"}).status == 0);
    const Value bundle = audited(site, {"top", "--json"}).json()["modules"].items().at(0);
    CHECK(bundle["loaded_by"] == Value(Strings{"middle/1", "top/1"}));
    CHECK(bundle["findings"].items().at(0)["purl"] == "pkg:pypi/web-kit@1.9");
    remove_tree(site.module_file("bundle/1"));
    CHECK_THAT(audited(site).output, has("bundle/1: vulnerable"));
}

TEST_CASE("audit judges an advisory that has only a package URL, or says that it cannot") {
    const Site site;
    vulnerable_bundle(site);
    const auto by_purl = [&](const std::string& id, const std::string& purl, const Strings& versions = {}) {
        const Dict affected{{"package", Dict{{"purl", purl}}}, {"versions", versions}};
        site.write("osv/" + id + ".json", to_json(Dict{{"id", id}, {"affected", List{affected}}}));
    };
    by_purl("P-1", "pkg:pypi/web%2Dkit", {"1.9"});
    by_purl("P-2", "pkg:PyPI/fine@1.0?file_name=x");
    by_purl("P-3", "pkg:pypi/fine@2");
    by_purl("P-4", "pkg:generic/zlib", {"1.2"});
    const Ran ran = audited(site);
    CHECK_THAT(ran.output, has("Web_Kit 1.9: P-1") && has("fine 1: P-2") && !has("P-3"));
    CHECK_THAT(ran.errors, has("not judged, since they name software") && has(": P-4\n"));
    by_purl("P-5", "pypi/fine");
    const Ran malformed = audited(site);
    CHECK(malformed.status == 2);
    CHECK_THAT(malformed.errors, has("P-5.json: an affected package has a malformed package URL"));
}

TEST_CASE("audit believes an install's files before its recipe") {
    const Site site;
    vulnerable_bundle(site);
    const std::string packages = site.installed("bundle/1/lib/python3.11/site-packages");
    make_directories(packages + "/web_kit-0.0.0.dist-info");
    CHECK_THAT(audited(site).output, has("Web_Kit 1.9: A-1"));
    rename_path(packages + "/web_kit-0.0.0.dist-info", packages + "/web_kit-1.10.dist-info");
    CHECK(audited(site).status == 0);
    write_file(packages + "/unlisted.egg-info/PKG-INFO", "Metadata-Version: 1.1\nName: unlisted\nVersion: 2.0rc1\n");
    write_file(site.installed("bundle/1/reader/DESCRIPTION"), "Package: reader\nVersion: 1.2-9\n");
    site.write("osv/b.json", advisory("B-1", "PyPI", "unlisted", "2.0"));
    site.write("osv/c.json", advisory("C-1", "CRAN", "reader", "1.2.10"));
    CHECK_THAT(audited(site).output, has("unlisted 2.0rc1: B-1") && has("reader 1.2-9: C-1"));
}

TEST_CASE("audit reads zip files and YAML, and a newer copy can withdraw an advisory") {
    const Site site;
    easybuild_install(site, "tool",
                      "easyblock = 'Cargo'\ncrates = [('small_vec', '1.6.0'), ('x', '1', 'https://x', 'f')]");
    easybuild_install(
        site, "stats",
        "easyblock = 'Bundle'\nexts_defaultclass = 'RPackage'\nexts_list = ['base', ('reader', '1.2-9')]");
    site.write("R-1.json", advisory("R-1", "crates.io", "small_vec", "1.6.1"));
    REQUIRE(site.shell("mkdir osv && python3 -m zipfile -c osv/all.zip R-1.json").status == 0);
    site.write("osv/r/c.yaml",
               "id: C-1\naffected:\n- package: {name: reader, ecosystem: CRAN}\n  versions: [1.10, 1.2-9]\n");
    CHECK_THAT(audited(site).output, has("small_vec 1.6.0: R-1, fixed in 1.6.1") &&
                                         has("reader 1.2-9: C-1, no fix is known") && has("tool/1: x 1\n"));
    site.write("osv/0.json", advisory("R-1", "crates.io", "small_vec", "1.6.1",
                                      {{"modified", "2026-01-01T00:00:00Z"}, {"withdrawn", "2026-01-01T00:00:00Z"}}));
    CHECK_THAT(audited(site).output, !has("R-1"));
}

TEST_CASE("audit finds the modules in a Go program") {
    const Site site;
    if (site.shell("command -v go").status != 0) return skip("Go is not installed");
    easybuild_install(site, "tool", "easyblock = 'GoPackage'");
    site.write("go/go.mod", "module example.org/tool\ngo 1.18\nrequire example.org/net v0.6.0\n");
    site.write("go/main.go", "package main\nimport \"example.org/net\"\nfunc main() { println(net.Port) }\n");
    site.write("go/vendor/modules.txt", "# example.org/net v0.6.0\n## explicit\nexample.org/net\n");
    site.write("go/vendor/example.org/net/net.go", "package net\nvar Port = 1\n");
    const Ran built = site.shell("cd go && GOPROXY=off GOFLAGS=-mod=vendor go build -ldflags=-s -o " +
                                 shell_quote(site.installed("tool/1/bin/tool")));
    INFO(built.all());
    REQUIRE(built.status == 0);
    site.write("osv/a.json", advisory("GO-1", "Go", "example.org/net", "0.7.0"));
    site.write("osv/b.json", advisory("GO-2", "Go", "stdlib", "1.999.0"));
    site.write("osv/c.json", advisory("GO-3", "Go", "stdlib", "1.17.1"));
    site.write("osv/d.json", advisory("GO-4", "Go", "example.org/tool", "1.0.0"));
    CHECK_THAT(audited(site).output, has("example.org/net v0.6.0: GO-1, fixed in 0.7.0") && has("GO-2") &&
                                         !has("GO-3") && has("(GO-4: '(devel)' is not a version"));
}

TEST_CASE("audit says all that it could not judge") {
    const Site site;
    site.write("osv/a.json", advisory("A-1", "PyPI", "odd", "2"));
    CHECK_THAT(audited(site).errors, has("there is nothing to audit"));
    easybuild_install(site, "zlib", "");
    CHECK(audited(site, {"--fail-unjudged"}).status == 0);
    easybuild_install(site, "bundle", "easyblock = 'PythonBundle'\nexts_list = [('odd', 'main')]");
    easybuild_install(site, "stats", "easyblock = 'RPackage'");
    easybuild_install(site, "broken", "exts_list = [");
    easybuild_install(site, "gone", "");
    remove_tree(site.installed("gone"));
    write_file(site.module_file("by-hand/1"), "setenv('A', 'b')\n");
    const Ran ran = audited(site);
    CHECK(ran.status == 0);
    CHECK_THAT(ran.output, has("odd main (A-1: 'main' is not a version") && has("given for r:\n  stats/1: stats 1") &&
                               has("broken-1.eb:") && has("gone/1: cannot read") && has("zlib/1: zlib 1") &&
                               has("by-hand/1: its modulefile does not say") &&
                               has("0 packages judged; 6 installs not"));
    CHECK(audited(site, {"--fail-unjudged"}).status == 1);
}

TEST_CASE("audit fails if advisories are missing or damaged") {
    const Site site;
    easybuild_install(site, "zlib", "");
    CHECK_THAT(site.blocksmith({"audit"}).errors, has("needs --advisories"));
    CHECK_THAT(audited(site).errors, has("does not exist"));
    site.write("osv/other.yaml", "a: b\n");
    CHECK_THAT(audited(site).errors, has("there are no advisories in"));
    vulnerable_bundle(site);
    site.write("osv/cut.json", "{\"id\": ");
    site.write("osv/cut.zip", "PK");
    site.write("osv/wrong.yaml", "id: W-1\naffected: all\n");
    const Ran ran = audited(site);
    CHECK(ran.status == 2);
    CHECK_THAT(ran.output, has("A-1"));
    CHECK_THAT(ran.errors,
               has("3 files of advisories") && has("cut.zip") && has("wrong.yaml: affected") && has("other.yaml"));
}

TEST_CASE("audit passes over no advisory in silence") {
    const Site site;
    vulnerable_bundle(site);
    site.write("osv/lower.json", advisory("L-1", "pypi", "fine", "2"));
    site.write("osv/nameless.json", advisory("N-1", "PyPI", "", "2"));
    site.write("osv/all.zip.1", "PK");
    site.write("osv/b.json.gz", "x");
    site.write("marked.json", "\xEF\xBB\xBF" + advisory("M-1", "PyPI", "fine", "2"));
    site.write("inner.zip", "PK");
    REQUIRE(site.shell("python3 -m zipfile -c osv/all.zip marked.json inner.zip").status == 0);
    const Ran ran = audited(site);
    CHECK(ran.status == 2);
    CHECK_THAT(ran.output, has("fine 1: L-1") && has("fine 1: M-1"));
    CHECK_THAT(ran.errors, has("3 files of advisories") && has("has no name") && has("all.zip.1: unpack") &&
                               has("b.json.gz: unpack") && has("all.zip/inner.zip"));
}

TEST_CASE("audit does not judge a version of 0.0.0, or a module of another prefix") {
    const Site site;
    easybuild_install(site, "near", "easyblock = 'Bundle'");
    easybuild_install(site, "inside", "easyblock = 'Bundle'", "near/1");
    easybuild_install(site, "outside", "easyblock = 'Bundle'", "far/1");
    easybuild_install(site, "tool", "easyblock = 'PythonPackage'");
    make_directories(site.installed("tool/1/lib/python3.11/site-packages/lost-0.0.0.dist-info"));
    site.write("osv/a.yaml", "id: A-1\naffected:\n- package: {name: lost, ecosystem: PyPI}\n  versions: ['2']\n");
    CHECK(audited(site, {"inside", "--fail-unjudged"}).status == 0);
    CHECK_THAT(audited(site, {"outside"}).output, has("outside/1: it loads far/1, which is not in this prefix"));
    CHECK_THAT(audited(site, {"tool"}).output, has("lost 0.0.0 (A-1: a build that cannot work out its version"));
}

TEST_CASE("a site sets an advisory aside, with a reason and for a time") {
    const Site site;
    vulnerable_bundle(site);
    const auto with = [&](const std::string& keys) {
        site.write("aside.toml", "[[advisory]]\nid = 'CVE-1'\n" + keys);
        return audited(site, {"--set-aside", "aside.toml"});
    };
    const Ran accepted = with("why = 'No proxy here'\nmodules = ['bundle/*']\nuntil = '2999-01-01'");
    CHECK(accepted.status == 0);
    CHECK_THAT(accepted.output, has("set aside: No proxy here") && has("0 findings in 0 of 1 install, 1 set aside"));
    CHECK_THAT(with("why = 'x'\nmodules = ['other/*']").all(), has("vulnerable") && has("matches nothing"));
    CHECK_THAT(with("why = 'x'\nuntil = '2001-01-01'").all(), has("vulnerable") && has("only until 2001-01-01"));
    CHECK(with("").status == 2);
    CHECK_THAT(with("why = ' '").errors, has("aside.toml:3") && has("must give a reason"));
    CHECK_THAT(with("why = 'x'\nuntil = 'May'").errors, has("must be a day"));
}

TEST_CASE("audit reads the record of Blocksmith's own install") {
    const Site site;
    site.succeed({"install", site.recipe("env/1", "easyblock = 'Bundle'")});
    CHECK_THAT(read_file(site.installed("env/1/.blocksmith/sbom.spdx.json")), has("\"pkg:generic/env@1\""));
    site.write("osv/a.json", advisory("A-1", "crates.io", "time", "0.2.23"));
    CHECK_THAT(audited(site).output, has("0 findings in 0 of 1 install; 0 packages judged; 0 installs not"));
    const store::Place place{.install_dir = site.installed("env/1")};
    store::Record record = store::read_record(place).value_or(store::Record());
    record.recipe.parameters.set("crates", List{Strings{"time", "0.1.45"}});
    store::replace_record(place, record);
    CHECK_THAT(audited(site).output, has("time 0.1.45: A-1"));
}

TEST_CASE("the SBOM has a package URL for each extension and crate") {
    store::Record record{.name = "tools", .version = "1"};
    record.recipe.parameters = parse_json(R"({"name": "tools", "version": "1", "easyblock": "CargoPythonBundle",
        "crates": [["zstd-sys", "2.0.9+zstd.1.5.5"]],
        "exts_list": [{"name": "Typing_Extensions", "version": "4.6"}, {"name": "c", "version": "2", "easyblock": "MakeCp"},
                      {"name": "Rcpp", "version": "1.0-1", "easyblock": "RPackage"}]})")
                                   .as_dict();
    record.extensions = {{"Typing_Extensions", "4.6"}, {"c", "2"}, {"Rcpp", "1.0-1"}};
    const Value document = store::spdx_document(record);
    Strings urls;
    for (const Value& package : document["packages"].items())
        urls.push_back(package["externalRefs"].items().at(0)["referenceLocator"].as_text());
    CHECK(urls == Strings{"pkg:generic/tools@1", "pkg:pypi/typing-extensions@4.6", "pkg:generic/c@2",
                          "pkg:cran/Rcpp@1.0-1", "pkg:cargo/zstd-sys@2.0.9%2Bzstd.1.5.5"});
    record.recipe.parameters.set("source_urls", Strings{"https://bioconductor.org/packages"});
    CHECK_THAT(to_json(store::spdx_document(record)), has("pkg:generic/Rcpp@"));
}

}  // namespace
}  // namespace blocksmith::testing
