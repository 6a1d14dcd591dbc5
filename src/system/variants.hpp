#pragma once

// Variants of structs that each have BLOCKSMITH_FIELDS and a `static constexpr std::string_view tag`.

#include <blocksmith/fields.hpp>

namespace blocksmith {

/// For std::visit: one lambda for each alternative, so that a new one is a compile error.
template <class... Handlers>
struct Overloaded : Handlers... {
    using Handlers::operator()...;
};
template <class... Handlers>
Overloaded(Handlers...) -> Overloaded<Handlers...>;

/// For a lambda that takes several alternatives.
template <class Kind, class... Kinds>
concept OneOf = (std::is_same_v<Kind, Kinds> || ...);

template <class... Kinds>
std::string_view tag_of(const std::variant<Kinds...>& object) {
    constexpr std::string_view tags[] = {Kinds::tag...};
    return tags[object.index()];
}

/// {key: tag, fields...}
template <class... Kinds>
Dict encode_tagged(std::string_view key, const std::variant<Kinds...>& object) {
    fields::Writer writer;
    writer.entries.reserve(12);
    writer.entries.append(key, tag_of(object));
    std::visit(
        [&]<class Kind>(const Kind& kind) {
            if constexpr (fields::has_fields<Kind>) const_cast<Kind&>(kind).visit_fields(writer);
        },
        object);
    return std::move(writer.entries);
}

/// False if no alternative has the tag that stands under `key`.
template <class... Kinds>
bool decode_tagged(std::string_view key, const Value& value, std::variant<Kinds...>& object) {
    const std::string tag = value[key].text_or();
    const auto read = []<class Kind>(const Value& from, Kind& kind) {
        if constexpr (fields::has_fields<Kind>) decode_into(from, kind);
        return true;
    };
    return ((tag == Kinds::tag && read(value, object.template emplace<Kinds>())) || ...);
}

}  // namespace blocksmith
