#include "cli/call/changes.hpp"
#include "cli/commands/commands.hpp"
#include "cli/reports/forms.hpp"
#include "cli/reports/reporting.hpp"
#include "cli/terminal/output.hpp"
#include "forge/comments.hpp"
#include "report/reader.hpp"
#include "system/files.hpp"

#include <blocksmith/json.hpp>

#include <oneapi/tbb/parallel_for.h>

#include <algorithm>

namespace blocksmith::cli {
namespace {

using report::Report;

/// A folder gives its *.json.
Strings report_files(const Invocation& invocation) {
    Strings files;
    for (const std::string& operand : Strings(invocation.operands.begin() + 1, invocation.operands.end())) {
        const Strings found = is_directory(operand) ? glob_paths(operand, "*.json") : Strings{operand};
        if (found.empty()) throw Error::input("there is no report, *.json, in this folder", {operand});
        files.insert(files.end(), found.begin(), found.end());
    }
    return files;
}

/// Tells each file that is no report, and then throws.
std::vector<Report> read_all(const Strings& files) {
    std::vector<Report> reports(files.size());
    std::vector<std::optional<Error>> errors(files.size());
    tbb::parallel_for(std::size_t{0}, files.size(), [&](std::size_t index) {
        errors[index] = catch_error([&] { reports[index] = report::read_report(files[index]); });
    });
    std::erase_if(errors, [](const std::optional<Error>& error) { return !error; });
    if (errors.empty()) return reports;
    for (std::size_t index = 0; index + 1 < errors.size(); ++index) tell(errors[index].value());
    throw Error(errors.back().value());
}

/// From the files and, with --pr, from the pull request, whose present commit goes to `head`.
std::vector<Report> gather(const Invocation& invocation, std::string& head) {
    const int number = invocation.settings.count("pr");
    const Strings files = report_files(invocation);
    if (files.empty() && number == 0)
        throw Error::input("name report files, or a pull request with --repo OWNER/NAME --pr NUMBER");
    std::vector<Report> reports = read_all(files);
    if (number == 0) return reports;
    const auto forge = connect(invocation);
    const std::size_t local = reports.size();
    forge::Download download = forge::download_reports(*forge, number);
    for (Finding& finding : download.unreadable) finding = with_waivers(finding, invocation.settings.list("waive"));
    tell(download.unreadable);
    if (has_error(download.unreadable)) {
        throw Error::failure("the result would lack the hosts of these reports")
            .with_suggestion("have them uploaded again or their comments deleted, or add --waive=unreadable-report");
    }
    for (Report& each : download.reports) {
        // A file has no author until it is uploaded, and must not count as a second host.
        for (std::size_t index = 0; index < local; ++index) {
            Report& file = reports[index];
            if (file.author.empty() && report::identity_of(file.host) == report::identity_of(each.host))
                file.author = each.author;
        }
        reports.push_back(std::move(each));
    }
    if (reports.empty()) throw Error::failure("pull request " + std::to_string(number) + " has no test report yet");
    if (std::any_of(reports.begin(), reports.end(), [](const Report& each) { return !each.changes.empty(); }))
        head = forge->pull_request(number).commit;
    return reports;
}

void show(const Invocation& invocation) {
    const Outputs outputs = report_outputs(invocation);
    std::string head;
    std::vector<Report> reports = gather(invocation, head);
    if (reports.size() > 1 && (!outputs.files.empty() || outputs.printed == "junit"))
        throw Error::input("a file holds one report; 'report matrix' merges several");
    for (Report& report : reports) {
        report = redacted(report, redactor_of(invocation));
        print((&report == reports.data() || outputs.printed == "json" ? "" : "\n") +
              report_text(report, outputs.printed));
        for (const auto& [file, form] : outputs.files) write_file_atomically(file, report_text(report, form));
    }
}

void matrix(const Invocation& invocation) {
    const Outputs outputs = matrix_outputs(invocation);
    std::string head;
    std::vector<Report> reports = gather(invocation, head);
    // Only what failed is ever shown, and redacting the names of millions of passed tests would take long.
    const Redactor redactor = redactor_of(invocation);
    tbb::parallel_for(std::size_t{0}, reports.size(),
                      [&](std::size_t index) { report::redact_failures(reports[index], redactor); });
    const report::Matrix matrix = report::make_matrix(reports, head);
    write_matrix_files(matrix, invocation);
    print(matrix_text(matrix, outputs.printed));
}

void upload_files(const Invocation& invocation) {
    const Strings files = report_files(invocation);
    if (invocation.options.contains("format")) throw Error::input("--format is for 'report show' and 'report matrix'");
    const std::vector<Report> reports = read_all(files);
    for (std::size_t index = 0; index < files.size(); ++index) {
        const Value result = upload(redacted(reports[index], redactor_of(invocation)), files[index], invocation);
        print(invocation.settings.flag("json") ? to_json(result) + "\n" : upload_text(result));
    }
}

ExitStatus run_report(const Invocation& invocation) {
    const std::string& action = invocation.operands.front();
    (action == "show" ? show : action == "matrix" ? matrix : upload_files)(invocation);
    return ExitStatus::done;
}

}  // namespace

CommandSpec report_command() {
    return {"report",
            "show|upload|matrix [FILE...]",
            "Show test reports, upload them to a pull request, or merge them into a matrix",
            "A FILE is a report in JSON, or a folder of them. With --repo and --pr, show and matrix read a pull\n"
            "request's reports too. --report FILE writes the form that the name's ending tells.\n\n"
            "  blocksmith report show node1.json --report node1.xml\n"
            "  blocksmith report upload node1.json --repo site/recipes --pr 12 --preview\n"
            "  blocksmith report matrix --repo site/recipes --pr 12 --report matrix.html --report rules.toml",
            {{"format", "FORM", "What to print: text, markdown or json; junit for show; html or rules for matrix",
              "text markdown json junit html rules"}},
            run_report,
            "Output,repo,pr,forge,github-api-url,gitlab-api-url,waive",
            {{"show", "[FILE...]", "Print reports, or write one in another form"},
             {"upload", "FILE...", "Post reports on a pull request, one comment for each host"},
             {"matrix", "[FILE...]", "Merge reports into a table of recipes by hosts"}}};
}

}  // namespace blocksmith::cli
