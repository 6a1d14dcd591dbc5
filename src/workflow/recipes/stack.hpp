#pragma once

#include "engine/record/lineage.hpp"
#include "plan/plan.hpp"
#include "workflow/invocation.hpp"

#include <map>

namespace blocksmith::workflow {

/// The recipes that an invocation names: its operands, and the entries of its stack files.
struct Stack {
    struct Entry {
        Strings recipes;    ///< one, or the command line's
        Position position;  ///< nowhere for the command line's
        std::size_t invocation;
        Strings reasons;  ///< for an install that is rebuilt as it was built: why, and with what
    };

    std::vector<Entry> entries;
    std::vector<Invocation> invocations;  ///< one for each different set of options
    Findings findings;
};

/// Whether there is --easystack, or an operand that is a stack file.
bool names_stack(const Invocation& invocation);
/// Reads the stack files, and fetches the pull requests that their entries name. If anything is wrong, it throws
/// that together with what is wrong in the plan of the other entries.
Stack read_stack(const Invocation& invocation);

/// Adds an entry for each install that was built against one of the stack's, with the recipe and the settings that it
/// was built with. Throws an input error that names each one that cannot be built so.
void add_dependents(Stack& stack);
/// An error for each of those that today's rules, hooks or plugins would build otherwise.
Findings find_changed_dependents(const plan::Plan& plan, const Stack& stack);

using InvocationOf = std::function<const Invocation&(const std::string& module)>;

/// With --resume, takes from the plan the rebuilds that the resumed run has finished, and says so in its findings.
/// Then notes the others.
void continue_rebuilds(plan::Plan& plan, const InvocationOf& invocation_of);

/// A stack as one graph, in which each package has the options of its entry.
class StackPlan {
public:
    /// Throws as plan::make_plan does.
    StackPlan(Stack stack, plan::Options::Purpose purpose);
    StackPlan(const StackPlan&) = delete;
    StackPlan& operator=(const StackPlan&) = delete;

    /// Before its builds start or are submitted.
    void continue_rebuilds();

    /// Its findings include the stack's.
    const plan::Plan& plan() const { return plan_; }
    const Invocation& invocation_of(const std::string& module) const {
        return stack_.invocations[invocations_.at(module)];
    }
    const resolve::Resolver& resolver_of(const std::string& module) const {
        return *resolvers_[invocations_.at(module)];
    }
    /// Its budgets come from `host` too.
    engine::Job job_for(const resolve::Package& package, const host::Host& host) const;

private:
    void add_rebuilt_dependencies(plan::Options::Purpose purpose, engine::InstalledBuilds& builds);

    Stack stack_;
    std::vector<std::unique_ptr<resolve::Resolver>> resolvers_;  ///< by invocation
    plan::Plan plan_;
    std::map<std::string, std::size_t> invocations_;  ///< by module
};

/// The file that one of an entry's recipes means. An error has the entry's place.
std::string locate_entry(const std::string& recipe, const Stack::Entry& entry, const resolve::Resolver& resolver);

}  // namespace blocksmith::workflow
