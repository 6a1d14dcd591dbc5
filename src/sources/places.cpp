#include "sources/places.hpp"

#include "sources/extract.hpp"
#include "sources/git.hpp"
#include "system/error.hpp"
#include "system/files.hpp"
#include "system/lists.hpp"
#include "system/url_pattern.hpp"

#include <algorithm>
#include <set>

namespace blocksmith::sources {
namespace {

bool is_url(const Source& source) {
    return contains(source.filename, "://");
}

/// Its path below a software's folder, or its absolute path.
std::string stored_name(const Source& source) {
    if (is_url(source)) {
        const std::string plain = base_name(source.filename.substr(0, source.filename.find_first_of("?#")));
        return is_archive_name(plain) ? plain : base_name(source.filename);
    }
    const bool lacks_ending = source.git_config.truthy() && !contains(source.filename, ".");
    return lacks_ending ? source.filename + ".tar.xz" : source.filename;
}

const std::string& owner_of(const Source& source, const Places& places) {
    return source.alt_location.empty() ? places.software : source.alt_location;
}

std::string initial_of(const std::string& software) {
    return to_lower(software.substr(0, 1));
}

std::string letter_folder(const std::string& software) {
    const std::string initial = initial_of(software);
    return join_path(initial >= "a" && initial <= "z" ? initial : "0", software);
}

std::string under_url(const std::string& url, const std::string& name) {
    if (contains(url, file_name_in_url)) return replace_all(url, file_name_in_url, name);
    return url + (url.ends_with('/') || url.ends_with('=') ? "" : "/") + name;
}

/// False only if the listing shows that `path` is not below its directory.
bool may_contain(const Strings* listing, std::string_view path) {
    if (!listing || path.empty() || path.starts_with('.') || path.starts_with('/') || contains(path, "..")) return true;
    return std::ranges::binary_search(*listing, path.substr(0, path.find('/')));
}

/// With `listings`, those on the robot path that do not exist are left out.
std::vector<SearchedDirectory> searched_directories(const Source& source, const Places& places, Listings* listings) {
    const std::string& owner = owner_of(source, places);
    // EasyBuild looks for a name that starts with a digit under 0/, but downloads it under that digit.
    Strings below;
    for (const std::string& layout :
         {letter_folder(owner), join_path(initial_of(owner), owner), owner, std::string()}) {
        for (const std::string& subfolder : source.is_extension ? Strings{"extensions", "packages", ""} : Strings{""})
            add_once(below, join_path(layout, subfolder));
    }
    std::vector<SearchedDirectory> directories;
    std::set<std::string> seen;
    const auto add_root = [&](const std::string& root, const Strings* listing = nullptr) {
        for (const std::string& path : below) {
            if (!may_contain(listing, path)) continue;
            SearchedDirectory found{absolute_path(join_path(root, path)), path.empty() ? listing : nullptr};
            if (seen.insert(found.path).second) directories.push_back(std::move(found));
        }
    };
    if (!places.recipe_folder.empty() && source.alt_location.empty()) add_root(places.recipe_folder);
    for (const std::string& root : places.further_folders) {
        // Downloads change a source path.
        add_root(root, listings && !contains(places.source_paths, root) ? listings->of(root) : nullptr);
    }
    for (const std::string& root : places.source_paths) add_root(root);
    // A recipe in <root>/<letter>/<name>/ finds the other software's files without a robot path.
    if (!places.recipe_folder.empty() && !source.alt_location.empty())
        add_root(parent_path(parent_path(absolute_path(places.recipe_folder))));
    return directories;
}

}  // namespace

std::string file_name(const Source& source) {
    return base_name(stored_name(source));
}

Strings candidate_paths(const Source& source, const Places& places) {
    const std::string name = stored_name(source);
    if (name.starts_with('/')) return {name};
    Strings paths;
    for (const SearchedDirectory& directory : searched_directories(source, places, nullptr))
        paths.push_back(absolute_path(join_path(directory.path, name)));
    return paths;
}

const Strings* Listings::of(const std::string& directory) {
    const auto [known, is_new] = names_.try_emplace(directory);
    std::optional<Strings>& names = known->second;
    if (is_new) catch_error([&] { names = list_directory(absolute_path(directory)); });
    return names ? &*names : nullptr;
}

std::optional<std::string> Locator::find(const Source& source) {
    const std::string name = stored_name(source);
    if (name.starts_with('/')) return is_file(name) ? std::optional(name) : std::nullopt;
    const auto [known, is_new] = directories_.try_emplace({source.alt_location, source.is_extension});
    if (is_new) {
        known->second = searched_directories(source, places_, listings_);
        std::erase_if(known->second, [](const auto& each) { return !each.listing && !is_directory(each.path); });
    }
    for (const auto& [folder, listing] : known->second) {
        if (!may_contain(listing, name)) continue;
        if (const std::string path = join_path(folder, name); is_file(path)) return absolute_path(path);
    }
    return std::nullopt;
}

std::optional<std::string> locate(const Source& source, const Places& places) {
    return Locator(places).find(source);
}

std::string download_path(const Source& source, const Places& places) {
    std::string name = stored_name(source);
    if (name.starts_with('/')) return name;
    if (places.source_paths.empty()) throw Error::input("there is no source path to download " + name + " into");
    const std::string root = absolute_path(places.source_paths.front());
    const std::string folder = join_path(root, letter_folder(owner_of(source, places)));
    std::string path = absolute_path(join_path(source.is_extension ? join_path(folder, "extensions") : folder, name));
    if (!is_within(parent_path(path), root))
        throw Error::input(name + " would be kept outside the source path: " + path);
    return path;
}

Strings download_urls(const Source& source, const Places& places) {
    const std::string name = stored_name(source);
    if (name.starts_with('/')) return {};
    const std::string& remote_name = source.download_filename.empty() ? name : source.download_filename;
    Strings urls;
    if (source.git_config.truthy()) {
        urls.push_back(parse_git_config(source.git_config).repository);
    } else if (is_url(source)) {
        urls.push_back(source.filename);
    } else {
        for (const std::string& url : source.urls) add_once(urls, under_url(url, remote_name));
    }
    const std::string& owner = owner_of(source, places);
    for (const std::string& mirror : places.mirrors) {
        const std::string folder = under_url(mirror, join_path(initial_of(owner), owner));
        if (source.is_extension) add_once(urls, under_url(folder, "extensions/" + name));
        add_once(urls, under_url(folder, name));
        add_once(urls, under_url(folder, remote_name));
    }
    return urls;
}

}  // namespace blocksmith::sources
