#include "recipe/checksum_editing.hpp"

#include "document/text_file.hpp"
#include "system/pattern.hpp"

#include <blocksmith/json.hpp>

#include <algorithm>

namespace blocksmith::recipe {
namespace {

const Value& checksums_of(const Dict& parameters, const RecipeText::Part& part) {
    return part.list.empty() ? core::checksums(parameters)
                             : core::checksums(parameters[part.list].items().at(part.index));
}

bool holds(const Value& checksums, const Digests& digests) {
    if (!checksums.is_list() || checksums.items().size() != digests.files.size()) return false;
    return std::equal(digests.files.begin(), digests.files.end(), checksums.items().begin(),
                      [](const auto& file, const Value& item) { return contains(to_json(item), file.second); });
}

std::string item_for(const RecipeText& text, const Strings& old_items, const std::string& name,
                     const std::string& digest, bool is_alone) {
    static const Pattern alternatives(R"(\A\{\s*any\b)");
    const Pattern keyed("(['\"]" + Pattern::escape(name) + R"(['"]\s*[:=]\s*['"])[0-9a-fA-F]*(?=['"]))");
    for (const std::string& item : old_items) {
        const bool is_table = item.starts_with('{') && !alternatives.found_in(item);
        if (contains(item, digest) && (!is_table || contains(item, name) || contains(item, "%("))) return item;
        // A table may also serve the files of other architectures.
        if (keyed.found_in(item))
            return keyed.replace_each(item, [&](const Match& match) { return match[1] + digest; });
    }
    if (is_alone) return text.literal(digest);
    return text.literal(Dict{{name, digest}});
}

}  // namespace

Dict without_checksums(Dict parameters) {
    parameters.erase("checksums");
    for (const char* list : {"exts_list", "components"}) {
        Value* children = parameters.find(list);
        if (!children || !children->is_list()) continue;
        for (Value& child : children->as_list()) child.as_dict().erase("checksums");
    }
    return parameters;
}

bool has_checksums(const Dict& parameters) {
    const auto has = [](const List& children) {
        return std::ranges::any_of(children, [](const Value& each) { return core::checksums(each).truthy(); });
    };
    return core::checksums(parameters).truthy() || has(core::exts_list(parameters).items()) ||
           has(core::components(parameters).items());
}

std::string with_checksums(const std::string& bytes, const Recipe& recipe, const std::vector<Digests>& digests,
                           const ReadOptions& options) {
    RecipeText text(bytes, recipe.file);
    for (const Digests& each : digests) {
        if (holds(checksums_of(recipe.parameters, each.part), each)) continue;
        const Strings old_items = text.items(each.part, "checksums");
        Strings items;
        for (const auto& [name, digest] : each.files)
            items.push_back(item_for(text, old_items, name, digest, each.files.size() == 1));
        text.set(each.part, "checksums",
                 items.size() == 1 ? "[" + items.front() + "]" : "[\n    " + join(items, ",\n    ") + ",\n]",
                 {"source_urls", "sources", "data_sources", "patches", "postinstallpatches"});
    }
    Dict edited;
    catch_error(
        [&] { edited = parse_recipe(decode_text(text.bytes(), recipe.file), recipe.file, options).parameters; });
    const auto is_there = [&](const Digests& each) { return holds(checksums_of(edited, each.part), each); };
    if (Value(without_checksums(edited)) == Value(without_checksums(recipe.parameters)) &&
        std::ranges::all_of(digests, is_there))
        return text.bytes();
    Error error =
        Error::input("the checksums cannot be put in without changing more, so the file is as it was", {recipe.file});
    for (const Digests& each : digests) {
        for (const auto& [name, digest] : each.files) error.context.push_back(join({digest, name}, "  "));
    }
    throw Error(error);
}

}  // namespace blocksmith::recipe
