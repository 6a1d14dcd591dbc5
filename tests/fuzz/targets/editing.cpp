#include "document/text_file.hpp"
#include "fuzz/targets.hpp"
#include "recipe/checksum_editing.hpp"

#include <blocksmith/json.hpp>

namespace blocksmith::fuzz {
namespace {

using namespace recipe;

/// The editor must be safe by itself, whether or not the text is a recipe.
void edit_blindly(const std::string& input, const std::string& file) {
    for (const RecipeText::Part& part : {RecipeText::Part{}, {"exts_list", 0}, {"components", 1}}) {
        accepts(
            [&] {
                RecipeText text(input, file);
                for (const std::string& item : text.items(part, "checksums"))
                    require(contains(input, item), "an item is a piece of the file");
                text.set(part, "checksums", "['edited']", {"sources"});
                require(contains(text.bytes(), "['edited']"), "the new value is in the text");
            },
            file);
    }
}

void add_checksums(const std::string& input, const std::string& file) {
    const std::string digest(64, 'a');
    const Recipe before = parse_recipe(decode_text(input, file), file);
    std::vector<Digests> digests{{{}, {{"a.tar.gz", digest}, {"b.patch", digest}}}};
    if (!before.parameters["exts_list"].items().empty()) digests.push_back({{"exts_list", 0}, {{"c.tar.gz", digest}}});
    const std::string edited = with_checksums(input, before, digests, {});
    const Dict after = parse_recipe(decode_text(edited, "edited"), "edited-" + file).parameters;
    require(contains(to_json(after["checksums"]), digest), "the checksum is there");
    require(to_json(without_checksums(after)) == to_json(without_checksums(before.parameters)), "nothing else changes");
}

}  // namespace

bool editing(const std::string& input) {
    bool understood = false;
    for (const std::string& file : Strings{"a.eb", "a.toml"}) {
        edit_blindly(input, file);
        understood |= accepts([&] { add_checksums(input, file); }, file);
    }
    return understood;
}

}  // namespace blocksmith::fuzz
