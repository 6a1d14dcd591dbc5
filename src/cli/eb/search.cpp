#include "cli/commands/commands.hpp"
#include "cli/eb/actions.hpp"
#include "system/files.hpp"
#include "system/pattern.hpp"

#include <algorithm>

namespace blocksmith::cli::eb {
namespace {

// Numbers count by their value, and the text between them byte by byte.
bool comes_before(std::string_view left, std::string_view right) {
    constexpr std::string_view digits = "0123456789";
    for (bool is_number = false; !left.empty() && !right.empty(); is_number = !is_number) {
        const auto take = [&](std::string_view& text) {
            std::string_view piece =
                text.substr(0, is_number ? text.find_first_not_of(digits) : text.find_first_of(digits));
            text.remove_prefix(piece.size());
            if (is_number) piece.remove_prefix(std::min(piece.find_first_not_of('0'), piece.size()));
            return std::pair(is_number ? piece.size() : 0, piece);
        };
        const auto ours = take(left), theirs = take(right);
        if (ours != theirs) return ours < theirs;
    }
    return left.empty() && !right.empty();
}

/// Finds files of any kind by their names: patches too.
struct Walk {
    Pattern pattern;
    Strings ignored_folders;
    Strings hits;

    void enter(const std::string& folder) {
        for (const std::string& name : list_directory(folder)) {
            const std::string path = join_path(folder, name);
            if (name.ends_with(".eb") || name.ends_with(".patch") || !is_directory(path)) {
                if (pattern.found_in(name)) hits.push_back(path);
            } else if (!contains(ignored_folders, name) && !(is_symlink(path) && leads_back(path))) {
                enter(path);
            }
        }
    }

    static bool leads_back(const std::string& link) {
        const std::string target = real_path(link);
        for (std::string above = parent_path(link); above != parent_path(above); above = parent_path(above)) {
            if (is_within(real_path(above), target)) return true;
        }
        return false;
    }
};

}  // namespace

ExitStatus search(const Invocation& invocation, const Options& options) {
    const std::string query =
        options.text(option::search, options.text(option::search_short, options.text(option::search_filename)));
    const bool is_terse = options.has(option::terse) || invocation.settings[setting::json];
    Walk walk{Pattern("(?i)" + replace_all(query, "+", "\\+")),
              split(options.text(option::ignore_dirs, ".git,.svn"), ','),
              {}};
    Strings roots = invocation.settings.robot_paths();
    if (roots.empty()) roots.push_back(absolute_path("."));
    for (const std::string& path : split(options.text(option::search_paths), ':')) roots.push_back(absolute_path(path));
    Strings lines, current, archived;
    int roots_with_hits = 0;
    for (const std::string& root : roots) {
        walk.hits.clear();
        walk.enter(root);
        if (walk.hits.empty()) continue;
        std::ranges::stable_sort(walk.hits, comes_before);
        const std::string variable = "CFGS" + std::to_string(++roots_with_hits);
        const std::string folder =
            options.has(option::search_short) && !is_terse ? shared_folder(walk.hits, variable) : "";
        if (!folder.empty()) lines.push_back(join({variable, folder}, "="));
        for (const std::string& hit : walk.hits) {
            const std::string shown = folder.empty() ? hit : "$" + variable + hit.substr(folder.size());
            (contains(shown, "/__archive__/") ? archived : current)
                .push_back((is_terse ? "" : " * ") + (options.has(option::search_filename) ? base_name(hit) : shown));
        }
    }
    append(lines, current);
    if (options.has(option::consider_archived_easyconfigs) && !archived.empty()) {
        if (!is_terse) lines.insert(lines.end(), {"", "Matching archived easyconfigs:", ""});
        append(lines, archived);
    } else if (!archived.empty() && !is_terse) {
        lines.push_back("\nNote: " + std::to_string(archived.size()) +
                        " matching archived easyconfig(s) found, use --consider-archived-easyconfigs to see them");
    }
    return answer(invocation, Dict{{"files", lines}}, join(lines, "\n"));
}

}  // namespace blocksmith::cli::eb
