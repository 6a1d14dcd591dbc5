#include "report/escaping.hpp"
#include "report/formats.hpp"
#include "report/matrix_formats.hpp"
#include "system/lists.hpp"

#include <fmt/core.h>

namespace blocksmith::report {
namespace {

constexpr std::size_t most_tooltip_lines = 12;

constexpr const char* page_head = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Test matrix</title>
<style>
body { font: 13px/1.35 system-ui, sans-serif; color: #1f2328; background: #fff; margin: 16px 20px }
h1 { font-size: 20px; margin: 0 0 2px } h2 { font-size: 16px; margin: 24px 0 6px } h3 { font-size: 14px; margin: 0 }
p, ul { margin: 4px 0 } ul { padding-left: 20px } .aside, small { color: #59636e }
a { color: inherit } .summary { margin: 10px 0 } .summary b, h3 b { color: #a40e26 }
table { border-collapse: separate; border-spacing: 0; margin: 8px 0 }
th, td { padding: 1px 7px; border: solid #d8dee4; border-width: 0 1px 1px 0; text-align: center }
td { white-space: nowrap } th { background: #fff; position: sticky }
thead th { top: 0; z-index: 1; vertical-align: top; background: #f6f8fa; padding: 4px 6px; font-size: 12px }
thead small { display: block; font-weight: normal; font-size: 11px }
tbody th { left: 0; text-align: left; font-weight: normal; white-space: nowrap }
tbody th.failing { font-weight: bold } tbody tr:hover th { background: #ddf4ff }
.success { background: #e3f7e8; color: #116329 } .skipped, .outdated { background: #f6f8fa; color: #59636e }
.failed { background: #c21f30; color: #fff; font-weight: bold }
.known { background: #ffd970; color: #3d2e00; font-weight: bold } td a { display: block; text-decoration: none }
.key { padding: 0 6px } section { border-left: 3px solid #d8dee4; padding-left: 12px; margin: 14px 0 }
section:target { border-color: #c21f30 } li, h3 { overflow-wrap: anywhere }
pre { background: #f6f8fa; padding: 8px; margin: 4px 0; overflow-x: auto; user-select: all }
</style>
)";

std::string class_of(const Cell& cell) {
    if (cell.outdated) return "outdated";
    const Verdict verdict = cell.build->comparison.verdict;
    const bool is_known =
        cell.has(Status::failed) && (verdict == Verdict::already_failing || verdict == Verdict::flaky);
    return is_known ? "known" : enum_name(cell.build->status);
}

std::string tooltip(const BuildResult& build) {
    Strings lines{words_for(build.comparison.verdict), build.why, build.step.empty() ? "" : "in the step " + build.step,
                  test_counts(build)};
    std::erase(lines, "");
    append(lines, suites::detail_lines(build.tests));
    lines.resize(std::min(lines.size(), most_tooltip_lines));
    for (std::string& line : lines) line = xml_text(shortened(line, 200));
    return lines.empty() ? "" : " title=\"" + join(lines, "&#10;") + "\"";
}

/// "4 x K80"; empty without a GPU.
std::string gpus_of(const host::Host& host) {
    std::map<std::string, int> counts;
    for (const host::Gpu& gpu : host.gpus) ++counts[short_name(gpu)];
    Strings parts;
    for (const auto& [name, count] : counts) parts.push_back(fmt::format("{} x {}", count, name));
    return join(parts, ", ");
}

std::string table_head(const Matrix& matrix) {
    std::string html = "<thead><tr><th>Recipe</th>";
    for (const Column& column : matrix.columns) {
        const host::Host& host = column.report->host;
        html += fmt::format(R"(<th scope="col" title="{}">{})", xml_text(summary_line(host)),
                            xml_text(shortened(column.label, 40)));
        const std::string& model = host.cpu.microarchitecture.empty() ? host.cpu.arch : host.cpu.microarchitecture;
        for (const std::string& line :
             {join_words({vendor_name(host.cpu.vendor), model}), gpus_of(host), column.report->author,
              std::string(host.origin == host::Origin::detected ? "" : "(profile)")}) {
            if (!line.empty()) html += "<small>" + xml_text(shortened(line, 40)) + "</small>";
        }
        html += "</th>";
    }
    return html + "</tr></thead>\n";
}

std::string table_body(const Matrix& matrix) {
    // From each cell to the first failure that explains it.
    std::map<std::size_t, std::map<std::size_t, std::size_t>> links;
    for (std::size_t number = 0; number < matrix.failures.size(); ++number) {
        for (const std::size_t column : matrix.failures[number].failing)
            links[matrix.failures[number].row].emplace(column, number + 1);
    }
    std::string html = "<tbody>\n";
    for (std::size_t index = 0; index < matrix.rows.size(); ++index) {
        const Row& row = matrix.rows[index];
        const auto& targets = links[index];
        html += fmt::format(R"(<tr><th scope="row"{}>{}</th>)", targets.empty() ? "" : R"( class="failing")",
                            xml_text(shortened(row.module, 80)));
        for (std::size_t column = 0; column < row.cells.size(); ++column) {
            const Cell& cell = row.cells[column];
            const auto target = targets.find(column);
            const std::string content =
                target == targets.end() ? cell.text()
                                        : fmt::format(R"(<a href="#failure-{}">{}</a>)", target->second, cell.text());
            html += cell.build
                        ? fmt::format(R"(<td class="{}"{}>{}</td>)", class_of(cell), tooltip(*cell.build), content)
                        : "<td></td>";
        }
        html += "</tr>\n";
    }
    return html + "</tbody>";
}

std::string heading(const Failure& failure, const Matrix& matrix) {
    return xml_text(matrix.rows[failure.row].module) + ": <b>" + xml_text(failure.headline()) + "</b>";
}

// Only so many that the table still starts on the first screen.
std::string summary(const Matrix& matrix) {
    constexpr std::size_t most = 10;
    std::string html = "<ul class=\"summary\">\n";
    for (std::size_t index = 0; index < std::min(matrix.failures.size(), most); ++index) {
        const Failure& failure = matrix.failures[index];
        const std::string what = failure.tests.empty()       ? step_of(failure)
                                 : failure.tests.size() == 1 ? shortened(failure.tests.front(), 60)
                                                             : fmt::format("{} tests", failure.tests.size());
        html += fmt::format("<li><a href=\"#failure-{}\">{}</a> <span class=\"aside\">{}: {}</span></li>\n", index + 1,
                            heading(failure, matrix), xml_text(what), xml_text(failure.separation.evidence));
    }
    if (matrix.failures.size() > most)
        html +=
            fmt::format("<li><a href=\"#failure-{}\">and {} more</a></li>\n", most + 1, matrix.failures.size() - most);
    return html + "</ul>\n";
}

std::string section(std::size_t index, const Matrix& matrix) {
    const Failure& failure = matrix.failures[index];
    std::string html = fmt::format("<section id=\"failure-{}\"><h3>{}</h3>\n<p>{}</p>\n<ul>", index + 1,
                                   heading(failure, matrix), xml_text(join(sentences_on(failure, matrix), " ")));
    if (failure.tests.empty()) html += "<li>" + xml_text(step_of(failure)) + "</li>";
    for (const std::string& test : failure.tests) html += "<li><code>" + xml_text(test) + "</code></li>";
    html += "</ul>\n";
    Strings lines = split(trim(failure.rule), '\n');
    if (failure.tests.empty()) lines = error_lines(*matrix.rows[failure.row].cells[failure.failing.front()].build);
    for (std::string& line : lines) line = xml_text(line);
    if (!lines.empty()) html += "<pre>" + join(lines, "\n") + "</pre>\n";
    return html + "</section>\n";
}

}  // namespace

std::string to_html(const Matrix& matrix) {
    std::string html = std::string(page_head) + "<h1>Test matrix</h1>\n<p>" + totals_line(matrix) +
                       (matrix.subject.empty() ? "" : ". Tested: " + xml_text(matrix.subject)) + "</p>\n";
    for (const std::string& note : matrix.notes) html += "<p class=\"aside\">" + xml_text(note) + "</p>\n";
    if (!matrix.failures.empty()) html += summary(matrix);
    html += fmt::format(R"(<p class="aside"><span class="key failed">FAIL</span> a regression, or not compared )"
                        R"(<span class="key known">FAIL</span> already failing, or flaky. {}</p>)",
                        matrix_legend);
    html += "\n<table>" + table_head(matrix) + table_body(matrix) + "</table>\n";
    if (!matrix.failures.empty()) html += "<h2>Failures</h2>\n";
    for (std::size_t index = 0; index < matrix.failures.size(); ++index) html += section(index, matrix);
    return html + "</html>\n";
}

}  // namespace blocksmith::report
