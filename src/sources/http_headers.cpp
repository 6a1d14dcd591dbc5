#include "sources/download.hpp"

#include "document/text_file.hpp"
#include "system/error.hpp"
#include "system/files.hpp"
#include "system/pattern.hpp"

namespace blocksmith::sources {
namespace {

constexpr int deepest_file = 3;

// Messages never quote a line: it is likely to be a secret.
struct HeaderReader {
    std::vector<HttpHeader> headers;

    void read_lines(std::string_view text, std::string pattern, const std::string& name, int depth) {
        if (depth > deepest_file) throw Error::input("files of HTTP headers name each other too deeply");
        for (const std::string& raw : split(text, '\n')) {
            std::string line(trim(raw));
            if (line.empty() || line.starts_with('#')) continue;
            // A pattern holds for the lines after it too.
            if (const std::size_t mark = line.find("::"); name.empty() && mark != std::string::npos) {
                pattern = line.substr(0, mark);
                line = trim(line.substr(mark + 2));
            }
            if (!line.empty()) read_field(line, pattern, name, depth);
        }
    }

    void read_field(const std::string& field, const std::string& pattern, const std::string& name, int depth) {
        if (is_file(field)) return read_lines(read_text_file(field), pattern, name, depth + 1);
        if (pattern.empty()) throw Error::input("an HTTP header has no URL pattern: write PATTERN::Name: value");
        if (!name.empty()) {
            const Pattern validated(pattern);
            headers.push_back({pattern, name + ": " + field});
            return;
        }
        const std::size_t colon = field.find(':');
        if (colon == 0 || colon == std::string::npos) {
            throw Error::input("the HTTP header for '" + pattern + "' is neither 'Name: value' nor a file");
        }
        read_field(std::string(trim(field.substr(colon + 1))), pattern, field.substr(0, colon), depth);
    }
};

}  // namespace

std::vector<HttpHeader> parse_http_headers(const Strings& specifications) {
    HeaderReader reader;
    for (const std::string& specification : specifications) {
        if (specification.find('\0') != std::string::npos) throw Error::input("an HTTP header contains a zero byte");
        reader.read_lines(replace_all(specification, "\r", "\n"), "", "", 0);
    }
    return reader.headers;
}

}  // namespace blocksmith::sources
