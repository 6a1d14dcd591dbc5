#include "workflow/reports/forms.hpp"

#include "report/formats.hpp"
#include "report/matrix_formats.hpp"
#include "system/files.hpp"

#include <blocksmith/json.hpp>

#include <algorithm>
#include <array>

namespace blocksmith::workflow {

std::vector<std::pair<std::string, Form>> output_files(const Invocation& invocation, const Forms& forms) {
    constexpr std::array by_form{".txt", ".md", ".xml", ".html", ".json", ".toml"};
    Strings endings;
    for (const Form form : forms) {
        if (form != Form::known_failures) endings.emplace_back(by_form.at(static_cast<std::size_t>(form)));
    }
    std::vector<std::pair<std::string, Form>> files;
    for (const std::string& file : invocation.settings[setting::report]) {
        const auto ending =
            std::ranges::find_if(endings, [&](const std::string& each) { return file.ends_with(each); });
        if (ending == endings.end()) throw Error::input("this name must end in one of " + join(endings, ", "), {file});
        if (!is_directory(parent_path(absolute_path(file)))) throw Error::input("its directory does not exist", {file});
        for (const std::string& operand : invocation.operands) {
            if (real_path(operand) == real_path(file)) throw Error::input("this would overwrite a report", {file});
        }
        files.emplace_back(file, forms[ending - endings.begin()]);
    }
    return files;
}

std::string report_text(const report::Report& report, Form form) {
    return form == Form::markdown ? to_markdown(report)
           : form == Form::junit  ? to_junit(report)
           : form == Form::json   ? to_json(encode(report)) + "\n"
                                  : to_plain_text(report);
}

std::string matrix_text(const report::Matrix& matrix, Form form, std::size_t width, bool in_colour) {
    return form == Form::markdown         ? to_markdown(matrix)
           : form == Form::html           ? to_html(matrix)
           : form == Form::rules          ? to_rules(matrix)
           : form == Form::known_failures ? to_known_failures(matrix)
           : form == Form::json           ? to_json(encode(matrix)) + "\n"
                                          : to_plain_text(matrix, width, in_colour);
}

void write_matrix_files(const report::Matrix& matrix, const Invocation& invocation) {
    for (const auto& [file, form] : output_files(invocation, matrix_forms))
        write_file_atomically(file, matrix_text(matrix, form, invocation.console->width(), false));
}

}  // namespace blocksmith::workflow
