#include "engine/actions/file_actions.hpp"

#include "store/manifest.hpp"
#include "store/permissions.hpp"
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
void copy_named(const std::string& from, const std::string& to, const action::Copy& copy) {
    make_directories(parent_path(to));
    copy_tree(real_path(from), to, copy.keep_symlinks.value_or(true));
}

void carry_out(const action::Copy& copy) {
    const std::string &from = copy.from, &to = copy.to;
    if (!copy.pattern) {
        const bool goes_inside = copy.into_directory && (is_directory(to) || to.ends_with('/'));
        return copy_named(from, goes_inside ? join_path(to, base_name(from)) : to, copy);
    }
    const Strings matches = glob_paths(from, *copy.pattern);
    if (matches.empty()) throw Error::failure("nothing matches " + *copy.pattern + " in " + from);
    if (copy.rename && matches.size() > 1)
        throw Error::failure("several files would be renamed to " + *copy.rename + ": " + join(matches, ", "));
    for (const std::string& match : matches)
        copy_named(match, join_path(to, copy.rename.value_or(base_name(match))), copy);
}

void carry_out(const action::Move& move) {
    const auto& [from, to] = move;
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
    add_permissions(path, S_IRWXU | (0055 & ~store::current_umask()));
}

// The file keeps its mode, also if it is read-only.
void rewrite(const std::string& path, const std::string& text) {
    const fs::perms mode = fs::status(path).permissions();
    add_permissions(path, S_IWUSR);
    write_file(path, text);
    fs::permissions(path, mode);
}

void carry_out(const action::Edit& edit) {
    const Pattern pattern(edit.pattern);
    const std::string text = read_file(edit.path);
    if (!pattern.found_in(text)) throw Error::failure("nothing in " + edit.path + " matches " + edit.pattern);
    rewrite(edit.path, pattern.replace_all(text, edit.replacement));
}

// The kernel hands an interpreter the rest of the line as one word, in which env -S would see a syntax of its own.
std::string quoted_for_env(const std::string& options) {
    if (options.find_first_of("\\'\"$#") == std::string::npos) return options;
    return "'" + replace_all(replace_all(options, "\\", "\\\\"), "'", "\\'") + "'";
}

/// The script, started by `env` with the `language` on the PATH and the options that it had. A script for another
/// interpreter stays as it is.
std::string with_shebang(const std::string& script, const std::string& language, const std::string& env) {
    if (!script.starts_with("#!")) return "#!" + env + " " + language + "\n" + script;
    const Pattern shebang(R"(\A#![ \t]*(?:(?:\S*/)?env((?:[ \t]+(?:-u[ \t]+\w+|-\S+|\w+=\S*))*)[ \t]+)?(?:\S*/)?)" +
                          Pattern::escape(language) + R"([^\s/]*(?=\s|\z)([^\n]*))");
    const std::optional<Match> line = shebang.search(script);
    if (!line) return script;

    Strings before = split_words((*line)[1]);
    const bool was_split = std::erase(before, "-S") > 0;
    const std::string given(trim((*line)[2])), options = was_split ? given : quoted_for_env(given);
    const bool needs_splitting = (!before.empty() || !options.empty()) && !contains(split_words(env), "-S");
    return join_words({"#!" + env, needs_splitting ? "-S" : "", join(before, " "), language, options}) +
           script.substr(line->end);
}

void carry_out(const action::FixShebang& fix) {
    for (const std::string& path : glob_paths(fix.path, fix.pattern)) {
        if (!is_file(path) || !is_within(real_path(path), real_path(fix.path)) || read_elf(path)) continue;
        const std::string text = read_file(path);
        if (text.find('\0') != std::string::npos) continue;
        const std::string fixed = with_shebang(text, fix.language, fix.starter.value_or("/usr/bin/env"));
        // With --skip it may be the site's own script, which a new time would make the build's.
        if (fixed != text) rewrite(path, fixed);
    }
}

void carry_out(const action::Symlink& link) {
    const auto& [path, target, if_needed] = link;
    if (if_needed && (path_exists(path) || !path_exists(join_path(parent_path(path), target)))) return;
    make_directories(parent_path(path));
    if (is_symlink(path)) unlink(path.c_str());
    if (symlink(target.c_str(), path.c_str()) != 0) throw Error::from_errno("create the link " + path, errno);
}

void carry_out(const action::Write& write) {
    write_file(write.path, (write.append ? try_read_file(write.path).value_or("") : "") + write.text);
    if (write.executable) make_executable(write.path);
}

void carry_out(const action::WrapCompilers& wrap) {
    make_directories(wrap.path);
    for (const auto& [wrapper, text] : wrap._files) write_file(wrapper, text, 0777);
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
    store::describe_files(install_dir, [&](const store::ManifestEntry& entry) {
        if (entry.type != store::FileType::file || (!except.empty() && is_within(entry.path, except))) return;
        if (holds_any(join_path(install_dir, entry.path), secrets)) files.push_back(entry.path);
    });
    if (files.empty()) return "";
    return first_few(files, 5) +
           ": a secret of the build is in there, for all users of the module to read [secret-in-install]";
}

}  // namespace

void perform_file_action(const Action& action) {
    const auto perform = Overloaded{
        [](const action::Remove& remove) { remove_tree(remove.path); },
        [](const action::MakeExecutable& file) { make_executable(file.path); },
        [](const action::MakeDirectory& folder) { make_directories(folder.path); },
        [](const action::ChangeDirectory& folder) { make_directories(folder.path); },
        [](const FileAction auto& other) { carry_out(other); },
        [&](const auto&) { throw Error::failure("only a build can " + describe_action(action)); },
    };
    std::visit(perform, action.kind);
}

std::string unmet_expectation(const Action& action, const std::string& install_dir) {
    if (const auto* secrets = action.as<action::ExpectNoSecrets>())
        return leak_in(install_dir, secrets->_secrets, secrets->_except);
    const auto* wants_file = action.as<action::ExpectFile>();
    const Strings& names = wants_file ? wants_file->any : std::get<action::ExpectDirectory>(action.kind).any;
    for (const std::string& name : with_other_library_folder(names)) {
        const std::string path = join_path(install_dir, name);
        if (wants_file ? is_file(path) : !list_directory(path).empty()) return "";
    }
    std::string problem =
        (wants_file ? "there is no file " : "there are no files in ") + join(names, " or ") + " under " + install_dir;
    if (!action.why.empty()) problem += " (" + action.why + ")";
    const std::string folder = names.empty() ? install_dir : parent_path(join_path(install_dir, names.front()));
    Strings present = list_directory(folder);
    if (present.size() > 12) present = nearest_names(base_name(names.front()), present, 5);
    return present.empty() ? problem : problem + "; " + base_name(folder) + "/ has " + join(present, ", ");
}

}  // namespace blocksmith::engine
