#include "bridge/parse_hook.hpp"

#include "bridge/wording.hpp"
#include "recipe/parameters.hpp"
#include "system/lists.hpp"

#include <blocksmith/text.hpp>

#include <algorithm>

namespace blocksmith::bridge {
namespace {

/// Places are found by position, so findings about a list that has changed point at the list as a whole.
void forget_places(recipe::Recipe& recipe, const Dict& changed) {
    if (!recipe.places || changed.empty()) return;
    Node places = *recipe.places;
    for (Node& entry : places.children) {
        if (entry.is_sequence() && changed.contains(entry.key)) entry.children.clear();
    }
    recipe.places = std::make_shared<const Node>(std::move(places));
}

resolve::Effect effect_of(const Edit& edit, const Site& site, const recipe::ReadOptions& read, Dict& parameters,
                          Dict& originals) {
    resolve::Effect effect{.rule = edit.function,
                           .why = base_name(edit.position.file) + ":" + std::to_string(edit.position.line),
                           .is_hook = true};
    // Some parameters are checked against each other, so they are read as a whole.
    Dict edited = parameters;
    edited.update(edit.parameters);
    if (!edit.parameters.empty()) edited = recipe::canonical_parameters(edited, read);
    for (const std::string& name : edit.parameters.keys()) {
        append(effect.did, describe_change(name, recipe::value_or_default(parameters, name), edited[name]));
        if (!originals.contains(name)) originals.append(name, parameters[name]);
        parameters.set(name, edited[name]);
    }
    Settings tried = site.settings;
    for (const auto& [option, text] : edit.options) {
        assign_option(tried, site.installation, option, text, edit.author());
        for (const SettingKey key : settings_of_option(option, site.installation)) {
            if (!key->is(Trait::in_build))
                throw Error::input("--" + key->name +
                                   " cannot be changed once recipes are read; start_hook can change it");
            effect.build.settings.emplace_back(key->name, text);
        }
    }
    effect.build.environment = edit.environment;
    append(effect.did, describe_assignments(edit.options, "--"));
    append(effect.did, describe_assignments(edit.environment, "$"));
    append(effect.did, edit.acts);
    return effect;
}

}  // namespace

std::string apply_parse_hook(Interpreter& python, const Site& site, bool dry, const recipe::ReadOptions& read,
                             recipe::Recipe& recipe, resolve::Edits& edits) {
    const Call call{
        .hook = "parse", .dry = dry, .recipe = recipe::Recipe{absolute_path(recipe.file), recipe.parameters}};
    Reply reply = python.send(call, [&](const Query& query) {
        const Value& local = recipe::core::local_variables(recipe.parameters)[query.name];
        return query.ask == Ask::default_ && !local.is_none() ? local : answer(site, query);
    });
    if (reply.failure && reply.failure->cause != Cause::needs_build) {
        Error error = error_of(*reply.failure, "parse").with_context("recipe:  " + recipe.file);
        error.status = ExitStatus::bad_input;
        for (const std::string& line : split(trim(reply.output), '\n')) {
            if (!line.empty()) error.context.push_back("| " + line);
        }
        throw Error(std::move(error));
    }
    if (reply.failure) {
        recipe.findings.push_back({Severity::warning, "hook-not-followed",
                                   "parse_hook may do more in an install: " + reply.failure->message,
                                   reply.failure->position});
    }
    for (const Edit& edit : reply.edits) {
        resolve::Effect effect;
        if (const auto problem =
                catch_error([&] { effect = effect_of(edit, site, read, recipe.parameters, edits.before_hooks); }))
            throw Error::input(edit.function + " cannot be applied to " + recipe.file + ": " + problem->message,
                               edit.position);
        if (!effect.did.empty()) edits.effects.push_back(std::move(effect));
    }
    forget_places(recipe, edits.before_hooks);
    edits.hook_attributes = reply.result.text_or();
    return std::move(reply.output);
}

}  // namespace blocksmith::bridge
