#include "engine/resume/replanning.hpp"

#include "engine/job/redaction.hpp"
#include "engine/resume/tracker.hpp"
#include "engine/steps/builder.hpp"
#include "system/signals.hpp"

#include <algorithm>

namespace blocksmith::engine {
namespace {

std::string changed_source(const Value& then, const Value& now) {
    for (const auto& [name, digest] : now.entries()) {
        if (then[name] != digest) return "the source " + name + (then[name].is_none() ? " was added" : " changed");
    }
    return then == now ? "" : "a source was removed";
}

bool excludes(const Value& action, const Value& exclusion) {
    const List& all = action["exclusions"].items();
    return std::any_of(all.begin(), all.end(), [&](const Value& each) { return each["test"] == exclusion["test"]; });
}

// A suite that passed would also pass with more exclusions.
std::string why_results_lapse(TracedAction& then, const Value& now) {
    for (const Value& exclusion : then.action["exclusions"].items()) {
        if (!excludes(now, exclusion)) return exclusion["test"].as_text() + " is no longer excluded";
    }
    if (then.succeeded() && std::ssize(then.outcome["tests"]["failed"].items()) > now["allowed_failures"].integer_or(0))
        return "fewer failures are allowed";
    // The new ones were not held against this suite, so none of them is surely stale.
    if (then.succeeded() && then.action["exclusions"] != now["exclusions"]) then.outcome.set("names_known", false);
    return {};
}

class Replanner final : public Executor {
public:
    Replanner(Job& job, Redactor redactor, Executor& real, Trace& trace)
        : job_(job), tracker_(std::move(redactor)), real_(real), steps_(trace.steps) {
        for (const TracedStep& step : steps_)
            budgets_vary_ = budgets_vary_ || step.step["budget"] != steps_.front().step["budget"];
    }

    void begin_step(const Value& step) override {
        end_step();
        if (next_ == steps_.size()) end();
        real_.begin_step(step);
        const Value traced = tracker_.begin(step, job_);
        if (traced.is_none() && step["name"] != "module") return;
        TracedStep& then = steps_[next_];
        if (traced["key"] != then.key()) {
            result.divergence = {
                next_, 0,
                "the step " + (traced.is_none() ? "module" : TracedStep{traced}.label()) + " now comes in its place",
                true};
            end();
        }
        current_ = &then;
        // What waits to be repeated need not be compared.
        is_moot_ = ++next_ < steps_.size() && !then.done;
        // The same decisions need the same budget, which is no reason to build again.
        const Value& budget = then.step["budget"];
        job_.node.memory_mib = budget["memory_mib"].as_integer();
        job_.host.memory_mib = budget["host_memory_mib"].as_integer();
        job_.host.cores = static_cast<int>(budget["host_cores"].as_integer());
        diverge(changed_source(then.step["sources"], traced["sources"]));
    }

    int earlier_jobs() const override {
        return current_ ? static_cast<int>(current_->step["budget"]["parallel"].as_integer()) : 0;
    }

    Outcome perform(const Value& action, const Environment& environment) override {
        if (!current_) return action["kind"] == "fetch" ? fetch(action) : Outcome();
        if (!is_traced(action)) return {};
        Outcome outcome = action["kind"] == "load_modules" ? real_.perform(action, environment) : Outcome();
        if (outcome.failure) throw Error(*outcome.failure);
        if (!is_moot_) compare(tracker_.fingerprint(action, outcome.environment));
        if (!is_moot_ && !outcome.known) outcome = outcome_from_value(current_->actions[tracker_.count()].outcome);
        tracker_.advance();
        return outcome;
    }

    std::optional<Value> look(const Value& query, const Environment& environment) override {
        if (current_) {
            const auto found = current_->looks.find(tracker_.key_of(query));
            if (found != current_->looks.end()) return found->second;
            if (is_moot_) return std::nullopt;
        }
        return real_.look(query, environment);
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

    Outcome fetch(const Value& action) {
        Outcome outcome = real_.perform(action, {});
        tracker_.add_file(action, outcome.value);
        return outcome;
    }

    void compare(const Value& now) {
        if (tracker_.count() == current_->actions.size()) {
            if (!current_->done) end();
            return diverge(name_of_action(now) + " is new");
        }
        TracedAction& then = current_->actions[tracker_.count()];
        // Modules that did not load left nothing to compare.
        std::string what = runs_every_time(now) && !then.succeeded() ? "" : difference(then.action, now, budgets_vary_);
        if (what.empty() && now["kind"] == "test" && then.succeeded()) what = why_results_lapse(then, now);
        if (what.empty() && !then.succeeded()) {
            if (!current_->done) end();
            if (!job_.settings.flag("ignore-test-failure")) what = "its failure was ignored";
        }
        diverge(what);
    }

    void diverge(const std::string& what) {
        if (what.empty() || is_moot_) return;
        // The build folder of an earlier iteration is gone.
        if (current_->name() == "test" && current_ != &steps_.back() &&
            current_->step["iteration"] == steps_.back().step["iteration"]) {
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
    Replanner replanner(as_then, redactor_for(job, resources.environment()), real, trace);
    const auto failure = catch_error([&] {
        Builder(as_then, resources, replanner, user, {}, selection).run();
        replanner.end_step();
    });
    throw_if_interrupted();
    if (failure && !replanner.has_ended()) throw Error(*failure);
    return replanner.result;
}

}  // namespace blocksmith::engine
