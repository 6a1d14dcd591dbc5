#include "audit/versions.hpp"

#include "system/pattern.hpp"

#include <algorithm>

namespace blocksmith::audit {
namespace {

constexpr std::size_t longest_version = 200;  // so that a number's length fits into a byte
constexpr char end_of_list = 1, next_number = 2, next_word = 3;

bool is_number(std::string_view text) {
    return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

std::string number_key(std::string_view digits) {
    digits.remove_prefix(std::min(digits.find_first_not_of('0'), digits.size()));
    return static_cast<char>(digits.size()) + std::string(digits);
}

// 1.2 is 1.2.0.
std::optional<std::string> release_key(std::string_view release) {
    std::string key;
    std::size_t significant = 0;
    for (const std::string& part : split(release, '.')) {
        if (!is_number(part)) return std::nullopt;
        key.append(1, next_number).append(number_key(part));
        if (part.find_first_not_of('0') != std::string::npos) significant = key.size();
    }
    if (key.empty()) return std::nullopt;
    return key.substr(0, significant) + end_of_list;
}

std::optional<std::string> python_key(std::string_view version) {
    enum Group { epoch = 1, release, pre, pre_number, bare_post, post, post_number, dev, dev_number };
    static const Pattern form(R"(\Av?(?:(\d+)!)?(\d+(?:\.\d+)*))"
                              R"((?:[-_.]?(alpha|a|beta|b|preview|pre|c|rc)[-_.]?(\d*))?)"
                              R"((?:-(\d+)|[-_.]?(post|rev|r)[-_.]?(\d*))?)"
                              R"((?:[-_.]?(dev)[-_.]?(\d*))?(?:\+[a-z0-9]+(?:[-_.][a-z0-9]+)*)?\z)");
    // Advisories list versions by the hundred, and nearly all are only numbers.
    static const std::string final_release = "z" + number_key("") + "0" + number_key("") + "1" + number_key("");
    if (const auto key = release_key(version)) return number_key("") + *key + final_release;
    const std::optional<Match> match = form.search(to_lower(version));
    if (!match) return std::nullopt;
    const Match& part = *match;
    const bool is_post = !part[bare_post].empty() || !part[post].empty(), is_dev = !part[dev].empty();
    // 1.dev0 < 1a0 < 1b0 < 1rc0 < 1
    char phase = is_dev && !is_post ? '0' : 'z';
    if (!part[pre].empty()) phase = std::min(part[pre].front(), 'c');
    return number_key(part[epoch]) + release_key(part[release]).value_or("") + phase + number_key(part[pre_number]) +
           (is_post ? '1' : '0') + number_key(part[bare_post] + part[post_number]) + (is_dev ? '0' : '1') +
           number_key(part[dev_number]);
}

std::optional<std::string> semantic_key(std::string_view version) {
    if (version.starts_with('v')) version.remove_prefix(1);
    version = version.substr(0, version.find('+'));
    const std::size_t dash = version.find('-');
    std::optional<std::string> key = release_key(version.substr(0, dash));
    if (!key) return std::nullopt;
    if (dash == std::string_view::npos) return *key + 'z';
    for (const std::string& part : split(version.substr(dash + 1), '.'))
        key->append(is_number(part) ? next_number + number_key(part) : next_word + part + end_of_list);
    return key;
}

}  // namespace

std::optional<std::string> version_key(Ecosystem ecosystem, std::string_view version) {
    version = trim(version);
    if (version.size() > longest_version) return std::nullopt;
    if (ecosystem == Ecosystem::python) return python_key(version);
    return ecosystem == Ecosystem::r ? release_key(replace_all(version, "-", ".")) : semantic_key(version);
}

}  // namespace blocksmith::audit
