#include "forge/contents.hpp"

#include "system/files.hpp"
#include "system/lists.hpp"
#include "system/pattern.hpp"

#include <algorithm>
#include <set>

namespace blocksmith::forge {
namespace {

bool has(const Strings& sorted, const std::string& file) {
    return std::ranges::binary_search(sorted, file);
}

bool is_source(std::string_view file) {
    return file.ends_with(".cpp") || file.ends_with(".cc");
}

std::string stem_of(const std::string& file) {
    const std::string name = base_name(file);
    return name.substr(0, name.rfind('.'));
}

std::string text_of(const std::string& path) {
    return is_file(path) ? try_read_file(path).value_or("") : "";
}

bool is_python_easyblock(const std::string& file) {
    return file.ends_with(".py") && contains(to_lower(file), "easyblocks/") && base_name(file) != "__init__.py";
}

bool is_plugin(const std::string& path) {
    return path.ends_with(".so") || (is_source(path) && contains(text_of(path), "BLOCKSMITH_PLUGIN"));
}

/// The file, what it includes with quotes, and the sources of those headers.
void add_parts(const std::string& path, Strings& parts) {
    static const Pattern include(R"re(^\s*#\s*include\s*"([^"]+)")re");
    if (contains(parts, path) || !is_file(path)) return;
    parts.push_back(path);
    for (const Match& match : include.search_all(text_of(path))) {
        const std::string header = absolute_path(join_path(parent_path(path), match[1]));
        add_parts(header, parts);
        const std::string source = join_path(parent_path(header), stem_of(header) + ".cpp");
        if (!is_plugin(source)) add_parts(source, parts);
    }
}

Strings parts_of(const Tree& tree, const std::string& file) {
    Strings parts;
    add_parts(join_path(tree.folder, file), parts);
    std::erase_if(parts, [&](const std::string& part) { return !is_within(part, tree.folder); });
    for (std::string& part : parts) part.erase(0, tree.folder.size() + 1);
    return parts;
}

/// One file is one plugin, so one that needs further sources gets a file that includes them all.
std::string loadable(const Tree& tree, const std::string& file) {
    std::string unit;
    Strings sources = is_source(file) ? parts_of(tree, file) : Strings();
    std::erase_if(sources, [&](const std::string& part) {
        return !is_source(part) || (part != file && contains(text_of(join_path(tree.folder, file)), base_name(part)));
    });
    if (sources.size() < 2) return join_path(tree.folder, file);
    for (const std::string& source : sources) unit += "#include \"" + join_path(tree.folder, source) + "\"\n";
    std::string path = join_path(tree.folder + "/.whole", file);
    make_directories(parent_path(path));
    if (text_of(path) != unit) write_file_atomically(path, unit);
    return path;
}

bool is_edited(const Revision& revision, const std::string& file) {
    if (has(revision.changed, file)) return true;
    const Strings parts = is_source(file) ? parts_of(revision.head, file) : Strings();
    return std::ranges::any_of(parts, [&](const std::string& part) { return has(revision.changed, part); });
}

Strings with_role(const Tree& tree, Role role) {
    Strings files = tree.files;
    std::erase_if(files, [&](const std::string& file) { return role_of(tree.folder, file) != role; });
    return files;
}

/// Above NAME/ or n/NAME/, if it lies in such folders.
std::string root_of(const std::string& recipe, const Tree& tree) {
    std::string root = parent_path(recipe);
    const std::string name = base_name(root);
    if (root == tree.folder || !base_name(recipe).starts_with(name + "-")) return root;
    root = parent_path(root);
    return root != tree.folder && base_name(root).size() == 1 ? parent_path(root) : root;
}

/// Those in its folder, or in the nearest above that has any, which name it. Templates may hide a patch's name.
Strings users_of(const std::string& file, const Tree& tree, const Strings& recipes) {
    Strings nearby;
    for (std::string folder = parent_path(join_path(tree.folder, file));
         nearby.empty() && is_within(folder, tree.folder); folder = parent_path(folder)) {
        std::ranges::copy_if(recipes, std::back_inserter(nearby),
                             [&](const std::string& recipe) { return parent_path(recipe) == folder; });
    }
    Strings users = nearby;
    std::erase_if(users, [&](const std::string& recipe) { return !contains(text_of(recipe), base_name(file)); });
    static const Pattern needed(R"((\.(patch|diff|tgz|zip|tar\.\w+)|(\A|/)checksums\.json)\z)");
    return users.empty() && needed.found_in(file) ? nearby : users;
}

/// What a setting names, with folders and patterns opened.
Strings files_at(const std::string& place, Role role = Role::other) {
    if (!is_directory(place)) return path_exists(place) ? Strings{place} : glob_paths("", place);
    Strings files = glob_paths(place, "*");
    std::erase_if(files, [&](const std::string& file) {
        if (file.ends_with(".py")) return role != Role::easyblock;
        return !to_lower(file).ends_with(".toml") && !file.ends_with(".so") && !is_source(file);
    });
    return files;
}

/// `taken` are the names of files that need not come from the tree unless they are edited; without it none does.
Strings overlay(const Strings& places, Role role, const Revision& revision, const Tree& tree,
                std::optional<Strings> taken) {
    Strings replaced;
    for (const Tree* side : {&revision.head, &revision.base}) {
        for (const std::string& file : with_role(*side, role)) {
            if (is_edited(revision, file)) replaced.push_back(stem_of(file));
        }
    }
    Strings result;
    for (const std::string& place : places) {
        // A change gives no Python hooks, so none of its files takes their place.
        const bool is_python_hooks = role == Role::hook && place.ends_with(".py");
        Strings files = is_python_hooks ? Strings() : files_at(place, role);
        const bool loses_some =
            std::erase_if(files, [&](const std::string& file) { return contains(replaced, stem_of(file)); }) > 0;
        append(result, loses_some ? files : Strings{place});
        for (const std::string& file : files) {
            if (taken) taken->push_back(stem_of(file));
        }
    }
    for (const std::string& file : with_role(tree, role)) {
        // One in Python would send its packages to EasyBuild, which the site has to ask for.
        const bool is_lacking = taken && !is_python_easyblock(file) && !contains(*taken, stem_of(file)) &&
                                !contains(*taken, base_name(parent_path(file)) + "/");
        if (is_lacking || is_edited(revision, file)) result.push_back(loadable(tree, file));
    }
    return result;
}

}  // namespace

Role role_of(const std::string& folder, const std::string& file) {
    static const Pattern aside(R"((\A|/)(\.[^/]*|__archive__)/|\A(tests?|docs|examples)/|(\A|/)hooks/examples/)");
    static const Pattern rules(R"(^\s*\[\[\s*(rule|script)\s*\]\]|\A(\s*#.*\n)*\s*disable\s*=)");
    static const Pattern first_key(R"(^\s*(?:(name)\s*=|\[\[?[\w.-]+\]\]?\s*$))");
    static const Pattern recipe_key(R"(^\s*(version|toolchain|homepage)\s*=)");
    if (aside.found_in(file)) return Role::other;
    if (to_lower(file).ends_with(".eb")) return Role::recipe;
    if (is_python_easyblock(file)) return Role::easyblock;
    const std::string path = join_path(folder, file);
    if (is_plugin(path)) return base_name(parent_path(file)) == "hooks" ? Role::hook : Role::easyblock;
    if (!to_lower(file).ends_with(".toml")) return Role::other;
    const std::string text = text_of(path);
    const auto key = first_key.search(text);
    if (key && !(*key)[1].empty() && recipe_key.found_in(text)) return Role::recipe;
    return base_name(parent_path(file)) == "hooks" || rules.found_in(text) ? Role::hook : Role::other;
}

Strings recipes_in(const Tree& tree) {
    Strings files = with_role(tree, Role::recipe);
    for (std::string& file : files) file = join_path(tree.folder, file);
    return files;
}

Strings edited_recipes(const Revision& revision) {
    const Tree& head = revision.head;
    const Strings recipes = recipes_in(head);
    std::set<std::string> edited;
    for (const std::string& file : revision.changed) {
        const Role role = role_of(has(head.files, file) ? head.folder : revision.base.folder, file);
        if (role == Role::recipe && has(head.files, file)) edited.insert(join_path(head.folder, file));
        if (role != Role::other) continue;
        for (std::string& recipe : users_of(file, head, recipes)) edited.insert(std::move(recipe));
    }
    return {edited.begin(), edited.end()};
}

Strings edited_easyblocks(const Revision& revision, const Tree& tree) {
    Strings plugins;
    for (const std::string& file : with_role(tree, Role::easyblock)) {
        if (is_edited(revision, file)) plugins.push_back(loadable(tree, file));
    }
    return plugins;
}

bool edits_hooks(const Revision& revision) {
    return std::ranges::any_of(revision.changed, [&](const std::string& file) {
        return role_of(has(revision.head.files, file) ? revision.head.folder : revision.base.folder, file) ==
                   Role::hook ||
               base_name(parent_path(file)) == "hooks";
    });
}

Strings unused_files(const Revision& revision) {
    const Tree& head = revision.head;
    const Strings recipes = recipes_in(head);
    Strings parts;
    for (const std::string& plugin : with_role(head, Role::easyblock)) append(parts, parts_of(head, plugin));
    // Python there is either the script of a rule, or hooks for EasyBuild, which are not taken.
    const auto serves_hooks = [&](const std::string& file) {
        if (base_name(parent_path(file)) != "hooks") return false;
        const auto names_it = [&](const std::string& rules) {
            return contains(text_of(join_path(head.folder, rules)), base_name(file));
        };
        return !file.ends_with(".py") || std::ranges::any_of(with_role(head, Role::hook), names_it);
    };
    Strings files = revision.changed;
    std::erase_if(files, [&](const std::string& file) {
        return !has(head.files, file) || role_of(head.folder, file) != Role::other || contains(parts, file) ||
               serves_hooks(file) || !users_of(file, head, recipes).empty();
    });
    return files;
}

Settings with_tree(Settings settings, const Installation& installation, const Revision& revision, const Tree& tree) {
    std::set<std::string> roots;
    for (const std::string& recipe : recipes_in(tree)) roots.insert(root_of(recipe, tree));
    Strings hooks, plugins;
    for (const std::string& file : files_at(installation.data("hooks"))) hooks.push_back(stem_of(file));
    // Each of our own plugins is built from the folder of its name.
    for (const std::string& file : files_at(installation.plugins())) plugins.push_back(stem_of(file) + "/");
    settings.set(setting::hooks, overlay(settings[setting::hooks], Role::hook, revision, tree, hooks));
    settings.set(setting::include_easyblocks,
                 overlay(settings[setting::include_easyblocks], Role::easyblock, revision, tree, plugins));
    settings.prepend_robot_paths({roots.begin(), roots.end()});
    return settings;
}

Settings with_edited_easyblocks(Settings settings, const Revision& revision, const Tree& tree) {
    settings.set(setting::include_easyblocks,
                 overlay(settings[setting::include_easyblocks], Role::easyblock, revision, tree, {}));
    return settings;
}

std::optional<std::string> in_base(const Revision& revision, const std::string& path) {
    if (!is_within(path, revision.head.folder)) return path;
    const std::string file = path.substr(revision.head.folder.size() + 1);
    if (has(revision.base.files, file)) return join_path(revision.base.folder, file);
    for (const std::string& moved : revision.changed) {
        if (stem_of(moved) == stem_of(file) && has(revision.base.files, moved) &&
            role_of(revision.base.folder, moved) == Role::recipe)
            return join_path(revision.base.folder, moved);
    }
    return std::nullopt;
}

}  // namespace blocksmith::forge
