#include "document/text_file.hpp"

#include "system/error.hpp"
#include "system/files.hpp"

#include "system/utf8.hpp"

#include <algorithm>

namespace blocksmith {

std::string decode_text(std::string bytes, const std::string& file) {
    if (bytes.starts_with("\xef\xbb\xbf")) bytes.erase(0, 3);
    if (bytes.find('\r') != std::string::npos) bytes = replace_all(replace_all(bytes, "\r\n", "\n"), "\r", "\n");
    const std::size_t zero = bytes.find('\0'), bad = std::min(zero, first_invalid_utf8(bytes));
    if (bad == std::string::npos) return bytes;
    const auto line = std::count(bytes.data(), bytes.data() + bad, '\n') + 1;
    throw Error::input(bad == zero ? "this is not UTF-8 text: it contains a zero byte" : "this line is not UTF-8",
                       {file, static_cast<int>(line)})
        .with_suggestion(
            "convert the file from the encoding that it has, such as UTF-16 or ISO-8859-1: iconv -f ENCODING -t "
            "UTF-8 " +
            shell_quote(file));
}

std::string read_text_file(const std::string& path) {
    std::string bytes;
    const auto failure = catch_error([&] {
        read_chunks(path, [&](std::string_view chunk) {
            bytes += chunk;
            if (bytes.size() <= max_text_file_bytes) return;
            throw Error::input(
                "the file is larger than the limit of " + std::to_string(max_text_file_bytes >> 20) + " MiB", {path});
        });
    });
    if (failure) throw Error::input(failure->message, failure->position);
    return decode_text(std::move(bytes), path);
}

}  // namespace blocksmith
