#include "engine/record/keeping.hpp"

#include "engine/job/record_merging.hpp"
#include "engine/job/redaction.hpp"
#include "engine/record/differences.hpp"
#include "recipe/children.hpp"
#include "recipe/core.hpp"
#include "recipe/parameters.hpp"
#include "store/record.hpp"
#include "system/clock.hpp"
#include "system/files.hpp"

#include <blocksmith/json.hpp>

#include <fcntl.h>

namespace blocksmith::engine {
namespace {

std::vector<store::Record::Part> parts_of(const std::vector<recipe::Child>& children) {
    std::vector<store::Record::Part> parts;
    parts.reserve(children.size());
    for (const recipe::Child& child : children) parts.push_back({child.name, child.version});
    return parts;
}

// Those that left something out, or let something pass.
Strings options_of(const Settings& settings) {
    Strings given;
    for (const SettingKey key : settings_with(Trait::recorded)) {
        if (settings.has(key)) given.push_back("--" + key->name);
    }
    return given;
}

store::Record record_of(const Builder& builder, const BeforeBuild& before_build, const Redactor& redactor) {
    const Session& session = builder.session();
    const Transcript& transcript = session.transcript;
    resolve::Package package = session.job.package;
    Dict& parameters = package.recipe.parameters;
    if (session.lacks_extensions && builder.selection().skips_extensions)
        parameters.erase(recipe::core::exts_list.name);
    const Strings homepages = recipe::expand(recipe::core::homepage(parameters), package.templates).texts();
    store::Record record{.module = package.module,
                         .modulefiles = {session.layout.place.module_file},
                         .name = package.name,
                         .version = package.version,
                         .toolchain = package.toolchain.text(),
                         .moduleclass = recipe::value_or_default(parameters, "moduleclass").text_or(),
                         .homepage = homepages.empty() ? "" : homepages.front(),
                         .blocksmith = Installation::version(),
                         .installed = utc_now(),
                         .options = options_of(session.job.settings),
                         .recipe = {absolute_path(package.recipe.file), parameters, package.recipe.variables},
                         .inputs = inputs_of(package, before_build.recipe_text),
                         .sources = transcript.sources,
                         .easyblocks = builder.easyblocks(),
                         .components = parts_of(recipe::components_of(parameters, package.templates)),
                         .dependencies = resolve::modules_of(package.dependencies),
                         .builddependencies = resolve::modules_of(package.build_dependencies),
                         .host = encode(session.job.host),
                         .decisions = encode(transcript.decisions()).as_list(),
                         .findings = encode(transcript.findings()).as_list(),
                         .tests = encode(transcript.tests),
                         .probes = transcript.probes};
    for (const std::string& file : before_build.modulefiles) {
        if (file != record.modulefiles.front()) record.modulefiles.push_back(file);
    }
    for (const std::string& file : builder.site_plugins())
        record.inputs.plugins.set(base_name(file), before_build.plugin_digests[base_name(file)]);
    record.needs = transcript.needs;
    record.inputs.easyblocks = builder.easyblock_lookups();
    record.inputs.hooks_file = before_build.hooks_file_digest;
    record.inputs.hooks = before_build.hook_digest;
    if (!session.lacks_extensions) record.extensions = parts_of(builder.extensions());
    if (package.toolchain_module)
        record.dependencies.insert(record.dependencies.begin(), package.toolchain_module->module);
    return redacted(record, redactor);
}

void keep_recipe(const Session& session, const BeforeBuild& before_build, const Redactor& redactor) {
    if (before_build.recipe_text.empty()) return;
    write_file(join_path(session.layout.place.record_dir(), base_name(session.job.package.recipe.file)),
               redactor.redact(before_build.recipe_text));
}

void keep_sanity_check(const Session& session, const Redactor& redactor) {
    const Layout& layout = session.layout;
    store::SanityCheck check{.work_dir = layout.work_dir, .data_dir = session.resources.installation.data("configs")};
    if (layout.build_dir != layout.place.install_dir) check.build_dir = layout.build_dir;
    for (const PlannedStep& step : session.transcript.steps()) {
        if (step.name != StepName::sanitycheck) continue;
        for (const Action& each : step.actions) {
            const bool is_trial_module = each.is<action::Write>() && each.by == "engine";
            if (!is_trial_module) check.actions.push_back(encode(each));
        }
    }
    write_file_atomically(store::sanity_check_file(layout.place), to_pretty_json(redactor.redact(encode(check))));
}

}  // namespace

BeforeBuild look_before_build(const Job& job, const store::Place& place, const Environment& environment) {
    BeforeBuild before_build{recipe_text_of(job.package), store::recorded_modulefiles(place),
                             site_plugin_digests(job.settings), hooks_file_digest(job.settings)};
    std::erase_if(before_build.modulefiles, [](const std::string& file) { return !is_file(file); });
    if (!job.settings[setting::sanity_check_only]) before_build.ancestry = ancestry_of(job, place, environment);
    return before_build;
}

void keep_record(const Builder& builder, const BeforeBuild& before_build, const Redactor& redactor, double seconds) {
    const Session& session = builder.session();
    const std::string folder = session.layout.place.record_dir();
    const bool extends = builder.selection().mode == StepSelection::Mode::add_extensions;
    const auto old = extends ? store::read_record(session.layout.place) : std::nullopt;
    store::Record record = record_of(builder, before_build, redactor);
    record.seconds = seconds;
    record.cache = before_build.caching;
    record.lineage = lineage_of(record, session.job, before_build.ancestry, redactor);
    if (!old) remove_tree(folder);
    store::write_record(session.layout.place, old ? with_new_extensions(*old, record) : std::move(record));
    keep_sanity_check(session, redactor);
    // The start of a resumed build's log may be compressed already.
    if (const std::string start = session.layout.log() + ".gz"; is_file(start)) {
        const Descriptor log = open_file(join_path(folder, "build.log.gz"), O_WRONLY | O_CREAT | O_APPEND);
        read_chunks(start, [&](std::string_view chunk) { write_all(log.get(), chunk, folder); });
    }
    store::compress_file(session.layout.log(), join_path(folder, "build.log.gz"));
    keep_recipe(session, before_build, redactor);
    for (const store::RecordedSource& file : session.transcript.sources) {
        if (!file.is_patch()) continue;
        const std::string kept = join_path(session.layout.patches(), file.name);
        write_file(join({folder, "patches", file.name}, "/"), read_file(is_file(kept) ? kept : file.path));
    }
}

void update_record(const Builder& builder, const BeforeBuild& before_build, const Redactor& redactor) {
    const Session& session = builder.session();
    const auto old = store::read_record(session.layout.place);
    if (!old) return;
    store::replace_record(session.layout.place, with_new_module(*old, record_of(builder, before_build, redactor)));
    if (builder.selection().skips_sanity_check || builder.selection().skips_extensions) return;
    keep_sanity_check(session, redactor);
}

void keep_restored_record(store::Record built, const Builder& builder, const BeforeBuild& before_build,
                          const Redactor& redactor) {
    const Session& session = builder.session();
    const store::Record now = record_of(builder, before_build, redactor);
    // The key vouches for the parameters, but the files that gave them may be others.
    remove_tree(join_path(session.layout.place.record_dir(), base_name(built.recipe.file)));
    built.recipe.file = now.recipe.file;
    built.inputs.recipe = now.inputs.recipe;
    built.inputs.hooks_file = now.inputs.hooks_file;
    built.inputs.hooks = now.inputs.hooks;
    built.modulefiles = now.modulefiles;
    built.installed = now.installed;
    built.probes = now.probes;
    built.lineage = lineage_of(built, session.job, before_build.ancestry, redactor);
    store::write_record(session.layout.place, std::move(built));
    keep_recipe(session, before_build, redactor);
    if (!builder.selection().skips_sanity_check) keep_sanity_check(session, redactor);
}

void refresh_record(const Builder& builder, const Redactor& redactor) {
    const store::Place& place = builder.session().layout.place;
    store::Record record = store::read_record(place).value_or(store::Record());
    record.decisions = redactor.redact(encode(builder.session().transcript.decisions())).as_list();
    store::write_record(place, std::move(record));
}

void complete_record(const Builder& builder, const BeforeBuild& before_build, const Redactor& redactor) {
    const store::Place& place = builder.session().layout.place;
    update_record(builder, before_build, redactor);
    store::Record record = store::read_record(place).value_or(store::Record());
    add_tests(record, record_of(builder, before_build, redactor));
    store::write_record(place, std::move(record));
    keep_recipe(builder.session(), before_build, redactor);
}

}  // namespace blocksmith::engine
