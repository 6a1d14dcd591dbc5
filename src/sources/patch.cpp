#include "sources/patch.hpp"

#include "sources/archive_reader.hpp"
#include "sources/patch_text.hpp"
#include "sources/shell_words.hpp"
#include "system/error.hpp"
#include "system/pattern.hpp"
#include "system/process.hpp"
#include "system/wording.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <map>

namespace blocksmith::sources {
namespace {

constexpr std::uint64_t largest_patch = 1 << 30;
constexpr std::size_t most_lines_shown = 40;

/// The files that a patch may touch, as they were. A dry run is no substitute: it fails for a patch that changes one
/// file twice.
class Snapshot {
public:
    Snapshot(const std::string& folder, const PatchNames& names, int level) : root_(real_path(folder)) {
        for (const Strings* group : {&names.changed, &names.created, &names.others}) {
            for (const std::string& name : *group) {
                if (const auto relative = strip_levels(name, level))
                    remember(absolute_path(join_path(root_, *relative)));
            }
        }
    }

    void restore() const {
        for (const auto& [path, old] : before_) {
            if (!old && is_inside(path)) remove(path.c_str());
        }
        for (const auto& [path, old] : before_) {
            if (old && is_inside(path)) put_back(path, *old);
        }
    }

private:
    struct Saved {
        struct stat status {};
        std::string content;  ///< or a link's target
    };

    bool is_inside(const std::string& path) const { return is_within(real_path(parent_path(path)), root_); }

    void remember(const std::string& path) {
        if (path == root_ || before_.contains(path) || !is_inside(path)) return;
        remember(parent_path(path));  // `patch` creates folders, and removes those that it empties
        std::optional<Saved>& entry = before_[path];
        Saved saved;
        if (lstat(path.c_str(), &saved.status) != 0) return;
        if (S_ISREG(saved.status.st_mode)) saved.content = read_file(path);
        if (S_ISLNK(saved.status.st_mode)) saved.content = read_link(path);
        entry = std::move(saved);
    }

    static void put_back(const std::string& path, const Saved& old) {
        const mode_t mode = old.status.st_mode;
        if (S_ISDIR(mode)) return make_directories(path);
        if (!S_ISREG(mode) && !S_ISLNK(mode)) return;
        remove_tree(path);
        make_directories(parent_path(path));
        if (S_ISREG(mode)) write_file(path, old.content);
        const std::array<timespec, 2> times{old.status.st_atim, old.status.st_mtim};
        if ((S_ISREG(mode) ? chmod(path.c_str(), mode & 07777) : symlink(old.content.c_str(), path.c_str())) != 0 ||
            utimensat(AT_FDCWD, path.c_str(), times.data(), AT_SYMLINK_NOFOLLOW) != 0) {
            throw Error::from_errno("restore " + path, errno);
        }
    }

    std::string root_;
    // In falling order, so that a new folder is empty when its turn comes.
    std::map<std::string, std::optional<Saved>, std::greater<>> before_;
};

std::string read_patch(const std::string& patch) {
    if (packing_of(patch) != Packing::compressed_file) return read_file(patch);
    std::string text;
    ArchiveReader reader(patch, base_name(patch), {.most_bytes = largest_patch});
    if (reader.next()) reader.read([&](std::string_view bytes, std::uint64_t) { text += bytes; });
    return text;
}

// Both of these options decide which files are touched, which the snapshot has to know.
std::optional<int> level_in(const Strings& options) {
    static const Pattern folder(R"(^(-[bceEflnNRsuZtT]*d|--directory))");
    static const Pattern level(R"(^(?:-[bceEflnNRsuZtT]*p|--strip=?)\n?(\d{1,4})$)");
    const std::string lines = join(options, "\n");
    if (folder.found_in(lines)) {
        throw Error::input("its options name a directory").with_suggestion("give that as the patch's sourcepath");
    }
    const std::vector<Match> levels = level.search_all(lines);
    return levels.empty() ? std::nullopt : std::optional(std::stoi(levels.back()[1]));
}

int choose_level(const PatchNames& names, const std::string& folder, const PatchOptions& options) {
    if (const auto level = level_in(shell_words(options.options))) return *level;
    if (options.level && *options.level < 0) throw Error::input("its level is negative");
    if (const auto level = options.level ? options.level : guess_level(names, folder)) return *level;
    const Strings& named = names.changed.empty() ? names.others : names.changed;
    if (named.empty()) throw Error::failure("it is not a patch: it names no file");
    throw Error::failure("none of its files, such as " + named.front() + ", is in " + folder);
}

/// "src/a.c: hunk #2 FAILED at 31", from what `patch` printed.
Strings failures_in(const std::string& output) {
    static const Pattern file_line("^patching (?:file|symbolic link) (.+)");
    static const Pattern missing_file(R"(^\|(?:\+\+\+|---|Index:) (?!/dev/null)([^\t]+))");
    static const Pattern failure(
        "FAILED at|^Reversed|^No file to patch|^patch: |already exists|does not exist|"
        "^Invalid file name|^Not deleting|refusing to patch|not supported");
    Strings failures;
    std::string file;
    for (const std::string& line : split(output, '\n')) {
        if (const auto named = line.starts_with('|') ? missing_file.search(line) : file_line.search(line)) {
            file = (*named)[1];
        } else if (!line.starts_with('|') && failure.found_in(line)) {
            const bool is_about_file = contains(line, "FAILED") || line.starts_with("Rev") || line.starts_with("No ");
            failures.push_back(is_about_file ? join({file, line}, ": ") : line);
        }
    }
    return failures;
}

Error rejection(const std::string& output, const Exit& exit, const std::string& folder, int level) {
    Strings lines = failures_in(output);
    Error error = Error::failure(lines.empty() ? "patch " + exit.describe() : lines.front());
    lines = lines.empty() ? split(trim(output), '\n') : Strings(lines.begin() + 1, lines.end());
    error.context = abridged(std::move(lines), most_lines_shown);
    error.context.push_back("tried at level " + std::to_string(level) + " in " + folder + "; nothing was changed");
    return error;
}

Command patch_command(std::string text, const std::string& folder, int level, const PatchOptions& options) {
    // Without --forward, --batch would undo a patch that is applied already.
    Command command{{"patch", "--batch", "--forward", "--get=0", "--no-backup-if-mismatch", "--reject-file=-",
                     "--quoting-style=literal", "-p" + std::to_string(level)},
                    options.environment,
                    folder,
                    std::move(text)};
    for (std::string& word : shell_words(options.options)) command.arguments.push_back(std::move(word));
    command.environment.insert_or_assign("LC_ALL", "C");
    command.environment.erase("POSIXLY_CORRECT");
    return command;
}

std::optional<std::string> overlong_hunk_in(std::string_view text) {
    const std::optional<std::size_t> line = first_line_beyond_hunk(text);
    if (!line) return std::nullopt;
    return "a hunk has more lines than its header says, so the change in line " + std::to_string(*line) +
           " would be dropped";
}

Patched apply_in(const std::string& patch, const std::string& folder, const PatchOptions& options) {
    if (!is_directory(folder)) throw Error::failure("there is no directory " + folder);
    if (!options.confined_to.empty() && !is_within(real_path(folder), real_path(options.confined_to))) {
        throw Error::failure(folder + " leads out of " + options.confined_to);
    }
    std::string text = read_patch(patch);
    if (const auto problem = options.takes_overlong_hunks ? std::nullopt : overlong_hunk_in(text))
        throw Error::failure(*problem + " [overlong-hunk]").with_suggestion("make the patch again with diff");
    const PatchNames names = names_in_patch(text);
    Patched patched{.level = choose_level(names, folder, options)};
    const Snapshot snapshot(folder, names, patched.level);
    try {
        const Exit exit = run_command(patch_command(std::move(text), folder, patched.level, options),
                                      [&](std::string_view chunk) { patched.output += chunk; });
        if (!exit.ok()) throw rejection(patched.output, exit, folder, patched.level);
    } catch (const Error&) {
        snapshot.restore();
        throw;
    }
    return patched;
}

}  // namespace

std::optional<std::string> find_overlong_hunk(const std::string& patch) {
    return overlong_hunk_in(read_patch(patch));
}

std::string patch_folder(const std::string& top_folder, const std::string& subfolder) {
    const std::string top = absolute_path(top_folder);
    const std::string below = subfolder + "/";
    for (std::size_t end = below.size() - 1; end > 0 && end != std::string::npos; end = below.rfind('/', end - 1)) {
        if (top.ends_with("/" + below.substr(0, end))) return absolute_path(top + below.substr(end));
    }
    return subfolder.empty() ? top : absolute_path(join_path(top, subfolder));
}

Patched apply_patch(const std::string& patch, const std::string& top_folder, const PatchOptions& options) {
    Patched patched;
    auto error = catch_error([&] { patched = apply_in(patch, patch_folder(top_folder, options.subfolder), options); });
    if (!error) return patched;
    error->message = "cannot apply " + base_name(patch) + ": " + error->message;
    throw Error(*error);
}

}  // namespace blocksmith::sources
