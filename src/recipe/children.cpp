#include "recipe/children.hpp"

#include "recipe/core.hpp"

#include <blocksmith/text.hpp>

namespace blocksmith::recipe {
namespace {

std::vector<Child> read_children(const Value& list, const Templates& templates) {
    std::vector<Child> children;
    if (!list.is_list()) return children;
    children.reserve(list.items().size());
    for (const Value& item : list.items()) {
        if (!item.is_dict()) continue;  // to some easyblocks, `components` names the parts of an installer
        Child& child =
            children.emplace_back(Child{expand_text(core::name(item).text_or(), templates),
                                        expand_text(core::version(item).text_or(), templates), item.as_dict()});
        for (const char* key : {"name", "version"}) child.options.erase(key);
    }
    return children;
}

/// Without what describes the parent's own files and children, and without `also_left_out`.
Dict inherited(const Dict& parent, const Strings& also_left_out) {
    static const Strings left_out = split_words(
        "easyblock sources data_sources source_urls checksums patches postinstallpatches exts_list "
        "exts_default_options components default_component_specs");
    Dict parameters;
    for (const auto& [key, value] : parent) {
        if (!contains(left_out, key) && !contains(also_left_out, key)) parameters.append(key, value);
    }
    return parameters;
}

void apply(Dict& parameters, const Value& defaults, const Child& child) {
    parameters.update(defaults.entries());
    parameters.update(child.options);
    parameters.set("name", child.name);
    parameters.set("version", child.version);
}

}  // namespace

std::vector<Child> extensions_of(const Dict& parameters, const Templates& templates) {
    return read_children(core::exts_list(parameters), templates);
}

std::vector<Child> components_of(const Dict& parameters, const Templates& templates) {
    return read_children(core::components(parameters), templates);
}

Dict extension_parameters(const Dict& parent, const Templates& parent_templates, const Child& extension) {
    Dict parameters = inherited(parent, {"postinstallcmds", "sanity_check_commands", "sanity_check_paths", "skipsteps",
                                         "start_dir", "options", "modulename"});
    apply(parameters, core::exts_default_options(parent), extension);

    if (extension.version.empty() || core::nosource(parameters).truthy()) {
        for (const char* name : {"sources", "patches", "postinstallpatches", "checksums"}) parameters.erase(name);
    } else if (!core::sources(parameters).truthy()) {
        parameters.set("sources", List{core::source_tmpl(parameters).text_or("%(name)s-%(version)s.tar.gz")});
    }
    parameters.erase("source_tmpl");
    parameters.erase("nosource");

    // The parent's folders are the last resort, and its name belongs in them, not the extension's.
    List folders = core::source_urls(parameters).items();
    for (const Value& folder : core::source_urls(parent).items()) folders.push_back(expand(folder, parent_templates));
    if (!folders.empty()) parameters.set("source_urls", std::move(folders));
    return parameters;
}

Dict component_parameters(const Dict& parent, const Child& component) {
    Dict parameters = inherited(parent, {"runtest", "modextravars", "modextrapaths"});
    apply(parameters, core::default_component_specs(parent), component);
    return parameters;
}

}  // namespace blocksmith::recipe
