#include "resolve/finder.hpp"

#include "recipe/recipe.hpp"
#include "system/files.hpp"
#include "system/lists.hpp"
#include "system/pattern.hpp"

#include <dirent.h>

#include <algorithm>
#include <filesystem>
#include <set>

namespace blocksmith::resolve {
namespace {

std::string letter_of(const std::string& name) {
    const std::string first = to_lower(name.substr(0, 1));
    return first >= "a" && first <= "z" ? first : "0";
}

void walk(const std::string& folder, std::set<std::string>& links, Strings& files) {
    // A directory_iterator builds a path for each entry, which doubles the time before the first recipe is read.
    const auto close = [](DIR* stream) { closedir(stream); };
    const std::unique_ptr<DIR, decltype(close)> stream(opendir(folder.c_str()));
    while (stream) {
        errno = 0;
        const dirent* entry = readdir(stream.get());
        if (!entry) break;
        const std::string_view name = entry->d_name;
        if (name.starts_with(".") || name == "__archive__") continue;
        if (entry->d_type == DT_REG && !recipe::is_recipe_file(name)) continue;
        std::string path = join_path(folder, name);
        if (entry->d_type == DT_REG || (entry->d_type != DT_DIR && !is_directory(path))) {
            if (recipe::is_recipe_file(name)) files.push_back(std::move(path));
        } else if (entry->d_type == DT_DIR || !std::filesystem::is_symlink(path) ||
                   (!is_within(real_path(folder), real_path(path)) && links.insert(real_path(path)).second)) {
            walk(path, links, files);
        }
    }
    if (const int error = errno; error != 0 && is_directory(folder)) throw Error::from_errno("list " + folder, error);
}

/// The length of their common start, plus that of their common end.
std::ptrdiff_t likeness(std::string_view left, std::string_view right) {
    return (std::ranges::mismatch(left, right).in1 - left.begin()) +
           (std::mismatch(left.rbegin(), left.rend(), right.rbegin(), right.rend()).first - left.rbegin());
}

}  // namespace

const Strings& Finder::listing(const std::string& folder) const {
    const auto known = listings_.find(folder);
    return known != listings_.end() ? known->second : listings_.emplace(folder, list_directory(folder)).first->second;
}

const std::vector<Finder::Place>& Finder::places_of(const std::string& name) const {
    const std::lock_guard lock(mutex_);
    if (const auto known = places_.find(name); known != places_.end()) return known->second;
    std::vector<Place> found;
    const std::string prefix = name + "-";
    const std::string letter = letter_of(name);
    for (std::size_t root = 0; root < roots_.size(); ++root) {
        const Strings& top = listing(roots_[root]);
        const auto add = [&](const std::string& folder, const std::string& start) {
            if (const Strings& names = listing(folder); !names.empty()) found.push_back({root, folder, start, &names});
        };
        if (std::ranges::binary_search(top, name)) {
            add(join_path(roots_[root], name), "");
            add(join_path(roots_[root], name), prefix);
        }
        if (std::ranges::binary_search(top, letter)) add(join_path(join_path(roots_[root], letter), name), prefix);
        const auto flat = std::ranges::lower_bound(top, prefix);
        if (flat != top.end() && flat->starts_with(prefix)) add(roots_[root], prefix);
    }
    return places_.emplace(name, std::move(found)).first->second;
}

const Strings& Finder::all() const {
    std::call_once(walked_, [&] {
        std::set<std::string> seen;
        for (const std::string& root : roots_) {
            for (std::string& file : recipes_under(root)) {
                if (seen.insert(file).second) all_.push_back(std::move(file));
            }
        }
    });
    return all_;
}

std::string Finder::find(const std::string& name, const std::string& full_version) const {
    std::string easyconfig;
    std::size_t its_root = 0;
    for (const Place& place : places_of(name)) {
        if (!easyconfig.empty() && place.root != its_root) break;
        const std::string stem = place.prefix + full_version + '.';
        for (auto file = std::ranges::lower_bound(*place.names, stem);
             file != place.names->end() && file->starts_with(stem); ++file) {
            const std::string_view extension = std::string_view(*file).substr(stem.size());
            if (extension == "toml") return join_path(place.folder, *file);
            if (extension != "eb" || !easyconfig.empty()) continue;
            easyconfig = join_path(place.folder, *file);
            its_root = place.root;
        }
    }
    return easyconfig;
}

std::string Finder::locate(const std::string& operand) const {
    if (is_directory(operand)) throw Error::input(operand + " is a directory, not a recipe");
    if (path_exists(operand)) return absolute_path(operand);
    if (operand.starts_with("/") || operand.starts_with("./") || operand.starts_with("../"))
        throw Error::input("the recipe " + operand + " does not exist");

    // Where the layouts would have it, before a walk through every folder.
    const bool has_extension = recipe::is_recipe_file(operand);
    const std::string stem = has_extension ? operand.substr(0, operand.rfind('.')) : operand;
    std::optional<Place> best;
    for (std::size_t dash = 1; dash < stem.size() && !contains(stem, "/"); ++dash) {
        if (stem[dash] != '-') continue;
        const std::string name = stem.substr(0, dash);
        if (std::string file = has_extension ? "" : find(name, stem.substr(dash + 1)); !file.empty()) return file;
        for (const Place& place : places_of(name)) {
            if (std::ranges::binary_search(*place.names, operand) && (!best || place.root < best->root)) best = place;
        }
    }
    if (best) return join_path(best->folder, operand);

    Strings names;
    for (const std::string& file : all()) {
        if (file.ends_with("/" + operand)) return file;
        names.push_back(base_name(file));
    }
    Error error = Error::input("found no recipe " + operand);
    for (const std::string& root : roots())
        error.context.push_back("looked in " + root + (is_directory(root) ? "" : ", which does not exist"));
    Strings near = nearest_names(operand, names, 3);
    // The operand may be a module's name, or have the other format's ending.
    for (const char* ending : {".toml", ".eb"}) {
        const std::string file = replace_all(stem, "/", "-") + ending;
        if (contains(names, file)) near = {file};
    }
    error.suggestion = near.empty() ? "give its path, or its directory with --robot-paths"
                                    : "did you mean " + join(near, " or ") + "?";
    throw Error(std::move(error));
}

Strings Finder::locate_all(const Strings& operands) const {
    Strings files;
    for (const std::string& operand : operands) {
        const Strings found = is_directory(operand) ? recipes_under(absolute_path(operand)) : Strings{locate(operand)};
        if (found.empty()) throw Error::input("the directory " + operand + " contains no recipe");
        append(files, found);
    }
    return files;
}

Strings Finder::near_matches(const std::string& name, const std::string& full_version) const {
    // Other versions and toolchains of the same package: those that differ in the shortest stretch.
    std::set<std::pair<std::ptrdiff_t, std::string>> ranked;
    for (const Place& place : places_of(name)) {
        for (const std::string& file : *place.names) {
            if (!file.starts_with(place.prefix) || !recipe::is_recipe_file(file)) continue;
            const std::string version = file.substr(place.prefix.size(), file.rfind('.') - place.prefix.size());
            if (place.prefix.empty() && file.starts_with(name + "-")) continue;
            ranked.emplace(-likeness(version, full_version), place.prefix.empty() ? join_path(name, file) : file);
        }
    }
    Strings near;
    for (const auto& [rank, file] : ranked) {
        if (near.size() < 3) near.push_back(file);
    }
    if (!near.empty()) return near;

    // A misspelt name, with the same version.
    Strings names;
    std::unordered_map<std::string, std::string> files;
    const std::string version = "-" + full_version.substr(0, full_version.find('-'));
    for (const std::string& path : all()) {
        const std::string file = path.substr(path.rfind('/') + 1);
        const std::size_t end = file.find(version);
        if (end == std::string::npos) continue;
        const auto [place, added] = files.emplace(file.substr(0, end), file);
        if (added) names.push_back(place->first);
        if (contains(file, full_version)) place->second = file;
    }
    for (const std::string& other : nearest_names(name, names, 3)) near.push_back(files[other]);
    return near;
}

Strings Finder::software() const {
    static const Pattern flat(R"(\A(.+?)-v?\d)");
    std::set<std::string> names;
    for (const std::string& root : roots()) {
        for (const std::string& entry : list_directory(root)) {
            if (recipe::is_recipe_file(entry)) {
                if (const auto match = flat.search(entry)) names.insert((*match)[1]);
                continue;
            }
            // A root may be any folder in which a named recipe lies, with others' folders beside that.
            Strings inside;
            catch_error([&] { inside = list_directory(join_path(root, entry)); });
            if (std::ranges::any_of(inside, recipe::is_recipe_file)) {
                names.insert(entry);
            } else if (entry == letter_of(entry)) {
                names.insert(inside.begin(), inside.end());
            }
        }
    }
    return {names.begin(), names.end()};
}

Strings recipes_under(const std::string& folder) {
    std::set<std::string> links;
    Strings files;
    walk(folder, links, files);
    std::ranges::sort(files);
    return files;
}

}  // namespace blocksmith::resolve
