#include "recipe/python/source.hpp"

#include "recipe/python/characters.hpp"

namespace blocksmith::recipe::python {

void Source::fail(Place place, std::string_view message, std::string_view suggestion) const {
    throw Error::input(std::string(message), position(place)).with_suggestion(std::string(suggestion));
}

Level::Level(int& depth, int limit, const Source& source, Place place) : depth_(depth) {
    if (depth >= limit) source.fail(place, "this is nested deeper than the limit of " + std::to_string(limit));
    ++depth;
}

std::string in_quotes(std::string_view text) {
    const std::size_t end = byte_offset(text, 80);
    return "'" + std::string(text.substr(0, end)) + (end < text.size() ? "...'" : "'");
}

}  // namespace blocksmith::recipe::python
