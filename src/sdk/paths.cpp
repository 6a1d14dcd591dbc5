#include <blocksmith/paths.hpp>

#include <algorithm>

namespace blocksmith {
namespace {

std::string_view without_final_slashes(std::string_view path) {
    while (path.size() > 1 && path.back() == '/') path.remove_suffix(1);
    return path;
}

}  // namespace

std::string base_name(std::string_view path) {
    path = without_final_slashes(path);
    return std::string(path.substr(path.rfind('/') + 1));
}

std::string parent_path(std::string_view path) {
    path = without_final_slashes(path);
    const std::size_t slash = path.rfind('/');
    return slash == std::string_view::npos ? "." : std::string(path.substr(0, std::max<std::size_t>(slash, 1)));
}

}  // namespace blocksmith
