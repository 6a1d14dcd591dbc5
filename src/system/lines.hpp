#pragma once

#include <algorithm>
#include <functional>
#include <string>

namespace blocksmith {

/// Makes lines, without their line breaks, of text that comes in pieces.
class LineSplitter {
public:
    /// What a line has beyond `longest` bytes is dropped.
    explicit LineSplitter(std::function<void(const std::string&)> consume, std::size_t longest = std::string::npos)
        : consume_(std::move(consume)), longest_(longest) {}

    void write(std::string_view chunk) {
        while (true) {
            const std::size_t end = chunk.find('\n');
            line_.append(chunk.substr(0, std::min(end, longest_ - line_.size())));
            if (end == std::string_view::npos) return;
            consume_(line_);
            line_.clear();
            chunk.remove_prefix(end + 1);
        }
    }

    /// What has come since the last line break.
    const std::string& rest() const { return line_; }

private:
    std::function<void(const std::string&)> consume_;
    std::size_t longest_;
    std::string line_;
};

}  // namespace blocksmith
