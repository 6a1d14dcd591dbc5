#include "engine/install/archiving.hpp"

#include "system/files.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

namespace blocksmith::engine {
namespace {

/// Empty if there is none.
std::string archive_directory(const Settings& settings) {
    if (settings[setting::repository] != "FileRepository") return {};
    // EasyBuild takes a directory and a subdirectory of it.
    if (settings.has(setting::repositorypath)) return replace_all(settings[setting::repositorypath], ",", "/");
    const std::string usual = join_path(settings[setting::prefix], "ebfiles_repo");
    return is_directory(usual) || contains(settings.robot_paths(), usual) ? usual : "";
}

// A recipe may hold a licence key, so the copy has the group and mode of the install's own.
void copy_with_access(const std::string& from, const std::string& to) {
    struct stat status {};
    if (stat(from.c_str(), &status) != 0) throw Error::from_errno("read " + from, errno);
    make_directories(parent_path(to));
    const TemporaryDirectory scratch(parent_path(to));
    const std::string draft = scratch / "copy";
    write_file(draft, read_file(from));
    const bool has_group = chown(draft.c_str(), static_cast<uid_t>(-1), status.st_gid) == 0;
    const mode_t mode = (status.st_mode | S_IWUSR) & (has_group || (status.st_mode & S_IROTH) != 0 ? 0666U : 0600U);
    if (chmod(draft.c_str(), mode) != 0) throw Error::from_errno("write " + to, errno);
    rename_path(draft, to);
}

}  // namespace

void archive_recipe(const Job& job, const store::Place& place) {
    const std::string archive = archive_directory(job.settings);
    const resolve::Package& package = job.package;
    const std::string kept = join_path(place.record_dir(), base_name(package.recipe.file));
    if (archive.empty() || !is_file(kept)) return;
    const std::string directory = join_path(archive, package.name);
    const std::string patches = join_path(place.record_dir(), "patches");
    for (const std::string& name : list_directory(patches)) {
        if (is_file(join_path(patches, name))) copy_with_access(join_path(patches, name), join_path(directory, name));
    }
    const char* ending = recipe::is_toml_file(kept) ? ".toml" : ".eb";
    copy_with_access(kept, join_path(directory, package.name + "-" + base_name(package.install_subdir) + ending));
}

}  // namespace blocksmith::engine
