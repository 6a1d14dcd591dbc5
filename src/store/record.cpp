#include "store/record.hpp"

#include "store/spdx.hpp"
#include "system/digest.hpp"
#include "system/error.hpp"
#include "system/files.hpp"
#include "system/signals.hpp"

#include <blocksmith/json.hpp>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <array>
#include <climits>
#include <memory>

namespace blocksmith::store {
namespace {

using Visit = std::function<void(const Value&)>;

std::string link_target(const std::string& path) {
    std::array<char, PATH_MAX> target{};
    const ssize_t length = readlink(path.c_str(), target.data(), target.size());
    if (length < 0) throw Error::from_errno("read the link " + path, errno);
    return {target.data(), static_cast<std::size_t>(length)};
}

void describe_folder(const std::string& root, const std::string& folder, const Visit& visit) {
    for (const std::string& name : list_directory(join_path(root, folder))) {
        throw_if_interrupted();
        const std::string relative = join_path(folder, name);
        const std::string path = join_path(root, relative);
        if (relative == ".blocksmith") continue;
        struct stat status {};
        if (lstat(path.c_str(), &status) != 0) throw Error::from_errno("read " + path, errno);
        Dict entry{{"path", relative}, {"type", "other"}, {"mode", status.st_mode & 07777}};
        if (S_ISDIR(status.st_mode)) entry.set("type", "directory");
        if (S_ISLNK(status.st_mode)) entry.update({{"type", "link"}, {"target", link_target(path)}});
        if (S_ISREG(status.st_mode)) entry.update({{"type", "file"}, {"size", status.st_size}});
        visit(entry);
        if (S_ISDIR(status.st_mode)) describe_folder(root, relative, visit);
    }
}

/// Returns {files, bytes}.
Dict write_manifest(const Place& place) {
    const std::string path = join_path(place.record_dir(), "manifest.jsonl");
    const Descriptor file = open_file(path, O_WRONLY | O_CREAT | O_TRUNC);
    std::string lines;
    std::int64_t files = 0, bytes = 0;
    describe_files(place.install_dir, [&](Value entry) {
        if (entry["type"] == "file") {
            entry.set("sha256", digest_of_file(join_path(place.install_dir, entry["path"].as_text())));
            ++files;
            bytes += entry["size"].as_integer();
        }
        lines += to_json(entry) + "\n";
        if (lines.size() < 65536) return;
        write_all(file.get(), lines, path);
        lines.clear();
    });
    write_all(file.get(), lines, path);
    return {{"files", files}, {"bytes", bytes}};
}

}  // namespace

void describe_files(const std::string& install_dir, const Visit& visit) {
    describe_folder(install_dir, "", visit);
}

void write_record(const Place& place, const Dict& record) {
    make_directories(place.record_dir());
    Dict versioned{{"format", record_format}};
    versioned.update(record);
    versioned.update(write_manifest(place));
    write_file(join_path(place.record_dir(), "sbom.spdx.json"), to_pretty_json(spdx_document(versioned)));
    write_file(join_path(place.record_dir(), "record.json"), to_pretty_json(versioned));
}

std::optional<Value> read_record(const Place& place) {
    const std::string path = join_path(place.record_dir(), "record.json");
    const auto text = try_read_file(path);
    if (!text) return std::nullopt;
    Value record;
    if (const auto damage = catch_error([&] { record = parse_json(*text); })) {
        throw Error::failure("the record " + path + " is damaged: " + damage->message);
    }
    if (record["format"] != record_format) {
        throw Error::failure("the record " + path + " has format " + to_json(record["format"]) +
                             ", which needs a newer release");
    }
    return record;
}

void compress_file(const std::string& from, const std::string& to) {
    // A low level, since a log can run to gigabytes.
    std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzopen(to.c_str(), "ab3e"), gzclose);
    if (!file) throw Error::from_errno("write " + to, errno);
    read_chunks(from, [&](std::string_view chunk) {
        if (gzwrite(file.get(), chunk.data(), static_cast<unsigned>(chunk.size())) <= 0)
            throw Error::from_errno("write " + to, errno);
    });
    if (gzclose(file.release()) != Z_OK) throw Error::from_errno("write " + to, errno);
}

}  // namespace blocksmith::store
