#include "resolve/tries.hpp"

#include "document/text_file.hpp"
#include "recipe/python/trust.hpp"
#include "resolve/toolchain_change.hpp"
#include "system/digest.hpp"
#include "system/files.hpp"
#include "system/lists.hpp"

#include <set>

namespace blocksmith::resolve {
namespace {

using recipe::RecipeText;

/// What try-THING, try-THING-name and try-THING-version make of a name and a version.
recipe::ToolchainName tried_pair(const Settings& settings, SettingKey thing, SettingKey name, SettingKey version,
                                 recipe::ToolchainName pair) {
    if (const Strings both = settings.value(thing).texts(); !both.empty()) {
        if (both.size() != 2) throw Error::input("--" + thing->name + " must be NAME,VERSION");
        pair = {both[0], both[1]};
    }
    if (settings.has(name)) pair.name = settings.value(name).as_text();
    if (settings.has(version)) pair.version = settings.value(version).as_text();
    return pair;
}

// With a comma it is a list, in which an empty item stands for what the recipe has.
Value amended(const std::string& text, const Value& old) {
    if (old.is_list() || (contains(text, ",") && !old.is_text())) {
        List items;
        for (const std::string& item : split(text, ',')) append(items, item.empty() ? old.items() : List{item});
        return items;
    }
    if (old.is_text()) return text;
    if (text == "True" || text == "False") return text == "True";
    const auto number = parse_integer(text);
    return number ? Value(*number) : Value(text);
}

class Copier {
public:
    Copier(const Resolver& resolver, const Settings& settings) : resolver_(resolver), settings_(settings) {}

    void add_named(const std::string& file) {
        const recipe::Recipe original = recipe::read_recipe(file, resolver_.options().read);
        const Package package = resolver_.resolve(original);
        RecipeText text(read_text_file(file), file);
        const recipe::ToolchainName toolchain = tried_toolchain(settings_, package.toolchain);
        if (toolchain.text() != package.toolchain.text()) {
            const ToolchainChange change(resolver_, package.toolchain, toolchain);
            text = change.moved(text, file, package.toolchain);
            add_dependencies(package, change);
        }
        const recipe::ToolchainName software =
            tried_pair(settings_, setting::try_software, setting::try_software_name, setting::try_software_version,
                       {package.name, package.version});
        if (software.name != package.name) text.set("name", software.name);
        if (software.version != package.version) text.set("version", software.version);
        // They are those of other files now.
        if (software.text() != package.name + "/" + package.version &&
            recipe::core::checksums(original.parameters).truthy())
            text.set("checksums", List());
        for (const std::string& amendment : settings_[setting::try_amend]) {
            const std::size_t sign = amendment.find('=');
            const std::string name = amendment.substr(0, sign);
            if (sign == std::string::npos || !is_variable_name(name))
                throw Error::input("--try-amend must be PARAMETER=VALUE, not '" + amendment + "'");
            text.set(name, amended(amendment.substr(sign + 1), original.parameters[name]));
        }
        named_.push_back(add(text, file, ""));
    }

    Tried write(const std::string& cache) const {
        std::string all;
        for (const auto& [name, bytes] : copies_) all.append(name).append(1, '\0').append(bytes).append(1, '\0');
        const std::string digest = sha256_of_text(all);
        const std::string folder =
            has_forge_file_ ? recipe::forge_directory(cache, digest) : join_path(cache, digest.substr(0, 16));
        for (const auto& [name, bytes] : copies_) {
            if (try_read_file(join_path(folder, name)) != bytes) write_file_atomically(join_path(folder, name), bytes);
        }
        Tried tried{{}, join_path(folder, "dependencies"), Strings(folders_.begin(), folders_.end())};
        for (const std::string& name : named_) tried.recipes.push_back(join_path(folder, name));
        return tried;
    }

private:
    void add_dependencies(const Package& package, const ToolchainChange& change) {
        for (const Dependencies* list : {&package.build_dependencies, &package.dependencies}) {
            for (const Dependency& dependency : *list) {
                if (!change.must_move(dependency) || !seen_.insert(dependency.file).second) continue;
                const RecipeText text(read_text_file(dependency.file), dependency.file);
                add(change.moved(text, dependency.file, dependency.toolchain), dependency.file, "dependencies/");
                add_dependencies(*resolver_.package_of(dependency), change);
            }
        }
    }

    std::string add(const RecipeText& text, const std::string& file, const std::string& subfolder) {
        const Package package = resolver_.resolve(recipe::parse_recipe(text.bytes(), file, resolver_.options().read));
        std::string name =
            subfolder + replace_all(package.install_subdir, "/", "-") + (recipe::is_toml_file(file) ? ".toml" : ".eb");
        copies_[name] = text.bytes();
        has_forge_file_ = has_forge_file_ || recipe::is_from_forge(file);
        folders_.insert(parent_path(absolute_path(file)));
        return name;
    }

    const Resolver& resolver_;
    const Settings& settings_;
    std::map<std::string, std::string> copies_;
    Strings named_;
    std::set<std::string> seen_;
    std::set<std::string> folders_;
    bool has_forge_file_ = false;  ///< its copy must get no more than it does
};

}  // namespace

recipe::ToolchainName tried_toolchain(const Settings& settings, const recipe::ToolchainName& toolchain) {
    return tried_pair(settings, setting::try_toolchain, setting::try_toolchain_name, setting::try_toolchain_version,
                      toolchain);
}

Tried try_recipes(const Resolver& resolver, const Strings& files, const Settings& settings, const std::string& cache) {
    Copier copier(resolver, settings);
    for (const std::string& file : files) copier.add_named(file);
    return copier.write(cache);
}

}  // namespace blocksmith::resolve
