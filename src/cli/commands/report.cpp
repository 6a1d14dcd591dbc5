#include "cli/commands/commands.hpp"
#include "cli/parsing/arguments.hpp"
#include "system/files.hpp"
#include "workflow/reports/collecting.hpp"
#include "workflow/reports/delivery.hpp"
#include "workflow/reports/forms.hpp"

#include <blocksmith/json.hpp>

namespace blocksmith::cli {
namespace option {
constexpr OptionSpec format{
    "format", "FORM", "What to print: text, markdown or json; junit for show; html, rules or known-failures for matrix",
    "text markdown json junit html rules known-failures"};
}  // namespace option
namespace {

using workflow::Form;

Form printed_form(const Invocation& invocation, const Options& options, const workflow::Forms& forms) {
    const std::string name = options.text(option::format, invocation.settings[setting::json] ? "json" : "text");
    if (const auto names = encode(forms).texts(); !contains(names, name)) throw unknown_choice("--format", name, names);
    return decode<Form>(name);
}

Strings named_files(const Invocation& invocation) {
    return workflow::report_files({invocation.operands.begin() + 1, invocation.operands.end()});
}

void show(const Invocation& invocation, const Options& options) {
    const Form printed = printed_form(invocation, options, workflow::report_forms);
    const auto files = output_files(invocation, workflow::report_forms);
    std::vector<report::Report> reports = collect_reports(named_files(invocation), invocation).reports;
    if (reports.size() > 1 && (!files.empty() || printed == Form::junit))
        throw Error::input("a file takes one report; 'report matrix' merges several");
    for (report::Report& report : reports) {
        report = redacted(report, invocation.redactor());
        print((&report == reports.data() || printed == Form::json ? "" : "\n") + report_text(report, printed));
        for (const auto& [file, form] : files) write_file_atomically(file, report_text(report, form));
    }
}

void matrix(const Invocation& invocation, const Options& options) {
    const Form printed = printed_form(invocation, options, workflow::matrix_forms);
    output_files(invocation, workflow::matrix_forms);
    const workflow::Collected all = collect_for_matrix(named_files(invocation), invocation);
    const report::Matrix matrix = report::make_matrix(all.reports, all.head);
    write_matrix_files(matrix, invocation);
    print(matrix_text(matrix, printed, invocation.console->width(), is_coloured(Stream::results)));
}

void upload_files(const Invocation& invocation, const Options& options) {
    const Strings files = named_files(invocation);
    if (options.has(option::format)) throw Error::input("--format is for 'report show' and 'report matrix'");
    const std::vector<report::Report> reports = read_reports(files, invocation);
    for (std::size_t index = 0; index < files.size(); ++index) {
        const auto result = upload(redacted(reports[index], invocation.redactor()), files[index], invocation);
        print(invocation.settings[setting::json] ? to_json(encode(result)) + "\n" : upload_text(result));
    }
}

ExitStatus run_report(const Invocation& invocation, const Options& options) {
    const std::string& action = invocation.operands.front();
    (action == "show" ? show : action == "matrix" ? matrix : upload_files)(invocation, options);
    return ExitStatus::done;
}

}  // namespace

const CommandSpec report_command{
    "report",
    "show|upload|matrix [FILE...]",
    "Show test reports, upload them to a pull request, or merge them into a matrix",
    "A FILE is a report in JSON, or a directory of them. With --repo and --pr, show and matrix read a pull\n"
    "request's reports too. --report FILE chooses the format by the file's extension.\n\n"
    "  blocksmith report show node1.json --report node1.xml\n"
    "  blocksmith report upload node1.json --repo site/recipes --pr 12 --preview\n"
    "  blocksmith report matrix --repo site/recipes --pr 12 --report matrix.html --report rules.toml\n"
    "  blocksmith report matrix reports/ --format known-failures > hooks/known.toml",
    {option::format},
    run_report,
    "Output,repo,pr,forge,github-api-url,gitlab-api-url,waive",
    {{"show", "[FILE...]", "Print reports, or write one in another format"},
     {"upload", "FILE...", "Post reports on a pull request, one comment for each host"},
     {"matrix", "[FILE...]", "Merge reports into a table of recipes by hosts"}}};

}  // namespace blocksmith::cli
