#include "settings/easybuild_files.hpp"

#include "document/text_file.hpp"

#include <blocksmith/text.hpp>

#include <algorithm>
#include <map>

namespace blocksmith {
namespace {

constexpr int max_reference_depth = 10;
constexpr int max_wrong_lines = 10;  ///< then it is another kind of file
constexpr std::size_t max_references = 100'000;
constexpr std::size_t max_value_bytes = 1 << 20;

struct Line {
    std::string section;
    std::string key;
    std::string value;
    Position position;
};

// Any option may stand in any of these, except that the last three put their name before each key.
const Strings& known_sections() {
    static const Strings names = {"DEFAULT",  "MAIN",    "basic",   "config",   "easyconfig", "github", "informative",
                                  "override", "package", "regtest", "software", "container",  "job",    "unittest"};
    return names;
}

std::string option_name(const Line& line) {
    const bool is_prefixed = contains(Strings{"container", "job", "unittest"}, line.section);
    return is_prefixed && !line.key.starts_with(line.section + "-") ? line.section + "-" + line.key : line.key;
}

/// `unknown_sections` gets their headers.
void read_lines(const std::string& file, std::vector<Line>& lines, std::vector<Line>& unknown_sections,
                Errors& errors) {
    std::map<std::pair<std::string, std::string>, int> seen;
    std::string section;
    std::size_t key_indent = std::string::npos;
    int number = 0, wrong_lines = 0;
    for (const std::string& raw : split(read_text_file(file), '\n')) {
        ++number;
        const std::string text(trim_all_spaces(raw));
        if (text.empty() || text[0] == '#' || text[0] == ';') continue;
        const std::size_t indent = raw.find(text[0]);
        const Position here{file, number, static_cast<int>(indent) + 1};
        const std::size_t sign = text.find_first_of("=:");
        if (indent > key_indent) {
            lines.back().value += "\n" + text;
        } else if (text[0] == '[' && contains(text, "]")) {
            section = text.substr(1, text.find(']') - 1);
            key_indent = std::string::npos;
            if (!contains(known_sections(), section)) unknown_sections.push_back({section, "", "", here});
        } else if (sign == std::string::npos || sign == 0) {
            errors.add(Error::input("expected NAME = VALUE, or [SECTION]", here));
            if (++wrong_lines == max_wrong_lines) return;
        } else if (section.empty()) {
            throw Error::input("a setting must follow a section such as [config]", here);
        } else {
            const std::string key(trim_all_spaces(text.substr(0, sign)));
            if (const auto [first, is_new] = seen.try_emplace({section, key}, number); !is_new)
                errors.add(Error::input(
                    join_words({"'" + key + "' is already set in line", std::to_string(first->second)}), here));
            lines.push_back({section, key, std::string(trim_all_spaces(text.substr(sign + 1))), here});
            key_indent = indent;
        }
    }
}

// It may hold another tool's keys, or old values that a known section of its file has replaced.
Finding judge_section(const Line& header, const std::vector<Line>& lines,
                      const std::function<bool(const std::string&)>& counts) {
    const std::string hint = did_you_mean(header.section, known_sections());
    const auto is_lost = [&](const Line& line) {
        const auto replaces = [&](const Line& other) {
            return other.position.file == line.position.file && contains(known_sections(), other.section) &&
                   option_name(other) == line.key;
        };
        return line.position.file == header.position.file && line.section == header.section &&
               (counts(line.key) || (contains(hint, "'job'") && counts("job-" + line.key))) &&
               std::ranges::none_of(lines, replaces);
    };
    return {std::ranges::any_of(lines, is_lost) ? Severity::error : Severity::warning, "unknown-setting",
            "EasyBuild reads no section [" + header.section + "], so neither do we" + (hint.empty() ? "" : "; " + hint),
            header.position};
}

// configparser takes both as part of the value, and so must we.
void report_look_alikes(const Line& line, Severity severity, Findings& findings) {
    const std::string& value = line.value;
    const bool is_quoted =
        value.size() > 1 && (value[0] == '"' || value[0] == '\'') && value.find(value[0], 1) == value.size() - 1;
    const bool is_command = line.key == "mpi-cmd-template";
    if (!is_quoted && !contains(value, " #") && !contains(value, "\t#") && (is_command || !contains(value, " ; ")))
        return;
    findings.push_back({severity, "ambiguous-setting",
                        is_quoted ? "the quotes are part of the value of '" + line.key + "', as in EasyBuild"
                                  : "a comment needs a line of its own; this one is part of the value of '" + line.key +
                                        "', as in EasyBuild",
                        line.position});
}

class References {
public:
    References(const std::vector<Line>& lines, const Dict& constants) {
        for (const auto& [name, value] : constants)
            values_[{"DEFAULT", name}] = replace_all(value.as_text(), "%", "%%");
        for (const Line& line : lines) values_[{line.section, line.key}] = line.value;
    }

    std::string expand(const Line& line, std::string_view text, int depth = 0) {
        if (depth > 0 && ++followed_ > max_references)
            throw Error::input("more than " + std::to_string(max_references) + " references are followed",
                               line.position);
        if (depth > max_reference_depth)
            throw Error::input("the references in '" + line.key + "' lead in a circle", line.position);
        std::string result;
        for (std::size_t at = text.find('%'); at != std::string::npos; at = text.find('%')) {
            result += text.substr(0, at);
            text.remove_prefix(at);
            const std::size_t end = text.find(")s");
            if (text.starts_with("%%")) {
                result += '%';
                text.remove_prefix(2);
            } else if (text.starts_with("%(") && end != std::string::npos) {
                result += expand(line, value_of(line, std::string(text.substr(2, end - 2))), depth + 1);
                text.remove_prefix(end + 2);
            } else {
                throw Error::input("a % must start %(NAME)s", line.position).with_suggestion("write %% for the sign");
            }
            if (result.size() > max_value_bytes) throw Error::input("the value grows past 1 MiB", line.position);
        }
        return result.append(text);
    }

private:
    const std::string& value_of(const Line& line, const std::string& name) const {
        for (const std::string& section : Strings{line.section, "DEFAULT"}) {
            if (const auto found = values_.find({section, name}); found != values_.end()) return found->second;
        }
        Strings names;
        for (const auto& [key, value] : values_) names.push_back(key.second);
        const std::string hint = did_you_mean(name, names);
        throw Error::input("%(" + name + ")s is not defined in this file's section or in [DEFAULT]", line.position)
            .with_suggestion(hint.empty() ? "write %% for a % that is to stay" : hint);
    }

    std::map<std::pair<std::string, std::string>, std::string> values_;
    std::size_t followed_ = 0;
};

}  // namespace

GivenSettings read_easybuild_files(const Strings& files, const Dict& constants,
                                   const std::function<bool(const std::string& option)>& counts, Findings& findings,
                                   Errors& errors) {
    std::vector<Line> lines, unknown_sections;
    for (const std::string& file : files) errors.attempt([&] { read_lines(file, lines, unknown_sections, errors); });
    for (const Line& header : unknown_sections) findings.push_back(judge_section(header, lines, counts));
    References references(lines, constants);
    // What a section sets wins over [DEFAULT].
    std::stable_partition(lines.begin(), lines.end(), [](const Line& line) { return line.section == "DEFAULT"; });
    GivenSettings given;
    for (const Line& line : lines) {
        const bool is_constant = line.section == "DEFAULT" && line.key == to_upper(line.key);
        if (is_constant || !contains(known_sections(), line.section)) continue;
        report_look_alikes(line, counts(option_name(line)) ? Severity::error : Severity::warning, findings);
        errors.attempt([&] {
            given.push_back(given_in_file(option_name(line), trim(references.expand(line, line.value)), line.position));
        });
    }
    return given;
}

}  // namespace blocksmith
