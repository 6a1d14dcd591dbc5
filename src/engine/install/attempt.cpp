#include "engine/install/attempt.hpp"

#include "engine/install/kept_access.hpp"
#include "engine/install/replacement.hpp"
#include "engine/job/redaction.hpp"
#include "engine/job/site_policy.hpp"
#include "engine/resume/resumption.hpp"
#include "engine/steps/step_selection.hpp"
#include "store/transaction.hpp"

namespace blocksmith::engine {

Attempt::Attempt(const Job& job, const Resources& resources, const Notify& notify)
    : job_(job),
      resources_(resources),
      notify_(notify),
      layout_(layout_of(job)),
      redactor_(redactor_for(job, resources.environment)) {}

report::BuildResult Attempt::run() {
    result_.error = catch_error([&] { install(); });
    if (result_.error) {
        result_.status = report::Status::failed;
        if (!result_.log.empty()) result_.error->context.push_back("log:     " + result_.log);
        if (is_resumable_) suggest_resuming(job_, *result_.error);
    } else if (result_.outcome != report::Outcome::stopped) {
        result_.status = report::Status::success;
        if (!result_.tests.ok()) {
            result_.why += (result_.why.empty() ? "" : "; ") +
                           ("with --ignore-test-failure: " + join(result_.tests.problems, "; "));
        }
    }
    result_.seconds = stopwatch_.seconds();
    store::prune_empty(parent_path(layout_.work_dir), job_.settings.build_path());
    store::prune_empty(store::state_dir(layout_.place.software_path), layout_.place.software_path);
    return std::move(result_);
}

store::WaitNotice Attempt::wait_notice() const {
    return
        [this](const std::string& holder) { say("waiting for " + holder + ", which builds " + job_.package.module); };
}

store::InstallLock Attempt::lock_install() const {
    enter_site(job_);
    store::LockTerms terms = store::lock_terms_of(job_.settings);
    terms.used_modules = needed_modules(job_);
    store::InstallLock held = store::InstallLock::take(layout_.place, wait_notice(), terms);
    store::recover(layout_.place);
    return held;
}

bool Attempt::is_done_meanwhile() {
    if (job_.replace || !is_present(job_)) return false;
    result_.why = "another process installed it meanwhile";
    return true;
}

void Attempt::guard_old_install() {
    refuse_on(check_replacement(job_));
    if (!builds_nothing(job_) || !install_elsewhere(job_).empty()) what_stays_ = what_stays(job_);
    if (const Strings kept = kept_access_options(job_.settings); !kept.empty())
        say("keeping the access of the old install: " + join(kept, " "));
}

void Attempt::tell_of_old_install(Strings remarks) {
    append(remarks, what_stays_);
    result_.why = join(remarks, "; ");
}

store::Lock Attempt::lock_build() const {
    make_build_place(job_, layout_.work_dir);
    store::Lock held =
        store::Lock::take(layout_.work_dir + ".lock", wait_notice(), store::lock_terms_of(job_.settings));
    make_build_place(job_, layout_.work_dir);
    return held;
}

}  // namespace blocksmith::engine
