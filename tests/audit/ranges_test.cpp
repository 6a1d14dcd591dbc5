#include "audit/osv.hpp"
#include "support/testing.hpp"

namespace blocksmith::audit {
namespace {

void check_rising(Ecosystem ecosystem, const std::string& versions) {
    std::string last;
    for (const std::string& version : split_words(versions)) {
        INFO(version);
        const std::string key = version_key(ecosystem, version).value_or("");
        CHECK(last < key);
        last = key;
    }
}

/// "no", "doubt", or "yes" and the fixed version.
std::string verdict_for(const std::string& version, const std::string& events, const std::string& more = "") {
    const AffectedVersions versions(decode<Advisory::Affected>(
        parse_json(R"({"package": {"ecosystem": "PyPI", "name": "a"}, )" + more +
                   R"("ranges": [{"type": "ECOSYSTEM", "events": [)" + replace_all(events, "'", "\"") + "]}]}")));
    const Verdict verdict = versions.judge(version, version_key(Ecosystem::python, version));
    if (verdict.is_affected) return join_words({"yes", verdict.fixed});
    return verdict.doubt.empty() ? "no" : "doubt";
}

TEST_CASE("each ecosystem has its own order of versions") {
    check_rising(
        Ecosystem::python,
        "0 0.9 1.dev0 1.0.dev456 1.0a1 1.0a2.dev456 1.0a12 1.0b2 1.0b2.post345.dev456 1.0b2.post345 1.0rc1 1.0 "
        "1.0.post456.dev34 1.0.post456 1.0.15 1.1.dev1 1.10 2023.1 99999999999999999999999 1!0.1");
    check_rising(
        Ecosystem::rust,
        "0.9.0 1.0.0-1 1.0.0-alpha 1.0.0-alpha.1 1.0.0-alpha.beta 1.0.0-beta.2 1.0.0-beta.11 1.0.0-rc.1 1.0.0 1.10.0");
    check_rising(Ecosystem::go, "v0.0.0-20190101000000-abc 0.0.0-20220906165146-f33 v0.1.0 v2.0.0+incompatible 2.0.1");
    check_rising(Ecosystem::r, "1.0 1.0-1 1.0.2 1.0-10 1.1");
    for (const char* same : {"1.0.0-1", "v1.post1", "1.0_REV1", "0!01.0.post1+cpu"})
        CHECK(version_key(Ecosystem::python, same) == version_key(Ecosystem::python, "1.0.post1"));
    CHECK(version_key(Ecosystem::python, "1.2") == version_key(Ecosystem::python, "v1.2.0+cpu"));
    for (const Ecosystem ecosystem : {Ecosystem::python, Ecosystem::rust, Ecosystem::r, Ecosystem::go}) {
        for (const char* bad : {"", "(devel)", "1..2", "1.0\nx", "%(pyver)s"}) CHECK(!version_key(ecosystem, bad));
    }
}

TEST_CASE("a range's events may come in any order") {
    const std::string two = "{'introduced': '2.0'}, {'fixed': '2.1'}, {'introduced': '0'}, {'fixed': '1.5'}";
    CHECK(verdict_for("0.dev1", two) == "yes 1.5");
    CHECK(verdict_for("1.5rc1", two) == "yes 1.5");
    CHECK(verdict_for("1.5.0", two) == "no");
    CHECK(verdict_for("2", two) == "yes 2.1");
    CHECK(verdict_for("2.10", two) == "no");
    CHECK(verdict_for("2.0", replace_all(two, "1.5", "2.0")) == "yes 2.1");
    CHECK(verdict_for("1.0", replace_all(two, "1.5", "2.0")) == "yes 2.1");
    CHECK(verdict_for("1", "{'introduced': '1'}, {'fixed': '1'}") == "no");
    CHECK(verdict_for("1+cpu", "{'introduced': '1'}, {'last_affected': '1'}") == "yes");
    CHECK(verdict_for("1.0.1", "{'introduced': '1'}, {'last_affected': '1'}") == "no");
    CHECK(verdict_for("1", "{'introduced': '0', 'limit': '3'}") == "yes");
    CHECK(verdict_for("1", "{'introduced': '0', 'fixed': '3'}") == "yes 3");
    CHECK(verdict_for("3", "{'introduced': '1'}, {'limit': '3'}") == "no");
    CHECK(verdict_for("3", "{'introduced': '1'}, {'limit': '3'}, {'limit': '*'}") == "yes");
}

TEST_CASE("what cannot be compared is a doubt, unless the advisory lists it") {
    CHECK(verdict_for("main", "{'introduced': '0'}, {'fixed': '2'}") == "doubt");
    CHECK(verdict_for("main", "{'introduced': '0'}, {'fixed': '2'}", R"("versions": ["main"], )") == "yes");
    CHECK(verdict_for("3", "{'introduced': '0'}, {'fixed': 'soon'}") == "doubt");
    CHECK(verdict_for("3", "{'introduced': '0'}, {'fixed': 'soon'}", R"("versions": ["3.0"], )") == "yes");
    CHECK(verdict_for("1", "{'fixed': '2'}") == "doubt");
    const AffectedVersions mistyped({{"PyPI", "a"}, {{"RANGE", {{"0"}}}}, {"2"}});
    CHECK(mistyped.judge("1", version_key(Ecosystem::python, "1")).doubt == "its range has the unknown type 'RANGE'");
    const AffectedVersions only_commits({{"PyPI", "a"}, {{"GIT", {{"0"}}}}});
    CHECK(only_commits.judge("1", version_key(Ecosystem::python, "1")).doubt == "it names no versions");
}

}  // namespace
}  // namespace blocksmith::audit
