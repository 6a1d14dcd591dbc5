#include "workflow/recipes/kept_recipe.hpp"

#include "document/text_file.hpp"
#include "engine/record/lineage.hpp"
#include "recipe/python/trust.hpp"
#include "system/cache.hpp"
#include "system/digest.hpp"
#include "system/files.hpp"

#include <blocksmith/json.hpp>

#include <algorithm>
#include <map>

namespace blocksmith::workflow {
namespace {

/// What an install has kept.
struct KeptFiles {
    std::string recipe;                          ///< its path; the file may be gone
    std::string digest;                          ///< of its text, as records have it
    std::string original;                        ///< empty if it is not known
    std::map<std::string, std::string> patches;  ///< the bytes, by name
    Dict checksums;                              ///< for a recipe that had them in a checksums.json
};

std::string recipe_digest(const std::string& text) {
    return sha256_of_text(Redactor().redact(text));
}

KeptFiles kept_by_easybuild(const std::string& easyconfig) {
    KeptFiles kept{easyconfig, recipe_digest(read_text_file(easyconfig))};
    for (const std::string& name : engine::patches_beside(easyconfig))
        kept.patches[name] = read_file(join_path(parent_path(easyconfig), name));
    return kept;
}

KeptFiles kept_with_record(const store::Place& place, const store::Record& record) {
    KeptFiles kept{join_path(place.record_dir(), base_name(record.recipe.file)), record.inputs.recipe,
                   record.recipe.file};
    for (const store::RecordedSource& file : record.sources) {
        if (file.verified && std::ranges::count(record.sources, file.name, &store::RecordedSource::name) == 1)
            kept.checksums.set(file.name, file.sha256);
        if (!file.is_patch()) continue;
        const std::string copy = join({place.record_dir(), "patches", file.name}, "/");
        const std::string bytes = try_read_file(is_file(copy) ? copy : file.path).value_or("");
        if (sha256_of_text(bytes) != file.sha256) throw Error::input("its patch " + copy + " is gone or was edited");
        // One that is named by an absolute path, or lies above the recipe, is not looked for beside a copy.
        if (!file.name.starts_with('/') && !contains(split(file.name, '/'), std::string("..")))
            kept.patches[file.name] = bytes;
    }
    return kept;
}

bool has_blanked_secret(const std::string& text, const std::string& digest) {
    if (!contains(text, "***")) return false;
    const std::string filled = replace_all(text, "***", "0a1b2c3d4e5f6a7b8c9d");
    return recipe_digest(text) != digest || Redactor().redact(filled) != filled;
}

std::string write_copy(const KeptFiles& kept, const std::string& text, const Environment& environment) {
    std::map<std::string, std::string> files = kept.patches;
    files[base_name(kept.recipe)] = text;
    if (!kept.checksums.empty()) files["checksums.json"] = to_pretty_json(kept.checksums);
    std::string digests;
    for (const auto& [name, bytes] : files) digests.append(name).append(sha256_of_text(bytes));
    const std::string cache = private_cache(environment, "kept-recipes"), id = sha256_of_text(digests);
    // A copy of a pull request's recipe must get no more than that did.
    const std::string directory =
        recipe::is_from_forge(kept.original) ? recipe::forge_directory(cache, id) : join_path(cache, id.substr(0, 16));
    for (const auto& [name, bytes] : files) {
        if (try_read_file(join_path(directory, name)) != bytes)
            write_file_atomically(join_path(directory, name), bytes);
    }
    return join_path(directory, base_name(kept.recipe));
}

/// Those of the sources that lay neither on today's source path nor beside `recipe`.
Strings source_directories(const store::Record& record, const std::string& recipe, const Settings& settings) {
    Strings known = settings.source_paths(), directories;
    known.push_back(parent_path(recipe));
    for (const store::RecordedSource& file : record.sources) {
        const auto holds_it = [&](const std::string& directory) { return is_within(file.path, directory); };
        if (file.is_patch() || !is_file(file.path) || std::ranges::any_of(known, holds_it)) continue;
        add_once(directories, file.path.ends_with("/" + file.name)
                                  ? file.path.substr(0, file.path.size() - file.name.size() - 1)
                                  : parent_path(file.path));
    }
    return directories;
}

}  // namespace

KeptRecipe recipe_as_built(const store::Place& place, const std::optional<store::Record>& record,
                           const resolve::Finder& finder, const Settings& settings, const Environment& environment) {
    const std::string easyconfig = engine::easybuild_recipe_in(place, record);
    if (easyconfig.empty() && !engine::is_own_build(record))
        throw Error::input(place.install_dir + " has neither a record of its build nor an easyconfig");
    const KeptFiles kept = easyconfig.empty() ? kept_with_record(place, *record) : kept_by_easybuild(easyconfig);

    KeptRecipe found;
    std::optional<std::string> text;
    const std::string on_path = finder.find(base_name(parent_path(place.install_dir)), base_name(place.install_dir));
    for (const std::string& file : {kept.original, on_path}) {
        if (!is_file(file) || is_within(file, place.install_dir)) continue;
        const std::string now = read_text_file(file);
        if (recipe_digest(now) != kept.digest) continue;
        text = now;
        const auto lies_beside = [&](const auto& patch) {
            return try_read_file(join_path(parent_path(file), patch.first)) == patch.second;
        };
        if (found.file.empty() && std::ranges::all_of(kept.patches, lies_beside)) found.file = file;
    }
    if (!text) {
        if (!is_file(kept.recipe)) throw Error::input("its recipe " + kept.recipe + " is gone");
        text = read_text_file(kept.recipe);
        if (easyconfig.empty() && has_blanked_secret(*text, kept.digest))
            throw Error::input(kept.original + " is gone or was edited, and the install's copy has *** for a secret");
    }
    found.is_copy = found.file.empty();
    if (found.is_copy) found.file = write_copy(kept, *text, environment);
    if (record) found.directories = source_directories(*record, found.file, settings);
    return found;
}

}  // namespace blocksmith::workflow
