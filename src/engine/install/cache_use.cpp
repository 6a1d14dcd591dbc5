#include "engine/install/cache_use.hpp"

#include "cache/pushing.hpp"
#include "cache/relocation.hpp"
#include "engine/caching/dependencies.hpp"
#include "engine/executors/real_executor.hpp"
#include "engine/install/archiving.hpp"
#include "engine/install/explain.hpp"
#include "engine/install/publishing.hpp"
#include "engine/job/clean_environment.hpp"
#include "engine/job/redaction.hpp"
#include "engine/job/site_policy.hpp"
#include "engine/resume/resumption.hpp"
#include "system/process.hpp"
#include "system/signals.hpp"

namespace blocksmith::engine {
namespace {

/// Empty if a cache may be asked.
std::string why_only_a_build(const Job& job, const Layout& layout) {
    if (!job.settings.has(setting::build_cache)) return "no cache is used for it";
    if (job.settings[setting::rebuild]) return "--rebuild was given";
    if (job.settings.has_any(Trait::partial)) return "it is not a whole build";
    return path_exists(layout.place.install_dir) ? "its directory exists" : "";
}

/// The sanity check and the probes, for files that are there already.
StepSelection only_checks(const StepSelection& whole, std::string modulefile) {
    StepSelection selection;
    selection.mode = StepSelection::Mode::write_module;
    selection.takes_up = true;
    selection.skips_sanity_check = whole.skips_sanity_check;
    selection.why_no_test_cases = "they ran where it was built";
    selection.modulefile = std::move(modulefile);
    return selection;
}

std::string error_in_a_line(const Error& error) {
    return replace_all(error.message, "\n", "; ");
}

}  // namespace

struct CacheUse::Restoring {
    const Environment& user;
    const BeforeBuild& before_build;
    report::BuildResult& result;
    cache::Tree tree;
    bool is_published = false;
};

CacheUse::CacheUse(const Job& job, const Resources& resources, const Notify& notify, const StepSelection& selection)
    : job_(job),
      resources_(resources),
      notify_(notify),
      selection_(selection),
      layout_(layout_of(job)),
      key_(job, resources, selection) {}

void CacheUse::warn(const char* id, const std::string& message) const {
    notify_(event::Found{{with_waivers({Severity::warning, id, message}, job_.settings[setting::waive])}});
}

bool CacheUse::restore(const Environment& user, const BeforeBuild& before_build, report::BuildResult& result) {
    if (!why_only_a_build(job_, layout_).empty()) return false;
    const std::optional<cache::Wanted> wanted = key_.wanted(notify_);
    if (!wanted) {
        notify_(event::Say{"no cache is asked, since " + key_.why_unknown()});
        return false;
    }
    const cache::Lookup lookup = cache::look_up(*wanted, job_.settings, resources_.environment, false);
    for (const std::string& refusal : lookup.refusals) warn("cache-entry-refused", refusal);
    for (const cache::Found& found : lookup.hits) {
        Restoring restoring{user, before_build, result, wanted->tree};
        const auto failure = catch_unless_interrupted([&] { install_entry(found, restoring); });
        if (failure && restoring.is_published) throw Error(*failure);
        catch_error([&] { remove_tree(layout_.work_dir); });
        if (layout_.build_dir != layout_.place.install_dir) catch_error([&] { remove_tree(layout_.build_dir); });
        if (!failure) return true;
        warn("cache-entry-refused",
             found.location.name_of(found.entry.archive()) + " is not used: " + error_in_a_line(*failure));
    }
    return false;
}

void CacheUse::install_entry(const cache::Found& found, Restoring& restoring) const {
    const cache::Entry& entry = found.entry;
    const store::Place& place = layout_.place;
    const std::string archive = join_path(layout_.work_dir, "entry.tar.zst");
    remove_tree(trace_path(layout_));  // first, since it vouches for the rest
    remove_tree(layout_.work_dir);
    make_directories(layout_.work_dir);
    keep_others_out(job_, layout_, false, true);
    notify_(event::At{"restoring it", "restore"});
    notify_(event::Step{"restore"});
    cache::fetch_archive(found, archive);

    store::Transaction transaction(place, {});
    transaction.clear_install_dir();
    make_directories(place.install_dir);
    keep_others_out(job_, layout_, true, false);
    cache::unpack_archive(entry, archive, place);
    store::Record record = store::read_record(place).value_or(store::Record());
    if (!record.cache || record.cache->key != entry.key) throw Error::failure("it contains another install");
    record.cache->modulefile = cache::moved_modulefile(record.cache->modulefile, entry.tree, restoring.tree);
    record.cache->tree = restoring.tree;

    Environment clean = clean_environment(restoring.user, job_.settings);
    RealExecutor executor(job_, layout_, resources_, transaction, std::move(clean), notify_);
    Builder builder(job_, resources_, executor, restoring.user, notify_,
                    only_checks(selection_, record.cache->modulefile));
    const std::optional<Error> failure = catch_error([&] { builder.run(); });
    end_descendants(builder.hooks().process_id());
    if (failure) throw Error::failure("it fails on this node: " + failure->message);

    const store::Access access = access_for(job_);
    store::settle_permissions(place.install_dir, access);
    const store::Record::Restore first = record.restored.value_or(store::Record::Restore{
        .built = record.installed, .built_in = join_path(entry.tree.software_path, entry.folder)});
    record.restored = {found.location.name_of(), found.signer, first.built, first.built_in, encode(job_.node)};
    keep_restored_record(record, builder, restoring.before_build, redactor_for(job_, resources_.environment));
    throw_if_interrupted();
    transaction.commit(builder.alias().empty() ? builder.modulefile() : "");
    restoring.is_published = true;
    store::seal(place, job_.settings, access);
    if (const auto unarchived = catch_error([&] { archive_recipe(job_, place); }))
        notify_(event::Say{"warning: the recipe is not archived: " + unarchived->message});
    publish_names(job_, place, builder.alias());

    report::BuildResult& result = restoring.result;
    result.outcome = report::Outcome::restored;
    if (record.needs) result.needs = brief(*record.needs);
    result.why =
        "from " + found.location.name_of() + "; built on " + join_words({entry.built_on, join(entry.options, " ")});
    for (const auto& probe : builder.session().transcript.probes) result.probes.push_back(probe.result);
    const std::size_t decided = builder.session().transcript.decisions().size();
    builder.run_late_hooks();
    if (builder.session().transcript.decisions().size() == decided) return;
    store::while_writable(place.record_dir(),
                          [&] { store::write_record(place, store::read_record(place).value_or(record)); });
}

void CacheUse::push() const {
    const Settings& settings = job_.settings;
    if (!cache::pushes_builds(settings) || !selection_.builds()) return;
    notify_(event::Step{"push"});
    const auto failure = catch_error([&] {
        cache::push(layout_.place, cache::directory_to_push_to(settings, resources_.environment),
                    cache::SigningKey(settings[setting::cache_signing_key]));
    });
    if (failure) warn("cache-not-pushed", job_.package.module + " is not pushed: " + error_in_a_line(*failure));
}

CacheOutlook cache_outlook(const Job& given, const Resources& resources, const Notify& notify,
                           const CacheOutlooks& planned) {
    const bool may_differ =
        given.settings[setting::fallback_to_easybuild] || !bridge::hooks_file(given.settings).empty();
    const PackagePlan plan = may_differ ? plan_package(given, resources, notify) : PackagePlan();
    if (plan.explanation.handed_over) return {.why_not = {"EasyBuild builds it"}};
    const Job job = with_hook_options(given, plan.hook_options, resources.installation);
    const Layout layout = layout_of(job);
    BuildKey key(job, resources, select_steps(job), planned);
    const std::optional<cache::Wanted> wanted = key.wanted({});
    if (!wanted) return {.why_not = {key.why_unknown()}};

    CacheOutlook outlook{.key = wanted->key,
                         .is_prebuilt = key.is_prebuilt(),
                         .identity = key.is_alias()
                                         ? identity_of_alias
                                         : identity_by_key(wanted->key, layout.place.install_dir, job.settings),
                         .loads = resolve::modules_of(job.package.dependencies)};
    if (job.package.toolchain_module) outlook.loads.push_back(job.package.toolchain_module->module);
    if (const std::string why = why_only_a_build(job, layout); !why.empty()) {
        outlook.why_not = {why};
        return outlook;
    }
    const cache::Lookup lookup = cache::look_up(*wanted, job.settings, resources.environment, true);
    if (!lookup.hits.empty()) outlook.from = lookup.hits.front().location.name_of();
    outlook.why_not = lookup.near_miss;
    outlook.refusals = lookup.refusals;
    return outlook;
}

}  // namespace blocksmith::engine
