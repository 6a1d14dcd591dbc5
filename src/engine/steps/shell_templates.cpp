#include "engine/steps/shell_templates.hpp"

#include "system/pattern.hpp"

#include <blocksmith/shell.hpp>

namespace blocksmith::engine {
namespace {

std::string quoted_after(std::string_view before, const std::string& path) {
    // Within ${...}, the quotes around it still hold.
    const std::string open = replace_all(scan_shell(before).open, "}", "");
    const char open_quote = open.empty() ? '\0' : open.back();
    if (open_quote == '\\') return path;
    if (open_quote == '\'') return replace_all(path, "'", R"('\'')");
    if (open_quote != '"') return shell_quote(path);
    std::string escaped;
    for (const char c : path) escaped.append(contains("$`\"\\", {&c, 1}) ? "\\" : "").append(1, c);
    return escaped;
}

bool is_in_here_document(std::string_view before) {
    static const Pattern open_document(R"re((?s)(?<!<)<<-?[ \t]*['"\\]?(\w+)\b[^\n]*\n(?!(?:.*\n)?\t*\1\n))re");
    return open_document.found_in(before);
}

std::string quote_paths(std::string_view text, const recipe::Templates& templates) {
    std::string result;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const std::string_view rest = text.substr(at);
        if (const std::size_t end = rest.starts_with("%(") ? rest.find(")s") : std::string_view::npos;
            end != std::string_view::npos) {
            const std::string_view name = recipe::classic_template_name(rest.substr(2, end - 2));
            const std::string path = templates[name].text_or();
            if ((name == "installdir" || name == "builddir" || name == "start_dir") && shell_quote(path) != path) {
                // A here-document is text, not words.
                result += is_in_here_document(text.substr(0, at)) ? path : quoted_after(text.substr(0, at), path);
                at += end + 1;
                continue;
            }
        }
        result += rest[0];
        if (rest.starts_with("%%")) result += text[++at];
    }
    return result;
}

}  // namespace

Value with_quoted_paths(const Value& command, const recipe::Templates& templates) {
    if (command.is_text())
        return contains(command.as_text(), "dir)s") ? quote_paths(command.as_text(), templates) : command;
    if (!command.is_list()) return command;
    List commands;
    for (const Value& item : command.as_list()) commands.push_back(with_quoted_paths(item, templates));
    return commands;
}

}  // namespace blocksmith::engine
