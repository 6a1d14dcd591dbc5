#pragma once

#include "engine/actions/kinds.hpp"
#include "system/variants.hpp"

#include <functional>
#include <utility>

namespace blocksmith::engine {

/// Something to do, and who wants it why.
struct Action {
    action::Kind kind;
    std::string id;  ///< unique in its step once the hooks have run
    std::string why;
    std::string by;  ///< an easyblock, "engine", "recipe", "toolchain", "rule ID" or "hook NAME"
    Strings edited_by;
    bool may_fail = false;
    bool always = false;  ///< a sanity check that the recipe's own does not replace
    bool once = false;    ///< a sanity check that one unit makes for all that have its id
    /// The keys that its author gave, in their order, so that its JSON keeps them. Only empty values stand here.
    Dict given;

    /// Null for another kind.
    template <class Kind>
    const Kind* as() const {
        return std::get_if<Kind>(&kind);
    }
    template <class Kind>
    Kind* as() {
        return std::get_if<Kind>(&kind);
    }
    template <class... Kinds>
    bool is() const {
        return (std::holds_alternative<Kinds>(kind) || ...);
    }

    /// Null if it runs no command.
    const action::ShellCommand* shell() const;
    action::ShellCommand* shell() { return const_cast<action::ShellCommand*>(std::as_const(*this).shell()); }
    /// Null if it changes no variable.
    const action::OnVariable* variable() const;
    /// The file or folder that it makes or changes; empty if it names none.
    std::string destination() const;
    /// Whether it is one of the kinds that only a sanity check has.
    bool is_expectation() const;
};
using Actions = std::vector<Action>;

/// Applies `change` to each of its paths, a command's folder included.
void change_paths(Action& action, const std::function<void(std::string& path)>& change);

/// Gives each action that lacks them an author and an id.
void sign(Actions& actions, const std::string& author);

/// One line for people: "copy a to b". A command is given as it is.
std::string describe_action(const Action& action);

/// As plans, records and traces have it. Reading passes over keys that it does not know.
Value to_value(const Action& action);
/// The same without a copy of a command's variables.
Value into_value(Action action);
void from_value(const Value& value, Action& action);

/// As plugins and hooks get them, with the engine's own fields.
List to_plugin(const Actions& actions);
/// What a plugin or hook returned. Throws Error for an unknown kind or field, a missing or mistyped field, or a kind
/// that the step cannot take. It names `author`, or else the action's own.
Action parse_action(const Value& value, StepName step, const std::string& author = {});

constexpr std::int64_t unlimited = 1'000'000;

/// How many jobs shell text asks for, as in `make -j 4`. `budget` stands for a number that the text does not spell out.
std::int64_t jobs_in(const std::string& command, int budget);

}  // namespace blocksmith::engine
