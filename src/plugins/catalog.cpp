#include "plugins/catalog.hpp"

#include "system/error.hpp"
#include "system/steps.hpp"

#include <blocksmith/text.hpp>

#include <algorithm>
#include <functional>

namespace blocksmith::plugins {
namespace {

void check_steps_and_types(const Block& block) {
    static const Strings steps = steps_with(&StepTraits::is_handled);
    static const Strings types{"text", "bool", "integer", "list", "texts", "table", "any"};
    for (const std::string& step : block.steps) {
        if (!contains(steps, step)) {
            throw Error::failure("there is no step '" + step + "'; the steps are " + join(steps, ", "));
        }
        if (std::ranges::count(block.steps, step) > 1) {
            throw Error::failure("the step '" + step + "' is declared twice");
        }
    }
    for (const ParameterDeclaration& parameter : block.parameters) {
        for (const std::string& type : split(parameter.type, '|')) {
            if (contains(types, type)) continue;
            throw Error::failure("the parameter '" + parameter.name + "' has the unknown type '" + type + "'");
        }
    }
}

void declaring(const std::string& name, const std::string& plugin, const std::function<void()>& work) {
    if (const auto problem = catch_error(work))
        throw Error::input("easyblock " + name + ": " + problem->message, {plugin});
}

Error listing(Error error, const Lineage& blocks) {
    for (const Block* block : blocks) error.context.push_back(block->label() + " in " + block->plugin);
    return error;
}

const Block& choose(const Lineage& named, const std::string& version) {
    Lineage fitting = named;
    std::erase_if(fitting, [&](const Block* block) { return !block->range.contains(version); });
    const std::string& name = named.front()->name;
    if (fitting.empty()) throw listing(Error::input("no easyblock " + name + " serves version " + version), named);
    if (std::ranges::any_of(fitting, &Block::site)) std::erase_if(fitting, std::not_fn(&Block::site));
    for (const Block* block : fitting) {
        const auto is_wider = [&](const Block* other) {
            return other == block || (other->range.contains(block->range) && !block->range.contains(other->range));
        };
        if (std::ranges::all_of(fitting, is_wider)) return *block;
    }
    throw listing(
        Error::input("several easyblocks " + name + " serve version " + version + ", and their ranges overlap"),
        fitting)
        .with_suggestion("one range must lie inside the others, or the ranges must be apart");
}

}  // namespace

std::string easybuild_class_name(const std::string& software) {
    std::string name = replace_all(software, "_", "_underscore_");
    for (const auto& [sign, word] : {std::pair{"-", "_minus_"}, {"+", "_plus_"}, {".", "_period_"}, {" ", "_space_"}}) {
        name = replace_all(name, sign, word);
    }
    return "EB_" + name;
}

std::string Block::label() const {
    return join_words({name, range.text()});
}

void Catalog::add(const std::vector<EasyblockDeclaration>& easyblocks, const std::string& plugin, bool from_site,
                  std::size_t library, bool is_complete) {
    std::size_t index = 0;
    for (const EasyblockDeclaration& declared : easyblocks) {
        declaring(declared.name, plugin, [&] {
            Block block{declared, VersionRange(declared.versions), plugin, from_site, is_complete, library, index++};
            block.versions = block.range.text().empty() ? "*" : block.range.text();
            check_steps_and_types(block);
            if (!block.generic) block.aliases.insert(block.aliases.begin(), easybuild_class_name(block.name));
            blocks_.push_back(std::move(block));
        });
    }
}

void Catalog::complete(std::vector<EasyblockDeclaration> easyblocks, std::size_t library) {
    for (Block& block : blocks_) {
        if (block.library != library) continue;
        if (block.index >= easyblocks.size() || easyblocks[block.index].name != block.name)
            throw Error::input("this plugin was replaced while Blocksmith was running", {block.plugin});
        EasyblockDeclaration& declared = easyblocks[block.index];
        block.summary = std::move(declared.summary);
        block.steps = std::move(declared.steps);
        block.decisions = std::move(declared.decisions);
        block.parameters = std::move(declared.parameters);
        declaring(block.name, block.plugin, [&] { check_steps_and_types(block); });
        block.is_complete = true;
    }
}

Catalog Catalog::from_value(const Value& blocks) {
    Catalog catalog;
    for (Block& block : decode<std::vector<Block>>(blocks)) {
        block.range = VersionRange(block.versions);
        catalog.blocks_.push_back(std::move(block));
    }
    return catalog;
}

Lineage Catalog::candidates(const std::string& name) const {
    // An alias stands for the name, so it reaches a site's block that does not repeat it.
    std::vector<std::string_view> names{name};
    for (const Block& block : blocks_) {
        if (std::ranges::find(block.aliases, name) != block.aliases.end()) names.emplace_back(block.name);
    }
    Lineage found;
    for (const Block& block : blocks_) {
        if (std::ranges::find(names, block.name) != names.end()) found.push_back(&block);
    }
    return found;
}

const Block& Catalog::named(const std::string& name, const std::string& version) const {
    if (const Lineage found = candidates(name); !found.empty()) return choose(found, version);
    Strings names;
    for (const Block& block : blocks_) names.push_back(block.name);
    const std::string nearest = name.starts_with("EB_") ? "" : did_you_mean(name, names);
    throw Error::input("there is no easyblock " + name)
        .with_suggestion(nearest.empty() ? "'blocksmith easyblocks' lists them, and --include-easyblocks adds yours"
                                         : nearest);
}

const Block* Catalog::for_software(const std::string& software, const std::string& version) const {
    Lineage found = candidates(easybuild_class_name(software));
    std::erase_if(found, [](const Block* block) { return block->generic; });
    return found.empty() ? nullptr : &choose(found, version);
}

void Catalog::add_ancestors(Lineage& path, const std::string& version, Lineage& lineage) const {
    const Block& block = *path.back();
    std::erase(lineage, &block);  // a parent that two blocks share comes after both
    lineage.push_back(&block);
    for (const std::string& parent : block.extends) {
        Lineage found = candidates(parent);
        const bool exists = !found.empty();
        std::erase_if(found, [&](const Block* other) { return std::ranges::count(path, other) > 0; });
        if (found.empty()) {
            const char* problem = !exists                ? ", which does not exist"
                                  : parent == block.name ? ", but no other has that name"
                                                         : ", which extends it in turn";
            throw Error::input("easyblock " + block.label() + " extends " + parent + problem, {block.plugin});
        }
        path.push_back(&choose(found, version));
        add_ancestors(path, version, lineage);
        path.pop_back();
    }
}

Lineage Catalog::lineage(const Block& block, const std::string& version) const {
    Lineage path{&block}, lineage;
    add_ancestors(path, version, lineage);
    return lineage;
}

}  // namespace blocksmith::plugins
