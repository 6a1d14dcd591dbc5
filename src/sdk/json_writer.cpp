#include <blocksmith/encoding.hpp>
#include <blocksmith/json.hpp>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <locale>
#include <sstream>
#include <utility>

namespace blocksmith {
namespace {

std::string shortest_real(double number) {
    if (!std::isfinite(number)) return "null";
    std::string text;
    for (const int digits : {15, 17}) {
        std::stringstream stream;
        stream.imbue(std::locale::classic());
        stream.precision(digits);
        stream << number;
        text = stream.str();
        double read_back = 0;
        if (stream >> read_back && read_back == number) break;
    }
    return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

/// It keeps spare room at the end of the text, since appending to a string costs a call for each sign.
class JsonWriter {
public:
    JsonWriter(std::string& out, bool pretty) : pretty_(pretty), out_(out), used_(out.size()) {}

    template <class Whole>
    void finish(const Whole& value) {
        write(value);
        if (pretty_) put('\n');
        out_.resize(used_);
    }

private:
    char* take_room(std::size_t size) {
        if (used_ + size > out_.size()) out_.resize(used_ + size + std::min<std::size_t>(used_ + 200, 4000));
        return &out_[std::exchange(used_, used_ + size)];
    }
    void put(char sign) { *take_room(1) = sign; }
    void put(std::string_view text) { text.copy(take_room(text.size()), text.size()); }

    void write(const Value& value) {
        switch (value.kind()) {
            case Value::Kind::none: put("null"); break;
            case Value::Kind::boolean: put(value.as_bool() ? "true" : "false"); break;
            case Value::Kind::integer: put(std::to_string(value.as_integer())); break;
            case Value::Kind::real: put(shortest_real(value.as_real())); break;
            case Value::Kind::text: write_text(value.as_text()); break;
            case Value::Kind::list: write_members('[', value.as_list(), ']'); break;
            case Value::Kind::dict: write(value.as_dict()); break;
        }
    }

    void write(const Dict& table) { write_members('{', table, '}'); }

    void write(const Entry& entry) {
        if (!write_plain(entry.key)) write_quoted(is_utf8(entry.key) ? entry.key : "bytes:" + to_base64(entry.key));
        put(':');
        if (pretty_) put(' ');
        write(entry.value);
    }

    template <class Members>
    void write_members(char open, const Members& members, char close) {
        put(open);
        ++depth_;
        bool first = true;
        for (const auto& member : members) {
            if (!first) put(',');
            first = false;
            break_line();
            write(member);
        }
        --depth_;
        if (!first) break_line();
        put(close);
    }

    void break_line() {
        if (!pretty_) return;
        put('\n');
        std::fill_n(take_room(2 * depth_), 2 * depth_, ' ');
    }

    bool write_plain(std::string_view text) {
        if (plain_length(text) < text.size()) return false;
        char* const room = take_room(text.size() + 2);
        room[0] = room[text.size() + 1] = '"';
        text.copy(room + 1, text.size());
        return true;
    }

    void write_text(const std::string& text) {
        if (write_plain(text)) return;
        if (is_utf8(text)) return write_quoted(text);
        put(R"({"bytes":")" + to_base64(text) + "\"}");
    }

    void write_quoted(std::string_view text) {
        put('"');
        for (std::size_t plain = 0; (plain = plain_length(text)) < text.size(); text.remove_prefix(plain + 1)) {
            put(text.substr(0, plain));
            const auto byte = static_cast<unsigned char>(text[plain]);
            if (byte < 0x80) put('\\');
            if (byte == '\n' || byte == '\t') {
                put(byte == '\n' ? 'n' : 't');
            } else if (byte < 0x20) {
                put(byte < 0x10 ? "u000" : "u001");
                put("0123456789abcdef"[byte & 0xf]);
            } else {
                put(text[plain]);
            }
        }
        put(text);
        put('"');
    }

    bool pretty_;
    std::size_t depth_ = 0;
    std::string& out_;
    std::size_t used_;
};

}  // namespace

std::size_t plain_length(std::string_view text) {
    constexpr std::uint64_t each_byte = 0x0101010101010101;
    std::size_t length = 0;
    for (std::uint64_t word = 0; length + sizeof word <= text.size(); length += sizeof word) {
        std::memcpy(&word, text.data() + length, sizeof word);
        // A byte that is less than what is taken from it gets its top bit set.
        const std::uint64_t controls = word - each_byte * ' ';
        const std::uint64_t quotes = (word ^ each_byte * '"') - each_byte;
        const std::uint64_t backslashes = (word ^ each_byte * '\\') - each_byte;
        if (((word | controls | quotes | backslashes) & each_byte * 0x80) != 0) break;
    }
    const auto is_plain = [](unsigned char byte) { return byte >= ' ' && byte < 0x80 && byte != '"' && byte != '\\'; };
    while (length < text.size() && is_plain(text[length])) ++length;
    return length;
}

void append_json(std::string& text, const Value& value) {
    JsonWriter(text, false).finish(value);
}

void append_json(std::string& text, const Dict& table) {
    JsonWriter(text, false).finish(table);
}

std::string to_json(const Value& value) {
    std::string text;
    append_json(text, value);
    return text;
}

std::string to_pretty_json(const Value& value) {
    std::string text;
    JsonWriter(text, true).finish(value);
    return text;
}

std::string to_display(const Value& value) {
    return value.is_text() ? value.as_text() : to_json(value);
}

}  // namespace blocksmith
