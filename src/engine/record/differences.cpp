#include "engine/record/differences.hpp"

#include "document/text_file.hpp"
#include "engine/job/resources.hpp"
#include "store/adoption.hpp"
#include "system/digest.hpp"
#include "system/files.hpp"
#include "system/lists.hpp"
#include "system/secrets.hpp"

#include <blocksmith/json.hpp>

namespace blocksmith::engine {
namespace {

std::string parameter_digest(const Value& value) {
    return sha256_of_text(to_json(Redactor().redact(value))).substr(0, 16);
}

// A digest is of a value with its secrets blanked, and each release may know more kinds of secret.
Dict parameter_digests(const store::Record& record, const Dict& now) {
    Dict digests = record.inputs.parameters;
    for (const auto& [name, digest] : now) {
        const Value& kept = record.recipe.parameters[name];
        if (digests.contains(name) && digests[name] != digest && digest == parameter_digest(kept))
            digests.set(name, digest);
    }
    return digests;
}

void compare(const Dict& then, const Dict& now, const std::string& noun, const Strings& verbs, Strings& changes) {
    for (const auto& [name, digest] : now) {
        if (then[name] != digest)
            changes.push_back(join_words({noun, name, then.contains(name) ? "changed" : verbs[0]}));
    }
    for (const std::string& name : then.keys()) {
        if (!now.contains(name)) changes.push_back(join_words({noun, name, verbs[1]}));
    }
}

// A plugin that had a part in the build is compared by its digest.
void add_new_easyblocks(const store::Record& record, const plugins::Catalog& catalog, Strings& changes) {
    Strings known = record.inputs.plugins.keys();
    Dict lookups = record.inputs.easyblocks;
    for (const EasyblockUse& used : record.easyblocks) {
        known.push_back(base_name(used.plugin.value_or("")));
        lookups.set(used.name, record.version);
    }
    for (const Entry& lookup : lookups) {
        const plugins::Block* block = nullptr;
        catch_error([&] { block = &catalog.named(lookup.key, lookup.value.text_or()); });
        if (!block || !block->site || contains(known, base_name(block->plugin))) continue;
        known.push_back(base_name(block->plugin));
        changes.push_back("the easyblock " + block->name + " now comes from the plugin " + known.back());
    }
}

}  // namespace

std::string recipe_text_of(const resolve::Package& package) {
    std::string text;
    catch_error([&] { text = read_text_file(package.recipe.file); });
    return text;
}

store::Record::Inputs inputs_of(const resolve::Package& package, const std::string& recipe_text) {
    store::Record::Inputs inputs{sha256_of_text(Redactor().redact(recipe_text))};
    for (const auto& [name, value] : package.recipe.parameters) inputs.parameters.append(name, parameter_digest(value));
    // What parse_hook did shows in the parameters, whichever function did it.
    for (const resolve::Effect& effect : package.edits.effects) {
        if (!effect.is_hook) inputs.rules.set(effect.rule, effect.digest);
    }
    return inputs;
}

Dict site_plugin_digests(const Settings& settings) {
    Dict digests;
    // Whoever loads them reports what is wrong with them.
    catch_error([&] {
        Strings files = plugins::find_plugins(settings[setting::include_easyblocks]);
        append(files, hook_plugins(settings));
        for (const std::string& file : files)
            digests.set(base_name(file), digests[base_name(file)].text_or() + plugins::digest_of_plugin(file));
    });
    return digests;
}

std::string hooks_file_digest(const Settings& settings) {
    const std::string file = bridge::hooks_file(settings);
    return file.empty() ? "" : digest_of_file(file);
}

Strings changes_since_install(const resolve::Package& package, const Settings& settings, InstalledBuilds& builds,
                              const std::function<const plugins::Catalog&()>& catalog,
                              const std::function<std::string()>& hook_digest) {
    const store::Place place = store::place_of(settings, package.install_subdir, package.module);
    std::optional<store::Record> record;
    if (const auto damage = catch_error([&] { record = builds.record_of(package.module, place); }))
        return {damage->message};
    if (!record) return {};
    const store::Record::Inputs& then = record->inputs;
    const store::Record::Inputs now = inputs_of(package, recipe_text_of(package));
    const bool is_same_file = base_name(record->recipe.file) == base_name(package.recipe.file);
    if (record->adopted && !record->adopted->unread.empty()) {
        if (!is_same_file || then.recipe.empty() || then.recipe == now.recipe) return {};
        return {"the recipe differs from the easyconfig that EasyBuild kept"};
    }
    Strings changes;
    // Nothing tells what step hooks did in a build by EasyBuild.
    if (const std::string file = hooks_file_digest(settings); !record->adopted && file != then.hooks_file) {
        if (then.hooks != (file.empty() ? "" : hook_digest()))
            changes.emplace_back("the Python hooks now do something else to it");
    }
    compare(then.rules, now.rules, "the rule", {"applies now", "no longer applies"}, changes);
    compare(parameter_digests(*record, now.parameters), now.parameters, "the parameter", {"was added", "was removed"},
            changes);
    const Dict plugins = then.plugins.empty() ? Dict() : site_plugin_digests(settings);
    for (const auto& [name, digest] : then.plugins) {
        if (plugins[name] != digest)
            changes.push_back("the plugin " + name + (plugins.contains(name) ? " changed" : " is no longer included"));
    }
    if (settings.has(setting::include_easyblocks) || !hook_plugins(settings).empty())
        add_new_easyblocks(*record, catalog(), changes);
    if (changes.empty() && is_same_file && then.recipe != now.recipe) {
        const std::string kept =
            try_read_file(join_path(place.record_dir(), base_name(package.recipe.file))).value_or("");
        if (now.recipe != sha256_of_text(Redactor().redact(kept)))
            changes.emplace_back("the recipe was edited, but no parameter changed");
    }
    for (const store::RecordedSource& file : record->sources) {
        if (!file.is_patch()) continue;
        const std::string beside = join_path(parent_path(package.recipe.file), file.name);
        const std::string& path = is_file(beside) ? beside : file.path;
        if (is_file(path) && file.sha256 != digest_of_file(path))
            changes.push_back("the patch " + file.name + " changed");
    }
    return changes;
}

}  // namespace blocksmith::engine
