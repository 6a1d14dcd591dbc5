#include "plugins/outline.hpp"

#include "system/elf.hpp"
#include "system/error.hpp"

#include <blocksmith/json.hpp>

namespace blocksmith::plugins {
namespace {

struct EasyblockOutline : EasyblockDeclaration {
    BLOCKSMITH_FIELDS(name, sparse(generic), sparse(aliases), sparse(versions), sparse(extends))
};

}  // namespace

std::string outline_of(const PluginManifest& manifest) {
    List easyblocks;
    for (const EasyblockDeclaration& each : manifest.easyblocks) easyblocks.push_back(encode(EasyblockOutline{each}));
    return to_json(Dict{{"easyblocks", std::move(easyblocks)}, {"hooks", encode(manifest.hooks)}});
}

std::optional<PluginManifest> read_outline(const std::string& file) {
    std::optional<PluginManifest> outline;
    // The plugin itself can still be asked.
    if (const auto text = read_elf_section(file, ".blocksmith.outline"))
        catch_error([&] { outline = decode<PluginManifest>(parse_json(*text)); });
    return outline;
}

}  // namespace blocksmith::plugins
