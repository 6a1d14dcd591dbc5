#include "build/attempt.hpp"

#include "build/redaction.hpp"
#include "build/resume/resumption.hpp"
#include "build/site_policy.hpp"
#include "store/transaction.hpp"

namespace blocksmith::build {

Attempt::Attempt(const Job& job, const Resources& resources, const Notify& notify)
    : job_(job),
      resources_(resources),
      notify_(notify),
      layout_(layout_of(job)),
      redactor_(redactor_for(job, resources.environment())) {}

Value Attempt::run() {
    if (std::optional<Error> failure = catch_error([&] { install(); })) {
        if (result_["log"].is_text()) failure->context.push_back("log:     " + result_["log"].as_text());
        if (is_resumable_) suggest_resuming(job_, *failure);
        result_.update({{"status", "failed"}, {"error", to_value(*failure)}});
    }
    result_.set("seconds", stopwatch_.seconds());
    store::prune_empty(parent_path(layout_.work_dir), job_.settings.build_path());
    store::prune_empty(store::state_dir(layout_.place.software_path), layout_.place.software_path);
    return redactor_.redact(Value(result_));
}

void Attempt::say(const std::string& text) const {
    notify_(Dict{{"event", "say"}, {"text", text}});
}

store::Lock Attempt::lock(const std::string& path) const {
    return store::Lock::take(path, [&](const std::string& holder) {
        say("waiting for " + holder + ", which builds " + job_.package.module);
    });
}

store::Lock Attempt::lock_install() const {
    enter_site(job_);
    store::Lock held = lock(layout_.place.state_stem() + ".lock");
    store::recover(layout_.place);
    return held;
}

store::Lock Attempt::lock_build() const {
    make_build_place(job_, layout_.work_dir);
    store::Lock held = lock(layout_.work_dir + ".lock");
    make_build_place(job_, layout_.work_dir);
    return held;
}

}  // namespace blocksmith::build
