#include "engine/resume/part_executor.hpp"

#include "engine/actions/suite.hpp"

#include <algorithm>

namespace blocksmith::engine {

PartExecutor::PartExecutor(Executor& real, const Job& job, Redactor redactor, std::string work_dir, Trace trace)
    : real_(real), job_(job), tracker_(std::move(redactor)), work_dir_(std::move(work_dir)), trace_(std::move(trace)) {}

void PartExecutor::end() {
    has_ended_ = true;
    throw Error::failure("the part has ended");
}

void PartExecutor::begin_step(const StepStart& step) {
    if ((current_ && !current_->done && current_->name == StepName::test) || step.name == StepName::module) end();
    real_.begin_step(step);
    current_ = nullptr;
    const std::optional<StepIdentity> traced = tracker_.begin(step, job_);
    if (!traced) return;
    const auto found = std::ranges::find(trace_.steps, traced->key, &TracedStep::key);
    if (found == trace_.steps.end()) end();
    current_ = &*found;
}

bool PartExecutor::is_traced_as_done(std::size_t index) const {
    const auto& actions = current_->actions;
    const auto open = std::ranges::find_if_not(actions, &TracedAction::succeeded);
    return current_->done || index < static_cast<std::size_t>(open - actions.begin());
}

std::optional<Value> PartExecutor::look(const Look& look, const Environment& environment) {
    if (!current_) return real_.look(look, environment);
    const auto found = current_->looks.find(tracker_.key_of(look));
    const bool is_answered = found != current_->looks.end() && is_traced_as_done(tracker_.count());
    return is_answered ? found->second : real_.look(look, environment);
}

Outcome PartExecutor::perform(const Action& action, const Environment& environment) {
    if (!current_ || !is_traced(action))
        return action.is<action::Fetch>() ? real_.perform(action, environment) : Outcome{.known = true};
    const std::string suite = tracker_.name_suite(action);
    const std::size_t index = tracker_.count();
    tracker_.advance();
    if (action.is<action::LoadModules>()) return real_.perform(action, environment);
    if (is_traced_as_done(index))
        return index < current_->actions.size() ? current_->actions[index].replayed() : Outcome{.known = true};

    Action storing = action;
    auto* test = storing.as<action::Test>();
    if (!test || !suites::can_split(suite_of(*test))) end();
    test->_results = join_path(results_of_step(work_dir_, *current_), suite);
    Outcome outcome = real_.perform(storing, environment);
    if (outcome.tests) results_.merge(*outcome.tests);
    // Only the run of the whole suite can tell whether too many have failed.
    return {.known = true, .output = std::move(outcome.output)};
}

}  // namespace blocksmith::engine
