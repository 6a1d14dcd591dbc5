#include <blocksmith/plugin.hpp>

namespace blocksmith {
namespace {

template <class Handlers>
const auto& handler_named(const Handlers& handlers, const std::string& name) {
    for (const auto& [candidate, handler] : handlers) {
        if (candidate == name) return handler;
    }
    throw std::runtime_error("nothing here handles '" + name + "'");
}

Value run_step(const StepHandler& handler, const blocksmith_engine& engine, Value message) {
    Step step(engine, std::move(message));
    handler(step);
    return step.reply();
}

}  // namespace

Easyblock::Easyblock(std::string_view name, std::string_view summary, bool generic)
    : manifest_{{"name", name}, {"summary", summary}, {"generic", generic}} {}

Easyblock& Easyblock::declare(std::string_view list, Value item) {
    Value items = manifest_[list];
    items.push(std::move(item));
    manifest_.set(list, std::move(items));
    return *this;
}

Easyblock& Easyblock::versions(std::string_view range) {
    manifest_.set("versions", range);
    return *this;
}

Easyblock& Easyblock::extends(std::string_view easyblock) {
    return declare("extends", easyblock);
}
Easyblock& Easyblock::alias(std::string_view name) {
    return declare("aliases", name);
}

Easyblock& Easyblock::parameter(std::string_view name, std::string_view type, Value fallback, std::string_view help) {
    return declare("parameters",
                   Dict{{"name", name}, {"type", type}, {"default", std::move(fallback)}, {"help", help}});
}

Easyblock& Easyblock::required_parameter(std::string_view name, std::string_view type, std::string_view help) {
    parameter(name, type, {}, help);
    manifest_.find("parameters")->as_list().back().set("required", true);
    return *this;
}

Easyblock& Easyblock::shell_parameter(std::string_view name, std::string_view type, Value fallback,
                                      std::string_view help) {
    parameter(name, type, std::move(fallback), help);
    manifest_.find("parameters")->as_list().back().set("shell", true);
    return *this;
}

Easyblock& Easyblock::step(std::string_view name, StepHandler handler) {
    steps_.emplace_back(name, std::move(handler));
    return declare("steps", name);
}

Easyblock& Easyblock::skip(std::string_view step) {
    return this->step(step, [](Step&) {});
}

Easyblock& Easyblock::decision(std::string_view name, DecisionHandler handler) {
    decisions_.emplace_back(name, std::move(handler));
    return declare("decisions", name);
}

Easyblock& Plugin::easyblock(std::string_view software, std::string_view summary) {
    return easyblocks_.emplace_back(software, summary, false);
}
Easyblock& Plugin::generic_easyblock(std::string_view name, std::string_view summary) {
    return easyblocks_.emplace_back(name, summary, true);
}
void Plugin::hook(std::string_view name, StepHandler handler, const Strings& steps) {
    hooks_.emplace_back(Dict{{"name", name}, {"steps", steps}}, std::move(handler));
}

Value Plugin::manifest() const {
    List easyblocks, hooks;
    for (const Easyblock& easyblock : easyblocks_) easyblocks.emplace_back(easyblock.manifest_);
    for (const auto& hook : hooks_) hooks.push_back(hook.first);
    return Dict{{"protocol", 1}, {"easyblocks", easyblocks}, {"hooks", hooks}};
}

Value Plugin::answer(const blocksmith_engine& engine, Value message) const {
    const std::string kind = message["message"].as_text();
    if (kind == "manifest") return manifest();
    const std::string name = message["name"].text_or();
    const auto index = static_cast<std::size_t>(message["index"].integer_or(0));
    if (kind == "hook") return run_step(hooks_.at(index).second, engine, std::move(message));

    if (index >= easyblocks_.size()) throw std::runtime_error("no such easyblock");
    const Easyblock& easyblock = *std::next(easyblocks_.begin(), static_cast<std::ptrdiff_t>(index));
    if (kind == "step") return run_step(handler_named(easyblock.steps_, name), engine, std::move(message));
    if (kind != "decide") throw std::runtime_error("unknown message '" + kind + "'");
    Context context(engine, std::move(message));
    const Decision decision = handler_named(easyblock.decisions_, name)(context);
    return Dict{{"value", decision.value}, {"why", decision.why}, {"source", decision.source}};
}

}  // namespace blocksmith
