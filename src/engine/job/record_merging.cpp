#include "engine/job/record_merging.hpp"

#include "suites/results.hpp"
#include "system/lists.hpp"

#include <blocksmith/text.hpp>

#include <algorithm>
#include <utility>

namespace blocksmith::engine {
namespace {

template <class Item>
void add_new(std::vector<Item>& items, const std::vector<Item>& more) {
    for (const Item& item : more) add_once(items, item);
}

// Those parameters are now as in the recipe. All others may still differ, and `plan` then says so.
void take_parameters(Dict& old, const Dict& now, const Strings& applied) {
    for (const std::string& name : old.keys()) {
        if (matches_any(applied, name)) old.erase(name);
    }
    for (const auto& [name, value] : now) {
        if (matches_any(applied, name)) old.append(name, value);
    }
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

store::Record with_new_module(store::Record record, const store::Record& now, Strings applied) {
    append(applied, module_parameters());
    take_parameters(record.inputs.parameters, now.inputs.parameters, applied);
    take_parameters(record.recipe.parameters, now.recipe.parameters, applied);
    record.inputs.recipe = now.inputs.recipe;
    record.moduleclass = now.moduleclass;
    record.homepage = now.homepage;
    record.dependencies = now.dependencies;
    if (now.needs) record.needs = now.needs;
    add_new(record.modulefiles, now.modulefiles);
    record.updates.push_back({now.installed, now.blocksmith, now.options});
    return record;
}

store::Record with_new_extensions(store::Record old, const store::Record& now) {
    old = with_new_module(std::move(old), now, extending_parameters());
    add_new(old.sources, now.sources);
    add_new(old.decisions, now.decisions);
    add_new(old.findings, now.findings);
    add_tests(old, now);
    // One that the recipe no longer has is still there.
    for (const store::Record::Part& then : std::exchange(old.extensions, now.extensions)) {
        if (std::ranges::count(old.extensions, then.name, &store::Record::Part::name) == 0)
            old.extensions.push_back(then);
    }
    return old;
}

void add_tests(store::Record& record, const store::Record& now) {
    auto tests = decode<suites::Results>(record.tests);
    tests.merge(decode<suites::Results>(now.tests));
    record.tests = encode(tests);
    record.probes = now.probes;
}

}  // namespace blocksmith::engine
