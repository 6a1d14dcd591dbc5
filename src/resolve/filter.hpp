#pragma once

#include <blocksmith/value.hpp>

namespace blocksmith::resolve {

/// --filter-deps: NAME, NAME=VERSION or NAME=[LOW:HIGH]. Either end of a range may be empty, and a bracket that faces
/// outward leaves its end out: "[1.0:2.0[".
class Filter {
public:
    /// Throws an input error.
    explicit Filter(const Strings& specs);

    bool matches(std::string_view name, std::string_view version) const;

private:
    struct Item {
        std::string name;
        std::string lower, upper;
        bool with_lower = true;
        bool with_upper = true;
    };

    static Item parse(const std::string& spec);

    std::vector<Item> items_;
};

}  // namespace blocksmith::resolve
