#include "report/matrix_formats.hpp"

#include "report/escaping.hpp"
#include "report/formats.hpp"
#include "system/wording.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace blocksmith::report {
namespace {

constexpr std::size_t most_named_hosts = 8;

Strings labels_of(const Separator::Hosts& hosts, const Matrix& matrix, std::size_t most = std::string::npos) {
    Strings labels;
    for (std::size_t index = 0; index < std::min(most, hosts.size()); ++index)
        labels.push_back(matrix.columns[hosts[index]].label);
    if (hosts.size() > most) labels.push_back(fmt::format("{} more", hosts.size() - most));
    return labels;
}

std::string host_line(const Column& column) {
    const Report& report = *column.report;
    return column.label + summary_line(report.host).substr(report.host.name.size()) +
           (report.host.origin == host::Origin::detected ? "" : " (profile)") +
           (report.author.empty() ? "" : ", by " + report.author);
}

std::size_t width_of(std::string_view text) {
    return std::ranges::count_if(text, [](char byte) { return (byte & 0xc0) != 0x80; });
}

class Table {
public:
    Table(const Matrix& matrix, std::size_t width, bool in_colour) : matrix_(matrix), in_colour_(in_colour) {
        for (const Row& row : matrix.rows)
            names_width_ = std::max(names_width_, width_of(names_.emplace_back(shortened(row.module, 60))));
        room_ = std::max(width, names_width_ + 20) - names_width_;
        if (measure(false) > room_) measure(true);
    }

    bool is_numbered() const { return is_numbered_; }

    std::string text() const {
        std::string text;
        for (std::size_t first = 0, last = 0; first < widths_.size(); first = last) {
            for (std::size_t used = 0; last < widths_.size() && (last == first || used + widths_[last] <= room_);
                 ++last)
                used += widths_[last];
            add_line(text, "", first, last, [&](std::size_t column) { return std::pair(headings_[column], ""); });
            for (std::size_t row = 0; row < names_.size(); ++row) {
                add_line(text, names_[row], first, last, [&](std::size_t column) {
                    const Cell& cell = matrix_.rows[row].cells[column];
                    return std::pair(cell.build ? cell.text() : "-", colour_of(cell));
                });
            }
            text += "\n";
        }
        return text;
    }

private:
    std::size_t measure(bool is_numbered) {
        is_numbered_ = is_numbered;
        headings_.clear();
        widths_.clear();
        std::size_t total = 0;
        for (std::size_t column = 0; column < matrix_.columns.size(); ++column) {
            headings_.push_back(is_numbered ? std::to_string(column + 1)
                                            : shortened(matrix_.columns[column].label, 40));
            std::size_t width = width_of(headings_.back());
            for (const Row& row : matrix_.rows) width = std::max(width, row.cells[column].text().size());
            total += widths_.emplace_back(std::max<std::size_t>(width, 1) + 2);
        }
        return total;
    }

    const char* colour_of(const Cell& cell) const {
        if (!in_colour_ || cell.outdated) return "";
        return cell.has(Status::failed) ? "\x1b[1;31m" : cell.has(Status::success) ? "\x1b[32m" : "";
    }

    template <class Content>
    void add_line(std::string& text, const std::string& name, std::size_t first, std::size_t last,
                  const Content& content) const {
        text += name;
        std::size_t gap = names_width_ - width_of(name) + 2;
        for (std::size_t column = first; column < last; ++column) {
            const auto [word, colour] = content(column);
            text.append(gap, ' ').append(colour).append(word).append(*colour ? "\x1b[0m" : "");
            gap = widths_[column] - width_of(word);
        }
        text += "\n";
    }

    const Matrix& matrix_;
    bool in_colour_;
    bool is_numbered_ = false;
    Strings names_, headings_;
    std::vector<std::size_t> widths_;
    std::size_t names_width_ = 0, room_ = 0;
};

Value cell_value(const Cell& cell) {
    if (!cell.build) return {};
    Dict value{{"status", enum_name(cell.build->status)}};
    if (cell.outdated) value.set("outdated", true);
    if (const Verdict verdict = cell.build->comparison.verdict; verdict != Verdict::not_compared)
        value.set("verdict", enum_name(verdict));
    return value;
}

}  // namespace

std::string totals_line(const Matrix& matrix) {
    std::map<Status, std::size_t> counts;
    for (const Row& row : matrix.rows) {
        for (const Cell& cell : row.cells) {
            if (cell.build && !cell.outdated) ++counts[cell.build->status];
        }
    }
    return fmt::format("{} on {}: {} ok, {} failed, {} skipped", counted(matrix.rows.size(), "recipe"),
                       counted(matrix.columns.size(), "host"), counts[Status::success], counts[Status::failed],
                       counts[Status::skipped]);
}

Strings sentences_on(const Failure& failure, const Matrix& matrix) {
    const Separation& separation = failure.separation;
    Strings sentences{"It " + separation.evidence + ".",
                      "Failing: " + join(labels_of(failure.failing, matrix, most_named_hosts), ", ") + "."};
    if (!separation.alternatives.empty())
        sentences.push_back("These fit the data equally well: " + join(separation.alternatives, "; ") + ".");
    if (failure.tests.empty() || !failure.rule.empty()) return sentences;
    sentences.emplace_back(separation.conditions
                               ? "No rule is suggested, since a name has characters that are special in a rule."
                               : "No rule is suggested; --retry-failed-tests shows whether it is flaky.");
    return sentences;
}

std::string step_of(const Failure& failure) {
    return failure.step.empty() ? "the build" : "the step " + failure.step;
}

std::string to_plain_text(const Matrix& matrix, std::size_t width, bool in_colour) {
    const Table table(matrix, width, in_colour);
    std::string text = matrix.subject.empty() ? "" : "Tests of " + printable(matrix.subject) + "\n\n";
    text += table.text() + totals_line(matrix) + "\n" + matrix_legend + "\n";
    for (const std::string& note : matrix.notes) text += note + "\n";
    text += "\n";
    for (std::size_t column = 0; column < matrix.columns.size(); ++column) {
        text += (table.is_numbered() ? fmt::format("{:>3} ", column + 1) : "") +
                printable(host_line(matrix.columns[column])) + "\n";
    }
    for (const Failure& failure : matrix.failures) {
        text += "\n" + printable(matrix.rows[failure.row].module + ": " + failure.headline()) + "\n";
        for (const std::string& name : failure.tests.empty() ? Strings{step_of(failure)} : failure.tests)
            text += "  - " + printable(name) + "\n";
        for (const std::string& sentence : sentences_on(failure, matrix)) text += "  " + printable(sentence) + "\n";
        if (!failure.rule.empty()) text += "\n    " + replace_all(trim(failure.rule), "\n", "\n    ") + "\n";
    }
    return text;
}

std::string to_markdown(const Matrix& matrix) {
    std::string text = "### Test matrix" + (matrix.subject.empty() ? "" : " for " + markdown_text(matrix.subject));
    text += "\n\n" + totals_line(matrix) + "\n\n| Recipe |";
    for (const Column& column : matrix.columns) text += " " + markdown_code(column.label) + " |";
    text += "\n|---|";
    for (std::size_t column = 0; column < matrix.columns.size(); ++column) text += ":-:|";
    for (const Row& row : matrix.rows) {
        text += "\n| " + markdown_code(row.module) + " |";
        for (const Cell& cell : row.cells) {
            const char* emphasis = cell.has(Status::failed) && !cell.outdated ? "**" : "";
            text += fmt::format(" {0}{1}{0} |", emphasis, replace_all(cell.text(), "*", "\\*"));
        }
    }
    text += "\n\n" + replace_all(matrix_legend, "*", "\\*") + " " + join(matrix.notes, " ") + "\n\n";
    for (const Column& column : matrix.columns) text += "* Host " + markdown_text(host_line(column)) + "\n";
    for (const Failure& failure : matrix.failures) {
        text += "\n#### " + markdown_code(matrix.rows[failure.row].module) + ": " + markdown_text(failure.headline());
        text += "\n\n" + markdown_text(join(sentences_on(failure, matrix), " ")) + "\n\n";
        if (failure.tests.empty()) text += "* " + markdown_text(step_of(failure)) + "\n";
        for (const std::string& test : failure.tests) text += "* " + markdown_code(test) + "\n";
        if (!failure.rule.empty())
            text += "\nThe narrowest rule:\n\n" + markdown_block(split(trim(failure.rule), '\n'), " ", "toml");
    }
    return text;
}

Value to_value(const Matrix& matrix) {
    List hosts, recipes, failures;
    for (const Column& column : matrix.columns) {
        hosts.emplace_back(
            Dict{{"label", column.label}, {"author", column.report->author}, {"host", encode(column.report->host)}});
    }
    for (const Row& row : matrix.rows) {
        List cells;
        for (const Cell& cell : row.cells) cells.push_back(cell_value(cell));
        recipes.emplace_back(Dict{{"module", row.module}}).set("cells", std::move(cells));
    }
    const auto or_none = [](const std::string& text) { return text.empty() ? Value() : Value(text); };
    for (const Failure& failure : matrix.failures) {
        failures.emplace_back(Dict{{"module", matrix.rows[failure.row].module},
                                   {"tests", failure.tests},
                                   {"step", or_none(failure.step)},
                                   {"headline", failure.headline()},
                                   {"failing", labels_of(failure.failing, matrix)},
                                   {"passing", labels_of(failure.passing, matrix)},
                                   {"separated_by", or_none(failure.separation.label)},
                                   {"evidence", failure.separation.evidence},
                                   {"alternatives", failure.separation.alternatives},
                                   {"rule", or_none(failure.rule)}});
    }
    Dict value{{"format", 1}, {"green", matrix.is_green()}, {"notes", matrix.notes}};
    value.append("hosts", std::move(hosts));
    value.append("recipes", std::move(recipes));
    value.append("failures", std::move(failures));
    return value;
}

std::string to_rules(const Matrix& matrix) {
    Strings rules;
    for (const Failure& failure : matrix.failures) {
        if (!failure.rule.empty()) rules.push_back(failure.rule);
    }
    return join(rules, "\n");
}

}  // namespace blocksmith::report
