#pragma once

#include "recipe/python/characters.hpp"
#include "system/error.hpp"

#include <deque>

namespace blocksmith::recipe::python {

struct Place {
    int line = 0;
    int column = 0;
};

/// The easyconfig may well be right, but uses a part of Python that we do not evaluate.
struct NeedsPython : Error {
    explicit NeedsPython(Error error) : Error(std::move(error)) {}
};

/// The file being read. It owns all text that tokens, syntax and values point to.
class Source {
public:
    Source(std::string_view text, std::string file) : text_(text), file_(std::move(file)) {}

    std::string_view text() const { return text_; }
    Position position(Place place) const { return {file_, place.line, place.column}; }
    /// The view stays valid as long as this source.
    std::string_view keep(std::string text) { return kept_.emplace_back(std::move(text)); }
    [[noreturn]] void fail(Place place, std::string_view message, std::string_view suggestion = {}) const {
        throw Error::input(std::string(message), position(place)).with_suggestion(std::string(suggestion));
    }
    [[noreturn]] void need_python(Place place, std::string_view message, std::string_view suggestion = {}) const {
        throw NeedsPython(Error::input(std::string(message), position(place)).with_suggestion(std::string(suggestion)));
    }

private:
    std::string_view text_;
    std::string file_;
    std::deque<std::string> kept_;
};

/// Counts one level of recursion for as long as it lives.
class Level {
public:
    Level(int& depth, int limit, const Source& source, Place place) : depth_(depth) {
        if (depth >= limit) source.fail(place, "this is nested deeper than the limit of " + std::to_string(limit));
        ++depth;
    }
    Level(const Level&) = delete;
    Level& operator=(const Level&) = delete;
    ~Level() { --depth_; }

private:
    int& depth_;
};

/// 'text', cut short if it is long: for messages.
inline std::string in_quotes(std::string_view text) {
    const std::size_t end = byte_offset(text, 80);
    return "'" + std::string(text.substr(0, end)) + (end < text.size() ? "...'" : "'");
}

}  // namespace blocksmith::recipe::python
