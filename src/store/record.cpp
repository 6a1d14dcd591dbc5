#include "store/record.hpp"

#include "store/linked_installs.hpp"
#include "store/manifest.hpp"
#include "store/spdx.hpp"
#include "system/error.hpp"
#include "system/files.hpp"

#include <blocksmith/json.hpp>

namespace blocksmith::store {
namespace {

std::map<std::string, std::string> files_of(const Place& place, const Dict& record) {
    return {{join_path(place.record_dir(), "record.json"), to_pretty_json(record)},
            {join_path(place.record_dir(), "sbom.spdx.json"), to_pretty_json(spdx_document(record))}};
}

}  // namespace

void write_record(const Place& place, const Dict& record) {
    make_directories(place.record_dir());
    Dict whole{{"format", record_format}};
    whole.update(record);
    whole.set("folder", place.install_dir.substr(place.software_path.size() + 1));
    whole.set("linked_installs", linked_installs(place));
    whole.update(write_manifest(place));
    for (const auto& [path, text] : files_of(place, whole)) write_file(path, text);
}

void replace_record(const Place& place, const Dict& record) {
    for (const auto& [path, text] : files_of(place, record)) write_file_atomically(path, text);
}

std::optional<Value> read_record(const Place& place) {
    const std::string path = join_path(place.record_dir(), "record.json");
    const auto text = try_read_file(path);
    if (!text) return std::nullopt;
    Value record;
    if (const auto damage = catch_error([&] { record = parse_json(*text); })) {
        throw Error::failure("the record " + path + " is damaged: " + damage->message);
    }
    if (!record.is_dict() || !record["format"].is_integer())
        throw Error::failure("the record " + path + " is damaged: it has no format");
    if (record["format"] != record_format) {
        throw Error::failure("the record " + path + " has format " + to_json(record["format"]) +
                             ", which needs a newer release");
    }
    return record;
}

}  // namespace blocksmith::store
