#include "fuzz/targets.hpp"
#include "sources/checksum.hpp"
#include "sources/download.hpp"
#include "sources/patch_text.hpp"
#include "system/files.hpp"

#include <blocksmith/json.hpp>

namespace blocksmith::fuzz {
namespace {

using namespace blocksmith::sources;

bool read_patch(const std::string& input) {
    const PatchNames names = names_in_patch(input);
    for (const Strings& kind : {names.changed, names.created, names.others}) {
        for (const std::string& name : kind) {
            for (int level = 0; level < 3; ++level) {
                const std::string path = join_path("/build", strip_levels(name, level).value_or(""));
                require(is_within(absolute_path(path), "/build"), "a patch stays in its directory");
            }
        }
    }
    return guess_level(names, scratch()).has_value();
}

/// Without slashes, so that no field names a file of this machine. FILE names one that holds the same text.
bool read_headers(const std::string& input) {
    const std::string text = replace_all(replace_all(input, "/", "|"), "FILE", join_path(scratch(), "headers"));
    scratch_file("headers", text);
    std::vector<HttpHeader> headers;
    accepts([&] { headers = parse_http_headers({text}); }, join_path(scratch(), "headers"));
    for (const HttpHeader& header : headers) {
        require(!header.url_pattern.empty(), "a header is not for every server");
        require(header.line.find_first_of("\r\n") == std::string::npos, "a header is one line");
    }
    return !headers.empty();
}

bool read_index(const std::string& input) {
    const auto link = find_in_python_index(input, "https://index.example/simple/a/", "a-1.0+x.tar.gz");
    require(!link || link->starts_with("https://") || link->starts_with("http://"), "a link is HTTP");
    const auto index = python_index_url(input);
    require(!index || (index->starts_with("http") && index->ends_with('/')), "an index is a directory on a server");
    return link || index;
}

bool read_checksum(const std::string& input) {
    try {
        return accepts([&] { has_digest(parse_json(input), "a.tar.gz"); });
    } catch (const JsonError&) {
        return false;
    }
}

}  // namespace

bool sources(const std::string& input) {
    bool understood = false;
    for (const Target read : {read_patch, read_headers, read_index, read_checksum}) understood |= read(input);
    return understood;
}

}  // namespace blocksmith::fuzz
