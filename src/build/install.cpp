#include "build/install.hpp"

#include "build/execution/real_executor.hpp"
#include "build/execution/recording_executor.hpp"
#include "build/module/publishing.hpp"
#include "build/record/keeping.hpp"
#include "build/redaction.hpp"
#include "build/resume/resumption.hpp"
#include "build/resume/tracing_executor.hpp"
#include "build/site_policy.hpp"
#include "build/steps/builder.hpp"
#include "lmod/load.hpp"
#include "store/lock.hpp"
#include "store/moves.hpp"
#include "store/permissions.hpp"
#include "store/record.hpp"
#include "store/unfinished.hpp"
#include "system/signals.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <array>
#include <chrono>
#include <ctime>

namespace blocksmith::build {
namespace {

constexpr off_t max_plain_log = off_t{32} << 20;

off_t size_of(const std::string& path) {
    struct stat status {};
    return stat(path.c_str(), &status) == 0 ? status.st_size : 0;
}

// Modules that the user has loaded must not reach the build through PATH. What they added to MODULEPATH stays.
Environment without_modules(const Environment& user, const Settings& settings) {
    if (value_of(user, "LOADEDMODULES").empty()) return user;
    Environment purged = lmod::unload_all(lmod::find_lmod(user), user);
    Strings paths = allowed_paths(settings, user);
    paths.push_back(value_of(purged, "PATH"));
    purged["PATH"] = join(paths, ":");
    purged["MODULEPATH"] = value_of(user, "MODULEPATH");
    return purged;
}

using Mode = Course::Mode;
using Start = store::Transaction::Start;

std::string time_stamp() {
    const std::time_t now = std::time(nullptr);
    std::tm parts{};
    std::array<char, 32> text{};
    return {text.data(), std::strftime(text.data(), text.size(), "%Y%m%d-%H%M%S", localtime_r(&now, &parts))};
}

class Installer {
public:
    Installer(const Job& job, const Resources& resources, const Notify& notify)
        : job_(job),
          resources_(resources),
          notify_(notify),
          layout_(layout_of(job)),
          redactor_(redactor_for(job, resources.environment())) {}

    Value run() {
        std::optional<Error> failure = catch_error([&] { install(); });
        if (failure) {
            if (result_["log"].is_text()) failure->context.push_back("log:     " + result_["log"].as_text());
            if (is_resumable_)
                failure->context.emplace_back("resume:  the same command with --resume goes on from here");
            result_.update({{"status", "failed"}, {"error", to_value(*failure)}});
        }
        result_.set("seconds", seconds());
        store::prune_empty(parent_path(layout_.work_dir), job_.settings.build_path());
        store::prune_empty(store::state_dir(layout_.place.software_path), layout_.place.software_path);
        return redactor_.redact(Value(result_));
    }

private:
    double seconds() const { return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count(); }
    void say(const std::string& text) const { notify_(Dict{{"event", "say"}, {"text", text}}); }

    store::Lock lock(const std::string& path) const {
        return store::Lock::take(path, [&](const std::string& holder) {
            say("waiting for " + holder + ", which builds " + job_.package.module);
        });
    }

    void install() {
        std::optional<store::Lock> install_lock;
        // A check changes nothing, so it needs no right to write there, and does not wait for a rebuild.
        if (!job_.settings.flag("sanity-check-only")) {
            enter_site(job_);
            install_lock.emplace(lock(layout_.place.state_stem() + ".lock"));
            store::recover(layout_.place);
            if (!job_.replace && is_published(job_)) {
                result_.set("status", "present");
                return;
            }
        }
        course_ = course_of(job_);
        if (!course_.builds()) require_install();
        const Environment user = without_modules(resources_.environment(), job_.settings);
        lmod::find_lmod(resources_.environment());
        // Two prefixes may share a build path.
        make_build_place(job_, layout_.work_dir);
        const store::Lock build_lock = lock(layout_.work_dir + ".lock");
        make_build_place(job_, layout_.work_dir);
        Resumption resumption =
            job_.settings.flag("resume") && course_.builds() ? resume(user) : fresh_start(job_, course_);
        if (resumption.trace.steps.empty()) {
            remove_tree(trace_path(layout_));  // first, since it vouches for the rest
            remove_tree(layout_.work_dir);
        }
        make_directories(layout_.work_dir);
        result_.update({{"status", "success"}, {"log", layout_.log()}});
        if (const auto failure = catch_error([&] { build(user, std::move(resumption)); })) {
            catch_error([&] { keep_failed_log(*failure); });
            throw Error(*failure);
        }
        if (result_["status"] == "stopped") return;
        remove_tree(trace_path(layout_));
        if (job_.settings.flag("cleanup-builddir")) clean_up();
        if (course_.builds()) result_.set("log", join_path(layout_.place.record_dir(), "build.log.gz"));
        if (!is_file(result_["log"].as_text())) result_.erase("log");
    }

    void require_install() const {
        const store::Place& place = layout_.place;
        if (course_.mode == Mode::check_install && !is_published(job_))
            throw Error::failure("there is nothing to check: " + place.module_file + " does not exist");
        // A recipe that sets module_only may be for software that lies elsewhere.
        if (job_.settings.flag("module-only") && !course_.skips_sanity_check && !is_directory(place.install_dir)) {
            throw Error::failure("there is no install in " + place.install_dir + " to write a module for")
                .with_suggestion("with --skip-sanity-check the module is written all the same");
        }
    }

    Resumption resume(const Environment& user) const {
        Resumption resumption = plan_resumption(job_, course_, [&](Trace& trace) {
            store::Transaction none(layout_.place, {.start = Start::untouched});
            // The build itself will announce its steps.
            const Notify quiet = [&](const Value& event) {
                if (event["event"] != "step") notify_(event);
            };
            RealExecutor real(job_, layout_, resources_, none, clean_environment(user, job_.settings), quiet);
            return survey(job_, course_, resources_, user, real, trace);
        });
        for (const std::string& note : resumption.notes) say(note);
        return resumption;
    }

    Start start_of(const Resumption& resumption) const {
        if (!course_.builds()) return Start::untouched;
        if (resumption.restores_prefix) return Start::unfinished;
        return course_.mode == Mode::add_extensions || course_.keeps_previous ? Start::copy : Start::empty;
    }

    void build(const Environment& user, Resumption resumption) {
        const std::string id = resumption.trace.header["id"].as_text();
        {
            store::Transaction transaction(layout_.place,
                                           {start_of(resumption), job_.settings.flag("private-rebuild"), id});
            const bool is_begun = resumption.restores_prefix || course_.mode == Mode::add_extensions;
            if (!transaction.downtime_cause().empty()) {
                say("the old " + job_.package.module + " will be unavailable from " +
                    (is_begun ? "now" : "the install step") +
                    " on, and restored if the build fails: " + transaction.downtime_cause());
            }
            if (is_begun) transaction.clear_install_dir();
            for (const std::string& folder : resumption.stale_folders) remove_tree(folder);
            run_steps(user, std::move(resumption.trace), transaction);
        }
        if (const std::string kept = store::unfinished_install(layout_.place, id); !kept.empty())
            say("what it has installed so far waits in " + kept);
    }

    void run_steps(const Environment& user, Trace earlier, store::Transaction& transaction) {
        RealExecutor real(job_, layout_, resources_, transaction, clean_environment(user, job_.settings), notify_);
        TracingExecutor executor(real, job_, redactor_, trace_path(layout_), std::move(earlier));
        const Notify tell = [&](const Value& finding) { notify_(Dict{{"event", "finding"}, {"finding", finding}}); };
        Builder builder(job_, resources_, executor, user, tell, course_);
        const std::optional<Error> failure = catch_error([&] {
            builder.run();
            executor.end_step();
        });
        // No daemon of the build may write into what is about to be recorded, or removed.
        end_descendants();
        is_resumable_ = course_.builds() && executor.has_steps();
        const Journal& journal = builder.session().journal;
        result_.update({{"tests", to_value(journal.tests)}, {"probes", journal.probes}});
        if (failure) throw Error(*failure);
        if (builder.has_stopped()) {
            result_.update(
                {{"status", "stopped"},
                 {"why", "after the step " + course_.stop + ", in " + layout_.build_dir + "; --resume goes on"}});
        } else if (course_.mode == Mode::check_install) {
            result_.set("did", "checked");
        } else {
            notify_(Dict{{"event", "at"}, {"step", "publish"}, {"place", "publishing it"}});
            course_.builds() ? publish(builder, transaction) : publish_module(builder, transaction);
            publish_names(job_, layout_.place, builder.alias());
        }
    }

    void publish(const Builder& builder, store::Transaction& transaction) {
        const store::Access access = access_for(job_);
        store::settle_permissions(layout_.place.install_dir, access);
        keep_record(builder, redactor_, seconds());
        throw_if_interrupted();
        transaction.commit(builder.alias().empty() ? builder.modulefile() : "",
                           course_.backs_up_previous ? base_name(layout_.place.install_dir) + "." + time_stamp() : "");
        store::seal(layout_.place, job_.settings, access);
        if (course_.mode == Mode::add_extensions) result_.set("did", "extended");
    }

    void publish_module(const Builder& builder, store::Transaction& transaction) {
        const store::Place& place = layout_.place;
        // "Built with" promises a record.
        const std::string text = is_directory(place.record_dir())
                                     ? builder.modulefile()
                                     : replace_all(builder.modulefile(), "\n-- Built with ", "\n-- Module written by ");
        // It may have been edited by hand. Lmod passes over a name that ends in a tilde.
        for (const std::string& file : store::module_files(place)) {
            if (const std::string old = try_read_file(file).value_or(text); old != text) {
                const std::string backup = store::hidden_sibling(file, ("." + time_stamp() + ".bak~").c_str());
                write_file(backup, old);
                say("the old module is kept as " + backup);
            }
        }
        transaction.commit(builder.alias().empty() ? text : "");
        const auto update = [&] { update_record(builder, redactor_); };
        if (const auto failure = catch_error([&] { store::while_writable(place.record_dir(), update); }))
            say("warning: the record is not up to date: " + failure->message);
        result_.set("did", "module written");
    }

    void keep_failed_log(const Error& failure) {
        if (size_of(layout_.log()) <= max_plain_log) {
            return write_all(open_file(layout_.log(), O_WRONLY | O_APPEND).get(),
                             "error: " + redactor_.redact(failure.message) + "\n", layout_.log());
        }
        store::compress_file(layout_.log(), layout_.log() + ".gz");
        remove_tree(layout_.log());
        result_.set("log", layout_.log() + ".gz");
    }

    // The install is in place by now, so what cannot be removed is only worth a word.
    void clean_up() const {
        const auto failure = catch_error([&] {
            if (layout_.build_dir != layout_.place.install_dir) remove_tree(layout_.build_dir);
            remove_tree(layout_.work_dir);
        });
        if (failure) say("warning: " + failure->message);
    }

    const Job& job_;
    const Resources& resources_;
    const Notify& notify_;
    Layout layout_;
    Redactor redactor_;
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
    Dict result_;
    Course course_;
    bool is_resumable_ = false;
};

}  // namespace

Value install_package(const Job& job, const Resources& resources, const Notify& notify) {
    return Installer(job, resources, notify).run();
}

Value explain_package(const Job& job, const Resources& resources, const Notify& notify) {
    RecordingExecutor executor(job, notify);
    Builder builder(job, resources, executor, resources.environment(), {}, course_of(job));
    const std::optional<Error> failure = catch_error([&] {
        builder.run();
        if (builder.has_stopped()) builder.plan_module();
    });
    const Journal& journal = builder.session().journal;
    Dict plan{{"module", job.package.module},
              {"file", job.package.recipe.file},
              {"host", to_value(job.host)},
              {"easyblocks", builder.easyblocks()}};
    plan.append("steps", journal.steps());
    plan.update({{"decisions", journal.decisions()},
                 {"excluded_tests", builder.excluded_tests()},
                 {"not_run", to_value(journal.tests)["not_run"]},
                 {"findings", journal.findings()},
                 {"modulefile", builder.modulefile()}});
    if (failure) plan.set("error", to_value(*failure));
    return plan;
}

}  // namespace blocksmith::build
