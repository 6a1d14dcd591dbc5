#include "report/escaping.hpp"
#include "report/formats.hpp"
#include "system/files.hpp"
#include "system/pattern.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace blocksmith::report {
namespace {

constexpr std::size_t all = std::string::npos;

/// How much of each list is shown.
struct Limits {
    std::size_t builds = all;
    std::size_t items = all;
    std::size_t log_lines = all;
    std::size_t text_bytes = all;
};

class Writer {
public:
    Writer(const Report& report, Limits limits) : report_(report), limits_(limits) {}

    std::string summary() {
        text_ = "Test report by " + author() + "\n\n" + (failures() == 0 ? "**SUCCESS**" : "**FAILED**") + "\n\n";
        for (std::size_t index = 0; index < std::min(report_.changes.size(), limits_.builds); ++index) {
            const Change& change = report_.changes[index];
            text_ += (index == 0 ? "Tested " : "With the easyblocks of ") + prose(words_for(change)) +
                     (index > 0 || change.base.empty() ? "" : ", which is based on " + prose(change.base)) + "\n\n";
        }
        add_builds();
        text_ += fmt::format("\n{}\n\nHost {} ({})\n", totals_line(report_), prose(summary_line(report_.host)),
                             words_for(report_.host.origin));
        return text_;
    }

    std::string details() {
        text_ = "\n#### Details\n\n";
        if (!report_.time.empty()) text_ += "* Written " + report_.time + "\n";
        if (!report_.blocksmith.empty()) text_ += "* Blocksmith " + prose(report_.blocksmith) + "\n";
        if (!report_.host.os.kernel.empty()) text_ += "* Kernel " + prose(report_.host.os.kernel) + "\n";
        for (const host::UnavailableGpu& item : report_.host.unavailable_gpus)
            text_ += "* Unusable GPU " + prose(item.gpu.name + ": " + item.cause) + "\n";
        for (const std::string& note : report_.host.notes) text_ += "* Note: " + prose(note) + "\n";
        for (const auto& [name, value] : report_.settings)
            text_ += "* Setting " + code("--" + name + "=" + value.text_or()) + "\n";
        for (const auto& [name, value] : report_.environment)
            text_ += "* Variable " + code(name + "=" + value.text_or()) + "\n";
        return text_;
    }

private:
    std::size_t failures() const { return std::ranges::count(report_.builds, Status::failed, &BuildResult::status); }
    std::string prose(std::string_view text) const { return markdown_text(shortened(text, limits_.text_bytes)); }
    std::string code(std::string_view text) const { return markdown_code(shortened(text, limits_.text_bytes)); }
    std::string aside(const std::string& text) const { return text.empty() ? "" : " (" + prose(text) + ")"; }

    // The one mention that is meant.
    std::string author() const {
        static const Pattern account(R"(\A[A-Za-z0-9][A-Za-z0-9.-]{0,63}\z)");
        if (account.found_in(report_.author)) return "@" + report_.author;
        return report_.author.empty() ? "Blocksmith" : code(report_.author);
    }

    // If not all fit, the failures go first, but the order stays.
    void add_builds() {
        std::size_t room_for_failures = std::min(failures(), limits_.builds);
        std::size_t room_for_others = limits_.builds - room_for_failures;
        for (const BuildResult& build : report_.builds) {
            std::size_t& room = build.status == Status::failed ? room_for_failures : room_for_others;
            if (room == 0) continue;
            --room;
            add_build(build);
        }
        if (const std::size_t count = report_.builds.size(); count > limits_.builds)
            text_ += fmt::format("* and {} more builds, left out for length\n", count - limits_.builds);
    }

    template <class Items, class Describe>
    void add_items(const Items& items, const char* label, const Describe& describe) {
        const std::size_t shown = std::min(items.size(), limits_.items);
        for (std::size_t index = 0; index < shown; ++index)
            text_ += fmt::format("  * {}: {}\n", label, describe(items[index]));
        if (shown < items.size())
            text_ += fmt::format("  * {}: {} more, left out for length\n", label, items.size() - shown);
    }

    void add_build(const BuildResult& build) {
        text_ += fmt::format("* **{}** {}", heading_of(build.status), code(build.module));
        if (!build.file.empty()) text_ += " from " + code(base_name(build.file));
        text_ += aside(remark_on(build)) + "\n";
        if (const Comparison& comparison = build.comparison; comparison.verdict != Verdict::not_compared)
            text_ += "  * **" + words_for(comparison.verdict) + "**: " + prose(comparison.why) + "\n";
        add_tests(build);
        add_items(build.probes, "probe", [&](const suites::Probe& probe) {
            return code(probe.name) + " " + enum_name(probe.status) + aside(probe.detail);
        });
        add_items(build.hooks, "edit", [&](const std::string& edit) { return code(edit); });
        const needs::Needs needs = build.needs.value_or(needs::Needs());
        if (const std::string summary = summary_line(needs); !summary.empty())
            add_items(Strings{summary}, "needs", [&](const std::string& text) { return code(text); });
        add_items(undeclared_libraries(needs), "undeclared library",
                  [&](const std::string& text) { return code(text); });
        add_log(error_lines(build));
    }

    void add_tests(const BuildResult& build) {
        if (const std::string counts = test_counts(build); !counts.empty()) text_ += "  * tests: " + counts + "\n";
        std::vector<suites::FailedTest> failed, known;
        for (const suites::FailedTest& test : build.tests.failed)
            (test.known_by.empty() ? failed : known).push_back(test);
        add_items(failed, "failed", [&](const suites::FailedTest& test) {
            const std::string verdict = words_for(build.comparison.verdict_on(test.test));
            return code(test.test) + aside(test.detail) + (verdict.empty() ? "" : ": **" + verdict + "**");
        });
        const auto with_rule = [&](const suites::FailedTest& test) {
            return code(test.test) + " of rule " + code(test.known_by) + aside(test.detail);
        };
        add_items(known, "known to fail", with_rule);
        add_items(build.tests.fixed, "fixed", with_rule);
        add_items(build.tests.flaky, "flaky", [&](const auto& test) { return code(test.test) + aside(test.detail); });
        add_items(build.tests.excluded, "excluded", [&](const suites::ExcludedTest& test) {
            return code(test.test) + " by " + (test.rule == "recipe" ? "the recipe" : "rule " + code(test.rule)) +
                   aside(test.why) + (test.outcome ? "; it was run and " + enum_name(*test.outcome) : "");
        });
        std::vector<suites::NotRun> not_run = build.tests.not_run;
        std::erase_if(not_run, [](const suites::NotRun& item) { return !item.test.empty(); });
        add_items(not_run, "not run", [&](const auto& item) { return "suite " + code(item.suite) + aside(item.why); });
        for (const suites::SuiteResult& suite : build.tests.suites) {
            add_items(suite.ran_on, "ran", [&](const suites::RanOn& ran) {
                return std::to_string(ran.count) + " of " + code(suite.name) + ", " + prose(ran.site.text());
            });
        }
    }

    // An excerpt has the first errors at its start and the last words at its end.
    void add_log(Strings lines) {
        if (lines.empty() || limits_.log_lines == 0) return;
        if (lines.size() > limits_.log_lines) {
            const auto half = static_cast<std::ptrdiff_t>(limits_.log_lines / 2);
            lines.insert(lines.erase(lines.begin() + half, lines.end() - half), "... left out for length ...");
        }
        for (std::string& line : lines) line = shortened(line, limits_.text_bytes);
        text_ += "\n" + markdown_block(lines, "  ");
    }

    const Report& report_;
    Limits limits_;
    std::string text_;
};

}  // namespace

std::string to_markdown(const Report& report) {
    Writer writer(report, {});
    std::string text = writer.summary();
    return text + writer.details();
}

std::string to_short_markdown(const Report& report, std::size_t most) {
    std::string text;
    for (const Limits limits : {Limits{all, 100, 60, 1000}, Limits{all, 20, 16, 400}, Limits{all, 5, 0, 300},
                                Limits{200, 2, 0, 300}, Limits{20, 2, 0, 200}, Limits{1, 0, 0, 100}}) {
        text = Writer(report, limits).summary();
        if (text.size() <= most) break;
    }
    return text;
}

}  // namespace blocksmith::report
