#include "plugins/registry.hpp"

#include "plugins/messages.hpp"
#include "plugins/outline.hpp"
#include "system/error.hpp"
#include "system/files.hpp"
#include "system/lists.hpp"
#include "system/steps.hpp"

namespace blocksmith::plugins {
namespace {

Strings files_at(const std::string& place) {
    if (!is_directory(place)) return path_exists(place) ? Strings{place} : glob_paths("", place);
    Strings files = glob_paths(place, "*");
    std::erase_if(files, [](const std::string& file) { return !is_plugin_file(file) && !file.ends_with(".py"); });
    return files;
}

}  // namespace

bool is_plugin_file(std::string_view path) {
    return path.ends_with(".so") || path.ends_with(".cpp") || path.ends_with(".cc");
}

Strings find_plugins(const Strings& places) {
    Strings plugins;
    for (const std::string& place : places) {
        const Strings files = files_at(place);
        // Sites give EasyBuild such patterns for directories that their users may fill.
        if (contains(place, "*") && place.ends_with(".py")) continue;
        if (files.empty()) throw Error::input("there is no plugin here; a plugin is a .so or a .cpp file", {place});
        for (const std::string& file : files) {
            if (file.ends_with(".py")) continue;
            if (!is_plugin_file(file)) throw Error::input("a plugin is a .so or a .cpp file", {file});
            add_once(plugins, file);
        }
    }
    return plugins;
}

Strings find_python_files(const Strings& places) {
    Strings found;
    for (const std::string& place : places) {
        for (const std::string& file : files_at(place)) {
            if (file.ends_with(".py") && base_name(file) != "__init__.py") add_once(found, file);
        }
    }
    return found;
}

void Registry::load(const std::string& file, bool from_site, const CompileOptions& options) {
    const Library library(file.ends_with(".so") ? file : compiled_plugin(file, options), file);
    add(library, ask_manifest(library), from_site);
}

bool Registry::add_outline(const std::string& file) {
    const std::optional<PluginManifest> outline = read_outline(file);
    if (outline) add(Library(file), *outline, false);
    return outline.has_value();
}

void Registry::complete(const Block& block) const {
    if (!block.is_complete) catalog.complete(ask_manifest(libraries[block.library]).easyblocks, block.library);
}

const Catalog& Registry::whole_catalog() const {
    for (const Block& block : catalog.blocks()) complete(block);
    return catalog;
}

void Registry::add(Library library, const PluginManifest& manifest, bool from_site) {
    const std::string& file = libraries.emplace_back(std::move(library)).origin();
    if (manifest.easyblocks.empty() && manifest.hooks.empty()) {
        throw Error::input("this plugin declares no easyblock and no hook", {file})
            .with_suggestion("declare them in BLOCKSMITH_PLUGIN(plugin) { ... }");
    }
    catalog.add(manifest.easyblocks, file, from_site, libraries.size() - 1, libraries.back().is_loaded());
    std::size_t index = 0;
    for (const HookDeclaration& hook : manifest.hooks) {
        hooks.push_back({hook.name, libraries.size() - 1, index++, hook.steps});
        const Strings steps = steps_with(&StepTraits::is_handled);
        for (const std::string& step : hook.steps) {
            if (contains(steps, step)) continue;
            throw Error::input("hook " + hook.name + ": there is no step '" + step + "'", {file})
                .with_suggestion(did_you_mean(step, steps));
        }
    }
}

List Registry::call_hook(const Hook& hook, const std::string& step, List actions, const Answerer& answer) const {
    const std::string author = "hook " + hook.name;
    StepReply reply = step_reply_from(
        libraries[hook.library].call(hook_call(hook.index, hook.name, step, std::move(actions)), answer, author));
    if (reply.again) throw Error::failure(author + " asked to be called again, which only an easyblock can");
    return std::move(reply.actions);
}

}  // namespace blocksmith::plugins
