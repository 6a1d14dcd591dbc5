#include "contents/package.hpp"

#include <blocksmith/text.hpp>

#include <fmt/core.h>

#include <array>

namespace blocksmith::contents {
namespace {

std::string percent_encoded(std::string_view text, std::string_view also_kept = {}) {
    std::string encoded;
    for (const char c : text) {
        const bool is_kept = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
                             contains(".-_~:", {&c, 1}) || contains(also_kept, {&c, 1});
        encoded += is_kept ? std::string(1, c) : fmt::format("%{:02X}", static_cast<unsigned char>(c));
    }
    return encoded;
}

}  // namespace

std::string canonical_name(Ecosystem ecosystem, std::string_view name) {
    if (ecosystem == Ecosystem::r || ecosystem == Ecosystem::go) return std::string(name);
    std::string canonical;
    for (const char c : to_lower(name)) {
        if (c != '-' && c != '_' && c != '.') {
            canonical += c;
        } else if (!canonical.ends_with('-')) {
            canonical += '-';
        }
    }
    return canonical;
}

std::string package_url(const Package& package) {
    constexpr std::array types{"generic", "pypi", "cargo", "cran", "golang"};
    const std::string name =
        package.ecosystem == Ecosystem::python ? replace_all(to_lower(package.name), "_", "-") : package.name;
    return fmt::format("pkg:{}/{}{}{}", types.at(static_cast<std::size_t>(package.ecosystem)),
                       percent_encoded(name, package.ecosystem == Ecosystem::go ? "/" : ""),
                       package.version.empty() ? "" : "@", percent_encoded(package.version));
}

}  // namespace blocksmith::contents
