#include "engine/actions/queries.hpp"

#include "system/error.hpp"
#include "system/process.hpp"

#include <algorithm>

namespace blocksmith::engine {
namespace {

constexpr double query_seconds = 300;
constexpr std::size_t max_file_bytes = std::size_t{64} << 20;

bool holds_files(const std::string& folder, bool at_any_depth) {
    const Strings names = list_directory(folder);
    const auto any = [&](const auto& holds) {
        return std::any_of(names.begin(), names.end(),
                           [&](const auto& name) { return holds(join_path(folder, name)); });
    };
    return any([](const std::string& path) { return !is_directory(path); }) ||
           (at_any_depth && any([](const std::string& path) { return !is_symlink(path) && holds_files(path, true); }));
}

Strings search_paths(const Value& query) {
    const std::string root = real_path(query["path"].as_text());
    const std::string& pattern = query["pattern"].as_text();
    const std::string needs = query["needs"].text_or("files");
    Strings found;
    // A name such as "a[1]" is a path before it is a pattern.
    for (const std::string& path :
         path_exists(join_path(root, pattern)) ? Strings{join_path(root, pattern)} : glob_paths(root, pattern)) {
        const std::string real = real_path(path);
        if (needs == "own_files" && real != path) continue;
        if (needs != "nothing" && is_directory(path) && !holds_files(path, needs != "top_files")) continue;
        // Through links inside the install, so that lib64 -> lib is listed once.
        const std::string& kept = !pattern.starts_with('/') && is_within(real, root) ? real : path;
        found.push_back(pattern.starts_with('/') ? kept : kept.substr(std::min(root.size() + 1, kept.size())));
    }
    return found;
}

std::string output_of(const std::string& command, const std::string& directory, const Environment& environment) {
    const Captured result = capture_command(
        {{"/bin/bash", "-c", command}, environment, is_directory(directory) ? directory : "/", "", query_seconds});
    return !result.exit.ok() ? "" : result.output.empty() ? result.errors : result.output;
}

bool has_os_package(const Strings& names, const Environment& environment) {
    return std::any_of(names.begin(), names.end(), [&](const std::string& name) {
        const std::string word = shell_quote(name);
        return find_program(name, environment) ||
               !output_of("{ dpkg-query -W -f '${db:Status-Status}' -- " + word +
                              " | grep -q ^installed || rpm -q --quiet --whatprovides -- " + word + "; } && echo yes",
                          "/", environment)
                    .empty();
    });
}

std::string bounded_content(const std::string& path) {
    std::string content;
    if (!is_file(path)) return content;
    read_chunks(path, [&](std::string_view chunk) {
        content += chunk;
        if (content.size() > max_file_bytes) throw Error::failure(path + " is too large for an easyblock to read");
    });
    return content;
}

}  // namespace

Value look_at_system(const Value& query, const Environment& environment) {
    const std::string& kind = query["ask"].as_text();
    if (kind == "which") return find_program(query["name"].as_text(), environment).value_or("");
    if (kind == "output") return output_of(query["command"].as_text(), query["directory"].text_or(), environment);
    if (kind == "os_package") return has_os_package(query["any"].texts(), environment);
    const std::string& path = query["path"].as_text();
    if (kind == "read_file") return bounded_content(path);
    if (kind == "glob") return glob_paths(path, query["pattern"].as_text());
    if (kind == "search_paths") return search_paths(query);
    return is_directory(path) ? "directory" : is_file(path) ? "file" : "";
}

}  // namespace blocksmith::engine
