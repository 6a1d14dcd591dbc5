#include "build/install.hpp"

#include "build/builder.hpp"
#include "build/real_executor.hpp"
#include "build/record_keeping.hpp"
#include "build/recording_executor.hpp"
#include "build/redaction.hpp"
#include "lmod/load.hpp"
#include "store/lock.hpp"
#include "store/permissions.hpp"
#include "store/record.hpp"
#include "system/signals.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <chrono>

namespace blocksmith::build {
namespace {

constexpr off_t max_plain_log = off_t{32} << 20;

off_t size_of(const std::string& path) {
    struct stat status {};
    return stat(path.c_str(), &status) == 0 ? status.st_size : 0;
}

// Modules that the user has loaded must not reach the build through PATH. What they added to MODULEPATH stays.
Environment without_modules(const Environment& user) {
    if (value_of(user, "LOADEDMODULES").empty()) return user;
    Environment purged = lmod::unload_all(lmod::find_lmod(user), user);
    purged["MODULEPATH"] = value_of(user, "MODULEPATH");
    return purged;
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
        const store::Lock install_lock = lock(layout_.place.state_stem() + ".lock");
        store::recover(layout_.place);
        if (!job_.replace && size_of(layout_.place.module_file) > 0) {
            result_.set("status", "present");
            return;
        }
        const Environment user = without_modules(resources_.environment());
        lmod::find_lmod(resources_.environment());
        // Two prefixes may share a build path.
        const store::Lock build_lock = lock(layout_.work_dir + ".lock");
        remove_tree(layout_.work_dir);
        make_directories(layout_.work_dir);
        result_.set("log", layout_.log());
        if (const auto failure = catch_error([&] { build(user); })) {
            catch_error([&] { keep_failed_log(*failure); });
            throw Error(*failure);
        }
        result_.update({{"status", "success"}, {"log", join_path(layout_.place.record_dir(), "build.log.gz")}});
        if (job_.settings.flag("cleanup-builddir")) clean_up();
    }

    void build(const Environment& user) {
        store::Transaction transaction(layout_.place, {.isolate = job_.settings.flag("private-rebuild")});
        if (!transaction.downtime_cause().empty()) {
            say("the old " + job_.package.module +
                " will be unavailable from the install step on, and restored if the build fails: " +
                transaction.downtime_cause());
        }
        RealExecutor executor(job_, layout_, resources_, transaction, clean_environment(user, job_.settings), notify_);
        Builder builder(job_, resources_, executor, user, [&](const Value& finding) {
            notify_(Dict{{"event", "finding"}, {"finding", finding}});
        });
        const std::optional<Error> failure = catch_error([&] { builder.run(); });
        // No daemon of the build may write into what is about to be recorded, or removed.
        end_descendants();
        const Journal& journal = builder.session().journal;
        result_.update({{"tests", to_value(journal.tests)}, {"probes", journal.probes}});
        if (failure) throw Error(*failure);
        notify_(Dict{{"event", "at"}, {"step", "publish"}, {"place", "publishing it"}});
        store::settle_permissions(layout_.place.install_dir);
        keep_record(builder, redactor_, seconds());
        throw_if_interrupted();
        transaction.commit(builder.modulefile());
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
};

}  // namespace

Value install_package(const Job& job, const Resources& resources, const Notify& notify) {
    return Installer(job, resources, notify).run();
}

Value explain_package(const Job& job, const Resources& resources, const Notify& notify) {
    RecordingExecutor executor(job, notify);
    Builder builder(job, resources, executor, resources.environment(), {});
    const std::optional<Error> failure = catch_error([&] { builder.run(); });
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
