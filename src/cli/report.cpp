#include "cli/changes.hpp"
#include "cli/commands.hpp"
#include "cli/matrix_output.hpp"
#include "cli/output.hpp"
#include "cli/reporting.hpp"
#include "forge/comments.hpp"
#include "report/formats.hpp"
#include "report/matrix_formats.hpp"
#include "report/reader.hpp"
#include "system/files.hpp"

#include <blocksmith/json.hpp>

#include <oneapi/tbb/parallel_for.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>

namespace blocksmith::cli {
namespace {

using report::Report;

struct Form {
    const char* name;
    const char* ending;
};
using Forms = std::initializer_list<Form>;

/// The form for standard output, and each --report file with its form.
struct Outputs {
    std::string printed;
    std::vector<std::pair<std::string, std::string>> files;
};

Outputs outputs_of(const Invocation& invocation, Forms forms) {
    Strings names, endings;
    for (const Form& form : forms) {
        names.emplace_back(form.name);
        endings.emplace_back(form.ending);
    }
    Outputs outputs{invocation.options["format"].text_or(invocation.settings.flag("json") ? "json" : "text")};
    if (!contains(names, outputs.printed))
        throw Error::input("--format must be one of " + join(names, ", ") + ", not '" + outputs.printed + "'");
    for (const std::string& file : invocation.settings.list("report")) {
        const Form* form =
            std::find_if(forms.begin(), forms.end(), [&](const Form& each) { return file.ends_with(each.ending); });
        if (form == forms.end()) throw Error::input("this name must end in one of " + join(endings, ", "), {file});
        if (!is_directory(parent_path(absolute_path(file)))) throw Error::input("its folder does not exist", {file});
        for (const std::string& operand : invocation.operands) {
            if (real_path(operand) == real_path(file)) throw Error::input("this would overwrite a report", {file});
        }
        outputs.files.emplace_back(file, form->name);
    }
    return outputs;
}

/// A folder gives its *.json.
Strings files_of(const Invocation& invocation) {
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
    const Strings files = files_of(invocation);
    if (files.empty() && number == 0)
        throw Error::input("name report files, or a pull request with --repo OWNER/NAME --pr NUMBER");
    std::vector<Report> reports = read_all(files);
    if (number == 0) return reports;
    const auto forge = connect(invocation);
    const std::size_t local = reports.size();
    for (Report& each : forge::download_reports(*forge, number)) {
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

std::string render(const Report& report, const std::string& form) {
    return form == "markdown" ? to_markdown(report)
           : form == "junit"  ? to_junit(report)
           : form == "json"   ? to_json(to_value(report)) + "\n"
                              : to_plain_text(report);
}

void show(const Invocation& invocation) {
    const Outputs outputs =
        outputs_of(invocation, {{"text", ".txt"}, {"markdown", ".md"}, {"junit", ".xml"}, {"json", ".json"}});
    std::string head;
    std::vector<Report> reports = gather(invocation, head);
    if (reports.size() > 1 && (!outputs.files.empty() || outputs.printed == "junit"))
        throw Error::input("a file holds one report; 'report matrix' merges several");
    for (Report& report : reports) {
        report = redacted(report, redactor_of(invocation));
        print((&report == reports.data() || outputs.printed == "json" ? "" : "\n") + render(report, outputs.printed));
        for (const auto& [file, form] : outputs.files) write_file_atomically(file, render(report, form));
    }
}

std::size_t terminal_width() {
    winsize size{};
    return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 200;
}

std::string render(const report::Matrix& matrix, const std::string& form, bool in_colour) {
    return form == "markdown" ? to_markdown(matrix)
           : form == "html"   ? to_html(matrix)
           : form == "rules"  ? to_rules(matrix)
           : form == "json"   ? to_json(to_value(matrix)) + "\n"
                              : to_plain_text(matrix, terminal_width(), in_colour);
}

Outputs matrix_outputs(const Invocation& invocation) {
    return outputs_of(
        invocation, {{"text", ".txt"}, {"markdown", ".md"}, {"html", ".html"}, {"json", ".json"}, {"rules", ".toml"}});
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
    print(matrix_text(matrix, outputs.printed, invocation));
}

void upload_files(const Invocation& invocation) {
    const Strings files = files_of(invocation);
    if (files.empty()) throw Error::input("report upload needs FILE...");
    if (invocation.options.contains("format")) throw Error::input("--format is for 'report show' and 'report matrix'");
    const std::vector<Report> reports = read_all(files);
    for (std::size_t index = 0; index < files.size(); ++index) {
        const Value result = upload(redacted(reports[index], redactor_of(invocation)), files[index], invocation);
        print(invocation.settings.flag("json") ? to_json(result) + "\n" : upload_text(result));
    }
}

ExitStatus run(const Invocation& invocation) {
    const std::string& action = invocation.operands.front();
    if (action == "show") {
        show(invocation);
    } else if (action == "matrix") {
        matrix(invocation);
    } else if (action == "upload") {
        upload_files(invocation);
    } else {
        throw Error::input("report takes show, upload or matrix, not '" + action + "'")
            .with_suggestion(did_you_mean(action, {"show", "upload", "matrix"}));
    }
    return ExitStatus::done;
}

}  // namespace

std::string matrix_text(const report::Matrix& matrix, const std::string& form, const Invocation& invocation) {
    const bool in_colour = isatty(STDOUT_FILENO) && value_of(invocation.environment, "NO_COLOR").empty() &&
                           value_of(invocation.environment, "TERM") != "dumb";
    return render(matrix, form, in_colour);
}

void check_matrix_files(const Invocation& invocation) {
    matrix_outputs(invocation);
}

void write_matrix_files(const report::Matrix& matrix, const Invocation& invocation) {
    for (const auto& [file, form] : matrix_outputs(invocation).files)
        write_file_atomically(file, render(matrix, form, false));
}

CommandSpec report_command() {
    return {"report",
            "show|upload|matrix [FILE...]",
            "Show test reports, upload them to a pull request, or merge them into a matrix of recipes by hosts",
            "A FILE is a report in JSON, or a folder of them. With --repo and --pr, show and matrix read a pull\n"
            "request's reports too. --report FILE writes the form that the name's ending tells.\n\n"
            "  blocksmith report show node1.json --report node1.xml\n"
            "  blocksmith report upload node1.json --repo site/recipes --pr 12 --preview\n"
            "  blocksmith report matrix --repo site/recipes --pr 12 --report matrix.html --report rules.toml",
            {{"format", "FORM", "What to print: text, markdown or json; junit for show; html or rules for matrix"}},
            run};
}

}  // namespace blocksmith::cli
