#include "engine/executors/path_guard.hpp"

#include "system/files.hpp"

#include <unistd.h>

#include <array>

namespace blocksmith::engine {
namespace {

constexpr std::string_view nowhere = "/dev/null/blocksmith-guards-an-unquoted-path";

Strings cut_off_paths(const Layout& layout) {
    Strings paths;
    for (const std::string& folder : {layout.place.install_dir, layout.build_dir}) {
        const std::size_t cut = folder.find_first_of(" \t;&|<>()$`\"'\\");
        if (cut != std::string::npos && !contains(paths, folder.substr(0, cut))) paths.push_back(folder.substr(0, cut));
    }
    return paths;
}

bool is_guard(const std::string& path) {
    std::array<char, nowhere.size() + 1> target{};
    return readlink(path.c_str(), target.data(), target.size()) == nowhere.size() && target.data() == nowhere;
}

}  // namespace

Strings endangered_paths(const Layout& layout) {
    Strings paths = cut_off_paths(layout);
    std::erase_if(paths, [](const std::string& path) { return !path_exists(path) || is_guard(path); });
    return paths;
}

PathGuard::PathGuard(const Layout& layout) {
    // Where we may not create the link, neither may the build create anything.
    for (const std::string& path : cut_off_paths(layout)) {
        if (symlink(nowhere.data(), path.c_str()) == 0 || is_guard(path)) links_.push_back(path);
    }
}

PathGuard::~PathGuard() {
    // Nothing was there before the link, so whatever is there now is the build's.
    for (const std::string& path : links_) catch_error([&] { remove_tree(path); });
}

std::string PathGuard::hint() const {
    return links_.empty()
               ? ""
               : "the package's build may not cope with the space or shell character that follows " + links_.front();
}

void PathGuard::check() const {
    for (const std::string& path : links_) {
        if (path_exists(path) && !is_guard(path))
            throw Error::failure("the build wrote to " + path + ", outside its prefix; that has been removed")
                .with_suggestion(hint());
    }
}

}  // namespace blocksmith::engine
