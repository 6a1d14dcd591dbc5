#include "cluster/pins.hpp"

#include "recipe/sources.hpp"
#include "rules/rule.hpp"
#include "system/digest.hpp"
#include "system/files.hpp"
#include "system/pattern.hpp"

#include <set>

namespace blocksmith::cluster {
namespace {

void pin(Digests& digests, const std::string& file) {
    if (is_file(file)) digests[file] = digest_of_file(file);
}

/// `place` is a file, a pattern, or a folder of which the `wanted` files count.
void pin_place(Digests& digests, const std::string& place, const Pattern& wanted) {
    for (const std::string& file : is_directory(place) ? glob_paths(place, "*")
                                   : is_file(place)    ? Strings{place}
                                                       : glob_paths("", place)) {
        if (wanted.found_in(base_name(file))) pin(digests, file);
    }
}

}  // namespace

Strings differences(const Digests& then, const Digests& now) {
    Strings keys;
    for (const auto& [key, digest] : then) {
        if (!now.contains(key) || now.at(key) != digest) keys.push_back(key);
    }
    for (const auto& entry : now) {
        if (!then.contains(entry.first)) keys.push_back(entry.first);
    }
    return keys;
}

Digests present_state(const Digests& files) {
    Digests digests;
    for (const auto& entry : files) pin(digests, entry.first);
    return digests;
}

Digests recipe_files(const resolve::Package& package) {
    const std::string file = absolute_path(package.recipe.file);
    Digests digests;
    pin(digests, file);
    pin(digests, join_path(parent_path(file), "checksums.json"));
    const Dict& parameters = package.recipe.parameters;
    List lists{recipe::core::patches(parameters), recipe::core::postinstallpatches(parameters)};
    for (const List& children :
         {recipe::core::exts_list(parameters).items(), recipe::core::components(parameters).items()}) {
        for (const Value& child : children) lists.push_back(recipe::core::patches(child));
    }
    for (const Value& patches : lists) {
        for (const Value& patch : patches.is_list() ? patches.items() : List()) {
            // What is not found here is left to its checksum.
            catch_error([&] {
                pin(digests,
                    join_path(parent_path(file), recipe::expand_text(recipe::file_name_of(patch), package.templates)));
            });
        }
    }
    return digests;
}

Digests site_files(const Settings& settings) {
    static const Pattern code(R"(\A[^.].*\.(so|cpp|cc|hpp|hh|h|py)\z)"), plugin(R"(\A[^.].*\.(so|cpp|cc|hpp|hh|h)\z)"),
        header(R"(\A[^.].*\.(hpp|hh|h)\z)"), toml(R"((?i)\A[^.].*\.toml\z)"), any(".");
    Digests digests;
    for (const std::string& place : settings[setting::include_easyblocks]) pin_place(digests, place, code);
    for (const std::string& place : settings[setting::hooks]) pin_place(digests, place, plugin);
    std::set<std::string> folders;
    for (const auto& entry : digests) folders.insert(parent_path(entry.first));
    for (const std::string& folder : folders) pin_place(digests, folder, header);
    for (const std::string& folder : settings[setting::toolchain_paths]) {
        pin_place(digests, folder, toml);
        pin_place(digests, join_path(folder, "parts"), toml);
    }
    for (const Strings& places :
         {settings[setting::include_toolchains], settings[setting::include_module_naming_schemes]}) {
        for (const std::string& place : places) pin_place(digests, place, code);
    }
    for (const std::string& place : settings[setting::external_modules_metadata]) pin_place(digests, place, any);
    for (const std::string& place : settings[setting::hooks]) {
        if (place.ends_with(".py")) pin(digests, place);
    }
    for (const auto key : {setting::modules_header, setting::modules_footer}) pin(digests, settings[key]);
    return digests;
}

Digests rule_digests(const rules::Rules& rules) {
    Digests digests;
    for (const rules::Rule& rule : rules.all()) digests.emplace(rule.id, rule.digest());
    return digests;
}

Digests applied_rules(const resolve::Package& package) {
    Digests digests;
    for (const resolve::Effect& effect : package.edits.effects) digests.emplace(effect.rule, effect.digest);
    return digests;
}

}  // namespace blocksmith::cluster
