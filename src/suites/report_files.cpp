#include "suites/report_files.hpp"

#include "system/error.hpp"
#include "system/files.hpp"
#include "system/lines.hpp"
#include "system/utf8.hpp"

#include <expat.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <utility>

namespace blocksmith::suites {
namespace {

std::string attribute(const char** attributes, std::string_view name) {
    for (; *attributes; attributes += 2)
        if (name == attributes[0]) return attributes[1];
    return {};
}

/// Collects the cases of one chunk: nothing of the caller's may throw through Expat.
struct JunitReader {
    JunitCase current;
    std::vector<JunitCase> complete;

    static void open(void* data, const char* tag, const char** attributes) {
        JunitCase& current = static_cast<JunitReader*>(data)->current;
        const std::string_view name = tag;
        if (name == "testcase") {
            current = {attribute(attributes, "name"), attribute(attributes, "classname"),
                       attribute(attributes, "status")};
        } else if (!current.failed && (name == "failure" || name == "error" || name == "skipped")) {
            (name == "skipped" ? current.skipped : current.failed) = true;
            current.message = one_line(attribute(attributes, "message"));
        }
    }

    static void close(void* data, const char* tag) {
        auto* reader = static_cast<JunitReader*>(data);
        if (std::string_view(tag) == "testcase") reader->complete.push_back(reader->current);
    }
};

}  // namespace

void read_lines(const std::string& path, const std::function<void(const std::string&)>& consume) {
    constexpr std::size_t longest = std::size_t{8} << 20;
    if (!is_file(path)) return;
    LineSplitter lines(consume, longest);
    read_chunks(path, [&](std::string_view chunk) { lines.write(chunk); });
    if (!lines.rest().empty()) consume(lines.rest());
}

void read_junit(const std::string& path, const std::function<void(const JunitCase&)>& consume) {
    const std::unique_ptr<XML_ParserStruct, decltype(&XML_ParserFree)> parser(XML_ParserCreate("UTF-8"),
                                                                              XML_ParserFree);
    JunitReader reader;
    XML_SetUserData(parser.get(), &reader);
    XML_SetElementHandler(parser.get(), JunitReader::open, JunitReader::close);
    const auto feed = [&](std::string_view bytes, bool is_last) {
        const std::string chunk = as_utf8(bytes);  // GoogleTest copies any bytes into its messages
        if (XML_Parse(parser.get(), chunk.data(), static_cast<int>(chunk.size()), is_last) != XML_STATUS_OK)
            throw Error::failure(XML_ErrorString(XML_GetErrorCode(parser.get())));
        for (const JunitCase& test : reader.complete) consume(test);
        reader.complete.clear();
    };
    std::string waiting;
    read_chunks(path, [&](std::string_view chunk) {
        // Up to the last ASCII byte, so that no character is cut.
        const std::size_t whole =
            chunk.rend() - std::find_if(chunk.rbegin(), chunk.rend(), [](char c) { return (c & 0x80) == 0; });
        if (whole > 0) feed(std::exchange(waiting, {}).append(chunk.substr(0, whole)), false);
        waiting += chunk.substr(whole);
    });
    feed(waiting, true);
}

double seconds_in(const std::string& text) {
    const double seconds = std::strtod(text.c_str(), nullptr);
    return seconds > 0 && seconds < 1e9 ? seconds : 0;
}

std::string one_line(std::string_view text) {
    constexpr std::size_t longest = 200;
    std::string line(text.substr(0, 4 * longest));
    std::ranges::replace_if(
        line, [](unsigned char c) { return c < ' ' || c == 0x7f; }, ' ');
    line = join(split_words(line), " ");
    if (line.size() <= longest) return line;
    std::size_t end = longest;
    while (end > 0 && (line[end] & 0xc0) == 0x80) --end;  // not inside a UTF-8 character
    return line.substr(0, end) + "...";
}

}  // namespace blocksmith::suites
