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

Easyblock::Easyblock(std::string_view name, std::string_view summary, bool generic) {
    declared_.name = name;
    declared_.summary = summary;
    declared_.generic = generic;
}

Easyblock& Easyblock::versions(std::string_view range) {
    declared_.versions = range;
    return *this;
}

Easyblock& Easyblock::extends(std::string_view easyblock) {
    declared_.extends.emplace_back(easyblock);
    return *this;
}

Easyblock& Easyblock::alias(std::string_view name) {
    declared_.aliases.emplace_back(name);
    return *this;
}

Easyblock& Easyblock::parameter(std::string_view name, std::string_view type, Value fallback, std::string_view help) {
    declared_.parameters.push_back({std::string(name), std::string(type), std::move(fallback), std::string(help)});
    return *this;
}

Easyblock& Easyblock::required_parameter(std::string_view name, std::string_view type, std::string_view help) {
    parameter(name, type, {}, help).declared_.parameters.back().required = true;
    return *this;
}

Easyblock& Easyblock::shell_parameter(std::string_view name, std::string_view type, Value fallback,
                                      std::string_view help) {
    parameter(name, type, std::move(fallback), help).declared_.parameters.back().shell = true;
    return *this;
}

Easyblock& Easyblock::step(std::string_view name, StepHandler handler) {
    steps_.emplace_back(name, std::move(handler));
    declared_.steps.emplace_back(name);
    return *this;
}

Easyblock& Easyblock::skip(std::string_view step) {
    return this->step(step, [](Step&) {});
}

Easyblock& Easyblock::decision(std::string_view name, DecisionHandler handler) {
    decisions_.emplace_back(name, std::move(handler));
    declared_.decisions.emplace_back(name);
    return *this;
}

Easyblock& Plugin::easyblock(std::string_view software, std::string_view summary) {
    return easyblocks_.emplace_back(software, summary, false);
}
Easyblock& Plugin::generic_easyblock(std::string_view name, std::string_view summary) {
    return easyblocks_.emplace_back(name, summary, true);
}
void Plugin::hook(std::string_view name, StepHandler handler, const Strings& steps) {
    hooks_.emplace_back(HookDeclaration{std::string(name), steps}, std::move(handler));
}

Value Plugin::manifest() const {
    PluginManifest manifest;
    for (const Easyblock& easyblock : easyblocks_) manifest.easyblocks.push_back(easyblock.declared_);
    for (const auto& hook : hooks_) manifest.hooks.push_back(hook.first);
    return encode(manifest);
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
    return encode(handler_named(easyblock.decisions_, name)(context));
}

}  // namespace blocksmith
