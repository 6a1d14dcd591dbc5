#include "store/moves.hpp"

#include "store/permissions.hpp"
#include "system/error.hpp"
#include "system/files.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

namespace blocksmith::store {
namespace {

bool dangles(const std::string& link) {
    return is_symlink(link) && access(link.c_str(), F_OK) != 0 && errno == ENOENT;
}

}  // namespace

std::string hidden_sibling(const std::string& path, const std::string& suffix) {
    return join_path(parent_path(path), "." + base_name(path) + suffix);
}

std::string previous(const std::string& path) {
    return hidden_sibling(path, ".previous~");
}

std::string staging_of(const Place& place) {
    return hidden_sibling(place.install_dir, ".staging~");
}

std::string staged_install(const Place& place) {
    return join_path(staging_of(place), base_name(place.install_dir));
}

void move_folder(const std::string& from, const std::string& to) {
    make_directories(parent_path(to));
    if (const mode_t mode = own_status_of(from).st_mode; S_ISDIR(mode) && (mode & S_IWUSR) == 0)
        chmod(from.c_str(), mode | S_IWUSR);
    rename_path(from, to);
}

void discard_tree(const std::string& path) {
    std::string hidden;
    for (int number = 0; hidden.empty() || path_exists(hidden); ++number) {
        hidden = hidden_sibling(path, "." + std::to_string(number) + discarded_ending);
        catch_error([&] { remove_tree(hidden); });
    }
    // A full disk may have no room for the name.
    if (rename(path.c_str(), hidden.c_str()) != 0) return remove_tree(path);
    catch_error([&] { remove_tree(hidden); });
}

Strings warnings_of_remains(const Place& place) {
    const std::string parent = parent_path(place.install_dir), version = "." + base_name(place.install_dir) + ".";
    Strings warnings;
    for (const std::string& name : list_directory(parent)) {
        if (!name.ends_with(discarded_ending) || !contains(name, version)) continue;
        warnings.push_back(join_words({"warning: old files in", join_path(parent, name),
                                       "could not be removed, perhaps since they are in use; 'clean' tries again"}));
    }
    return warnings;
}

std::string inode_of(const std::string& path) {
    struct stat status {};
    return lstat(path.c_str(), &status) == 0 ? std::to_string(status.st_ino) : "";
}

Strings module_files(const Place& place) {
    const std::string& file = place.module_file;
    if (file.empty()) return {};
    const std::string tcl = file.substr(0, file.rfind(".lua"));
    return file.ends_with(".lua") && !is_directory(tcl) ? Strings{file, tcl} : Strings{file};
}

Strings module_and_link(const Place& place) {
    Strings files{place.module_file, place.class_link};
    std::erase(files, "");
    return files;
}

void remove_lost_default(const std::string& folder) {
    const std::string link = join_path(folder, "default");
    if (dangles(link)) unlink(link.c_str());
}

void remove_class_links(const Place& place, const std::string& kept) {
    if (place.class_link.empty()) return;
    const std::string family = parent_path(place.class_link), top = parent_path(parent_path(family));
    for (const std::string& module_class : list_directory(top)) {
        for (const std::string& file : module_files(place)) {
            const std::string link = join({top, module_class, base_name(family), base_name(file)}, "/");
            if (link == kept || real_path(parent_path(link)) == real_path(parent_path(file))) continue;
            if (!is_symlink(link) || (!dangles(link) && real_path(link) != real_path(file))) continue;
            unlink(link.c_str());
            remove_lost_default(parent_path(link));
            prune_empty(parent_path(link), top);
        }
    }
}

void put_link(const std::string& path, const std::string& target) {
    const std::string draft = hidden_sibling(path, ".trial~");
    make_directories(parent_path(draft));
    unlink(draft.c_str());
    if (symlink(target.c_str(), draft.c_str()) != 0) throw Error::from_errno("create the link " + path, errno);
    rename_path(draft, path);
}

void put_module(const Place& place, const std::string& text) {
    if (text.empty() || place.module_file.empty()) return;  // an alias has no file
    write_file_atomically(place.module_file, text);
    make_loadable(place.module_file);
    if (!place.class_link.empty()) put_link(place.class_link, place.module_file);
    // The class may have changed since the last install.
    remove_class_links(place, place.class_link);
    for (const std::string& file : module_files(place)) {
        if (file != place.module_file) unlink(file.c_str());
    }
}

void remove_drafts(const std::string& path) {
    const std::string start = "." + base_name(path) + ".";
    for (const std::string& name : list_directory(parent_path(path))) {
        if (name.starts_with(start) && name.ends_with('~') &&
            name.find_first_not_of("0123456789.", start.size()) == name.size() - 1)
            unlink(join_path(parent_path(path), name).c_str());
    }
}

}  // namespace blocksmith::store
