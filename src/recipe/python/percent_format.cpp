#include "recipe/python/characters.hpp"
#include "recipe/python/formatting.hpp"
#include "recipe/python/library.hpp"

namespace blocksmith::recipe::python {
namespace {

class PercentFormatter {
public:
    PercentFormatter(Runtime& runtime, std::string_view pattern, const Object& values)
        : runtime_(runtime), rest_(pattern), values_(values) {}

    std::string run() {
        runtime_.spend_on(rest_);
        std::string out;
        for (std::size_t at = rest_.find('%'); at != std::string_view::npos; at = rest_.find('%')) {
            out += rest_.substr(0, at);
            rest_.remove_prefix(at + 1);
            append_within_limit(runtime_, out, accept('%') ? "%" : field());
        }
        // Python takes whatever can be indexed, but for tuples and text, as a mapping that need not be used up.
        if (used_ < count() && !values_.is(Type::dict) && !values_.is(Type::list)) {
            runtime_.fail("the text has places for " + std::to_string(used_) + " values, but '%' gives it " +
                          std::to_string(count()));
        }
        return out.append(rest_);
    }

private:
    std::size_t count() const { return values_.is(Type::tuple) ? values_.items().size() : 1; }

    bool accept(char c) {
        const bool found = rest_.starts_with(c);
        rest_.remove_prefix(found);
        return found;
    }

    Object next_value() {
        if (used_ >= count()) {
            runtime_.fail("the text has more places than the " + std::to_string(count()) + " values that '%' gives it",
                          "write %% for a percent sign");
        }
        ++used_;
        return values_.is(Type::tuple) ? values_.items()[used_ - 1] : values_;
    }

    Object named_value() {
        std::size_t end = 0;
        for (int open = 1; open > 0; ++end) {
            if (end == rest_.size()) runtime_.fail("a '%(' in the text is never closed");
            open += (rest_[end] == '(') - (rest_[end] == ')');
        }
        const std::string_view key = rest_.substr(0, end - 1);
        rest_.remove_prefix(end);
        if (!values_.is(Type::dict)) {
            runtime_.fail(in_quotes("%(" + std::string(key) + ")") + " needs a dict after the '%' operator",
                          "write %%(" + std::string(key) + ")s to keep it as a template");
        }
        used_ = 1;
        return runtime_.look_up(values_, runtime_.borrowed(key));
    }

    /// A width or precision; only one given by '*' can be negative.
    std::int64_t amount() {
        if (!accept('*')) return static_cast<std::int64_t>(take_count(runtime_, rest_));
        const Object value = next_value();
        if (!value.is_whole()) runtime_.fail("a '*' in a format needs a whole number");
        runtime_.require_room(value.integer < 0 ? -(value.integer + 1) : value.integer);
        return value.integer;
    }

    Layout read_layout() {
        Layout layout{.align = '>'};
        for (; rest_.substr(0, 1).find_first_of("-+ #0") == 0; rest_.remove_prefix(1)) {
            const char flag = rest_[0];
            if (flag == '-') layout.align = '<';
            if (flag == '0' && layout.align != '<') layout.align = '=';
            if (flag == '+' || (flag == ' ' && layout.sign != '+')) layout.sign = flag;
            layout.alternate |= flag == '#';
        }
        const std::int64_t width = amount();
        if (width < 0) layout.align = '<';
        layout.width = std::abs(width);
        if (accept('.')) layout.precision = std::max<std::int64_t>(amount(), 0);
        if (!accept('l') && !accept('h')) accept('L');
        return layout;
    }

    std::string field() {
        const std::optional<Object> named = accept('(') ? std::optional(named_value()) : std::nullopt;
        Layout layout = read_layout();
        const std::string_view style = first_character(rest_);
        if (style.find_first_of("srdiuxXoeEfFgGc") != 0) {
            runtime_.fail(in_quotes("%" + std::string(style)) + " is not a format", "write %% for a percent sign");
        }
        rest_.remove_prefix(1);
        Object value = named ? *named : next_value();
        if (style == "c") layout.precision.reset();
        if (style == "s" || style == "r" || (style == "c" && count_characters(value.text) == 1)) {
            return lay_out_text(runtime_, style == "r" ? to_repr(runtime_, value) : to_str(runtime_, value), layout);
        }
        if (!value.is_number()) {
            runtime_.fail("'%" + std::string(style) + "' needs a number, not a value of type " + value.type_name());
        }
        layout.style = style == "i" || style == "u" ? 'd' : style[0];
        if (layout.style == 'd' && value.is(Type::real)) value = truncate(runtime_, value.real);
        if (layout.align == '=' && style != "c") layout.fill = "0";
        return lay_out_number(runtime_, value, layout);
    }

    Runtime& runtime_;
    std::string_view rest_;
    const Object& values_;
    std::size_t used_ = 0;
};

}  // namespace

std::string format_with_percent(Runtime& runtime, std::string_view pattern, const Object& values) {
    return PercentFormatter(runtime, pattern, values).run();
}

}  // namespace blocksmith::recipe::python
