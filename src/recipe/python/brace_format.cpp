#include "recipe/python/characters.hpp"
#include "recipe/python/formatting.hpp"
#include "recipe/python/operators.hpp"

#include <blocksmith/text.hpp>

namespace blocksmith::recipe::python {
namespace {

class BraceFormatter {
public:
    BraceFormatter(Runtime& runtime, const Arguments& arguments) : runtime_(runtime), arguments_(arguments) {}

    std::string run(std::string_view rest) {
        const Level level = runtime_.descend();
        runtime_.spend_on(rest);
        std::string out;
        for (std::size_t at = rest.find_first_of("{}"); at != std::string_view::npos; at = rest.find_first_of("{}")) {
            out += rest.substr(0, at);
            rest.remove_prefix(at);
            if (rest.size() > 1 && rest[1] == rest[0]) {
                out += rest[0];
                rest.remove_prefix(2);
                continue;
            }
            const std::size_t end = end_of_field(rest);
            append_within_limit(runtime_, out, field(rest.substr(1, end - 1)));
            rest.remove_prefix(end + 1);
        }
        return out.append(rest);
    }

private:
    std::size_t end_of_field(std::string_view text) const {
        int open = 0;
        for (std::size_t at = 0; at < text.size() && text[0] == '{'; ++at) {
            open += (text[at] == '{') - (text[at] == '}');
            if (open == 0) return at;
        }
        runtime_.fail("a lone " + in_quotes(text.substr(0, 1)) + " in the text to format", "double it to keep it");
    }

    static std::optional<std::int64_t> as_index(std::string_view text) {
        return !text.empty() && is_digit(text[0]) ? parse_integer(text) : std::nullopt;
    }

    Object argument(std::string_view name) {
        const auto given = as_index(name);
        if (!name.empty() && !given) {
            if (arguments_.keywords.is(Type::dict))
                return runtime_.look_up(arguments_.keywords, runtime_.borrowed(name));
            runtime_.fail("format() is given no " + in_quotes(name), "double the braces to keep them");
        }
        numbered_ |= given.has_value();
        const std::size_t index = given ? *given : next_++;
        if (numbered_ && next_ > 0) runtime_.fail("the text to format mixes {} with {0}");
        if (index >= arguments_.positional.size()) {
            runtime_.fail("the text needs more than the " + std::to_string(arguments_.positional.size()) +
                          " values that format() is given");
        }
        return arguments_.positional[index];
    }

    /// name[key]...!conversion:spec
    std::string field(std::string_view text) {
        const auto take = [&](std::size_t length) {
            return std::exchange(text, text.substr(std::min(length, text.size()))).substr(0, length);
        };
        const std::string_view whole = text;
        Object value = argument(take(text.find_first_of("[.!:")));
        while (text.starts_with('[') && text.find(']') != std::string_view::npos) {
            const std::string_view bracketed = take(text.find(']') + 1);
            const std::string_view key = bracketed.substr(1, bracketed.size() - 2);
            const auto index = as_index(key);
            value = get_item(runtime_, value, {index ? runtime_.integer(*index) : runtime_.borrowed(key)});
        }
        const std::string_view conversion = text.starts_with('!') ? take(text.find(':')).substr(1) : "";
        if (!text.empty() && take(1) != ":")
            runtime_.need_python("the field " + in_quotes(whole) + " is not supported");
        return format_field(runtime_, value, conversion, run(text));
    }

    Runtime& runtime_;
    const Arguments& arguments_;
    std::size_t next_ = 0;
    bool numbered_ = false;
};

}  // namespace

std::string format_with_braces(Runtime& runtime, std::string_view pattern, const Arguments& arguments) {
    return BraceFormatter(runtime, arguments).run(pattern);
}

}  // namespace blocksmith::recipe::python
