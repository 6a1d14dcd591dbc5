#include "support/site.hpp"

#include <map>

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

// The level of each easyblock that the first column of a table names.
std::map<std::string, std::string> documented_levels() {
    std::map<std::string, std::string> levels;
    bool lists_easyblocks = false;
    for (const std::string& line : split(read_file(source_path("docs/details/verification.md")), '\n')) {
        if (starts_with(line, "| Easyblock |") || !starts_with(line, "|")) {
            lists_easyblocks = starts_with(line, "|");
        } else if (lists_easyblocks && !starts_with(line, "|---")) {
            const Strings cells = split(line.substr(1), '|');
            for (const std::string& name : split(cells.at(0), ','))
                CHECK(levels.emplace(trim(name), trim(cells.at(1))).second);
        }
    }
    return levels;
}

}  // namespace

TEST_CASE("the manual says how each easyblock was verified") {
    const Strings known{"real build", "real build, compared", "real configure", "compared", "stand-in", "planned only"};
    const std::map<std::string, std::string> levels = documented_levels();
    const Value listed = Site().succeed({"easyblocks", "--json"}).json();
    Strings names;
    for (const Value& easyblock : listed["easyblocks"].items()) names.push_back(easyblock["name"].as_text());
    for (const auto& [name, level] : levels) {
        INFO("docs/details/verification.md has a row for " << name << ", with the level '" << level << "'");
        CHECK(contains(names, name));
        CHECK(contains(known, level));
    }
    for (const std::string& name : names) {
        INFO(name << " needs a row in docs/details/verification.md");
        CHECK(levels.contains(name));
    }
}
