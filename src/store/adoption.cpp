#include "store/adoption.hpp"

#include "store/writable.hpp"
#include "system/error.hpp"
#include "system/lists.hpp"
#include "system/pattern.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <ctime>

namespace blocksmith::store {
namespace {

std::string draft_record_dir(const Place& place) {
    return place.record_dir() + ".draft~";
}

std::string easyconfig_in(const std::string& directory, const Place& place) {
    std::string own =
        join_path(directory, base_name(parent_path(place.install_dir)) + "-" + base_name(place.install_dir) + ".eb");
    if (is_file(own)) return own;
    const Strings files = glob_paths(directory, "*.eb");
    return files.empty() ? "" : files.front();
}

/// Whoever can replace the install must be able to remove its record, and nobody may read there what the easyconfig
/// hides from them.
class RecordAccess {
public:
    explicit RecordAccess(const Place& place) : install_(status_of(place.install_dir)) {
        const mode_t of_easyconfig = status_of(kept_easyconfig(place)).st_mode;
        file_mode_ = install_.st_mode & status_of(easybuild_dir(place)).st_mode & 0666;
        if (of_easyconfig != 0) file_mode_ &= of_easyconfig | S_IRUSR;
    }

    void copy(const std::string& from, const std::string& to) const {
        const bool has_entries = is_directory(from);
        has_entries ? make_directories(to) : write_file(to, read_file(from), S_IRUSR | S_IWUSR);
        for (const std::string& name : has_entries ? list_directory(from) : Strings())
            copy(join_path(from, name), join_path(to, name));
        const bool has_group =
            lchown(to.c_str(), static_cast<uid_t>(-1), install_.st_gid) == 0 || status_of(to).st_gid == install_.st_gid;
        const mode_t mode = has_entries ? install_.st_mode & 02777 : file_mode_;
        // Another group gets no more than everyone.
        set_mode(to, has_group ? mode : (mode & 0707) | ((mode & 07) << 3));
    }

private:
    FileStatus install_;
    mode_t file_mode_ = 0;
};

}  // namespace

Strings easybuild_runs(const Place& place) {
    Strings runs;
    for (const std::string& name : list_directory(easybuild_dir(place))) {
        const std::size_t log = name.rfind(".log");
        // A log that was compressed later is of the same run.
        if (name.starts_with("easybuild-") && (log != std::string::npos || contains(name, "_test_report.")))
            add_once(runs, name.substr(0, log != std::string::npos ? log : name.rfind(".md")));
    }
    return runs;
}

bool is_easybuilds(const Place& place) {
    return !place.install_dir.empty() && (!kept_easyconfig(place).empty() || !easybuild_runs(place).empty());
}

std::string kept_easyconfig(const Place& place) {
    return easyconfig_in(easybuild_dir(place), place);
}

std::string dumped_easyconfig(const Place& place) {
    return easyconfig_in(join_path(easybuild_dir(place), "reprod"), place);
}

std::string time_of_easybuild(const Place& place) {
    // A log's name has the local time, and outlasts a copy of the tree.
    static const Pattern stamp(R"(-(\d{8}\.\d{6})(?:_test_report)?\z)");
    const Strings runs = easybuild_runs(place);
    const auto named = runs.empty() ? std::nullopt : stamp.search(runs.front());
    std::tm parts{};
    parts.tm_isdst = -1;
    const std::time_t time = named && strptime((*named)[1].c_str(), "%Y%m%d.%H%M%S", &parts)
                                 ? std::mktime(&parts)
                                 : status_of(easybuild_dir(place)).st_mtim.tv_sec;
    std::array<char, 64> text{};
    return {text.data(), std::strftime(text.data(), text.size(), "%FT%TZ", gmtime_r(&time, &parts))};
}

std::optional<Record::Adoption> recorded_adoption(const Place& place) {
    std::optional<Record::Adoption> adopted;
    catch_error([&] { adopted = read_record(place).value_or(Record()).adopted; });
    return adopted;
}

bool is_outdated(const Place& place, const std::optional<Record::Adoption>& adopted) {
    const auto is_new = [&](const std::string& run) { return !contains(adopted->runs, run); };
    return adopted && std::ranges::any_of(easybuild_runs(place), is_new);
}

bool knows_recipe(const Place& place, const Record& record) {
    return !record.adopted || (record.recipe.parameters.contains("name") && !is_outdated(place, record.adopted));
}

Strings site_files(const Place& place) {
    const Record::Adoption adopted = recorded_adoption(place).value_or(Record::Adoption());
    Strings files = adopted.added;
    // `mv` and `cp -p` bring a key in with its old time. What a later run or an edit has written is newer, and what a
    // deduplication has touched has further links.
    const Strings logs = glob_paths(easybuild_dir(place), "easybuild-*.log*");
    const std::time_t built = logs.empty() ? 0 : own_status_of(logs.front()).st_mtim.tv_sec;
    for (const std::string& path : adopted.doubtful) {
        const FileStatus status = own_status_of(join_path(place.install_dir, path));
        if (S_ISREG(status.st_mode) && status.st_nlink == 1 && status.st_mtim.tv_sec < built) files.push_back(path);
    }
    std::erase_if(files, [&](const std::string& path) { return !path_exists(join_path(place.install_dir, path)); });
    return files;
}

void require_adoptable(const Place& place) {
    // Its owner could make root follow a link, or run an easyconfig.
    if (geteuid() == 0 && status_of(place.install_dir).st_uid != 0)
        throw Error::failure("it belongs to another user than root").with_suggestion("its owner can adopt it");
    if (access(place.install_dir.c_str(), W_OK) == 0) return;
    const int cause = errno;
    if (cause == EACCES && status_of(place.install_dir).st_uid == geteuid()) return;
    Error error = Error::from_errno("write a record into " + place.install_dir, cause);
    if (cause == EACCES) error.suggestion = "its owner can adopt it";
    throw Error(error);
}

void discard_draft_record(const Place& place) {
    if (!path_exists(draft_record_dir(place))) return;
    const Writable install(place.install_dir);
    remove_tree(draft_record_dir(place));
}

Record write_adopted_record(const Place& place, Record record, const std::map<std::string, std::string>& files) {
    // Reading the files may take minutes, and the install stays as it is meanwhile.
    const TemporaryDirectory scratch;
    record = write_record_to(scratch.path(), place, std::move(record));
    for (const auto& [name, text] : files) write_file(scratch / name, text);

    const RecordAccess access(place);
    const Writable install(place.install_dir);
    const auto failure = catch_error([&] {
        access.copy(scratch.path(), draft_record_dir(place));
        remove_tree(place.record_dir());
        rename_path(draft_record_dir(place), place.record_dir());
    });
    if (!failure) return record;
    catch_error([&] { remove_tree(draft_record_dir(place)); });
    throw Error(*failure);
}

}  // namespace blocksmith::store
