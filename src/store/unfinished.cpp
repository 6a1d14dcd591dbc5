#include "store/unfinished.hpp"

#include "store/moves.hpp"
#include "system/error.hpp"
#include "system/files.hpp"

namespace blocksmith::store {
namespace {

// The second is for software that lies on another file system than the rest of its tree.
Strings shelves(const Place& place) {
    return {place.state_stem() + ".unfinished", hidden_sibling(place.install_dir, ".unfinished~")};
}

}  // namespace

std::string unfinished_install(const Place& place, const std::string& build_id) {
    for (const std::string& shelf : shelves(place)) {
        std::string path = join({shelf, build_id, base_name(place.install_dir)}, "/");
        if (path_exists(path)) return path;
    }
    return {};
}

std::string unfinished_build(const Place& place) {
    for (const std::string& shelf : shelves(place)) {
        for (std::string& id : is_directory(shelf) ? list_directory(shelf) : Strings()) {
            if (!unfinished_install(place, id).empty()) return std::move(id);
        }
    }
    return {};
}

void keep_unfinished(const Place& place, const std::string& build_id) {
    for (const std::string& shelf : shelves(place)) {
        discard_tree(shelf);
        if (!catch_error([&] { move_folder(staging_of(place), join_path(shelf, build_id)); })) return;
        remove_tree(shelf);
    }
}

void stage_unfinished(const Place& place, const std::string& build_id) {
    const std::string kept = unfinished_install(place, build_id);
    if (kept.empty()) throw Error::failure("what the earlier build put in " + place.install_dir + " is gone");
    move_folder(kept, staged_install(place));
    // What it left beside its prefix, such as a link named "current".
    for (const std::string& name : list_directory(parent_path(kept))) {
        if (!name.starts_with('.') && !path_exists(join_path(parent_path(place.install_dir), name)))
            rename_path(join_path(parent_path(kept), name), join_path(staging_of(place), name));
    }
}

void discard_unfinished(const Place& place) {
    for (const std::string& shelf : shelves(place)) discard_tree(shelf);
}

}  // namespace blocksmith::store
