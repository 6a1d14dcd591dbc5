#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace blocksmith {

/// A total order over any text: negative, zero or positive. Numbers compare as numbers (2.9 < 2.10), a pre-release
/// comes before its release (1.0rc1 < 1.0) and other letters after it (2023 < 2023a). Zero only for equal text.
int compare_versions(std::string_view left, std::string_view right);

/// Comma-separated bounds that must all hold: ">=2.5,<2.7". A bare "2.6" or "==2.6" is every 2.6.x, and "!=2.6" none
/// of them; "" and "*" are everything. Pre-release suffixes and trailing zeros are ignored, so 2.4.0-rc1 is in ">=2.4".
class VersionRange {
public:
    /// Throws std::invalid_argument with the cause if the text is malformed or no version can match.
    explicit VersionRange(std::string_view text = {});

    bool contains(std::string_view version) const;
    bool contains(const VersionRange& other) const;
    bool overlaps(const VersionRange& other) const;
    const std::string& text() const { return text_; }

private:
    struct Bound {
        std::string version;
        bool inclusive;
    };

    void add_clause(std::string_view clause);
    /// Whether `bound` admits nothing that `other` refuses. `direction` is 1 for lower bounds, -1 for upper ones.
    static bool within(const std::optional<Bound>& bound, const std::optional<Bound>& other, int direction);
    static bool admit_any(const std::optional<Bound>& lower, const std::optional<Bound>& upper);

    std::string text_;
    std::optional<Bound> lower_, upper_;
    std::vector<VersionRange> excluded_;
};

inline bool version_in(std::string_view version, std::string_view range) {
    return VersionRange(range).contains(version);
}

}  // namespace blocksmith
