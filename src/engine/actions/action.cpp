#include "engine/actions/action.hpp"

#include <utility>

namespace blocksmith::engine {

const action::ShellCommand* Action::shell() const {
    if (const auto* run = as<action::Run>()) return &run->shell;
    if (const auto* test = as<action::Test>()) return &test->shell;
    if (const auto* probe = as<action::Probe>()) return &probe->shell;
    const auto* extract = as<action::Extract>();
    return extract && extract->shell ? &*extract->shell : nullptr;
}

const action::OnVariable* Action::variable() const {
    if (const auto* set = as<action::SetVariable>()) return set;
    if (const auto* prepend = as<action::PrependVariable>()) return prepend;
    return as<action::UnsetVariable>();
}

std::string Action::destination() const {
    const auto of = [](const auto& each) {
        if constexpr (requires { each.to; }) return each.to;
        if constexpr (requires { each.path; }) return each.path;
        return std::string();
    };
    return std::visit(of, kind);
}

bool Action::is_expectation() const {
    return std::visit([]<class Kind>(const Kind&) { return action::OnlyIn<Kind, StepName::sanitycheck>; }, kind);
}

void change_paths(Action& action, const std::function<void(std::string&)>& change) {
    const auto change_own = [&](auto& each) {
        if constexpr (requires { each.path; }) change(each.path);
        if constexpr (requires { each.from; }) change(each.from);
        if constexpr (requires { each.to; }) change(each.to);
    };
    std::visit(change_own, action.kind);
    if (action::ShellCommand* shell = action.shell()) change(shell->directory);
}

void sign(Actions& actions, const std::string& author) {
    int counts[std::variant_size_v<action::Kind>] = {};
    for (Action& action : actions) {
        const int count = ++counts[action.kind.index()];
        if (action.id.empty()) action.id = std::string(tag_of(action.kind)) + "-" + std::to_string(count);
        if (action.by.empty()) action.by = author;
    }
}

}  // namespace blocksmith::engine
