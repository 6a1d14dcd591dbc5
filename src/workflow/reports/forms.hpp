#pragma once

#include "workflow/invocation.hpp"

namespace blocksmith::workflow {

enum class Form { text, markdown, junit, html, json, rules, known_failures };
BLOCKSMITH_ENUM(Form, text, markdown, junit, html, json, rules, "known-failures")

using Forms = std::vector<Form>;
inline const Forms report_forms{Form::text, Form::markdown, Form::junit, Form::json};
inline const Forms matrix_forms{Form::text, Form::markdown, Form::html, Form::json, Form::rules, Form::known_failures};

/// Each --report file with its form. Throws an input error unless its name tells one of `forms`.
std::vector<std::pair<std::string, Form>> output_files(const Invocation& invocation, const Forms& forms);

std::string report_text(const report::Report& report, Form form);
std::string matrix_text(const report::Matrix& matrix, Form form, std::size_t width, bool in_colour);
void write_matrix_files(const report::Matrix& matrix, const Invocation& invocation);

}  // namespace blocksmith::workflow
