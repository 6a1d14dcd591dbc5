#include <blocksmith/text.hpp>
#include <blocksmith/version.hpp>

#include <algorithm>
#include <stdexcept>
#include <tuple>
#include <utility>

namespace blocksmith {
namespace {

struct VersionPart {
    enum Rank { development, alpha, beta, candidate, end, word, number } rank = end;
    std::string text;  // numbers have no leading zeros, so zero is empty

    auto key() const { return std::make_tuple(rank, rank == number ? text.size() : 0, std::string_view(text)); }
};
using VersionParts = std::vector<VersionPart>;

bool is_digit(char c) {
    return c >= '0' && c <= '9';
}
bool is_letter(char c) {
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

// A lone a or b is a pre-release only before a number: 4.1-b2, but 2023a.
VersionPart::Rank rank_of(const std::string& word, bool before_number) {
    if (word == "dev") return VersionPart::development;
    if (word == "alpha" || (word == "a" && before_number)) return VersionPart::alpha;
    if (word == "beta" || (word == "b" && before_number)) return VersionPart::beta;
    if (word == "rc" || word == "pre" || word == "preview") return VersionPart::candidate;
    return VersionPart::word;
}

VersionParts split_version(std::string_view text) {
    if (text.size() > 1 && (text[0] | 0x20) == 'v' && is_digit(text[1])) text.remove_prefix(1);
    VersionParts parts;
    for (std::size_t at = 0; at < text.size();) {
        const std::size_t from = at;
        if (is_digit(text[at])) {
            while (at < text.size() && is_digit(text[at])) ++at;
            const std::size_t first = std::min(text.find_first_not_of('0', from), at);
            parts.push_back({VersionPart::number, std::string(text.substr(first, at - first))});
        } else if (is_letter(text[at])) {
            while (at < text.size() && is_letter(text[at])) ++at;
            std::string word = to_lower(text.substr(from, at - from));
            const bool before_number = at < text.size() && is_digit(text[at]);
            const auto rank = parts.empty() ? VersionPart::word : rank_of(word, before_number);
            parts.push_back({rank, std::move(word)});
        } else {
            ++at;
        }
    }
    return parts;
}

// 1.0.0rc1 and 1rc1 name one version.
VersionParts without_trailing_zeros(const VersionParts& parts) {
    VersionParts kept;
    const auto drop_zeros = [&] {
        while (kept.size() > 1 && kept.back().rank == VersionPart::number && kept.back().text.empty()) kept.pop_back();
    };
    for (const VersionPart& part : parts) {
        if (part.rank != VersionPart::number) drop_zeros();
        kept.push_back(part);
    }
    drop_zeros();
    return kept;
}

// 2021.9.29 for 29Sep2021, as LAMMPS names its releases.
void put_year_first(VersionParts& parts) {
    if (parts.size() < 3 || parts[1].rank != VersionPart::word) return;
    const auto is_number = [&](std::size_t index) { return parts[index].rank == VersionPart::number; };
    if (!is_number(0) || parts[0].text.size() > 2 || !is_number(2) || parts[2].text.size() != 4) return;
    const Strings months = split_words("jan feb mar apr may jun jul aug sep oct nov dec");
    const auto month = std::find(months.begin(), months.end(), parts[1].text);
    if (month == months.end()) return;
    parts[1] = {VersionPart::number, std::to_string(month - months.begin() + 1)};
    std::swap(parts[0], parts[2]);
}

VersionParts release_of(std::string_view version) {
    VersionParts parts = split_version(version);
    put_year_first(parts);
    const auto is_pre_release = [](const VersionPart& part) { return part.rank < VersionPart::end; };
    parts.erase(std::find_if(parts.begin(), parts.end(), is_pre_release), parts.end());
    return parts;
}

int compare_parts(VersionParts left, VersionParts right) {
    left = without_trailing_zeros(left);
    right = without_trailing_zeros(right);
    left.resize(std::max(left.size(), right.size()));
    right.resize(left.size());
    for (std::size_t index = 0; index < left.size(); ++index) {
        if (left[index].key() != right[index].key()) return left[index].key() < right[index].key() ? -1 : 1;
    }
    return 0;
}

int compare_releases(std::string_view left, std::string_view right) {
    return compare_parts(release_of(left), release_of(right));
}

// The first version past all that start with this one: 2.7 for 2.6.
std::string series_end(std::string_view version) {
    Strings texts;
    const VersionParts parts = release_of(version);
    for (const VersionPart& part : parts) texts.push_back(part.text.empty() ? "0" : part.text);
    std::string& last = texts.back();
    if (parts.back().rank == VersionPart::number) {
        last.insert(0, "0");
        const std::size_t digit = last.find_last_not_of('9');
        ++last[digit];
        std::fill(last.begin() + static_cast<std::ptrdiff_t>(digit) + 1, last.end(), '0');
    } else {
        last += 'a';
    }
    return join(texts, ".");
}

}  // namespace

int compare_versions(std::string_view left, std::string_view right) {
    const int order = compare_parts(split_version(left), split_version(right));
    return order != 0 ? order : left.compare(right);
}

VersionRange::VersionRange(std::string_view text) : text_(trim(text)) {
    if (text_ == "*") return;
    for (const std::string& clause : split(text_, ',')) add_clause(trim(clause));
    if (!admit_any(lower_, upper_)) throw std::invalid_argument("no version is in the range '" + text_ + "'");
}

void VersionRange::add_clause(std::string_view clause) {
    const std::string_view relation = clause.substr(0, clause.find_first_not_of("<>=!~^"));
    std::string version(trim(clause.substr(relation.size())));
    if (ends_with(version, ".*") || ends_with(version, ".x")) version.resize(version.size() - 2);
    const bool malformed = split_version(version).empty() || version.find_first_of("<>=!* \t") != std::string::npos;
    if (malformed || !blocksmith::contains(Strings{"", "=", "==", "!=", "<", "<=", ">", ">="}, relation)) {
        throw std::invalid_argument("'" + text_ + R"(' is not a range; write it as "2.6" or ">=2.5,<2.7")");
    }
    const auto narrow = [](std::optional<Bound>& bound, const Bound& other, int direction) {
        if (within(other, bound, direction)) bound = other;
    };
    if (relation == "!=") {
        excluded_.emplace_back(version);
    } else if (starts_with(relation, ">")) {
        narrow(lower_, {version, relation == ">="}, 1);
    } else if (starts_with(relation, "<")) {
        narrow(upper_, {version, relation == "<="}, -1);
    } else {
        narrow(lower_, {version, true}, 1);
        narrow(upper_, {series_end(version), false}, -1);
    }
}

bool VersionRange::within(const std::optional<Bound>& bound, const std::optional<Bound>& other, int direction) {
    if (!other || !bound) return !other;
    const int order = direction * compare_releases(bound->version, other->version);
    return order > 0 || (order == 0 && (other->inclusive || !bound->inclusive));
}

bool VersionRange::admit_any(const std::optional<Bound>& lower, const std::optional<Bound>& upper) {
    if (!lower || !upper) return true;
    const int order = compare_releases(lower->version, upper->version);
    return order < 0 || (order == 0 && lower->inclusive && upper->inclusive);
}

bool VersionRange::contains(std::string_view version) const {
    const Bound point{std::string(version), true};
    return within(point, lower_, 1) && within(point, upper_, -1) &&
           std::none_of(excluded_.begin(), excluded_.end(), [&](const auto& gap) { return gap.contains(version); });
}

bool VersionRange::contains(const VersionRange& other) const {
    return within(other.lower_, lower_, 1) && within(other.upper_, upper_, -1) &&
           std::none_of(excluded_.begin(), excluded_.end(), [&](const auto& gap) { return gap.overlaps(other); });
}

bool VersionRange::overlaps(const VersionRange& other) const {
    VersionRange common;
    common.lower_ = within(lower_, other.lower_, 1) ? lower_ : other.lower_;
    common.upper_ = within(upper_, other.upper_, -1) ? upper_ : other.upper_;
    const auto covers = [&](const VersionRange& gap) { return gap.contains(common); };
    return admit_any(common.lower_, common.upper_) && std::none_of(excluded_.begin(), excluded_.end(), covers) &&
           std::none_of(other.excluded_.begin(), other.excluded_.end(), covers);
}

}  // namespace blocksmith
