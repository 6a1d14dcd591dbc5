#include "engine/job/record_merging.hpp"

#include "suites/results.hpp"
#include "system/wildcards.hpp"

#include <blocksmith/text.hpp>

#include <algorithm>

namespace blocksmith::engine {
namespace {

// Those parameters are now as in the recipe. All others may still differ, and `plan` then says so.
Dict merged(const Dict& old, const Dict& now, Strings applied) {
    applied.insert(applied.end(), module_parameters().begin(), module_parameters().end());
    Dict record = old;
    for (const char* part : {"inputs", "recipe"}) {
        Dict parameters, whole = old[part].entries();
        for (const auto& [name, value] : old[part]["parameters"].entries()) {
            if (!matches_any(applied, name)) parameters.append(name, value);
        }
        for (const auto& [name, value] : now[part]["parameters"].entries()) {
            if (matches_any(applied, name)) parameters.append(name, value);
        }
        whole.set("parameters", parameters);
        if (whole.contains("recipe")) whole.set("recipe", now[part]["recipe"]);
        record.set(part, whole);
    }
    for (const char* field : {"moduleclass", "homepage", "dependencies"}) record.set(field, now[field]);
    Strings files = old["modulefiles"].texts();
    for (std::string& file : now["modulefiles"].texts()) {
        if (!contains(files, file)) files.push_back(std::move(file));
    }
    record.set("modulefiles", files);
    List updates = old["updates"].items();
    updates.emplace_back(
        Dict{{"time", now["installed"]}, {"blocksmith", now["blocksmith"]}, {"options", now["options"]}});
    record.set("updates", updates);
    return record;
}

}  // namespace

const Strings& module_parameters() {
    static const Strings names = split_words(
        "mod* sanity_check_* enhance_sanity_check description homepage docpaths "
        "docurls examples usage whatis citing site_contacts upstream_contacts");
    return names;
}

const Strings& extending_parameters() {
    static const Strings names = split_words("exts_* postinstallcmds postinstallmsgs fix_*_shebang_for *dependencies");
    return names;
}

Dict with_new_module(const Dict& old, const Dict& now) {
    return merged(old, now, {});
}

Dict with_new_extensions(const Dict& old, const Dict& now) {
    Dict record = merged(old, now, extending_parameters());
    for (const char* field : {"sources", "decisions", "findings"}) {
        List all = old[field].items();
        for (const Value& item : now[field].items()) {
            if (std::find(all.begin(), all.end(), item) == all.end()) all.push_back(item);
        }
        record.set(field, all);
    }
    suites::Results tests = suites::results_from_value(old["tests"]);
    tests.merge(suites::results_from_value(now["tests"]));
    // One that the recipe no longer has is still there.
    List extensions = now["extensions"].items();
    for (const Value& then : old["extensions"].items()) {
        const auto is_namesake = [&](const Value& each) { return each["name"] == then["name"]; };
        if (std::none_of(extensions.begin(), extensions.end(), is_namesake)) extensions.push_back(then);
    }
    record.update({{"tests", to_value(tests)}, {"extensions", extensions}, {"probes", now["probes"]}});
    return record;
}

}  // namespace blocksmith::engine
