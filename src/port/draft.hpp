#pragma once

#include "resolve/resolver.hpp"

namespace blocksmith::port {

/// A dependency in its place in a recipe.
struct Listed {
    resolve::Dependency dependency;
    recipe::Dependency written;
    bool is_for_build = false;
};

/// The dependencies, then the build dependencies of each round.
std::vector<Listed> listed_in(const resolve::Package& package);

/// A recipe in either format, changed by the smallest edits of its bytes. A value may come from a variable, a template
/// or an expression, so each edit is a guess that counts only if the recipe then reads as it should.
class Draft {
public:
    enum class Part { version, versionsuffix, toolchain_name, toolchain_version };
    struct Field {
        Part part;
        std::optional<std::size_t> dependency = {};  ///< its index in listed_in(); none for the recipe's own
    };

    Draft(const resolve::Resolver& resolver, std::string file);

    /// Later edits leave the field as it is now. False if no edit gives it that value.
    bool set(const Field& field, const std::string& value);

    const std::string& bytes() const { return bytes_; }
    const resolve::Package& package() const { return reading_.package; }
    const std::vector<Listed>& listed() const { return reading_.listed; }

private:
    struct Reading {
        resolve::Package package;
        std::vector<Listed> listed;

        std::string value_of(const Field& field) const;
    };

    Reading read(const std::string& bytes) const;
    bool accept(std::string bytes, const Field& field, const std::string& value);
    bool replace_text(const Field& field, const std::string& from, const std::string& to, const std::string& value);
    bool replace_expression(const Field& field, const std::string& value);

    const resolve::Resolver& resolver_;
    std::string file_;
    std::string bytes_;
    Reading reading_;
    std::vector<Field> settled_{{Part::version}};
};

}  // namespace blocksmith::port
