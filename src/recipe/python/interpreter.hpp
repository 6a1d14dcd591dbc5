#pragma once

#include "recipe/python/machine.hpp"
#include "recipe/python/operators.hpp"
#include "recipe/python/syntax.hpp"

#include <unordered_set>

namespace blocksmith::recipe::python {

/// The names of the file, of one call of a function, or of one comprehension.
struct Scope {
    Object names;  ///< a dict
    const Scope* outer = nullptr;
    bool is_comprehension = false;
};

/// Evaluates one file. The syntax must outlive it.
class Interpreter final : public Runtime {
public:
    Interpreter(Source& source, const ReadOptions& options, Findings& findings);

    /// Returns the dict of the names that the file sets.
    Object run(const Syntax& file);
    /// Whether the file uses the name as a variable: it reads it other than to change it, or a loop or an unpacking
    /// sets it.
    bool is_variable(std::string_view name) const { return variables_.contains(name); }
    /// The constants that describe the host, each with its first use.
    const std::vector<std::pair<std::string, Position>>& host_values() const { return host_values_; }
    /// The environment variables that were asked for, each with its first use.
    const std::map<std::string, Position, std::less<>>& variables_read() const { return variables_read_; }

    Object call(const Object& callee, Arguments arguments) override;
    Object expose_names(bool innermost) override;
    Object look_up(const Object& dict, const Object& key) override;
    void report(Severity severity, std::string id, std::string message) override;
    Object read_variable(std::string_view name) override;
    [[noreturn]] void fail_on_unset_variable(std::string_view name) const override;

private:
    using Kind = Syntax::Kind;
    enum class Flow { onward, next_round, leave_loop, leave_function };

    Level deeper(const Syntax& part);

    // In names.cpp.
    const Scope* new_scope(const Scope* outer, bool is_comprehension);
    Object read_name(std::string_view name);
    std::optional<Object> find_constant(std::string_view name);
    [[noreturn]] void fail_on_unknown_name(std::string_view name);
    void bind(const Scope& scope, const Syntax& name, const Object& value);
    void bind_arguments(const Function& function, const Arguments& arguments, const Object& names);

    // In statements.cpp.
    Flow execute(const Syntax& statement);
    Flow execute_block(const Syntax& block);
    Flow execute_branch(const Syntax& branch);
    Flow execute_loop(const Syntax& loop);
    void execute_simple(const Syntax& statement);
    void execute_update(const Syntax& update);
    void assign(const Syntax& target, const Object& value, bool as_variable);
    void unpack(const Syntax& targets, const Object& value);
    void remove(const Syntax& target);
    /// Calls `visit` with each item until it returns false. A list may change meanwhile, as in Python.
    void for_each(const Object& iterable, const std::function<bool(const Object&)>& visit);

    // In expressions.cpp.
    Object evaluate(const Syntax& part);
    Object evaluate_number(const Syntax& number);
    std::string evaluate_format(const Syntax& format);
    void add_item(const Syntax& item, Objects& items);
    Object evaluate_display(const Syntax& display);
    Object evaluate_dict(const Syntax& display);
    Object evaluate_comprehension(const Syntax& comprehension);
    void run_clauses(const Syntax& comprehension, std::size_t clause, const Object& result);
    Object evaluate_operations(const Syntax& chain);
    Object evaluate_logic(const Syntax& chain);
    Object evaluate_binding(const Syntax& binding);
    /// Only its first `count` children.
    Object evaluate_access(const Syntax& chain, std::size_t count);
    Subscript evaluate_subscript(const Syntax& subscript);
    Arguments evaluate_arguments(const Syntax& call);
    Object evaluate_function(const Syntax& definition);

    const ReadOptions& options_;
    Findings& findings_;
    std::deque<Scope> scopes_;
    const Scope* scope_ = nullptr;
    Object constants_;  ///< a dict of those that were used, so that each is one object
    Object returned_;
    std::string_view being_changed_;
    std::unordered_set<std::string_view> variables_;
    std::vector<std::pair<std::string, Position>> host_values_;
    std::optional<Environment> environment_;  ///< made when the first variable is read
    std::map<std::string, Position, std::less<>> variables_read_;
    bool names_exposed_ = false;
    int depth_ = 0;
};

}  // namespace blocksmith::recipe::python
