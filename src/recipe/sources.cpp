#include "recipe/sources.hpp"

#include "document/text_file.hpp"
#include "recipe/recipe.hpp"
#include "system/files.hpp"
#include "system/url_pattern.hpp"

#include <algorithm>
#include <blocksmith/json.hpp>

namespace blocksmith::recipe {
namespace {

bool is_alternatives(const Value& checksum) {
    return checksum.is_dict() && checksum.as_dict().size() == 1 && checksum["any"].is_list();
}

/// Replaces each table by file name with the file's entry.
Value narrow_checksum(const Value& checksum, const std::string& file) {
    if (is_alternatives(checksum)) return Dict{{"any", narrow_checksum(checksum["any"], file)}};
    if (checksum.is_list()) {
        List items;
        for (const Value& item : checksum.as_list()) items.push_back(narrow_checksum(item, file));
        return items;
    }
    if (!checksum.is_dict()) return checksum;
    const Value* entry = checksum.as_dict().find(file);
    if (!entry) entry = checksum.as_dict().find(base_name(file));
    if (entry) return *entry;
    throw Error::input("the checksum in the place of '" + file + "' is for " + join(checksum.as_dict().keys(), ", "))
        .with_suggestion("list the checksums in the order of the sources, then the patches");
}

Value checksum_of(const Dict& parameters, std::size_t index, const std::string& file, const Dict& json_checksums) {
    const Value& checksums = core::checksums(parameters);
    Value checksum;
    if (checksums.is_dict()) {
        checksum = checksums[file];
    } else if (index < checksums.items().size()) {
        checksum = narrow_checksum(checksums.items()[index], file);
    }
    return checksum.is_none() ? json_checksums[file] : checksum;
}

/// A folder is a URL, or [URL, what follows the file name].
void add_folders(Strings& urls, const Value& folders) {
    for (const Value& folder : folders.items()) {
        Strings parts = folder.texts();
        if (parts.size() > 1) {
            if (parts[0].ends_with('/')) parts[0].pop_back();
            parts.emplace(parts.begin() + 1, file_name_in_url);
        }
        urls.push_back(join(parts, "/"));
    }
}

const List& listed_sources(const Dict& parameters) {
    return (core::sources(parameters).truthy() ? core::sources : core::data_sources)(parameters).items();
}

}  // namespace

Dict read_checksums_json(const std::string& recipe_file) {
    const std::string path = join_path(parent_path(absolute_path(recipe_file)), "checksums.json");
    if (!path_exists(path)) return {};
    const std::string text = read_text_file(path);
    Dict checksums;
    const auto failure = catch_error([&] {
        const Value table = parse_json(text);
        if (!table.is_dict()) throw Error::input("it must be a table from file names to checksums");
        Strings files = table.as_dict().keys();
        std::ranges::sort(files);
        for (std::size_t index = 1; index < files.size(); ++index) {
            if (files[index] == files[index - 1]) throw Error::input("the file '" + files[index] + "' comes twice");
        }
        checksums = core::checksums(canonical_parameters({{"checksums", table}})).entries();
    });
    if (failure) throw Error::input(failure->message, {path});
    return checksums;
}

std::vector<Source> sources_of(const Dict& parameters, const Dict& json_checksums) {
    std::vector<Source> sources;
    for (const Value& item : listed_sources(parameters)) {
        Source source{.filename = file_name_of(item),
                      .download_filename = item["download_filename"].text_or(),
                      .extract_cmd = item["extract_cmd"].text_or(),
                      .git_config = item["git_config"],
                      .alt_location = item["alt_location"].text_or()};
        add_folders(source.source_urls, item["source_urls"]);
        add_folders(source.source_urls, core::source_urls(parameters));
        source.checksum = checksum_of(parameters, sources.size(), source.filename, json_checksums);
        sources.push_back(std::move(source));
    }
    return sources;
}

std::vector<Patch> patches_of(const Dict& parameters, const Dict& json_checksums) {
    std::vector<Patch> patches;
    std::size_t index = listed_sources(parameters).size();
    for (const bool after_install : {false, true}) {
        for (const Value& item : (after_install ? core::postinstallpatches : core::patches)(parameters).items()) {
            Patch patch{.filename = file_name_of(item),
                        .sourcepath = item["sourcepath"].text_or(),
                        .opts = item["opts"].text_or(),
                        .alt_location = item["alt_location"].text_or(),
                        .after_install = after_install};
            if (!item["level"].is_none()) patch.level = static_cast<int>(item["level"].as_integer());
            if (!item["copy"].is_none()) patch.copy = item["copy"].as_text();
            add_folders(patch.source_urls, core::source_urls(parameters));
            patch.checksum = checksum_of(parameters, index++, patch.filename, json_checksums);
            patches.push_back(std::move(patch));
        }
    }
    return patches;
}

const std::string& file_name_of(const Value& item) {
    if (item.is_text()) return item.as_text();
    return item[item["filename"].is_none() ? "name" : "filename"].as_text();
}

}  // namespace blocksmith::recipe
