#pragma once

#include <string>
#include <string_view>

namespace blocksmith {

/// Where Blocksmith's own files are. They are found from the program, so the tree can be moved.
class Installation {
public:
    /// `root` holds bin/, lib/ and share/.
    explicit Installation(std::string root) : root_(std::move(root)) {}
    static Installation of_this_program();
    static const char* version();

    std::string program() const;
    std::string plugins() const;
    /// Shipped data: "configs/toolchains", "hooks", "modules", "sdk".
    std::string data(std::string_view relative) const;

private:
    std::string root_;
};

}  // namespace blocksmith
