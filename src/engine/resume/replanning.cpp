#include "engine/resume/replanning.hpp"

#include "engine/job/redaction.hpp"
#include "engine/resume/tracker.hpp"
#include "engine/steps/builder.hpp"
#include "system/signals.hpp"

#include <algorithm>
#include <utility>

namespace blocksmith::engine {
namespace {

std::string changed_source(const Dict& then, const Dict& now) {
    for (const auto& [name, digest] : now) {
        if (then[name] != digest) return "the source " + name + (then[name].is_none() ? " was added" : " changed");
    }
    return then.size() == now.size() ? "" : "a source was removed";
}

// A suite that passed would also pass with more exclusions.
std::string why_results_lapse(const action::Test& then, TracedOutcome& outcome, const action::Test& now) {
    for (const action::Exclusion& exclusion : then.exclusions) {
        if (std::ranges::count(now.exclusions, exclusion.test, &action::Exclusion::test) == 0)
            return exclusion.test + " is no longer excluded";
    }
    if (outcome.tests && std::cmp_greater(outcome.tests->unexpected(), now.allowed_failures.value_or(0)))
        return "fewer failures are allowed";
    const bool has_other_names = then.known_failures != now.known_failures;
    if (has_other_names && outcome.tests && (!outcome.tests->failed.empty() || !outcome.tests->fixed.empty()))
        return "other tests are known to fail";
    // The new ones were not compared with this suite, so none of them is surely stale.
    if (then.exclusions != now.exclusions || has_other_names) outcome.names_known = false;
    return {};
}

class Replanner final : public Executor {
public:
    Replanner(Job& job, Redactor redactor, Executor& real, Trace& trace)
        : job_(job), tracker_(std::move(redactor)), real_(real), steps_(trace.steps) {
        for (const TracedStep& step : steps_) budgets_vary_ = budgets_vary_ || step.budget != steps_.front().budget;
    }

    void begin_step(const StepStart& step) override {
        end_step();
        if (next_ == steps_.size()) end();
        real_.begin_step(step);
        const std::optional<StepIdentity> traced = tracker_.begin(step, job_);
        if (!traced && step.name != StepName::module) return;
        TracedStep& then = steps_[next_];
        if (!traced || traced->key != then.key) {
            result.divergence = {next_, 0,
                                 "the step " + (traced ? traced->label() : "module") + " now comes in its place", true};
            end();
        }
        current_ = &then;
        // What waits to be repeated need not be compared.
        is_moot_ = ++next_ < steps_.size() && !then.done;
        // The same decisions need the same budget, which is no reason to build again.
        job_.node.memory_mib = then.budget.memory_mib;
        job_.host.memory_mib = then.budget.host_memory_mib;
        job_.host.cores = then.budget.host_cores;
        diverge(changed_source(then.sources, traced->sources));
    }

    int earlier_jobs() const override { return current_ ? current_->budget.parallel : 0; }

    Outcome perform(const Action& action, const Environment& environment) override {
        if (!current_) return fetch_only(action);
        if (!is_traced(action)) return {};
        Outcome outcome = action.is<action::LoadModules>() ? real_.perform(action, environment) : Outcome();
        if (outcome.failure) throw Error(*outcome.failure);
        if (!is_moot_) compare(tracker_.fingerprint(action, outcome.environment));
        if (!is_moot_ && !outcome.known) outcome = current_->actions[tracker_.count()].replayed();
        tracker_.advance();
        return outcome;
    }

    std::optional<Value> look(const Look& look, const Environment& environment) override {
        if (current_) {
            const auto found = current_->looks.find(tracker_.key_of(look));
            if (found != current_->looks.end()) return found->second;
            if (is_moot_) return std::nullopt;
        }
        return real_.look(look, environment);
    }

    bool stops_at_errors() const override { return false; }

    void end_step() {
        if (current_ && tracker_.count() < current_->actions.size())
            diverge(name_of_action(current_->actions[tracker_.count()].action) + " is gone");
        current_ = nullptr;
    }

    /// Whether all is known. An error in the step where the build ended is left to the build.
    bool has_ended() const { return has_ended_ || (current_ == &steps_.back() && !current_->done); }

    Replan result;

private:
    [[noreturn]] void end() {
        has_ended_ = true;
        throw Error::failure("replanning has ended");
    }

    Outcome fetch_only(const Action& action) {
        const auto* fetch = action.as<action::Fetch>();
        if (!fetch) return {};
        Outcome outcome = real_.perform(action, {});
        tracker_.add_file(*fetch, outcome.file);
        return outcome;
    }

    void compare(const Fingerprint& now) {
        if (tracker_.count() == current_->actions.size()) {
            if (!current_->done) end();
            return diverge(name_of_action(now.action) + " is new");
        }
        TracedAction& then = current_->actions[tracker_.count()];
        if (current_->name == StepName::test &&
            (has_other_command(then.action, now.action) || has_other_variables(then.action, now.action)))
            result.void_results.push_back(*current_);
        // Modules that did not load left nothing to compare.
        std::string what = runs_every_time(now.action) && !then.succeeded() ? "" : difference(then, now, budgets_vary_);
        if (const auto* test = now.action.as<action::Test>(); test && what.empty() && then.outcome && then.succeeded())
            what = why_results_lapse(std::get<action::Test>(then.action.kind), *then.outcome, *test);
        if (what.empty() && !then.succeeded()) {
            if (!current_->done) end();
            if (!job_.settings[setting::ignore_test_failure]) what = "its failure was ignored";
        }
        diverge(what);
    }

    void diverge(const std::string& what) {
        if (what.empty() || is_moot_) return;
        // The build folder of an earlier iteration is gone.
        if (current_->name == StepName::test && current_ != &steps_.back() &&
            current_->place.iteration == steps_.back().place.iteration) {
            result.repeats.push_back("the step " + current_->label() + " runs again: " + what);
            current_->done = false;
            is_moot_ = true;
            return;
        }
        result.divergence = {next_ - 1, tracker_.count(), what};
        end();
    }

    Job& job_;
    Tracker tracker_;
    Executor& real_;
    std::vector<TracedStep>& steps_;
    std::size_t next_ = 0;
    TracedStep* current_ = nullptr;
    bool is_moot_ = false;
    bool budgets_vary_ = false;
    bool has_ended_ = false;
};

}  // namespace

Replan replan(const Job& job, const StepSelection& selection, const Resources& resources, const Environment& user,
              Executor& real, Trace& trace) {
    Job as_then = job;
    Replanner replanner(as_then, redactor_for(job, resources.environment), real, trace);
    const auto failure = catch_error([&] {
        Builder(as_then, resources, replanner, user, {}, selection).run();
        replanner.end_step();
    });
    throw_if_interrupted();
    if (failure && !replanner.has_ended()) throw Error(*failure);
    return replanner.result;
}

}  // namespace blocksmith::engine
