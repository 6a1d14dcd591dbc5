#include <blocksmith/encoding.hpp>
#include <blocksmith/json.hpp>

#include <algorithm>
#include <charconv>
#include <locale>
#include <sstream>

namespace blocksmith {
namespace {

class JsonParser {
public:
    explicit JsonParser(std::string_view text) : text_(text) {}

    Value parse() {
        Value value = read_value(0);
        skip_space();
        if (at_ != text_.size()) fail("text after the end of the value");
        return value;
    }

private:
    static constexpr int max_depth = 256;

    [[noreturn]] void fail(const std::string& cause) const {
        const std::string_view before = text_.substr(0, at_);
        const auto line = std::count(before.begin(), before.end(), '\n') + 1;
        const auto column = before.size() - (before.rfind('\n') + 1) + 1;
        throw JsonError("not JSON at line " + std::to_string(line) + ", column " + std::to_string(column) + ": " +
                        cause + hint());
    }

    /// For what people write into JSON, and it does not allow.
    std::string hint() const {
        const std::size_t last = text_.substr(0, at_).find_last_not_of(" \t\r\n");
        if (at_ == text_.size()) return last == std::string_view::npos ? "; it is empty" : "; it ends too early";
        if (peek() == '#' || text_.compare(at_, 2, "//") == 0) return "; JSON has no comments";
        const bool follows_comma = last != std::string_view::npos && text_[last] == ',';
        return follows_comma && (peek() == '}' || peek() == ']') ? "; no comma may follow the last item" : "";
    }

    char peek() const { return at_ < text_.size() ? text_[at_] : '\0'; }

    void skip_space() {
        while (peek() <= ' ' && (peek() == ' ' || peek() == '\n' || peek() == '\t' || peek() == '\r')) ++at_;
    }

    bool take(std::string_view token) {
        skip_space();
        if (peek() != token.front() || text_.compare(at_, token.size(), token) != 0) return false;
        at_ += token.size();
        return true;
    }

    bool take(char sign) {
        skip_space();
        if (peek() != sign) return false;
        ++at_;
        return true;
    }

    void expect(char sign) {
        if (!take(sign)) fail(std::string("expected ") + sign);
    }

    Value read_value(int depth) {
        if (depth > max_depth) fail("nested deeper than " + std::to_string(max_depth));
        if (std::string spare; take('"')) return read_text(spare);
        if (take('{')) return read_dict(depth + 1);
        if (take('[')) return read_list(depth + 1);
        if (take("true")) return true;
        if (take("false")) return false;
        if (take("null")) return {};
        return read_number();
    }

    Value read_list(int depth) {
        List items;
        if (take(']')) return items;
        items.reserve(4);
        do items.push_back(read_value(depth));
        while (take(','));
        expect(']');
        return items;
    }

    Value read_dict(int depth) {
        Dict entries;
        if (take('}')) return entries;
        do {
            expect('"');
            std::string spare;
            const std::string_view key = read_text(spare);
            expect(':');
            entries.append(key, read_value(depth));
        } while (take(','));
        expect('}');
        if (entries.size() == 1 && entries["bytes"].is_text()) {
            // UTF-8 is never sent this way, so anything else is a table that happens to have that key.
            auto bytes = from_base64(entries["bytes"].as_text());
            if (bytes && !is_utf8(*bytes)) return std::move(*bytes);
        }
        return entries;
    }

    Value read_number() {
        const std::size_t end = std::min(text_.find_first_not_of("+-.0123456789eE", at_), text_.size());
        const std::string_view digits = text_.substr(at_, end - at_);
        std::int64_t integer = 0;
        const auto [stop, error] = std::from_chars(digits.data(), digits.data() + digits.size(), integer);
        if (error == std::errc() && stop == digits.data() + digits.size()) {
            at_ = end;
            return integer;
        }
        std::istringstream stream{std::string(digits)};
        stream.imbue(std::locale::classic());
        double real = 0;
        if (!(stream >> real) || !stream.eof()) fail("expected a value");
        at_ = end;
        return real;
    }

    /// Most text needs no copy. What does is put together in `spare`.
    std::string_view read_text(std::string& spare) {
        while (true) {
            const std::string_view plain = text_.substr(at_, plain_length(text_.substr(at_)));
            at_ += plain.size();
            const auto stop = static_cast<unsigned char>(peek());
            if (stop < 0x20) fail("text is not closed");
            ++at_;
            if (stop == '"') return spare.empty() ? plain : spare.append(plain);
            spare += plain;
            stop == '\\' ? read_escape(spare) : spare.push_back(static_cast<char>(stop));
        }
    }

    void read_escape(std::string& text) {
        if (peek() == 'u') return append_utf8(text, read_code_point());
        const std::size_t index = std::string_view("\"\\/bfnrt").find(peek());
        if (index == std::string_view::npos) fail("unknown escape");
        text += "\"\\/\b\f\n\r\t"[index];
        ++at_;
    }

    char32_t read_code_point() {
        const char32_t first = read_code_unit();
        if (first < 0xd800 || first > 0xdfff) return first;
        if (first < 0xdc00 && text_.compare(at_, 2, "\\u") == 0) {
            const std::size_t before = at_++;
            const char32_t second = read_code_unit();
            if (second >= 0xdc00 && second <= 0xdfff) return 0x10000 + ((first - 0xd800) << 10) + (second - 0xdc00);
            at_ = before;
        }
        return 0xfffd;
    }

    char32_t read_code_unit() {
        const std::string_view digits = text_.substr(++at_, 4);
        unsigned unit = 0;
        if (std::from_chars(digits.data(), digits.data() + digits.size(), unit, 16).ptr - digits.data() != 4) {
            fail("\\u needs four hexadecimal digits");
        }
        at_ += 4;
        return unit;
    }

    std::string_view text_;
    std::size_t at_ = 0;
};

}  // namespace

Value parse_json(std::string_view text) {
    return JsonParser(text).parse();
}

}  // namespace blocksmith
