#include "cli/reports/forms.hpp"

#include "cli/call/mistakes.hpp"
#include "cli/terminal/output.hpp"
#include "report/formats.hpp"
#include "report/matrix_formats.hpp"
#include "system/files.hpp"

#include <blocksmith/json.hpp>

#include <algorithm>

namespace blocksmith::cli {
namespace {

struct Form {
    const char* name;
    const char* ending;
};

Outputs outputs_of(const Invocation& invocation, std::initializer_list<Form> forms) {
    Strings names, endings;
    for (const Form& form : forms) {
        names.emplace_back(form.name);
        endings.emplace_back(form.ending);
    }
    Outputs outputs{invocation.options["format"].text_or(invocation.settings.flag("json") ? "json" : "text")};
    if (!contains(names, outputs.printed)) throw unknown_choice("--format", outputs.printed, names);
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

std::string render(const report::Matrix& matrix, const std::string& form, bool in_colour) {
    return form == "markdown" ? to_markdown(matrix)
           : form == "html"   ? to_html(matrix)
           : form == "rules"  ? to_rules(matrix)
           : form == "json"   ? to_json(to_value(matrix)) + "\n"
                              : to_plain_text(matrix, terminal_width().value_or(200), in_colour);
}

}  // namespace

Outputs report_outputs(const Invocation& invocation) {
    return outputs_of(invocation, {{"text", ".txt"}, {"markdown", ".md"}, {"junit", ".xml"}, {"json", ".json"}});
}

Outputs matrix_outputs(const Invocation& invocation) {
    return outputs_of(
        invocation, {{"text", ".txt"}, {"markdown", ".md"}, {"html", ".html"}, {"json", ".json"}, {"rules", ".toml"}});
}

std::string report_text(const report::Report& report, const std::string& form) {
    return form == "markdown" ? to_markdown(report)
           : form == "junit"  ? to_junit(report)
           : form == "json"   ? to_json(to_value(report)) + "\n"
                              : to_plain_text(report);
}

std::string matrix_text(const report::Matrix& matrix, const std::string& form) {
    return render(matrix, form, is_coloured(Stream::results));
}

void write_matrix_files(const report::Matrix& matrix, const Invocation& invocation) {
    for (const auto& [file, form] : matrix_outputs(invocation).files)
        write_file_atomically(file, render(matrix, form, false));
}

}  // namespace blocksmith::cli
