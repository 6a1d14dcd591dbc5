#pragma once

#include <blocksmith/context.hpp>

namespace blocksmith {

/// What an easyblock adds to a parameter such as configopts. Each option has its reason, and the recipe's own wins:
///     Options options(step, "configopts");
///     options.add("--enable-shared", "programs link to it at run time");
///     step.parent({{"configopts", options.text()}});
class Options {
public:
    Options(Context& context, std::string_view parameter);

    /// Whether the recipe gives this option, with any value. It knows NAME=VALUE, -DNAME:TYPE=VALUE, and that
    /// --without-x and --disable-x are --with-x and --enable-x.
    bool recipe_has(std::string_view option) const;
    /// What the option has after "=", without quotes: "yes" if it has nothing, "no" for --without-x and --disable-x.
    /// Empty if neither the recipe nor add() gave it.
    std::string value(std::string_view option) const;

    /// Unless the recipe has it. `option` is shell text.
    Options& add(std::string_view option, std::string_view why);
    /// NAME=VALUE, with the value quoted for the shell.
    Options& set(std::string_view name, std::string_view value, std::string_view why);

    /// The recipe's text, then what was added.
    std::string text() const;

private:
    Context& context_;
    std::string recipe_;
    Strings added_;
};

}  // namespace blocksmith
