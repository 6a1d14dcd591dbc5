#include "tree/mentions.hpp"

#include "system/files.hpp"
#include "system/lists.hpp"
#include "system/pattern.hpp"
#include "tree/origin.hpp"

#include <oneapi/tbb/parallel_for_each.h>

namespace blocksmith::tree {
namespace {

/// Such as prereq("a/1"), `if x then load("a/1") end` and load(pathJoin("a", version)).
Strings loose_loads(const std::string& text, bool is_lua) {
    static const Pattern lua(R"re(^[ \t]*+(?!(?:load|depends_on)\("[^"\n]*"\)$)(?:(?:if|elseif|else)\b.*?[ \t])?)re"
                             R"re((?:(?:try_|always_)?load|depends_on|prereq)(?:_any)?[ \t]*\((.*))re");
    static const Pattern tcl(
        R"re(^[ \t]*+(?:(?:if\b|\}).*?\{[ \t]*)?)re"
        R"re((?:module[ \t]+(?:try-)?(?:load|add)|depends-on|always-load|prereq)(?:-any)?[ \t](.*))re");
    static const Pattern lua_name(R"re(["'](\w[\w.+/-]*)["'])re"), tcl_name(R"re((?:\A|[ \t"])(\w[\w.+/-]*))re");
    Strings names;
    for (const Match& statement : (is_lua ? lua : tcl).search_all(text)) {
        for (const Match& name : (is_lua ? lua_name : tcl_name).search_all(statement[1])) names.push_back(name[1]);
    }
    return names;
}

}  // namespace

Mentions::Mentions(const Inventory& inventory) : inventory_(inventory) {
    if (inventory.installs().empty()) return;
    const Pattern in_prefix(Pattern::escape(inventory.installs().front().place.software_path) + R"(/[\w.+@/-]+)");
    const ModuleGraph& graph = inventory.graph();
    std::set<std::string> exact;
    for (const auto& [path, file] : graph.files()) {
        exact.insert(graph.short_name(path));
        files_.push_back({path, file.name});
    }
    tbb::parallel_for_each(files_, [&](File& mentions) {
        const Strings& plain = graph.files().at(mentions.path).loads;
        const std::string text = try_read_file(mentions.path).value_or("");
        for (const std::string& load : plain) {
            if (!exact.contains(load)) mentions.loads.push_back(load);
        }
        for (const std::string& load : loose_loads(text, mentions.path.ends_with(".lua"))) {
            if (!contains(plain, load)) mentions.loads.push_back(load);
        }
        for (std::string& load : mentions.loads) {
            if (base_name(load) == "default") load = parent_path(load);
            load.erase(load.find_last_not_of("/.-") + 1);
        }
        std::erase(mentions.loads, "");
        for (const Match& match : in_prefix.search_all(text)) add_once(mentions.paths, absolute_path(match[0]));
    });
}

bool Mentions::stays(const File& file, const std::set<std::string>& going) const {
    if (!going.contains(file.name)) return true;
    // A module in Tcl goes with its twin in Lua.
    const std::string& removed = inventory_.find(file.name)->place.module_file;
    return removed != file.path && removed != file.path + ".lua";
}

/// GCC, GCC/13, GCC/13.2 and so on.
Strings Mentions::names_that_can_mean(const Install& install) const {
    if (!install.has_module) return {};
    const std::string name = inventory_.graph().short_name(install.place.module_file) + "/";
    Strings names;
    for (std::size_t end = 0; (end = name.find_first_of("/.-", end + 1)) != std::string::npos;)
        names.push_back(name.substr(0, end));
    return names;
}

std::map<std::string, std::string> Mentions::of(const std::set<std::string>& going, Versions versions) const {
    std::map<std::string, std::string> loaders, namers, reasons;
    for (const File& file : files_) {
        if (!stays(file, going)) continue;
        for (const std::string& load : file.loads) loaders.emplace(load, file.name);
        for (const std::string& path : file.paths) namers.emplace(path + "/", file.name);
    }
    for (const Install& install : inventory_.installs()) {
        if (versions == Versions::all_count || going.contains(install.module)) continue;
        for (const std::string& name : names_that_can_mean(install)) loaders.erase(name);
    }
    for (const Install& install : inventory_.installs()) {
        if (!going.contains(install.module)) continue;
        const std::string directory = install.place.install_dir + "/";
        if (const auto found = namers.lower_bound(directory);
            is_in_prefix(install) && found != namers.end() && found->first.starts_with(directory))
            reasons.emplace(install.module, found->second + " names a path in it");
        for (const std::string& name : loaders.empty() ? Strings() : names_that_can_mean(install)) {
            if (const auto found = loaders.find(name); found != loaders.end())
                reasons.emplace(install.module, join({found->second, " loads ", name, ", which may mean it"}, ""));
        }
    }
    return reasons;
}

}  // namespace blocksmith::tree
