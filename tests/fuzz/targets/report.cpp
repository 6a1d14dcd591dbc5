#include "fuzz/targets.hpp"
#include "report/escaping.hpp"
#include "report/formats.hpp"
#include "report/reader.hpp"
#include "suites/report_files.hpp"

#include <blocksmith/encoding.hpp>
#include <blocksmith/json.hpp>

#include <algorithm>

namespace blocksmith::fuzz {
namespace {

using namespace blocksmith::report;

bool is_printable(std::string_view text) {
    return is_utf8(text) &&
           std::none_of(text.begin(), text.end(), [](unsigned char c) { return c != '\n' && (c < ' ' || c == 0x7f); });
}

void check_escaping(const std::string& input) {
    for (const std::string& line : {printable(input), shortened(input, 20), markdown_text(input), markdown_code(input)})
        require(is_printable(line) && !contains(line, "\n"), "escaped text is one printable line");
    require(xml_text(input).find_first_of("<>\"") == std::string::npos, "escaped text starts no markup");
}

}  // namespace

bool report(const std::string& input) {
    check_escaping(input);
    Report read;
    if (!accepts([&] { read = parse_report(input, "input"); }, "input")) return false;
    const std::string written = to_json(to_value(read));
    require(to_json(to_value(parse_report(written, "written"))) == written, "a report reads back");
    for (const std::string& text : {to_plain_text(read), to_markdown(read), to_short_markdown(read, 2000)})
        require(is_printable(text), "no control character is shown");
    std::size_t cases = 0;
    suites::read_junit(scratch_file("report.xml", to_junit(read)), [&](const suites::JunitCase&) { ++cases; });
    require(cases >= read.builds.size(), "the JUnit form is well-formed and has each build");
    return true;
}

}  // namespace blocksmith::fuzz
