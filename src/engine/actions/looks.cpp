#include "engine/actions/looks.hpp"

#include "lmod/load.hpp"
#include "system/error.hpp"
#include "system/process.hpp"
#include "system/variants.hpp"

#include <algorithm>

namespace blocksmith::engine {
namespace {

constexpr double query_seconds = 300;
constexpr std::size_t max_file_bytes = std::size_t{64} << 20;

bool holds_files(const std::string& folder, bool at_any_depth) {
    const Strings names = list_directory(folder);
    const auto any = [&](const auto& holds) {
        return std::ranges::any_of(names, [&](const auto& name) { return holds(join_path(folder, name)); });
    };
    return any([](const std::string& path) { return !is_directory(path); }) ||
           (at_any_depth && any([](const std::string& path) { return !is_symlink(path) && holds_files(path, true); }));
}

Strings search_paths(const look::SearchPaths& question) {
    using action::Contents;
    const std::string root = real_path(question.path), &pattern = question.pattern;
    const Contents needs = question.needs.value_or(Contents::files);
    Strings found;
    // A name such as "a[1]" is a path before it is a pattern.
    for (const std::string& path :
         path_exists(join_path(root, pattern)) ? Strings{join_path(root, pattern)} : glob_paths(root, pattern)) {
        const std::string real = real_path(path);
        if (needs == Contents::own_files && real != path) continue;
        if (needs != Contents::nothing && is_directory(path) && !holds_files(path, needs != Contents::top_files))
            continue;
        // Through links inside the install, so that lib64 -> lib is listed once.
        const std::string& kept = !pattern.starts_with('/') && is_within(real, root) ? real : path;
        found.push_back(pattern.starts_with('/') ? kept : kept.substr(std::min(root.size() + 1, kept.size())));
    }
    return found;
}

std::string output_of(const std::string& command, const std::string& directory, const Environment& environment) {
    const Captured result = capture_command({{"/bin/bash", "-c", command},
                                             lmod::with_module_command(environment, environment),
                                             is_directory(directory) ? directory : "/",
                                             "",
                                             query_seconds});
    return !result.exit.ok() ? "" : result.output.empty() ? result.errors : result.output;
}

bool has_os_package(const Strings& names, const Environment& environment) {
    return std::ranges::any_of(names, [&](const std::string& name) {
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

Value look_at_system(const Look& look, const Environment& environment) {
    using enum look::PathType;
    const auto answer = Overloaded{
        [](const look::FileType& of) {
            return encode(is_directory(of.path) ? directory : is_file(of.path) ? file : none);
        },
        [](const look::ReadFile& of) { return bounded_content(of.path); },
        [](const look::Glob& glob) { return glob_paths(glob.path, glob.pattern); },
        [](const look::SearchPaths& search) { return search_paths(search); },
        [&](const look::Which& program) { return find_program(program.name, environment).value_or(""); },
        [&](const look::Output& of) { return output_of(of.command, look.directory, environment); },
        [&](const look::OsPackage& package) { return has_os_package(package.any, environment); },
    };
    return std::visit<Value>(answer, look.question);
}

}  // namespace blocksmith::engine
