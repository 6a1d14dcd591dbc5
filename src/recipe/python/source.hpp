#pragma once

#include "system/error.hpp"

#include <deque>

namespace blocksmith::recipe::python {

struct Place {
    int line = 0;
    int column = 0;
};

/// The file being read. It owns all text that tokens, syntax and values point to.
class Source {
public:
    Source(std::string_view text, std::string file) : text_(text), file_(std::move(file)) {}

    std::string_view text() const { return text_; }
    Position position(Place place) const { return {file_, place.line, place.column}; }
    /// The view stays valid as long as this source.
    std::string_view keep(std::string text) { return kept_.emplace_back(std::move(text)); }
    [[noreturn]] void fail(Place place, std::string_view message, std::string_view suggestion = {}) const;

private:
    std::string_view text_;
    std::string file_;
    std::deque<std::string> kept_;
};

/// Counts one level of recursion for as long as it lives.
class Level {
public:
    Level(int& depth, int limit, const Source& source, Place place);
    Level(const Level&) = delete;
    Level& operator=(const Level&) = delete;
    ~Level() { --depth_; }

private:
    int& depth_;
};

/// 'text', cut short if it is long: for messages.
std::string in_quotes(std::string_view text);

}  // namespace blocksmith::recipe::python
