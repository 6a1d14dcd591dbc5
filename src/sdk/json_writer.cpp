#include <blocksmith/encoding.hpp>
#include <blocksmith/json.hpp>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <locale>
#include <sstream>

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

/// Whether it is ASCII that needs no escape, as most text is. It looks at eight bytes at a time.
bool is_plain(std::string_view text) {
    constexpr std::uint64_t each_byte = 0x0101010101010101;
    for (std::uint64_t word = 0; text.size() >= sizeof word; text.remove_prefix(sizeof word)) {
        std::memcpy(&word, text.data(), sizeof word);
        // A byte that is less than what is taken from it gets its top bit set.
        const std::uint64_t controls = word - each_byte * ' ';
        const std::uint64_t quotes = (word ^ each_byte * '"') - each_byte;
        const std::uint64_t backslashes = (word ^ each_byte * '\\') - each_byte;
        if (((word | controls | quotes | backslashes) & each_byte * 0x80) != 0) return false;
    }
    return std::all_of(text.begin(), text.end(),
                       [](unsigned char byte) { return byte >= ' ' && byte < 0x80 && byte != '"' && byte != '\\'; });
}

class JsonWriter {
public:
    explicit JsonWriter(bool pretty) : pretty_(pretty) { out_.reserve(240); }

    std::string finish(const Value& value) {
        write(value);
        if (pretty_) out_ += '\n';
        return std::move(out_);
    }

private:
    void write(const Value& value) {
        switch (value.kind()) {
            case Value::Kind::none: out_ += "null"; break;
            case Value::Kind::boolean: out_ += value.as_bool() ? "true" : "false"; break;
            case Value::Kind::integer: out_ += std::to_string(value.as_integer()); break;
            case Value::Kind::real: out_ += shortest_real(value.as_real()); break;
            case Value::Kind::text: write_text(value.as_text()); break;
            case Value::Kind::list: write_members('[', value.as_list(), ']'); break;
            case Value::Kind::dict: write_members('{', value.as_dict(), '}'); break;
        }
    }

    void write(const Entry& entry) {
        if (!write_plain(entry.key)) write_quoted(is_utf8(entry.key) ? entry.key : "bytes:" + to_base64(entry.key));
        out_ += ':';
        if (pretty_) out_ += ' ';
        write(entry.value);
    }

    template <class Members>
    void write_members(char open, const Members& members, char close) {
        out_ += open;
        ++depth_;
        bool first = true;
        for (const auto& member : members) {
            if (!first) out_ += ',';
            first = false;
            break_line();
            write(member);
        }
        --depth_;
        if (!first) break_line();
        out_ += close;
    }

    void break_line() {
        if (pretty_) out_.append(1, '\n').append(2 * depth_, ' ');
    }

    bool write_plain(const std::string& text) {
        if (!is_plain(text)) return false;
        out_ += '"';
        out_ += text;
        out_ += '"';
        return true;
    }

    void write_text(const std::string& text) {
        if (write_plain(text)) return;
        if (is_utf8(text)) return write_quoted(text);
        out_.append(R"({"bytes":")").append(to_base64(text)).append("\"}");
    }

    void write_quoted(std::string_view text) {
        out_ += '"';
        std::size_t plain_from = 0;
        for (std::size_t at = 0; at < text.size(); ++at) {
            const auto byte = static_cast<unsigned char>(text[at]);
            if (byte >= 0x20 && byte != '"' && byte != '\\') continue;
            out_.append(text.substr(plain_from, at - plain_from)).append(1, '\\');
            plain_from = at + 1;
            if (byte == '\n') {
                out_ += 'n';
            } else if (byte == '\t') {
                out_ += 't';
            } else if (byte < 0x20) {
                out_.append(byte < 0x10 ? "u000" : "u001").append(1, "0123456789abcdef"[byte & 0xf]);
            } else {
                out_ += text[at];
            }
        }
        out_.append(text.substr(plain_from)).append(1, '"');
    }

    bool pretty_;
    std::size_t depth_ = 0;
    std::string out_;
};

}  // namespace

std::string to_json(const Value& value) {
    return JsonWriter(false).finish(value);
}
std::string to_pretty_json(const Value& value) {
    return JsonWriter(true).finish(value);
}
std::string to_display(const Value& value) {
    return value.is_text() ? value.as_text() : to_json(value);
}

}  // namespace blocksmith
