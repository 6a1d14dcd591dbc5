#include "engine/actions/file_actions.hpp"

#include "engine/actions/shebang.hpp"
#include "store/manifest.hpp"
#include "system/elf.hpp"
#include "system/error.hpp"
#include "system/files.hpp"
#include "system/pattern.hpp"
#include "system/signals.hpp"
#include "system/wording.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

namespace fs = std::filesystem;

namespace blocksmith::engine {
namespace {

void copy_tree(const std::string& from, const std::string& to, bool keep_symlinks) {
    throw_if_interrupted();
    std::error_code error;
    const bool as_link = is_symlink(from) && (keep_symlinks || (!is_file(from) && !is_directory(from)));
    if (!as_link && is_directory(from)) {
        if (is_within(real_path(to), real_path(from))) throw Error::failure("cannot copy " + from + " into itself");
        make_directories(to);
        for (const std::string& name : list_directory(from))
            copy_tree(join_path(from, name), join_path(to, name), keep_symlinks);
        return;
    }
    if (!path_exists(from)) throw Error::from_errno("copy " + from, ENOENT);
    if (from == to) return;
    // Never through a link that is there already.
    unlink(to.c_str());
    if (as_link) {
        fs::copy_symlink(from, to, error);
    } else if (fs::copy_file(from, to, error)) {
        fs::last_write_time(to, fs::last_write_time(from), error);
    }
    if (error) throw Error::from_errno("copy " + from + " to " + to, error.value());
}

// What is named itself is followed if it is a link: a link to a file of the build would soon lead nowhere.
void copy_named(const std::string& from, const std::string& to, const Value& action) {
    make_directories(parent_path(to));
    copy_tree(real_path(from), to, action["keep_symlinks"] != false);
}

void copy(const Value& action) {
    const std::string &from = action["from"].as_text(), &to = action["to"].as_text();
    if (action["pattern"].is_none()) {
        const bool goes_inside = action["into_directory"].truthy() && (is_directory(to) || to.ends_with('/'));
        return copy_named(from, goes_inside ? join_path(to, base_name(from)) : to, action);
    }
    const Strings matches = glob_paths(from, action["pattern"].as_text());
    if (matches.empty()) throw Error::failure("nothing matches " + action["pattern"].as_text() + " in " + from);
    if (action["rename"].is_text() && matches.size() > 1)
        throw Error::failure("several files would be renamed to " + action["rename"].as_text() + ": " +
                             join(matches, ", "));
    for (const std::string& match : matches)
        copy_named(match, join_path(to, action["rename"].text_or(base_name(match))), action);
}

void move(const Value& action) {
    const std::string &from = action["from"].as_text(), &to = action["to"].as_text();
    make_directories(parent_path(to));
    if (rename(from.c_str(), to.c_str()) == 0) return;
    copy_tree(from, to, true);
    remove_tree(from);
}

void add_permissions(const std::string& path, mode_t bits) {
    struct stat status {};
    if (stat(path.c_str(), &status) != 0 || chmod(path.c_str(), status.st_mode | bits) != 0)
        throw Error::from_errno("change the mode of " + path, errno);
}

void make_executable(const std::string& path) {
    const mode_t mask = umask(0);
    umask(mask);
    add_permissions(path, S_IRWXU | (0055 & ~mask));
}

// The file keeps its mode, also if it is read-only.
void rewrite(const std::string& path, const std::string& text) {
    const fs::perms mode = fs::status(path).permissions();
    add_permissions(path, S_IWUSR);
    write_file(path, text);
    fs::permissions(path, mode);
}

void edit(const Value& action) {
    const std::string& path = action["path"].as_text();
    const Pattern pattern(action["pattern"].as_text());
    const std::string text = read_file(path);
    if (!pattern.found_in(text)) throw Error::failure("nothing in " + path + " matches " + action["pattern"].as_text());
    rewrite(path, pattern.replace_all(text, action["replacement"].as_text()));
}

void fix_shebang(const Value& action) {
    const std::string& root = action["path"].as_text();
    for (const std::string& path : glob_paths(root, action["pattern"].as_text())) {
        if (!is_file(path) || !is_within(real_path(path), real_path(root)) || read_elf(path)) continue;
        const std::string text = read_file(path);
        if (text.find('\0') != std::string::npos) continue;
        const std::string fixed =
            with_shebang(text, action["language"].as_text(), action["starter"].text_or("/usr/bin/env"));
        // With --skip it may be the site's own script, which a new time would make the build's.
        if (fixed != text) rewrite(path, fixed);
    }
}

void link(const Value& action) {
    const std::string &path = action["path"].as_text(), &target = action["target"].as_text();
    if (action["if_needed"].truthy() && (path_exists(path) || !path_exists(join_path(parent_path(path), target))))
        return;
    make_directories(parent_path(path));
    if (is_symlink(path)) unlink(path.c_str());
    if (symlink(target.c_str(), path.c_str()) != 0) throw Error::from_errno("create the link " + path, errno);
}

void write(const Value& action) {
    const std::string& path = action["path"].as_text();
    write_file(path, (action["append"].truthy() ? try_read_file(path).value_or("") : "") + action["text"].as_text());
    if (action["executable"].truthy()) make_executable(path);
}

// A library may be in either of the two.
Strings with_other_library_folder(const Strings& paths) {
    Strings all = paths;
    for (const std::string& path : paths) {
        const std::string first = path.substr(0, path.find('/'));
        if (first == "lib" || first == "lib64")
            all.push_back((first == "lib" ? "lib64" : "lib") + path.substr(first.size()));
    }
    return all;
}

bool holds_any(const std::string& path, const Strings& texts) {
    std::size_t longest = 0;
    for (const std::string& text : texts) longest = std::max(longest, text.size());
    std::string window;
    bool is_found = false;
    read_chunks(path, [&](std::string_view chunk) {
        window.erase(0, window.size() - std::min(window.size(), longest)).append(chunk);
        for (const std::string& text : texts) is_found = is_found || contains(window, text);
    });
    return is_found;
}

std::string leak_in(const std::string& install_dir, const Strings& secrets, const std::string& except) {
    Strings files;
    store::describe_files(install_dir, [&](const Value& entry) {
        const std::string& path = entry["path"].as_text();
        if (!except.empty() && is_within(path, except)) return;
        if (entry["type"] == "file" && holds_any(join_path(install_dir, path), secrets)) files.push_back(path);
    });
    if (files.empty()) return "";
    return first_few(files, 5) +
           ": a secret of the build is in there, for all users of the module to read [secret-in-install]";
}

}  // namespace

void perform_file_action(const Value& action) {
    const std::string& kind = action["kind"].as_text();
    if (kind == "copy") return copy(action);
    if (kind == "move") return move(action);
    if (kind == "symlink") return link(action);
    if (kind == "write") return write(action);
    if (kind == "edit") return edit(action);
    if (kind == "fix_shebang") return fix_shebang(action);
    const std::string& path = action["path"].as_text();
    if (kind == "remove") return remove_tree(path);
    if (kind == "make_executable") return make_executable(path);
    make_directories(path);
    for (const auto& [wrapper, text] : action["_files"].entries()) write_file(wrapper, text.as_text(), 0777);
}

std::string unmet_expectation(const Value& action, const std::string& install_dir) {
    if (action["kind"] == "expect_no_secrets")
        return leak_in(install_dir, action["_secrets"].texts(), action["_except"].text_or());
    const bool wants_file = action["kind"] == "expect_file";
    const Strings names = action["any"].texts();
    for (const std::string& name : with_other_library_folder(names)) {
        const std::string path = join_path(install_dir, name);
        if (wants_file ? is_file(path) : !list_directory(path).empty()) return "";
    }
    std::string problem =
        (wants_file ? "there is no file " : "there are no files in ") + join(names, " or ") + " under " + install_dir;
    if (action["why"].truthy()) problem += " (" + action["why"].as_text() + ")";
    const std::string folder = names.empty() ? install_dir : parent_path(join_path(install_dir, names.front()));
    Strings present = list_directory(folder);
    if (present.size() > 12) present = nearest_names(base_name(names.front()), present, 5);
    return present.empty() ? problem : problem + "; " + base_name(folder) + "/ has " + join(present, ", ");
}

}  // namespace blocksmith::engine
