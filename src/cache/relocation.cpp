#include "cache/relocation.hpp"

#include "store/moves.hpp"
#include "store/permissions.hpp"
#include "system/files.hpp"
#include "system/lists.hpp"
#include "system/pattern.hpp"

#include <algorithm>
#include <cstring>

namespace blocksmith::cache {
namespace {

constexpr off_t largest_rewritten = off_t{16} << 20;

bool is_part_of_path(char each) {
    static const Pattern plain("[A-Za-z0-9_.+@-]");
    return plain.found_in(std::string_view(&each, 1));
}

/// Whether the prefix stands only as a whole path or the start of one, as in `-L/prefix/lib`.
bool stands_alone(const std::string& text, const std::string& prefix) {
    static const Pattern before(R"((\A|[\s"'=:;,(<>]|(\A|\s)-[A-Za-z])\z)");
    for (std::size_t at = text.find(prefix); at != std::string::npos; at = text.find(prefix, at + 1)) {
        const std::size_t end = at + prefix.size(), start = at - std::min<std::size_t>(at, 4);
        if (end < text.size() && is_part_of_path(text[end])) return false;
        if (!before.found_in(text.substr(start, at - start))) return false;
    }
    return true;
}

bool is_plain_text(const std::string& text) {
    return std::ranges::none_of(text, [](unsigned char each) { return each < ' ' && (each < '\t' || each > '\r'); });
}

}  // namespace

bool is_plain(const Tree& tree) {
    static const Pattern plain(R"(\A[A-Za-z0-9_.+/-]+\z)");
    return plain.found_in(tree.software_path) && plain.found_in(tree.modules_path);
}

PathSearch::PathSearch(const Tree& tree, std::string install_dir) : install_dir_(std::move(install_dir)) {
    for (const std::string& path : {tree.software_path, tree.modules_path}) {
        add_once(paths_, path);
        add_once(paths_, real_path(path));
    }
    for (const std::string& path : paths_) longest_ = std::max(longest_, path.size());
}

bool PathSearch::names_tree(std::string_view text) const {
    return std::ranges::any_of(paths_, [&](const std::string& path) {
        return memmem(text.data(), text.size(), path.data(), path.size()) != nullptr;
    });
}

void PathSearch::add_link(const std::string& name, const std::string& target) {
    const std::string reached = absolute_path(join_path(parent_path(join_path(install_dir_, name)), target));
    if (target.starts_with('/') ? names_tree(target) : !is_within(reached, install_dir_))
        mentions_.push_back({name, target});
}

void PathSearch::add_content(const std::string& name, std::string_view chunk) {
    if (!mentions_.empty() && mentions_.back().name == name) return;
    if (name != current_) tail_.clear();
    current_ = name;
    tail_ += chunk;
    if (names_tree(tail_)) mentions_.push_back({name, std::nullopt});
    tail_.erase(0, tail_.size() - std::min(tail_.size(), longest_));
}

std::string PathSearch::obstacle_in(const Mention& mention) const {
    if (mention.link_target) {
        const bool stays = is_within(*mention.link_target, install_dir_) && !contains(*mention.link_target, "/..");
        return stays ? "" : "the link " + mention.name + " leads out of it";
    }
    const std::string path = join_path(install_dir_, mention.name);
    const store::FileStatus status = store::status_of(path);
    const std::string text = status.st_size > largest_rewritten ? "" : read_file(path);
    if (text.empty() || !is_plain_text(text)) return "the binary file " + mention.name + " contains its path";
    // The kernel cuts a long #! line short.
    const bool is_interpreter = text.starts_with("#!") && names_tree(text.substr(0, text.find('\n')));
    if (is_interpreter || status.st_nlink > 1 || !stands_alone(text, install_dir_) ||
        names_tree(replace_all(text, install_dir_, "\n")))
        return mention.name + " contains a path that cannot be replaced safely";
    return {};
}

void PathSearch::conclude(Entry& entry) const {
    for (const Mention& mention : mentions_) {
        if (entry.tied.empty()) entry.tied = obstacle_in(mention);
        entry.rewritten.push_back(mention.name);
    }
    if (!entry.tied.empty()) entry.rewritten.clear();
}

void rewrite_prefix(const Entry& entry, const std::string& install_dir) {
    const std::string old = join_path(entry.tree.software_path, entry.folder);
    for (const std::string& name : old == install_dir ? Strings() : entry.rewritten) {
        const std::string path = join_path(install_dir, name);
        if (is_symlink(path)) {
            store::put_link(path, replace_all(read_link(path), old, install_dir));
            continue;
        }
        const std::string text = replace_all(read_file(path), old, install_dir);
        remove_tree(path);  // it may be read-only
        write_file(path, text);
    }
}

std::string moved_modulefile(const std::string& text, const Tree& from, const Tree& to) {
    // In two rounds, since a new path may hold an old one.
    std::pair<std::string, std::string> inner{from.modules_path + "/", to.modules_path + "/"},
        outer{from.software_path + "/", to.software_path + "/"};
    if (inner.first.size() < outer.first.size()) std::swap(inner, outer);
    const std::string marked = replace_all(replace_all(text, inner.first, "\1"), outer.first, "\2");
    return from == to ? text : replace_all(replace_all(marked, "\1", inner.second), "\2", outer.second);
}

}  // namespace blocksmith::cache
