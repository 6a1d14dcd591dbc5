#include "cache/entry.hpp"

#include "system/digest.hpp"
#include "system/error.hpp"

#include <blocksmith/json.hpp>

#include <fmt/core.h>

namespace blocksmith::cache {
namespace {

constexpr std::string_view digest_mark = "sha256:";

struct EntryHeader {
    int format = 0;
    BLOCKSMITH_FIELDS(required(format))
};

std::string difference_in(const std::string& name, const std::string& cached, const std::string& wanted) {
    if (cached.empty()) return "it was built without the " + name;
    if (wanted.empty()) return "it was built with the " + name;
    if (cached.starts_with(digest_mark) || wanted.starts_with(digest_mark)) return "the " + name + " differs";
    return fmt::format("the {} is {} there, and {} here", name, cached, wanted);
}

}  // namespace

std::string digest_fact(std::string_view text) {
    return std::string(digest_mark) + sha256_of_text(text).substr(0, 32);
}

std::string key_of(const Facts& facts) {
    return sha256_of_text(to_json(encode(facts)));
}

Strings differences(const Facts& cached, const Facts& wanted) {
    Facts all = cached;
    all.insert(wanted.begin(), wanted.end());
    Strings causes, consequences;
    for (const auto& [name, any] : all) {
        const std::string then = cached.contains(name) ? cached.at(name) : "";
        const std::string now = wanted.contains(name) ? wanted.at(name) : "";
        if (then != now) (name.starts_with("step ") ? consequences : causes).push_back(difference_in(name, then, now));
    }
    return causes.empty() ? consequences : causes;
}

std::string entry_file(const std::string& folder, const std::string& key, const std::optional<Tree>& tree) {
    const std::string place = tree ? sha256_of_text(to_json(encode(*tree))).substr(0, 12) : "any";
    return fmt::format("{}/{}-{}.entry", folder, key.substr(0, 32), place);
}

std::string Entry::file() const {
    return entry_file(folder, key, tied.empty() ? std::nullopt : std::optional(tree));
}

Entry parse_entry(const std::string& text) {
    const Value value = parse_json(text);
    if (const int format = decode<EntryHeader>(value).format; format != entry_format)
        throw Error::failure(fmt::format("it has format {}, which needs a newer release", format));
    return decode<Entry>(value);
}

}  // namespace blocksmith::cache
