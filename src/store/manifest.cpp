#include "store/manifest.hpp"

#include "system/digest.hpp"
#include "system/error.hpp"
#include "system/files.hpp"
#include "system/signals.hpp"

#include <blocksmith/json.hpp>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <utility>

namespace blocksmith::store {
namespace {

std::string manifest_in(const std::string& directory) {
    return join_path(directory, "manifest.jsonl");
}

}  // namespace

void describe_files(const std::string& install_dir, const std::function<void(const ManifestEntry&)>& visit,
                    const std::string& folder) {
    for (const std::string& name : list_directory(join_path(install_dir, folder))) {
        throw_if_interrupted();
        const std::string relative = join_path(folder, name);
        const std::string path = join_path(install_dir, relative);
        if (relative == ".blocksmith") continue;
        struct stat status {};
        if (lstat(path.c_str(), &status) != 0) throw Error::from_errno("read " + path, errno);
        ManifestEntry entry{relative, FileType::other, status.st_mode & 07777};
        if (S_ISDIR(status.st_mode)) entry.type = FileType::directory;
        if (S_ISLNK(status.st_mode)) entry = {relative, FileType::link, entry.mode, {}, read_link(path)};
        if (S_ISREG(status.st_mode)) entry = {relative, FileType::file, entry.mode, status.st_size};
        visit(entry);
        if (S_ISDIR(status.st_mode)) describe_files(install_dir, visit, relative);
    }
}

ManifestTotals write_manifest(const Place& place, const std::string& directory) {
    const std::string path = manifest_in(directory.empty() ? place.record_dir() : directory);
    Descriptor file = open_file(path, O_WRONLY | O_CREAT | O_TRUNC);
    std::string lines;
    ManifestTotals totals;
    describe_files(place.install_dir, [&](ManifestEntry entry) {
        if (entry.type == FileType::file) {
            entry.sha256 = digest_of_file(join_path(place.install_dir, entry.path));
            ++totals.files;
            totals.bytes += entry.size.value_or(0);
        }
        lines += to_json(encode(entry)) + "\n";
        if (lines.size() < 65536) return;
        write_all(file.get(), lines, path);
        lines.clear();
    });
    write_all(file.get(), lines, path);
    // A network file system may report a full disk only now.
    if (close(file.release()) != 0) throw Error::from_errno("write " + path, errno);
    return totals;
}

Manifest read_manifest(const Place& place) {
    const std::string file = manifest_in(place.record_dir());
    Manifest manifest;
    int number = 0;
    for (const std::string& line : split(read_file(file), '\n')) {
        ++number;
        if (line.empty()) continue;
        ManifestEntry entry;
        if (const auto error = catch_error([&] { decode_into(parse_json(line), entry); }))
            throw Error::failure("line " + std::to_string(number) + " of " + file + " is damaged: " + error->message);
        std::string path = std::exchange(entry.path, {});
        manifest.emplace(std::move(path), std::move(entry));
    }
    return manifest;
}

}  // namespace blocksmith::store
