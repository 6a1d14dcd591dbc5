#include <blocksmith/options.hpp>
#include <blocksmith/shell.hpp>
#include <blocksmith/text.hpp>

namespace blocksmith {
namespace {

struct Option {
    std::string name;
    std::string value;
};

Option read_option(std::string_view word) {
    const std::string text = scan_shell(word).unquoted;
    const std::size_t equals = text.find('=');
    Option option{text.substr(0, equals), equals == std::string::npos ? "yes" : text.substr(equals + 1)};
    if (starts_with(option.name, "-D")) option.name = option.name.substr(0, option.name.find(':'));
    if (starts_with(option.name, "--without-")) return {replace_all(option.name, "--without-", "--with-"), "no"};
    if (starts_with(option.name, "--disable-")) return {replace_all(option.name, "--disable-", "--enable-"), "no"};
    return option;
}

// The last one counts.
std::optional<std::string> find_value(const Strings& words, std::string_view wanted) {
    const std::string name = read_option(wanted).name;
    for (auto word = words.rbegin(); word != words.rend(); ++word) {
        if (const Option option = read_option(*word); option.name == name) return option.value;
    }
    return std::nullopt;
}

}  // namespace

Options::Options(Context& context, std::string_view parameter) : context_(context), recipe_(context.text(parameter)) {}

bool Options::recipe_has(std::string_view option) const {
    return find_value(split_command(recipe_), option).has_value();
}

std::string Options::value(std::string_view option) const {
    return find_value(added_, option).value_or(find_value(split_command(recipe_), option).value_or(""));
}

Options& Options::add(std::string_view option, std::string_view why) {
    if (recipe_has(option)) return *this;
    added_.emplace_back(option);
    const std::size_t equals = option.find('=');
    const Value shown = equals == std::string_view::npos ? Value(true) : Value(option.substr(equals + 1));
    context_.record(option.substr(0, equals), {shown, std::string(why), ""});
    return *this;
}

Options& Options::set(std::string_view name, std::string_view value, std::string_view why) {
    return add(std::string(name) + "=" + shell_quote(value), why);
}

std::string Options::text() const {
    return join_words({recipe_, join_words(added_)});
}

}  // namespace blocksmith
