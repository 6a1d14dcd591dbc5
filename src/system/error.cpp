#include "system/error.hpp"

#include <blocksmith/text.hpp>

#include <algorithm>
#include <numeric>
#include <system_error>

namespace blocksmith {
namespace {

// Two swapped neighbours count as one edit, since that is how names are mistyped.
std::size_t edit_distance(std::string_view left, std::string_view right) {
    std::vector<std::size_t> row(right.size() + 1), above(row.size()), two_above(row.size());
    std::iota(row.begin(), row.end(), 0);
    for (std::size_t i = 1; i <= left.size(); ++i) {
        two_above.swap(above);
        above.swap(row);
        row[0] = i;
        for (std::size_t j = 1; j <= right.size(); ++j) {
            row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (left[i - 1] == right[j - 1] ? 0 : 1)});
            if (i > 1 && j > 1 && left[i - 1] == right[j - 2] && left[i - 2] == right[j - 1]) {
                row[j] = std::min(row[j], two_above[j - 2] + 1);
            }
        }
    }
    return row.back();
}

}  // namespace

std::string Position::text() const {
    std::string text = file;
    if (line > 0) text += ":" + std::to_string(line);
    if (line > 0 && column > 0) text += ":" + std::to_string(column);
    return text;
}

Error Error::input(std::string message, Position position) {
    Error error = failure(std::move(message));
    error.status = ExitStatus::bad_input;
    error.position = std::move(position);
    return error;
}

Error Error::failure(std::string message) {
    Error error;
    error.message = std::move(message);
    return error;
}

Error Error::from_errno(std::string_view doing, int number) {
    return failure("cannot " + std::string(doing) + ": " + std::generic_category().message(number));
}

Error Error::with_context(std::string line) && {
    context.push_back(std::move(line));
    return std::move(*this);
}

Error Error::with_suggestion(std::string text) && {
    suggestion = std::move(text);
    return std::move(*this);
}

std::string Error::render() const {
    std::string text = (position.file.empty() ? "" : position.text() + ": ") + "error: " + message;
    for (const std::string& line : context) text += "\n  " + replace_all(line, "\n", "\n  ");
    if (!suggestion.empty()) text += "\n  hint: " + suggestion;
    return text;
}

Value to_value(ExitStatus status) {
    return static_cast<int>(status);
}

void from_value(const Value& value, ExitStatus& status) {
    status = static_cast<ExitStatus>(value.as_integer());
}

std::optional<Error> caught_error(const std::exception& thrown) {
    const auto* error = dynamic_cast<const Error*>(&thrown);
    return error ? *error : Error::failure(thrown.what());
}

Strings nearest_names(std::string_view word, const Strings& candidates, std::size_t most) {
    const std::string lower = to_lower(word);
    const std::size_t limit = word.size() / 2;
    std::vector<std::pair<std::size_t, std::string>> near;
    for (const std::string& candidate : candidates) {
        if (candidate.size() + limit < word.size() || word.size() + limit < candidate.size()) continue;
        const std::size_t distance = edit_distance(lower, to_lower(candidate));
        if (distance <= limit) near.emplace_back(distance, candidate);
    }
    std::ranges::sort(near);
    Strings names;
    for (const auto& [distance, name] : near) {
        if (names.size() < most && !contains(names, name)) names.push_back(name);
    }
    return names;
}

std::string did_you_mean(std::string_view word, const Strings& candidates) {
    const Strings names = nearest_names(word, candidates, 1);
    return names.empty() ? "" : "did you mean '" + names.front() + "'?";
}

}  // namespace blocksmith
