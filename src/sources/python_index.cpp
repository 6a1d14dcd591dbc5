#include "sources/download.hpp"

#include "system/files.hpp"
#include "system/pattern.hpp"

namespace blocksmith::sources {

std::optional<std::string> python_index_url(const std::string& url) {
    const auto parts = Pattern(R"(\A(https?://.+)/packages/source/[^/]+/([^/]+)/+[^/]+\z)").search(url);
    if (!parts) return std::nullopt;
    return (*parts)[1] + "/simple/" + Pattern("[-_.]+").replace_all(to_lower((*parts)[2]), "-") + "/";
}

std::optional<std::string> find_in_python_index(std::string_view page, const std::string& index_url,
                                                const std::string& file) {
    for (const Match& link : Pattern(R"((?i)\shref\s*=\s*["']([^"'#]+))").search_all(page)) {
        const std::string target = replace_all(link[1], "&amp;", "&");
        if (replace_all(base_name(target.substr(0, target.find('?'))), "%2B", "+") != file) continue;
        if (target.starts_with("https://") || target.starts_with("http://")) return target;
        const std::size_t host = index_url.find("//");
        if (target.starts_with("//")) return index_url.substr(0, host) + target;
        return (target.starts_with('/') ? index_url.substr(0, index_url.find('/', host + 2)) : index_url) + target;
    }
    return std::nullopt;
}

}  // namespace blocksmith::sources
