#include "cli/terminal/console.hpp"

#include "cli/terminal/output.hpp"
#include "report/escaping.hpp"
#include "report/formats.hpp"
#include "report/matrix_formats.hpp"

#include <algorithm>

namespace blocksmith::cli {
namespace {

void print_build(const report::BuildResult& build, const std::string& verb) {
    const std::string remark =
        build.status == report::Status::failed ? (build.step.empty() ? "" : "in the step " + build.step) : build.why;
    print_line(
        join_words({painted_state(verb_for(build, verb)), build.module, remark.empty() ? "" : "(" + remark + ")"}));
    // The whole error may have scrolled away hours ago.
    if (build.error) print_line("  " + build.error->message.substr(0, build.error->message.find('\n')));
    if (build.error && !build.log.empty()) print_line("  log: " + build.log);
    if (const std::string tests = suites::summary_line(build.tests); !tests.empty()) print_line("  tests: " + tests);
    for (const std::string& line : suites::detail_lines(build.tests)) print_line("    " + line);
    for (const suites::Probe& probe : build.probes) print_line("  " + probe_text(probe));
    for (const std::string& library : build.needs ? undeclared_libraries(*build.needs) : Strings())
        print_line("  undeclared library of the system: " + report::printable(library));
}

void print_summary(const std::vector<report::BuildResult>& builds, const std::string& verb) {
    Strings verdicts;
    for (const report::BuildResult& build : builds) {
        print_build(build, verb);
        verdicts.push_back(verb_for(build, verb));
    }
    if (builds.size() < 2) return;
    Strings counts;
    for (auto verdict = verdicts.begin(); verdict != verdicts.end(); ++verdict) {
        if (std::find(verdicts.begin(), verdict, *verdict) == verdict)
            counts.push_back(std::to_string(std::count(verdict, verdicts.end(), *verdict)) + " " + *verdict);
    }
    flush_results();
    tell(std::to_string(builds.size()) + " packages: " + join(counts, ", "));
}

std::string title_of(const cluster::Task& task) {
    return report::printable(task.title()) + (task.node_type.empty() ? "" : " on " + task.node_type);
}

void print_jobs(const cluster::Submission& submission, const cluster::TaskStatuses& statuses) {
    std::vector<Strings> rows;
    for (std::size_t index = 0; index < statuses.size(); ++index) {
        const cluster::Task& task = submission.tasks[index];
        const cluster::TaskStatus& status = statuses[index];
        Strings remarks{status.node, status.why, task.was_queued ? "was queued already" : ""};
        std::erase(remarks, "");
        rows.push_back({task.job.empty() ? "-" : task.job, painted_state(enum_name(status.outcome)), title_of(task)});
        if (!remarks.empty()) rows.back().push_back(report::printable(join(remarks, ": ")));
        if (status.outcome == cluster::Outcome::failed && !task.output.empty())
            rows.push_back({"", "", "", "see " + task.output});
    }
    print_table(rows);
    print_line("submission " + submission.id() + ": " + counts_text(statuses));
}

class Terminal final : public workflow::Console {
public:
    Terminal(bool as_json, Environment environment) : as_json_(as_json), environment_(std::move(environment)) {}

    void tell(std::string_view message) override { cli::tell(message); }
    std::unique_ptr<schedule::Observer> follow_builds(std::size_t count) override {
        return show_progress(count, environment_);
    }
    void show_summary(const report::Report& report, const std::string& verb) override {
        as_json_ ? print_json(encode(report)) : print_summary(report.builds, verb);
    }
    void show_report(const report::Report& report) override {
        as_json_ ? print_json(encode(report)) : print(to_plain_text(report));
    }
    void show_transition(const cluster::Task& task, const cluster::TaskStatus& status) override {
        tell(join_words({title_of(task) + ":", painted_state(enum_name(status.outcome), Stream::messages),
                         status.why.empty() ? "" : "(" + report::printable(status.why) + ")"}));
    }
    void show_jobs(const cluster::Submission& submission) override {
        const cluster::TaskStatuses statuses = statuses_of(submission);
        as_json_ ? print_json(describe_jobs(submission, statuses)) : print_jobs(submission, statuses);
    }
    void show_gathered(const report::Report& report) override {
        if (!as_json_) print("\n" + to_plain_text(report));
    }
    void show_gathered(const report::Matrix& matrix) override {
        if (!as_json_) print("\n" + to_plain_text(matrix, width(), is_coloured(Stream::results)));
    }
    std::size_t width() const override { return terminal_width().value_or(200); }

private:
    bool as_json_;
    Environment environment_;
};

}  // namespace

std::shared_ptr<workflow::Console> terminal_console(bool as_json, const Environment& environment) {
    return std::make_shared<Terminal>(as_json, environment);
}

Value describe_jobs(const cluster::Submission& submission, const cluster::TaskStatuses& statuses) {
    List jobs;
    for (std::size_t index = 0; index < statuses.size(); ++index) {
        const cluster::Task& task = submission.tasks[index];
        Strings needs;
        for (const std::size_t need : task.needs) needs.push_back(submission.tasks[need].title());
        jobs.emplace_back(Dict{{"name", task.name},
                               {"stage", or_none(task.stage)},
                               {"node_type", or_none(task.node_type)},
                               {"job", or_none(task.job)},
                               {"cluster", or_none(task.cluster)},
                               {"state", enum_name(statuses[index].outcome)},
                               {"why", or_none(statuses[index].why)},
                               {"node", or_none(statuses[index].node)},
                               {"needs", needs},
                               {"was_queued", task.was_queued},
                               {"output", or_none(task.output)}});
    }
    return Dict{{"submission", submission.id()},
                {"command", submission.command},
                {"folder", submission.folder()},
                {"jobs", jobs}};
}

}  // namespace blocksmith::cli
