#include "support/testing.hpp"

#include "document/toml.hpp"
#include "settings/waivers.hpp"
#include "system/pattern.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

std::string said_of(Settings settings, const std::string& ids, bool is_for_this_call = true) {
    settings.assign(setting::waive, ids, "test");
    std::string text;
    for (const Finding& finding : check_waivers(settings, Installation(build_path("")), is_for_this_call))
        text += finding.render() + "\n";
    return text;
}

std::string text_under(const std::string& path) {
    if (!is_directory(path)) return read_file(path);
    std::string text;
    for (const std::string& name : list_directory(path)) text += text_under(join_path(path, name));
    return text;
}

}  // namespace

TEST_CASE("a waiver must name a finding or a rule") {
    Settings settings;
    CHECK(said_of(settings, "no-checksum,tensorflow-many-cores").empty());
    CHECK_THAT(said_of(settings, "no-checksums"),
               has("error: --waive names 'no-checksums'") && has("did you mean 'no-checksum'?"));
    CHECK_THAT(said_of(settings, "site-policy", false), has("warning: --waive names 'site-policy'"));

    const TemporaryDirectory site;
    write_file(site / "hooks/rules.toml", "[[rule]]\nid = 'site-policy'\n");
    write_file(site / "block.cpp", R"(step.error("site-check", "");)");
    settings.assign(setting::hooks, site / "hooks", "test");
    settings.assign(setting::include_easyblocks, site / "*.cpp", "test");
    CHECK(said_of(settings, "site-policy,site-check").empty());
    CHECK_THAT(said_of(settings, "site"), has("warning: --waive names 'site'"));
}

TEST_CASE("configs/findings.toml lists the findings that the sources report") {
    const Strings listed = to_value(read_toml(source_path("configs/findings.toml")).root)["ids"].texts();
    std::string sources;
    for (const char* folder : {"src", "easyblocks", "configs/compatibility"})
        sources += text_under(source_path(folder));
    const Pattern reported(
        R"re((?:Severity::\w+,|\.(?:error|warning|note)\(|as_finding\([^,]+,|^id =)\s*"([a-z0-9]+(?:-[a-z0-9]+)+)")re");
    Strings unlisted;
    for (const Match& match : reported.search_all(sources)) {
        if (!contains(listed, match[1])) unlisted.push_back(match[1]);
    }
    CAPTURE(unlisted);
    CHECK(unlisted.empty());
    Strings unused = listed;
    std::erase_if(unused, [&](const std::string& id) { return contains(sources, '"' + id + '"'); });
    CAPTURE(unused);
    CHECK(unused.empty());
}
