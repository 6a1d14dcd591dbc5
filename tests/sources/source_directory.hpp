#pragma once

#include "support/testing.hpp"

#include "sources/obtain.hpp"
#include "system/process.hpp"

namespace blocksmith::sources {

/// A temporary folder in which real tools make the inputs.
struct SourceDirectory : TemporaryDirectory {
    Environment environment{{"PATH", value_of(current_environment(), "PATH")}, {"HOME", path()}};
    Places places{.software = "Tool", .recipe_folder = *this / "recipes", .source_paths = {*this / "sources"}};
    ObtainOptions options{.download = {.environment = environment, .attempts = 3, .first_pause_seconds = 0.001}};

    /// Returns what the script prints; the test fails if it does.
    std::string shell(const std::string& script) const {
        const Captured result = capture_command({{"bash", "-ec", "umask 022\n" + script}, environment, path()});
        INFO(script + "\n" + result.errors);
        REQUIRE(result.exit.ok());
        return result.output;
    }

    Obtained get(const Source& source) const { return obtain(source, places, options); }
    std::string failure(const Source& source) const {
        return testing::error_of([&] { get(source); }).render();
    }
    /// What the software's folder on the source path holds, hidden files too, but not the notes of origin.
    Strings kept() const {
        Strings names = list_directory(*this / "sources/t/Tool");
        std::erase(names, ".origins");
        return names;
    }
};

}  // namespace blocksmith::sources
