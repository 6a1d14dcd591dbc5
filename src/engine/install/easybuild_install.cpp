#include "engine/actions/fetching.hpp"
#include "engine/actions/file_actions.hpp"
#include "engine/executors/shell.hpp"
#include "engine/install/attempt.hpp"
#include "engine/install/fetch_only.hpp"
#include "engine/install/handover.hpp"
#include "engine/install/kept_access.hpp"
#include "engine/install/publishing.hpp"
#include "engine/install/replacement.hpp"
#include "engine/job/redaction.hpp"
#include "engine/job/share.hpp"
#include "engine/job/site_policy.hpp"
#include "engine/record/adopting.hpp"
#include "engine/record/differences.hpp"
#include "engine/record/lineage.hpp"
#include "store/transaction.hpp"
#include "system/files.hpp"
#include "system/signals.hpp"

#include <blocksmith/json.hpp>

#include <filesystem>

namespace blocksmith::engine {
namespace {

std::vector<action::Fetch> unverified_sources(const Job& job, const Resources& resources) {
    std::vector<action::Fetch> fetches;
    const auto failure =
        catch_unless_interrupted([&] { fetches = fetches_in(fetch_steps(job, resources, [](const Event&) {})); });
    if (failure && contains(to_json(job.package.recipe.parameters), R"("git_config")") &&
        !contains(job.settings[setting::waive], "unknown-source-origin")) {
        throw Error::failure("cannot tell which archives from git EasyBuild would take: " + failure->message +
                             " [unknown-source-origin]");
    }
    std::erase_if(
        fetches, [](const action::Fetch& each) { return each.role != action::Role::source || each.checksum.truthy(); });
    return fetches;
}

// Not a symbolic link, which `cp -a` would install.
void copy_source(const std::string& from, const std::string& to) {
    make_directories(parent_path(to));
    std::error_code failure;
    std::filesystem::copy_file(from, to, std::filesystem::copy_options::skip_existing, failure);
    if (failure) throw Error::from_errno("copy " + from + " to " + to, failure.value());
}

/// EasyBuild takes any stored file of the right name. So this obtains the sources that have no checksum, and copies
/// into `folder` those for which EasyBuild would find another file. Returns whether there are such.
bool provide_sources(const Job& job, const Resources& resources, const Notify& notify, const std::string& folder) {
    if (job.settings[setting::force_download]) return false;
    bool has_any = false;
    for (const action::Fetch& fetch : unverified_sources(job, resources)) {
        const sources::Source source = source_of(fetch);
        std::string path;
        const auto failure =
            catch_unless_interrupted([&] { path = obtain_file(job, fetch, resources.environment, notify).path; });
        const std::optional<std::string> stored = sources::locate(source, places_of(job));
        // Without a stored file it takes no wrong one, and its easyblock may know where to get the right one.
        if (!stored || stored == path) continue;
        if (failure) throw Error(*failure);
        if (contains(source.filename, "://"))
            throw Error::failure("EasyBuild would take " + *stored + ", which came from another URL")
                .with_suggestion("move that file away");
        copy_source(path, join_path(folder, source.filename));
        has_any = true;
    }
    return has_any;
}

/// Closes the logs and easyconfigs in the install, in which EasyBuild blanks no secret. Throws `secret-in-install` if
/// another file holds one.
void guard_secrets_of_install(const Job& job, const Environment& user) {
    if (given_secrets(job, user).empty()) return;
    const std::string install_dir = layout_of(job).place.install_dir;
    for (const std::string& path : glob_paths(install_dir, "easybuild/*")) {
        const mode_t mode = store::own_status_of(path).st_mode;
        if (mode != 0 && !S_ISLNK(mode)) store::set_mode(path, mode & S_IRWXU);
    }
    const Strings secrets = secrets_banned_from_install(job, user);
    if (secrets.empty()) return;
    const Action check{action::ExpectNoSecrets{secrets, "easybuild"}};
    if (const std::string leak = unmet_expectation(check, install_dir); !leak.empty()) throw Error::failure(leak);
}

class EasyBuildInstaller final : public Attempt {
public:
    using Attempt::Attempt;

private:
    void install() override {
        const store::Place& place = layout_.place;
        const store::InstallLock install_lock = lock_install();
        const bool was_published = is_published(job_);
        if (is_done_meanwhile()) return;
        guard_old_install();
        const store::Lock build_lock = lock_build();
        remove_tree(layout_.work_dir);
        make_directories(layout_.work_dir);
        const bool has_secrets = !given_secrets(job_, resources_.environment).empty();
        keep_others_out(job_, layout_, false, has_secrets);
        notify_(event::At{"in the step fetch", "fetch"});
        const bool has_sources = provide_sources(job_, resources_, notify_, folder_of_copy(job_));
        const Easyconfig easyconfig = easyconfig_for(job_, has_sources);
        const std::string recipe_text = recipe_text_of(job_.package);
        const Ancestry ancestry = ancestry_of(job_, place, resources_.environment);
        result_.log = layout_.log();
        notify_(event::At{"while EasyBuild built it", "easybuild"});
        notify_(event::Step{"easybuild"});

        // EasyBuild keeps its count for the whole build, so it does not start on a sliver of the node.
        const int most = most_jobs(job_);
        const Share share(resources_, {.least = (most + 1) / 2, .most = most, .more = Claim::More::fair});
        store::Transaction transaction(place, {.isolate = job_.settings[setting::private_rebuild],
                                               .keeps_restrictions = !asks_for_modes(job_.settings)});
        if (!transaction.shield_module(join_path(layout_.work_dir, "modules")) && is_present(job_)) {
            const std::string& cause = transaction.downtime_cause();
            refuse_on(check_outage(job_, cause.empty() ? "EasyBuild removes the module first" : cause));
            say("the old " + job_.package.module + " is unavailable while EasyBuild runs, and restored if that fails");
        }
        transaction.clear_install_dir();
        if (const auto failure = catch_error([&] { run_easybuild(easyconfig, share.tokens()); })) {
            keep_others_out(job_, layout_, true, has_secrets);
            // EasyBuild can fail after it has written the module.
            for (const std::string& file : {place.module_file, was_published ? "" : place.class_link}) {
                if (!file.empty()) remove_tree(file);
            }
            throw Error(*failure);
        }
        // The build is good without a record.
        if (const auto failure = catch_unless_interrupted([&] { adopt_build(recipe_text, ancestry); }))
            say("warning: " + job_.package.module + " is not adopted: " + failure->message);
        tell_of_old_install(transaction.commit(try_read_file(place.module_file).value_or("")));
        result_.outcome = report::Outcome::by_easybuild;
        const Strings logs = glob_paths(join_path(place.install_dir, "easybuild"), "easybuild-*.log*");
        if (logs.empty()) return;
        result_.log = logs.back();
        if (job_.settings[setting::cleanup_builddir]) remove_tree(layout_.work_dir);
    }

    void adopt_build(const std::string& recipe_text, const Ancestry& ancestry) const {
        if (!store::is_easybuilds(layout_.place)) throw Error::failure("EasyBuild has left no log in it");
        RecordDraft draft(layout_.place, job_.package.module);
        draft.take_recipe_file(absolute_path(job_.package.recipe.file), recipe_text);
        draft.take_build(job_.package);
        draft.take_inputs(job_.package);
        draft.record.lineage = lineage_of(draft.record, job_, ancestry, redactor_);
        draft.write({}, redactor_);
    }

    void run_easybuild(const Easyconfig& easyconfig, int jobs) const {
        if (!easyconfig.copy.empty()) write_file(easyconfig.file, easyconfig.copy);
        const action::ShellCommand action{easybuild_command(job_, easyconfig, resources_, jobs), layout_.work_dir};
        const Environment environment = easybuild_environment(job_, resources_);
        Shell shell(layout_, resources_, redactor_);
        Exit exit;
        const auto failure = catch_error([&] { exit = shell.run(action.command, action, environment).exit; });
        end_descendants();
        if (failure) throw Error(*failure);
        if (!exit.ok()) throw shell.failure("EasyBuild " + exit.describe(), action, environment);
        if (!is_published(job_)) {
            throw Error::failure("EasyBuild ended without writing " + layout_.place.module_file)
                .with_suggestion("its own configuration or hooks may name the module otherwise");
        }
        guard_secrets_of_install(job_, resources_.environment);
    }
};

}  // namespace

report::BuildResult install_or_hand_over(const Job& job, const Resources& resources, const Notify& notify) {
    if (job.settings[setting::fallback_to_easybuild] && plan_package(job, resources, notify).explanation.handed_over)
        return EasyBuildInstaller(job, resources, notify).run();
    return install_package(job, resources, notify);
}

}  // namespace blocksmith::engine
