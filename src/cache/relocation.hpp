#pragma once

#include "cache/entry.hpp"

// When an install may serve another tree than its own: docs/build-cache.md has the rule.

namespace blocksmith::cache {

/// Whether its paths mean the same in Lua, in a shell and in any file of settings, so that one can stand for another.
bool is_plain(const Tree& tree);

/// Looks for the tree's paths in a prebuilt install, as that is packed.
class PathSearch {
public:
    PathSearch(const Tree& tree, std::string install_dir);

    void add_link(const std::string& name, const std::string& target);
    /// The files must come one after another.
    void add_content(const std::string& name, std::string_view chunk);
    /// Fills in `tied` and `rewritten`.
    void conclude(Entry& entry) const;

private:
    struct Mention {
        std::string name;
        std::optional<std::string> link_target;
    };

    bool names_tree(std::string_view text) const;
    std::string obstacle_in(const Mention& mention) const;

    std::string install_dir_;
    Strings paths_;
    std::size_t longest_ = 0;
    std::string current_;
    std::string tail_;  ///< of the last chunk
    std::vector<Mention> mentions_;
};

/// Gives an entry's `rewritten` files, unpacked in `install_dir`, that prefix.
void rewrite_prefix(const Entry& entry, const std::string& install_dir);
std::string moved_modulefile(const std::string& text, const Tree& from, const Tree& to);

}  // namespace blocksmith::cache
