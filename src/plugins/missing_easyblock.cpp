#include "plugins/missing_easyblock.hpp"

#include "plugins/registry.hpp"
#include "system/error.hpp"
#include "system/files.hpp"
#include "system/pattern.hpp"

#include <algorithm>

namespace blocksmith::plugins {
namespace {

bool answers_to(const Block& block, const std::string& name) {
    return block.name == name || contains(block.aliases, name);
}

}  // namespace

Dict python_easyblocks(const Strings& places) {
    Dict classes;
    for (const std::string& file : find_python_files(places)) {
        for (const Match& match : Pattern(R"(^class\s+(\w+)\s*[(:])").search_all(read_file(file)))
            classes.set(match[1], file);
    }
    return classes;
}

std::optional<Lack> lack_of(const Wanted& wanted, const Catalog& catalog, const Dict& python) {
    const auto& blocks = catalog.blocks();
    std::string name = wanted.easyblock.empty() ? easybuild_class_name(wanted.software) : wanted.easyblock;
    const auto has_name = [&](const Block& block) { return answers_to(block, name); };
    if (wanted.easyblock.empty() && !wanted.default_easyblock.empty() && !python.contains(name) &&
        std::ranges::none_of(blocks, has_name))
        name = wanted.default_easyblock;
    if (python.contains(name)) return Lack{name, python[name].as_text()};

    Lineage lineage;
    if (catch_error([&] { lineage = catalog.lineage(catalog.named(name, wanted.version), wanted.version); })) {
        // Plugins that overlap or extend nothing are mistakes, and are reported as such.
        const auto serves = [&](const Block& block) { return has_name(block) && block.range.contains(wanted.version); };
        if (std::ranges::none_of(blocks, serves)) return Lack{name, ""};
    }
    for (const Block* block : lineage) {
        for (const auto& [own, file] : python) {
            if (answers_to(*block, own)) return Lack{own, file.as_text()};
        }
    }
    return std::nullopt;
}

}  // namespace blocksmith::plugins
