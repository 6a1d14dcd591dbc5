#include "recipe/python/operators.hpp"

#include "recipe/python/formatting.hpp"

#include <cmath>

namespace blocksmith::recipe::python {
namespace {

[[noreturn]] void overflow(const Runtime& runtime) {
    runtime.fail("the result is too large: numbers are limited to 64 bits");
}

std::int64_t multiply(const Runtime& runtime, std::int64_t left, std::int64_t right) {
    std::int64_t product = 0;
    if (__builtin_mul_overflow(left, right, &product)) overflow(runtime);
    return product;
}

std::int64_t power(const Runtime& runtime, std::int64_t base, std::int64_t exponent) {
    std::int64_t result = 1;
    for (; exponent > 0; exponent /= 2) {
        if (exponent % 2 == 1) result = multiply(runtime, result, base);
        if (exponent > 1) base = multiply(runtime, base, base);
    }
    return result;
}

std::int64_t apply_to_integers(const Runtime& runtime, std::string_view symbol, std::int64_t left, std::int64_t right) {
    if (symbol == "+" || symbol == "-") {
        std::int64_t result = 0;
        if (symbol == "+" ? __builtin_add_overflow(left, right, &result)
                          : __builtin_sub_overflow(left, right, &result)) {
            overflow(runtime);
        }
        return result;
    }
    if (symbol == "//" || symbol == "%") {
        if (right == -1) return symbol == "%" ? 0 : multiply(runtime, left, -1);
        const bool rounds_down = left % right != 0 && (left < 0) != (right < 0);
        return symbol == "//" ? left / right - rounds_down : left % right + (rounds_down ? right : 0);
    }
    if (symbol == "<<" || symbol == ">>") {
        if (right < 0) runtime.fail("cannot shift by a negative count");
        if (symbol == ">>") return left >> std::min<std::int64_t>(right, 63);
        return left == 0 ? 0 : multiply(runtime, left, power(runtime, 2, right));
    }
    if (symbol == "*") return multiply(runtime, left, right);
    if (symbol == "**") return power(runtime, left, right);
    return symbol == "&" ? left & right : symbol == "|" ? left | right : left ^ right;
}

std::optional<double> apply_to_reals(const Runtime& runtime, std::string_view symbol, double left, double right) {
    if (symbol == "+") return left + right;
    if (symbol == "-") return left - right;
    if (symbol == "*") return left * right;
    if (symbol == "/") return left / right;
    if (symbol == "**") {
        const double result = std::pow(left, right);
        if (!std::isfinite(result)) runtime.fail("this power has no finite, real result");
        return result;
    }
    double rest = std::fmod(left, right);
    if (rest != 0 && (rest < 0) != (right < 0)) rest += right;
    if (symbol == "%") return std::copysign(rest, right);
    if (symbol != "//") return std::nullopt;
    const double quotient = (left - rest) / right;  // whole, but for rounding
    return std::copysign(std::floor(quotient) + (quotient - std::floor(quotient) > 0.5), left / right);
}

std::optional<Object> apply_to_numbers(Runtime& runtime, std::string_view symbol, const Object& left,
                                       const Object& right) {
    if ((symbol == "/" || symbol == "//" || symbol == "%") && right.number() == 0) runtime.fail("division by zero");
    if (left.is_whole() && right.is_whole() && symbol != "/" && (symbol != "**" || right.integer >= 0)) {
        const std::int64_t result = apply_to_integers(runtime, symbol, left.integer, right.integer);
        const bool stays_boolean =
            left.is(Type::boolean) && right.is(Type::boolean) && symbol.find_first_of("&|^") == 0;
        return stays_boolean ? runtime.boolean(result != 0) : runtime.integer(result);
    }
    const auto result = apply_to_reals(runtime, symbol, left.number(), right.number());
    return result ? std::optional(runtime.real(*result)) : std::nullopt;
}

bool is_sequence(const Object& object) {
    return object.is(Type::text) || object.is(Type::list) || object.is(Type::tuple);
}

Object repeat(Runtime& runtime, const Object& sequence, std::int64_t times) {
    const std::size_t count = sequence.truthy() ? std::max<std::int64_t>(times, 0) : 0;
    if (sequence.is(Type::text)) {
        runtime.require_room(count, sequence.text.size());
        runtime.spend_steps(count / 16);
        std::string text;
        text.reserve(count * sequence.text.size());
        for (std::size_t done = 0; done < count; ++done) text += sequence.text;
        return runtime.text(std::move(text));
    }
    runtime.require_room(count, sequence.items().size() * sizeof(Object));
    const Object result = runtime.container(sequence.type);
    for (std::size_t done = 0; done < count; ++done) runtime.extend(result, sequence);
    return result;
}

Object concatenate(Runtime& runtime, const Object& left, const Object& right) {
    if (left.is(Type::text)) {
        runtime.require_room(left.text.size() + right.text.size());
        std::string text;
        text.reserve(left.text.size() + right.text.size());
        return runtime.text(std::move(text.append(left.text).append(right.text)));
    }
    const Object result = runtime.container(left.type, left.items());
    runtime.extend(result, right);
    return result;
}

Object combine_sets(Runtime& runtime, char symbol, const Object& left, const Object& right) {
    const Object result = runtime.container(Type::set);
    for (const Object& item : left.items()) {
        if (symbol == '|' || runtime.holds(right, item) == (symbol == '&')) runtime.put(result, item);
    }
    for (const Object& item : right.items()) {
        if ((symbol == '|' || symbol == '^') && !runtime.holds(left, item)) runtime.put(result, item);
    }
    return result;
}

bool is_identical(Runtime& runtime, const Object& left, const Object& right) {
    if (left.type != right.type) return false;
    return left.is_container() ? left.container == right.container : runtime.equal(left, right);
}

}  // namespace

Object apply_unary(Runtime& runtime, std::string_view symbol, const Object& operand) {
    if (symbol == "not") return runtime.boolean(!operand.truthy());
    if (symbol == "~" && operand.is_whole()) return runtime.integer(~operand.integer);
    if (symbol == "~" || !operand.is_number()) {
        runtime.fail(in_quotes(symbol) + " cannot stand before a value of type " + operand.type_name());
    }
    return apply_binary(runtime, "*", runtime.integer(symbol == "-" ? -1 : 1), operand);
}

Object apply_binary(Runtime& runtime, std::string_view symbol, const Object& left, const Object& right) {
    if (symbol == "%" && left.is(Type::text)) return runtime.text(format_with_percent(runtime, left.text, right));
    if (symbol == "+" && is_sequence(left) && left.type == right.type) return concatenate(runtime, left, right);
    if (symbol == "*" && is_sequence(left) && right.is_whole()) return repeat(runtime, left, right.integer);
    if (symbol == "*" && left.is_whole() && is_sequence(right)) return repeat(runtime, right, left.integer);
    if (left.is_number() && right.is_number()) {
        if (const auto result = apply_to_numbers(runtime, symbol, left, right)) return *result;
    }
    if (symbol == "|" && left.is(Type::dict) && right.is(Type::dict)) {
        const Object merged = runtime.container(Type::dict);
        runtime.update(merged, left);
        runtime.update(merged, right);
        return merged;
    }
    const auto is_set_like = [](const Object& object) { return object.is(Type::set) || object.is(Type::view); };
    if (is_set_like(left) && is_set_like(right) && symbol.find_first_of("|&-^") == 0) {
        return combine_sets(runtime, symbol[0], left, right);
    }
    runtime.fail(
        in_quotes(symbol) + " cannot combine values of type " + left.type_name() + " and " + right.type_name(),
        left.is(Type::tuple) && right.is(Type::text) ? "does the line that sets the first end in a comma?" : "");
}

Object apply_in_place(Runtime& runtime, std::string_view symbol, const Object& left, const Object& right) {
    if (symbol == "+" && left.is(Type::list)) {
        runtime.extend(left, right);
        return left;
    }
    if (symbol == "|" && left.is(Type::dict)) {
        runtime.update(left, right);
        return left;
    }
    Object result = apply_binary(runtime, symbol, left, right);
    if (left.is(Type::list) || left.is(Type::set)) {
        *left.container = std::move(*result.container);
        return left;
    }
    result.place = left.place;
    return result;
}

bool compare(Runtime& runtime, std::string_view symbol, const Object& left, const Object& right) {
    if (symbol == "==" || symbol == "!=") return runtime.equal(left, right) == (symbol == "==");
    if (symbol == "in" || symbol == "not in") return runtime.holds(right, left) == (symbol == "in");
    if (symbol == "is" || symbol == "is not") return is_identical(runtime, left, right) == (symbol == "is");
    const bool is_ordered = symbol[0] == '<' ? runtime.less(left, right) : runtime.less(right, left);
    return is_ordered || (symbol.size() == 2 && runtime.equal(left, right));
}

}  // namespace blocksmith::recipe::python
