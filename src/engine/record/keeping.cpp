#include "engine/record/keeping.hpp"

#include "engine/job/record_merging.hpp"
#include "engine/record/differences.hpp"
#include "recipe/children.hpp"
#include "recipe/parameters.hpp"
#include "store/compression.hpp"
#include "store/record.hpp"
#include "system/clock.hpp"
#include "system/files.hpp"

#include <blocksmith/json.hpp>

#include <fcntl.h>

namespace blocksmith::engine {
namespace {

List names_and_versions(const std::vector<recipe::Child>& children) {
    List all;
    for (const recipe::Child& child : children)
        all.emplace_back(Dict{{"name", child.name}, {"version", child.version}});
    return all;
}

// Those that left something out, or let something pass.
Strings options_of(const Settings& settings) {
    Strings given;
    for (const std::string& name : split_words("resume skip module-only skip-sanity-check skip-extensions "
                                               "skip-test-step skip-test-cases ignore-test-failure")) {
        if (settings.flag(name)) given.push_back("--" + name);
    }
    return given;
}

Dict record_of(const Builder& builder, const BeforeBuild& before_build, double seconds) {
    const Job& job = builder.session().job;
    resolve::Package package = job.package;
    Dict& parameters = package.recipe.parameters;
    if (builder.session().lacks_extensions && builder.selection().skips_extensions) parameters.erase("exts_list");
    const Journal& journal = builder.session().journal;
    Strings run_dependencies = resolve::modules_of(package.dependencies);
    if (package.toolchain_module) run_dependencies.insert(run_dependencies.begin(), package.toolchain_module->module);
    const Strings homepages = recipe::expand(parameters["homepage"], package.templates).texts();
    Strings modulefiles{builder.session().layout.place.module_file};
    for (const std::string& file : before_build.modulefiles) {
        if (file != modulefiles.front()) modulefiles.push_back(file);
    }
    Value inputs = inputs_of(package, before_build.recipe_text);
    Dict plugins;
    for (const std::string& file : builder.site_plugins())
        plugins.set(base_name(file), before_build.plugin_digests[base_name(file)]);
    inputs.set("plugins", plugins);
    inputs.set("easyblocks", builder.easyblock_lookups());
    return {{"module", package.module},
            {"modulefiles", modulefiles},
            {"name", package.name},
            {"version", package.version},
            {"toolchain", package.toolchain.text()},
            {"moduleclass", recipe::value_or_default(parameters, "moduleclass")},
            {"homepage", homepages.empty() ? "" : homepages.front()},
            {"blocksmith", Installation::version()},
            {"installed", utc_now()},
            {"seconds", seconds},
            {"options", options_of(job.settings)},
            {"recipe", Dict{{"file", absolute_path(package.recipe.file)}, {"parameters", parameters}}},
            {"inputs", inputs},
            {"sources", journal.sources},
            {"easyblocks", builder.easyblocks()},
            {"components", names_and_versions(recipe::components_of(parameters, package.templates))},
            {"extensions", builder.session().lacks_extensions
                               ? List()
                               : names_and_versions(recipe::extensions_of(parameters, package.templates))},
            {"dependencies", run_dependencies},
            {"builddependencies", resolve::modules_of(package.build_dependencies)},
            {"host", to_value(job.host)},
            {"decisions", journal.decisions()},
            {"findings", journal.findings()},
            {"tests", to_value(journal.tests)},
            {"probes", journal.probes}};
}

// With this, `verify` needs neither the recipe nor the easyblocks and rules of the day.
Value sanity_check_of(const Session& session) {
    List actions;
    for (const Value& step : session.journal.steps()) {
        if (step["name"] != "sanitycheck") continue;
        for (const Value& action : step["actions"].items()) {
            const bool is_trial_module = action["kind"] == "write" && action["by"] == "engine";
            if (!is_trial_module) actions.push_back(action);
        }
    }
    const Layout& layout = session.layout;
    return Dict{{"format", store::record_format},
                {"work_dir", layout.work_dir},
                {"build_dir", layout.build_dir == layout.place.install_dir ? Value() : Value(layout.build_dir)},
                {"data_dir", session.resources.installation().data("configs")},
                {"actions", actions}};
}

}  // namespace

BeforeBuild look_before_build(const Job& job, const store::Place& place) {
    BeforeBuild before_build{recipe_text_of(job.package), {}, site_plugin_digests(job.settings)};
    // A rebuild is the cure for a damaged record.
    catch_error([&] { before_build.modulefiles = store::read_record(place).value_or(Value())["modulefiles"].texts(); });
    std::erase_if(before_build.modulefiles, [](const std::string& file) { return !is_file(file); });
    return before_build;
}

void keep_record(const Builder& builder, const BeforeBuild& before_build, const Redactor& redactor, double seconds) {
    const Session& session = builder.session();
    const std::string& recipe = session.job.package.recipe.file;
    const std::string folder = session.layout.place.record_dir();
    const bool extends = builder.selection().mode == StepSelection::Mode::add_extensions;
    const std::optional<Value> old = extends ? store::read_record(session.layout.place) : std::nullopt;
    const Dict record = redactor.redact(Value(record_of(builder, before_build, seconds))).as_dict();
    if (!old) remove_tree(folder);
    store::write_record(session.layout.place, old ? with_new_extensions(old->as_dict(), record) : record);
    write_file(join_path(folder, "sanity-check.json"), to_pretty_json(redactor.redact(sanity_check_of(session))));
    // The start of a resumed build's log may be compressed already.
    if (const std::string start = session.layout.log() + ".gz"; is_file(start)) {
        const Descriptor log = open_file(join_path(folder, "build.log.gz"), O_WRONLY | O_CREAT | O_APPEND);
        read_chunks(start, [&](std::string_view chunk) { write_all(log.get(), chunk, folder); });
    }
    store::compress_file(session.layout.log(), join_path(folder, "build.log.gz"));
    if (!before_build.recipe_text.empty())
        write_file(join_path(folder, base_name(recipe)), redactor.redact(before_build.recipe_text));
    for (const Value& file : session.journal.sources) {
        if (file["role"] != "patch") continue;
        const std::string &name = file["name"].as_text(), kept = join_path(session.layout.patches(), name);
        write_file(join({folder, "patches", name}, "/"), read_file(is_file(kept) ? kept : file["path"].as_text()));
    }
}

void update_record(const Builder& builder, const BeforeBuild& before_build, const Redactor& redactor) {
    const Session& session = builder.session();
    const std::string folder = session.layout.place.record_dir();
    const std::optional<Value> old = store::read_record(session.layout.place);
    if (!old) return;
    const Dict record =
        with_new_module(old->as_dict(), redactor.redact(Value(record_of(builder, before_build, 0))).as_dict());
    store::replace_record(session.layout.place, record);
    if (builder.selection().skips_sanity_check || builder.selection().skips_extensions) return;
    write_file_atomically(join_path(folder, "sanity-check.json"),
                          to_pretty_json(redactor.redact(sanity_check_of(session))));
}

void complete_record(const Builder& builder, const BeforeBuild& before_build, const Redactor& redactor) {
    const store::Place& place = builder.session().layout.place;
    update_record(builder, before_build, redactor);
    Value record = store::read_record(place).value_or(Value());
    const Journal& journal = builder.session().journal;
    suites::Results tests = suites::results_from_value(record["tests"]);
    tests.merge(journal.tests);
    record.set("tests", redactor.redact(to_value(tests)));
    record.set("probes", redactor.redact(Value(journal.probes)));
    store::write_record(place, record.as_dict());
    if (!before_build.recipe_text.empty()) {
        write_file(join_path(place.record_dir(), base_name(builder.session().job.package.recipe.file)),
                   redactor.redact(before_build.recipe_text));
    }
}

}  // namespace blocksmith::engine
