#include "engine/install/test_part.hpp"

#include "engine/executors/real_executor.hpp"
#include "engine/install/attempt.hpp"
#include "engine/job/clean_environment.hpp"
#include "engine/job/site_policy.hpp"
#include "engine/resume/part_executor.hpp"
#include "engine/resume/resumption.hpp"
#include "engine/steps/builder.hpp"
#include "report/reader.hpp"
#include "store/unfinished.hpp"
#include "system/signals.hpp"

#include <fcntl.h>

namespace blocksmith::engine {
namespace {

constexpr const char* part_stem = "test-part-";

/// Those of the same module, or else of another version of the software.
std::map<std::string, double> earlier_times(const std::string& file, const resolve::Package& package) {
    const report::Report earlier = report::read_report(file);
    const report::BuildResult* nearest = nullptr;
    for (const report::BuildResult& build : earlier.builds) {
        if (build.tests.suites.empty()) continue;
        if (build.module == package.module || (!nearest && build.name == package.name)) nearest = &build;
    }
    std::map<std::string, double> times;
    if (!nearest) return times;
    for (const suites::FailedTest& test : nearest->tests.failed) times[test.test];
    for (const suites::NotRun& item : nearest->tests.not_run) times[item.test];
    for (const suites::SuiteResult& suite : nearest->tests.suites) {
        for (const std::string& test : suite.passed) times[test];
        for (const auto& [test, seconds] : suite.seconds) times[test] = std::max(times[test], seconds);
    }
    return times;
}

class PartRun final : public Attempt {
public:
    using Attempt::Attempt;

private:
    void install() override {
        enter_site(job_);
        const StepSelection selection = select_steps(job_);
        std::optional<Trace> trace = read_trace(trace_path(layout_));
        if (!trace || trace->steps.empty()) {
            throw Error::failure("no build waits for its tests in " + layout_.work_dir)
                .with_suggestion("--stop-before-tests makes one, in a build path that this node must see too");
        }
        result_.outcome = report::Outcome::stopped;
        const std::string name = part_stem + std::to_string(selection.test_part);
        const std::string part = "part " + job_.settings[setting::test_part] + " of its tests";

        // The parts cannot each move the unfinished install into its place.
        store::PrivateView view(layout_.place.install_dir, join_path(layout_.work_dir, name + ".view"));
        if (const std::string kept = store::unfinished_install(layout_.place, trace->header.id); !kept.empty()) {
            make_directories(parent_path(layout_.place.install_dir));
            if (const std::string obstacle = view.enter(); !obstacle.empty()) {
                result_.why = "without " + part + ", which cannot see the unfinished install: " + obstacle;
                return;
            }
            view.show(kept);
        }
        Layout own = layout_;
        own.log_name = name + ".log";
        result_.log = own.log();
        notify_(event::Log{own.log()});
        const auto failure = catch_error([&] { run_suites(own, selection, std::move(*trace)); });
        view.leave();
        if (failure) {
            result_.outcome = report::Outcome::whole;
            throw Error(*failure);
        }
        result_.why = (result_.tests.suites.empty() ? "with no suite that can be split for " : "after ") + part +
                      "; --resume goes on";
    }

    void run_suites(const Layout& layout, const StepSelection& selection, Trace trace) {
        const Environment user = without_modules(resources_.environment, job_.settings);
        store::Transaction none(layout.place, {.start = store::Transaction::Start::untouched});
        RealExecutor real(job_, layout, resources_, none, clean_environment(user, job_.settings), notify_);
        real.run_only({selection.test_part, selection.test_parts, times()});
        PartExecutor executor(real, job_, redactor_, layout.work_dir, std::move(trace));
        Builder builder(job_, resources_, executor, user, {}, selection);
        const auto failure = catch_error([&] { builder.run(); });
        end_descendants(builder.hooks().process_id());
        result_.tests = executor.results();
        result_.tests.problems.clear();
        throw_if_interrupted();
        if (failure && !executor.has_ended()) throw Error(*failure);
    }

    std::map<std::string, double> times() const {
        const std::string file = job_.settings[setting::test_times];
        if (file.empty()) return {};
        std::map<std::string, double> found = earlier_times(file, job_.package);
        if (found.empty())
            say(file + " has no tests of " + job_.package.name + ", so the parts get equal numbers of tests");
        return found;
    }
};

}  // namespace

report::BuildResult run_test_part(const Job& job, const Resources& resources, const Notify& notify) {
    return PartRun(job, resources, notify).run();
}

void take_in_logs_of_parts(const Layout& layout) {
    for (const std::string& path : glob_paths(layout.work_dir, std::string(part_stem) + "*.log")) {
        const Descriptor log = open_file(layout.log(), O_WRONLY | O_CREAT | O_APPEND);
        write_all(log.get(), "== " + base_name(path) + "\n", layout.log());
        read_chunks(path, [&](std::string_view chunk) { write_all(log.get(), chunk, layout.log()); });
        remove_tree(path);
    }
}

}  // namespace blocksmith::engine
