#include "resolve/external.hpp"

#include "document/text_file.hpp"
#include "system/files.hpp"

namespace blocksmith::resolve {
namespace {

std::string unquoted(std::string_view text) {
    text = trim_all_spaces(text);
    const bool quoted =
        text.size() >= 2 && (text.front() == '"' || text.front() == '\'') && text.back() == text.front();
    return std::string(quoted ? text.substr(1, text.size() - 2) : text);
}

Strings items_of(std::string_view text, const Position& position) {
    Strings items;
    for (const std::string& item : split(text, ',')) {
        if (!trim_all_spaces(item).empty()) items.push_back(unquoted(item));
        if (!items.empty() && items.back().find_first_of("\"'") != std::string::npos)
            throw Error::input("a quote must enclose one whole item", position).with_suggestion("write a, b");
    }
    return items;
}

void assign(ExternalMetadata& metadata, std::string_view key, std::string_view text, const Position& position) {
    if (key == "name") {
        metadata.names = items_of(text, position);
    } else if (key == "version") {
        metadata.versions = items_of(text, position);
    } else if (key == "prefix") {
        metadata.prefix = unquoted(text);
    } else {
        throw Error::input("unknown key '" + std::string(key) + "'", position)
            .with_suggestion("the keys here are name, version and prefix");
    }
}

}  // namespace

ExternalModules::ExternalModules(const Strings& patterns) {
    for (const std::string& pattern : patterns) {
        const Strings files = is_file(pattern) ? Strings{pattern} : glob_paths(".", pattern);
        if (files.empty()) throw Error::input("--external-modules-metadata names no file with " + pattern);
        for (const std::string& file : files) read(file);
    }
}

void ExternalModules::read(const std::string& file) {
    std::map<std::string, Position> headings;
    ExternalMetadata* current = nullptr;
    Position position{file};
    for (const std::string& whole : split(read_text_file(file), '\n')) {
        ++position.line;
        const std::string_view line = trim_all_spaces(std::string_view(whole).substr(0, whole.find('#')));
        if (line.empty()) continue;
        const std::size_t equals = line.find('=');
        if (line.front() == '[' && line.back() == ']') {
            const std::string module = unquoted(line.substr(1, line.size() - 2));
            current = &modules_[module];
            headings.emplace(module, position);
        } else if (current && equals != std::string_view::npos) {
            assign(*current, trim_all_spaces(line.substr(0, equals)), line.substr(equals + 1), position);
        } else {
            throw Error::input(current ? "expected key = value" : "expected a [module] heading", position);
        }
    }
    for (const auto& [module, place] : headings) {
        const ExternalMetadata& metadata = modules_[module];
        if (!metadata.names.empty() && !metadata.versions.empty() && metadata.names.size() != metadata.versions.size())
            throw Error::input(module + " needs as many versions as names", place);
    }
}

ExternalMetadata ExternalModules::metadata_of(const std::string& module) const {
    ExternalMetadata result;
    for (const std::string& heading : {module, module.substr(0, module.find('/'))}) {
        const auto found = modules_.find(heading);
        if (found == modules_.end()) continue;
        if (result.names.empty()) result.names = found->second.names;
        if (result.versions.empty()) result.versions = found->second.versions;
        if (result.prefix.empty()) result.prefix = found->second.prefix;
    }
    return result;
}

}  // namespace blocksmith::resolve
