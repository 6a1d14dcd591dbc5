#include "engine/executors/real_executor.hpp"
#include "engine/install/archiving.hpp"
#include "engine/install/attempt.hpp"
#include "engine/install/cache_use.hpp"
#include "engine/install/explain.hpp"
#include "engine/install/kept_access.hpp"
#include "engine/install/publishing.hpp"
#include "engine/install/replacement.hpp"
#include "engine/install/test_part.hpp"
#include "engine/job/clean_environment.hpp"
#include "engine/job/redaction.hpp"
#include "engine/job/site_policy.hpp"
#include "engine/record/keeping.hpp"
#include "engine/resume/resumption.hpp"
#include "engine/resume/tracing_executor.hpp"
#include "engine/steps/builder.hpp"
#include "lmod/load.hpp"
#include "store/deprecation.hpp"
#include "store/moves.hpp"
#include "store/permissions.hpp"
#include "store/record.hpp"
#include "store/unfinished.hpp"
#include "system/signals.hpp"

#include <blocksmith/json.hpp>

#include <fcntl.h>

namespace blocksmith::engine {
namespace {

constexpr off_t max_plain_log = off_t{32} << 20;

using Mode = StepSelection::Mode;
using Start = store::Transaction::Start;

std::string time_stamp() {
    return local_now("%Y%m%d-%H%M%S");
}

// The kernel's answer to an id that the namespace does not know.
void explain_refused_ownership(Error& failure) {
    if (!contains(failure.message + join(failure.context, "\n"), "Invalid argument")) return;
    failure.context.emplace_back(
        "cause:   perhaps chgrp or an ACL, which need Linux 5.6 in a private rebuild without root; "
        "--disable-private-rebuild allows them, but the install is unavailable meanwhile");
}

Strings hook_edits(const Transcript& transcript) {
    Strings edits;
    for (const PlanDecision& decision : transcript.decisions()) {
        if (decision.by.starts_with("hook ") && decision.subject.starts_with(decision.by))
            edits.push_back(decision.subject + ": " + to_display(decision.value));
    }
    return edits;
}

class Installer final : public Attempt {
public:
    using Attempt::Attempt;

    std::string hook_digest;
    bool hooks_import = false;

private:
    void install() override {
        std::optional<store::InstallLock> install_lock;
        // A check changes nothing, so it needs no right to write there, and does not wait for a rebuild.
        if (!job_.settings[setting::sanity_check_only]) {
            install_lock.emplace(lock_install());
            if (is_done_meanwhile()) return;
            guard_old_install();
        }
        selection_ = select_steps(job_);
        before_build_ = look_before_build(job_, layout_.place, resources_.environment);
        before_build_.hook_digest = hook_digest;
        // That their own file is the same then proves nothing, so each later plan asks them again.
        if (hooks_import) before_build_.hooks_file_digest = "several files";
        is_first_install_ = selection_.mode == Mode::build && !path_exists(layout_.place.install_dir);
        const std::string left_by = selection_.mode == Mode::write_module ? build_to_take_up() : "";
        selection_.takes_up = !left_by.empty();
        if (selection_.takes_up)
            selection_.installed = read_installed(job_, store::unfinished_install(layout_.place, left_by));
        if (!selection_.builds() && !selection_.takes_up) require_install();
        const Environment user = without_modules(resources_.environment, job_.settings);
        lmod::find_lmod(resources_.environment);
        const store::Lock build_lock = lock_build();
        cache_.emplace(job_, resources_, notify_, selection_);
        if (cache_->restore(user, before_build_, result_)) return;
        Resumption resumption =
            job_.settings[setting::resume] && selection_.builds() ? resume(user) : fresh_start(job_, selection_, user);
        if (selection_.takes_up) {
            resumption.trace.header.id = left_by;
            resumption.restores_prefix = true;
        }
        if (resumption.trace.steps.empty()) {
            remove_tree(trace_path(layout_));  // first, since it vouches for the rest
            remove_tree(layout_.work_dir);
        }
        make_directories(layout_.work_dir);
        take_in_logs_of_parts(layout_);
        result_.log = layout_.log();
        notify_(event::Log{layout_.log()});
        if (const auto failure = catch_error([&] { build(user, std::move(resumption)); })) {
            catch_error([&] { keep_failed_log(*failure); });
            throw Error(*failure);
        }
        if (result_.outcome == report::Outcome::stopped) return;
        remove_tree(trace_path(layout_));
        if (job_.settings[setting::cleanup_builddir]) clean_up();
        if (selection_.builds()) result_.log = join_path(layout_.place.record_dir(), "build.log.gz");
        if (!is_file(result_.log)) result_.log.clear();
        cache_->push();
    }

    void require_install() const {
        const store::Place& place = layout_.place;
        if (selection_.mode == Mode::check_install && !is_published(job_))
            throw Error::failure("there is nothing to check: " + place.module_file + " does not exist");
        // A recipe that sets module_only may be for software that lies elsewhere.
        if (job_.settings[setting::module_only] && !selection_.skips_sanity_check && !is_directory(place.install_dir)) {
            throw Error::failure("there is no install in " + place.install_dir + " to write a module for")
                .with_suggestion("without --module-only, it is built");
        }
    }

    // The build that ended in its sanity check, where there is no install; or else empty.
    std::string build_to_take_up() const {
        if (!job_.settings[setting::module_only] || path_exists(layout_.place.install_dir)) return {};
        std::string id = store::unfinished_build(layout_.place);
        const std::string kept = id.empty() ? "" : store::unfinished_install(layout_.place, id);
        if (kept.empty() || has_record(kept)) return id;
        throw Error::failure("the last build of " + job_.package.module + " did not end in its sanity check")
            .with_context("files:   " + kept)
            .with_suggestion("use --resume instead of --module-only to continue it");
    }

    bool has_record(const std::string& prefix) const {
        return is_file(join({prefix, base_name(layout_.place.record_dir()), "record.json"}, "/"));
    }

    Resumption resume(const Environment& user) const {
        Resumption resumption = plan_resumption(job_, selection_, user, [&](Trace& trace) {
            store::Transaction none(layout_.place, {.start = Start::untouched});
            // The build itself will announce its steps.
            const Notify quiet = [&](const Event& event) {
                if (!std::holds_alternative<event::Step>(event)) notify_(event);
            };
            RealExecutor real(job_, layout_, resources_, none, clean_environment(user, job_.settings), quiet);
            return replan(job_, selection_, resources_, user, real, trace);
        });
        for (const std::string& note : resumption.notes) say(note);
        return resumption;
    }

    Start start_of(const Resumption& resumption) const {
        if (resumption.restores_prefix) return Start::unfinished;
        if (!selection_.builds()) return Start::untouched;
        return selection_.mode == Mode::add_extensions || selection_.keeps_previous ? Start::copy : Start::empty;
    }

    void build(const Environment& user, Resumption resumption) {
        const std::string id = resumption.trace.header.id;
        bool lacks_other_groups = false;
        std::optional<Error> failure = catch_error([&] {
            store::Transaction transaction(layout_.place,
                                           {start_of(resumption), job_.settings[setting::private_rebuild], id,
                                            !install_elsewhere(job_).empty(), !asks_for_modes(job_.settings)});
            lacks_other_groups = transaction.lacks_other_groups();
            refuse_on(check_outage(job_, transaction.downtime_cause()));
            const bool is_begun = resumption.restores_prefix || selection_.mode == Mode::add_extensions;
            if (!transaction.downtime_cause().empty()) {
                say("the old " + job_.package.module + " will be unavailable from " +
                    (is_begun ? "now" : "the install step") +
                    " on, and restored if the build fails: " + transaction.downtime_cause());
            }
            if (is_begun) transaction.clear_install_dir();
            // It vouched for the prefix as it was.
            if (is_begun && selection_.mode == Mode::build) remove_tree(layout_.place.record_dir());
            for (const std::string& path : resumption.stale_paths) remove_tree(path);
            run_steps(user, std::move(resumption.trace), transaction);
        });
        const std::string kept = store::unfinished_install(layout_.place, id);
        if (failure && !kept.empty()) name_kept_files(*failure, kept);
        if (failure && lacks_other_groups) explain_refused_ownership(*failure);
        if (failure) throw Error(*failure);
        if (!kept.empty()) say("what it has installed so far waits in " + kept);
    }

    void name_kept_files(Error& failure, const std::string& kept) const {
        failure.message = replace_all(failure.message, " under " + layout_.place.install_dir, " under " + kept);
        failure.context.push_back("files:   " + kept);
        if (has_record(kept) && !path_exists(layout_.place.install_dir))
            failure.context.emplace_back("publish: the same command with --module-only checks these files again");
    }

    void run_steps(const Environment& user, Trace earlier, store::Transaction& transaction) {
        RealExecutor real(job_, layout_, resources_, transaction, clean_environment(user, job_.settings), notify_);
        TracingExecutor executor(real, job_, redactor_, trace_path(layout_), std::move(earlier));
        Builder builder(job_, resources_, executor, user, notify_, selection_);
        const std::optional<Error> failure = catch_error([&] {
            builder.run();
            if (!builder.awaits_tests()) executor.end_step();
            if (builder.has_stopped() || builder.awaits_tests()) return;
            notify_(event::At{"finding what it needs from a node", name_of(StepName::sanitycheck)});
            builder.check_needs();
        });
        // No daemon of the build may write into what is about to be recorded, or removed.
        end_descendants(builder.hooks().process_id());
        keep_others_out(job_, layout_, transaction.has_new_install(), !given_secrets(job_, user).empty());
        is_resumable_ = selection_.builds() && executor.has_steps();
        result_.tests = builder.session().transcript.tests;
        result_.hooks = hook_edits(builder.session().transcript);
        for (const auto& probe : builder.session().transcript.probes) result_.probes.push_back(probe.result);
        if (const auto& needs = builder.session().transcript.needs) result_.needs = brief(*needs);
        // With its record, --module-only can take the prefix up even when the build directory is gone.
        const StepName step = builder.session().step;
        const bool awaits_check = step == StepName::module || step == StepName::sanitycheck;
        if ((failure || builder.has_stopped()) && awaits_check && is_first_install_ && interruption() == 0)
            catch_error([&] { keep_record(builder, before_build_, redactor_, stopwatch_.seconds()); });
        if (failure) throw Error(*failure);
        if (builder.has_stopped()) {
            result_.outcome = report::Outcome::stopped;
            const std::string where = builder.awaits_tests()
                                          ? "before its tests"
                                          : "after the step " + name_of(selection_.last_step.value_or(step));
            result_.why = where + ", in " + layout_.build_dir + "; --resume goes on";
        } else if (selection_.mode == Mode::check_install) {
            result_.outcome = report::Outcome::checked;
        } else {
            notify_(event::At{"publishing it", "publish"});
            selection_.builds() || selection_.takes_up ? publish(builder, transaction)
                                                       : publish_module(builder, transaction);
            publish_names(job_, layout_.place, builder.alias());
        }
        run_late_hooks(builder);
    }

    void run_late_hooks(Builder& builder) {
        const std::size_t decided = builder.session().transcript.decisions().size();
        const auto failure = catch_error([&] { builder.run_late_hooks(); });
        result_.hooks = hook_edits(builder.session().transcript);
        // What they did to the install belongs in its record and manifest.
        if (selection_.builds() && builder.session().transcript.decisions().size() > decided)
            store::while_writable(layout_.place.record_dir(), [&] { refresh_record(builder, redactor_); });
        if (failure) throw Error(*failure).with_context("the module was published before this hook ran");
    }

    void publish(const Builder& builder, store::Transaction& transaction) {
        const store::Access access = access_for(job_);
        transaction.disown_additions();
        store::settle_permissions(layout_.place.install_dir, access);
        before_build_.caching = cache_->key().of_build(builder, redactor_);
        selection_.takes_up ? complete_record(builder, before_build_, redactor_)
                            : keep_record(builder, before_build_, redactor_, stopwatch_.seconds());
        throw_if_interrupted();
        tell_of_old_install(transaction.commit(
            builder.alias().empty() ? builder.modulefile() : "",
            selection_.backs_up_previous ? base_name(layout_.place.install_dir) + "." + time_stamp() : ""));
        store::seal(layout_.place, job_.settings, access);
        for (const std::string& warning : store::warnings_of_remains(layout_.place)) say(warning);
        if (const auto failure = catch_error([&] { archive_recipe(job_, layout_.place); }))
            say("warning: the recipe is not archived: " + failure->message);
        if (selection_.mode == Mode::add_extensions) result_.outcome = report::Outcome::extended;
    }

    void publish_module(const Builder& builder, store::Transaction& transaction) {
        const store::Place& place = layout_.place;
        // "Built with" promises a record.
        const std::string text = is_directory(place.record_dir())
                                     ? builder.modulefile()
                                     : replace_all(builder.modulefile(), "\n-- Built with ", "\n-- Module written by ");
        // It may have been edited by hand. Lmod passes over a name that ends in a tilde.
        for (const std::string& file : store::module_files(place)) {
            if (const std::string old = try_read_file(file).value_or(text); store::without_deprecation(old) != text) {
                const std::string backup = store::hidden_sibling(file, "." + time_stamp() + ".bak~");
                write_file(backup, old);
                say("the old module is kept as " + backup);
            }
        }
        tell_of_old_install(transaction.commit(builder.alias().empty() ? text : ""));
        const auto update = [&] { update_record(builder, before_build_, redactor_); };
        const auto failure = catch_error([&] { store::while_writable(place.record_dir(), update); });
        if (failure && !contains(job_.settings[setting::waive], "record-not-updated"))
            throw Error::failure("the module is written, but not its record: " + failure->message +
                                 " [record-not-updated]");
        result_.outcome = report::Outcome::module_written;
    }

    void keep_failed_log(const Error& failure) {
        if (store::status_of(layout_.log()).st_size <= max_plain_log) {
            return write_all(open_file(layout_.log(), O_WRONLY | O_APPEND).get(),
                             "error: " + redactor_.redact(failure.message) + "\n", layout_.log());
        }
        store::compress_file(layout_.log(), layout_.log() + ".gz");
        remove_tree(layout_.log());
        result_.log = layout_.log() + ".gz";
    }

    // The install is in place by now, so what cannot be removed is only worth a word.
    void clean_up() const {
        const auto failure = catch_error([&] {
            if (layout_.build_dir != layout_.place.install_dir) remove_tree(layout_.build_dir);
            remove_tree(layout_.work_dir);
        });
        if (failure) say("warning: " + failure->message);
    }

    StepSelection selection_;
    BeforeBuild before_build_;
    std::optional<CacheUse> cache_;
    bool is_first_install_ = false;
};

}  // namespace

report::BuildResult install_package(const Job& job, const Resources& resources, const Notify& notify) {
    const bool is_part = job.settings.has(setting::test_part);
    if (bridge::hooks_file(job.settings).empty())
        return is_part ? run_test_part(job, resources, notify) : Installer(job, resources, notify).run();
    // A hook may choose other steps, which must be known before the install is touched.
    const PackagePlan plan = explain_package(job, resources, notify);
    const Job hooked = with_hook_options(job, plan.hook_options, resources.installation);
    if (is_part) return run_test_part(hooked, resources, notify);
    Installer installer(hooked, resources, notify);
    installer.hook_digest = plan.hook_digest;
    installer.hooks_import = plan.hooks_import;
    return installer.run();
}

}  // namespace blocksmith::engine
