#include "system/pattern.hpp"

#include "system/error.hpp"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <array>

namespace blocksmith {
namespace {

PCRE2_SPTR bytes_of(std::string_view text) {
    return reinterpret_cast<PCRE2_SPTR>(text.empty() ? "" : text.data());
}

std::string error_text(int code) {
    std::array<PCRE2_UCHAR, 256> buffer{};
    pcre2_get_error_message(code, buffer.data(), buffer.size());
    return reinterpret_cast<const char*>(buffer.data());
}

}  // namespace

struct Pattern::Code {
    std::string expression;
    std::unique_ptr<pcre2_code, decltype(&pcre2_code_free)> compiled{nullptr, pcre2_code_free};
    std::uint32_t group_count = 0;

    std::optional<Match> match(std::string_view text, std::size_t from, std::uint32_t options) const {
        if (from > text.size()) return std::nullopt;
        const std::unique_ptr<pcre2_match_data, decltype(&pcre2_match_data_free)> data(
            pcre2_match_data_create_from_pattern(compiled.get(), nullptr), pcre2_match_data_free);
        const auto run = [&](std::uint32_t more) {
            return pcre2_match(compiled.get(), bytes_of(text), text.size(), from, options | more, data.get(), nullptr);
        };
        int result = run(0);
        if (result == PCRE2_ERROR_JIT_STACKLIMIT) result = run(PCRE2_NO_JIT);
        if (result == PCRE2_ERROR_NOMATCH) return std::nullopt;
        if (result < 0) throw Error::failure("cannot search for '" + expression + "': " + error_text(result));

        const PCRE2_SIZE* bounds = pcre2_get_ovector_pointer(data.get());
        Match found{bounds[0], bounds[1], Strings(group_count + 1)};
        for (std::size_t group = 0; group < static_cast<std::size_t>(result); ++group) {
            const PCRE2_SIZE begin = bounds[2 * group];
            if (begin != PCRE2_UNSET) found.groups[group] = text.substr(begin, bounds[2 * group + 1] - begin);
        }
        return found;
    }

    void for_each_match(std::string_view text, const std::function<void(const Match&)>& visit) const {
        for (auto found = match(text, 0, 0); found;
             found = match(text, found->end, found->begin == found->end ? PCRE2_NOTEMPTY_ATSTART : 0)) {
            visit(*found);
        }
    }

    std::size_t group_number(const std::string& name) const {
        const auto number = parse_integer(name);
        const std::int64_t group = number ? *number : pcre2_substring_number_from_name(compiled.get(), bytes_of(name));
        if (group < 0 || group > group_count) {
            throw Error::input("the replacement names group '" + name + "', which '" + expression + "' does not have");
        }
        return group;
    }
};

Pattern::Pattern(std::string_view expression) {
    const auto code = std::make_shared<Code>();
    code->expression = expression;
    int error = 0;
    PCRE2_SIZE offset = 0;
    code->compiled.reset(pcre2_compile(bytes_of(expression), expression.size(), PCRE2_MULTILINE | PCRE2_NEVER_UTF,
                                       &error, &offset, nullptr));
    if (!code->compiled) {
        throw Error::input("bad regular expression '" + code->expression + "': " + error_text(error) + " at offset " +
                           std::to_string(offset));
    }
    pcre2_jit_compile(code->compiled.get(), PCRE2_JIT_COMPLETE);  // where this fails, PCRE2 interprets
    pcre2_pattern_info(code->compiled.get(), PCRE2_INFO_CAPTURECOUNT, &code->group_count);
    code_ = code;
}

std::string Pattern::escape(std::string_view text) {
    std::string escaped;
    for (const char c : text) escaped.append(contains("\\^$.|?*+()[]{}-# ", {&c, 1}) ? "\\" : "").append(1, c);
    return escaped;
}

std::optional<Match> Pattern::search(std::string_view text, std::size_t from) const {
    return code_->match(text, from, 0);
}

std::vector<Match> Pattern::search_all(std::string_view text) const {
    std::vector<Match> matches;
    code_->for_each_match(text, [&](const Match& match) { matches.push_back(match); });
    return matches;
}

std::string Pattern::replace_all(std::string_view text, std::string_view replacement) const {
    static const Pattern escapes(R"(\\(?:([abfnrtv\\])|([1-9]\d?)|g<([^>]*)>))");
    const auto filled_from = [&](const Match& match) {
        return escapes.replace_each(replacement, [&](const Match& escaped) -> std::string {
            if (escaped[1].empty()) return match[code_->group_number(escaped[2] + escaped[3])];
            return {"\a\b\f\n\r\t\v\\"[std::string_view("abfnrtv\\").find(escaped[1])]};
        });
    };
    filled_from({.groups = Strings(code_->group_count + 1)});  // a wrong group is refused even if nothing matches
    return replace_each(text, filled_from);
}

std::string Pattern::replace_each(std::string_view text,
                                  const std::function<std::string(const Match&)>& replace) const {
    std::string result;
    std::size_t copied = 0;
    code_->for_each_match(text, [&](const Match& match) {
        result.append(text.substr(copied, match.begin - copied)).append(replace(match));
        copied = match.end;
    });
    return result.append(text.substr(copied));
}

}  // namespace blocksmith
