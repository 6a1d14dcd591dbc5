#include "engine/resume/tracing_executor.hpp"

#include "store/stragglers.hpp"

namespace blocksmith::engine {
namespace {

Environment marked(Environment environment) {
    environment[store::mark_variable] = store::process_mark();
    return environment;
}

}  // namespace

TracingExecutor::TracingExecutor(Executor& real, const Job& job, Redactor redactor, const std::string& path,
                                 Trace earlier)
    : real_(real),
      job_(job),
      tracker_(std::move(redactor)),
      writer_(path, earlier),
      work_dir_(parent_path(path)),
      has_steps_(!earlier.steps.empty()) {
    for (TracedStep& step : earlier.steps) earlier_[step.key] = std::move(step);
}

void TracingExecutor::end_step() {
    if (current_ && !current_->done) writer_.end_step();
    current_.reset();
}

void TracingExecutor::begin_step(const StepStart& step) {
    end_step();
    real_.begin_step(step);
    const std::optional<StepIdentity> traced = tracker_.begin(step, job_);
    if (!traced) return;
    has_steps_ = true;
    seen_.clear();
    results_ = results_of_step(work_dir_, *traced);
    auto found = earlier_.extract(traced->key);
    current_ = found ? std::move(found.mapped()) : TracedStep();
    if (!current_->done) writer_.begin(*traced);
}

std::optional<Value> TracingExecutor::look(const Look& look, const Environment& environment) {
    if (!current_) return real_.look(look, environment);
    const std::string key = tracker_.key_of(look);
    if (const auto found = current_->looks.find(key); is_replaying() && found != current_->looks.end())
        return found->second;
    std::optional<Value> answer = real_.look(look, environment);
    if (answer && !current_->done && seen_.insert(key).second)
        writer_.add_look(key, tracker_.redactor().redact(*answer));
    return answer;
}

Outcome TracingExecutor::perform(const Action& action, const Environment& environment) {
    if (!current_) {
        Outcome outcome = real_.perform(action, marked(environment));
        if (const auto* fetch = action.as<action::Fetch>()) tracker_.add_file(*fetch, outcome.file);
        return outcome;
    }
    if (!is_traced(action)) return is_replaying() ? Outcome{.known = true} : real_.perform(action, environment);
    Outcome outcome{.known = true};
    const std::string suite = tracker_.name_suite(action);
    if (!is_replaying()) {
        Action storing = action;
        if (auto* test = storing.as<action::Test>()) test->_results = join_path(results_, suite);
        outcome = perform_anew(storing, environment);
    } else if (runs_every_time(action)) {
        outcome = real_.perform(action, environment);
    } else if (tracker_.count() < current_->actions.size()) {
        outcome = current_->actions[tracker_.count()].replayed();
    }
    tracker_.advance();
    return outcome;
}

Outcome TracingExecutor::perform_anew(const Action& action, const Environment& environment) {
    writer_.add_action(tracker_.count(), tracker_.fingerprint(action));
    // An extension that starts again must lose its folder, but never one that it shares with the package.
    const bool creates = action.is<action::MakeDirectory>() && !path_exists(action.destination());
    Outcome outcome = real_.perform(action, marked(environment));
    if (outcome.environment) writer_.add_action(tracker_.count(), tracker_.fingerprint(action, outcome.environment));
    // A failure is the likelier news, also when the disk is too full to note it.
    const auto unwritten =
        catch_error([&] { writer_.add_outcome(TracedOutcome::of(outcome, creates), tracker_.redactor()); });
    if (unwritten && !outcome.failure) throw Error(*unwritten);
    return outcome;
}

}  // namespace blocksmith::engine
