#include "store/record.hpp"

#include "store/manifest.hpp"
#include "system/error.hpp"
#include "system/files.hpp"

#include <blocksmith/json.hpp>

namespace blocksmith::store {
namespace {

std::map<std::string, std::string> files_of(const std::string& directory, const Record& record) {
    return {{join_path(directory, "record.json"), to_pretty_json(encode(record))},
            {join_path(directory, "sbom.spdx.json"), to_pretty_json(spdx_document(record))}};
}

template <class Fields>
std::optional<Fields> read_as(const Place& place) {
    const std::string path = join_path(place.record_dir(), "record.json");
    const auto text = try_read_file(path);
    if (!text) return std::nullopt;
    std::optional<Fields> record;
    Value format;
    const auto damage = catch_error([&] {
        const Value value = parse_json(*text);
        format = value["format"];
        if (!format.is_integer()) throw Error::failure("it has no format");
        if (format == record_format) record = decode<Fields>(value);
    });
    if (damage) throw Error::failure("the record " + path + " is damaged: " + damage->message);
    if (record) return record;
    throw Error::failure("the record " + path + " has format " + to_json(format) + ", which needs a newer release");
}

}  // namespace

void write_record(const Place& place, Record record) {
    write_record_to(place.record_dir(), place, std::move(record));
}

Record write_record_to(const std::string& directory, const Place& place, Record record) {
    make_directories(directory);
    record.folder = place.install_dir.substr(place.software_path.size() + 1);
    record.linked_installs = linked_installs(place);
    const ManifestTotals totals = write_manifest(place, directory);
    record.files = totals.files;
    record.bytes = totals.bytes;
    for (const auto& [path, text] : files_of(directory, record)) write_file(path, text);
    return record;
}

void replace_record(const Place& place, const Record& record) {
    for (const auto& [path, text] : files_of(place.record_dir(), record)) write_file_atomically(path, text);
}

std::optional<Record> read_record(const Place& place) {
    return read_as<Record>(place);
}

std::optional<RecordSummary> read_summary(const Place& place) {
    return read_as<RecordSummary>(place);
}

Strings recorded_modulefiles(const Place& place) {
    Strings files;
    catch_error([&] { files = read_summary(place).value_or(RecordSummary()).modulefiles; });
    return files;
}

std::optional<needs::Needs> recorded_needs(const Place& place) {
    std::optional<needs::Needs> needs;
    catch_error([&] { needs = read_record(place).value_or(Record()).needs; });
    return needs;
}

}  // namespace blocksmith::store
