#include "document/text_file.hpp"

#include "system/error.hpp"
#include "system/files.hpp"

#include <blocksmith/encoding.hpp>

#include <algorithm>

namespace blocksmith {
namespace {

std::string utf16_to_utf8(std::string_view bytes, const std::string& file) {
    const std::size_t high = bytes[0] == '\xfe' ? 0 : 1;
    const auto unit = [&](std::size_t at) -> char32_t {
        if (at + 2 > bytes.size()) throw Error::input("this UTF-16 file ends inside a character", {file});
        return static_cast<unsigned char>(bytes[at + high]) << 8 | static_cast<unsigned char>(bytes[at + 1 - high]);
    };
    std::string text;
    for (std::size_t at = 2; at < bytes.size(); at += 2) {
        char32_t code = unit(at);
        if (code >= 0xd800 && code < 0xdc00) code = 0x10000 + ((code - 0xd800) << 10) + (unit(at += 2) & 0x3ff);
        append_utf8(text, code);
    }
    return text;
}

// Editors that say Latin-1 write Windows-1252, which has quotes, dashes and the euro among Latin-1's control codes.
std::string windows_1252_to_utf8(std::string_view bytes) {
    constexpr std::u32string_view signs = U"€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ";
    static_assert(signs.size() == 32);
    std::string text;
    while (!bytes.empty()) {
        const std::size_t length = utf8_length(bytes);
        if (const auto byte = static_cast<unsigned char>(bytes[0]); length == 0)
            append_utf8(text, byte >= 0x80 && byte < 0xa0 ? signs[byte - 0x80] : byte);
        text += bytes.substr(0, length);
        bytes.remove_prefix(std::max<std::size_t>(length, 1));
    }
    return text;
}

}  // namespace

std::string decode_text(std::string bytes, const std::string& file) {
    if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff")) bytes = utf16_to_utf8(bytes, file);
    if (bytes.starts_with("\xef\xbb\xbf")) bytes.erase(0, 3);
    if (!is_utf8(bytes)) bytes = windows_1252_to_utf8(bytes);
    if (bytes.find('\r') != std::string::npos) bytes = replace_all(replace_all(bytes, "\r\n", "\n"), "\r", "\n");
    if (const std::size_t zero = bytes.find('\0'); zero != std::string::npos) {
        const auto line = std::count(bytes.data(), bytes.data() + zero, '\n') + 1;
        throw Error::input("this is not a text file: it holds a zero byte", {file, static_cast<int>(line)})
            .with_suggestion("save it as UTF-8");
    }
    return bytes;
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
