#pragma once

#include <blocksmith/text.hpp>

namespace blocksmith {

/// Where Blocksmith's own files are. They are found from the program, so the tree can be moved.
class Installation {
public:
    /// `root` holds bin/, lib/ and share/.
    explicit Installation(std::string root) : root_(std::move(root)) {}
    static Installation of_this_program();
    static const char* version();

    std::string program() const { return join_path(root_, "bin/blocksmith"); }
    std::string plugins() const { return join_path(root_, "lib/blocksmith/plugins"); }
    /// Shipped data: "configs/toolchains", "hooks", "modules", "sdk".
    std::string data(std::string_view relative) const {
        return join_path(join_path(root_, "share/blocksmith"), relative);
    }

private:
    std::string root_;
};

}  // namespace blocksmith
