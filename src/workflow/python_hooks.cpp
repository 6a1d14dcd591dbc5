#include "workflow/python_hooks.hpp"

#include "bridge/parse_hook.hpp"
#include "bridge/site_classes.hpp"
#include "system/signals.hpp"
#include "workflow/resolving.hpp"

#include <blocksmith/text.hpp>

#include <algorithm>
#include <mutex>

namespace blocksmith::workflow {

/// What hooks ask about, for one set of settings.
class LazySite {
public:
    explicit LazySite(Invocation invocation) : invocation_(std::move(invocation)) {
        invocation_.python.reset();  // which may own this
    }

    const Invocation& invocation() const { return invocation_; }
    bridge::Site site() { return {invocation_.settings, invocation_.installation, [this]() -> auto& {return host(); }
    , [this]() -> auto& { return catalog_ ? *catalog_ : catalog_.emplace(easyblock_catalog(invocation_)); }
    , [this]() -> auto& {
        if (!resolver_) resolver_.emplace(options_without_rules(invocation_, invocation_.operands, host().cpu.arch));
        return *resolver_;
    }
};
}  // namespace blocksmith::workflow
bridge::Answerer answerer() {
    return [this](const bridge::Query& query) { return bridge::answer(site(), query); };
}

private:
const host::Host& host() {
    return host_ ? *host_ : host_.emplace(target_host(invocation_));
}

Invocation invocation_;
std::optional<host::Host> host_;
std::optional<plugins::Catalog> catalog_;
std::optional<resolve::Resolver> resolver_;
}
;

namespace {

void show(const Invocation& invocation, std::string_view output) {
    if (!trim(output).empty()) invocation.tell(trim(output));
}

}  // namespace

/// One file for one host, since a file may look at the host as it is loaded.
struct LoadedHooks {
    LoadedHooks(const std::string& file, LazySite& site, bool dry)
        : python({file, make_memory(), dry, !dry}, site.invocation().installation, site.invocation().environment,
                 site.answerer()),
          dry(dry) {
        show(site.invocation(), python.loading().output);
        start_edits = python.loading().edits;
        for (bridge::Edit& edit : call({.hook = "start"}, site)) start_edits.push_back(std::move(edit));
    }

    std::string make_memory() const {
        write_file(memory_file(), "");
        return memory_file();
    }
    std::string memory_file() const { return folder / "memory"; }

    std::vector<bridge::Edit> call(bridge::Call call, LazySite& site) {
        const std::string hook = call.hook;
        if (!python.has(hook)) call.hook.clear();
        call.dry = dry;
        call.keeps = true;
        call.recalls = hook != "start" && !hook.starts_with("pre_");
        const std::lock_guard lock(mutex);
        bridge::Reply reply = python.send(std::move(call), site.answerer());
        show(site.invocation(), reply.output);
        for (const bridge::Edit& edit : dry ? reply.edits : std::vector<bridge::Edit>()) {
            if (!edit.acts.empty())
                site.invocation().tell("in an install, " + edit.function + " would " + join(edit.acts, "; "));
        }
        if (reply.failure && reply.failure->cause != bridge::Cause::needs_build)
            throw bridge::error_of(*reply.failure, hook);
        return std::move(reply.edits);
    }

    TemporaryDirectory folder;
    bridge::Interpreter python;
    bool dry;
    std::vector<bridge::Edit> start_edits;
    std::mutex mutex;
};

struct PythonProcesses {
    bool dry = true;
    std::map<std::pair<std::string, std::string>, std::shared_ptr<LoadedHooks>> loaded;
    bridge::SiteClasses classes;
    std::mutex mutex;
};

namespace {

std::shared_ptr<LoadedHooks> hooks_of(const Invocation& invocation) {
    const std::string file = bridge::hooks_file(invocation.settings);
    if (file.empty()) return nullptr;
    if (!is_file(file)) throw Error::input("--hooks names " + file + ", which does not exist");
    PythonProcesses own;
    PythonProcesses& all = invocation.python ? *invocation.python : own;
    const std::lock_guard lock(all.mutex);
    std::shared_ptr<LoadedHooks>& hooks = all.loaded[{file, invocation.settings[setting::host]}];
    if (LazySite site(invocation); !hooks) hooks = std::make_shared<LoadedHooks>(file, site, all.dry);
    return hooks;
}

void call_run_hook(const Invocation& invocation, bridge::Call call) {
    const std::shared_ptr<LoadedHooks> hooks = hooks_of(invocation);
    LazySite site(invocation);
    const bool is_early = call.hook.starts_with("pre_");
    for (const bridge::Edit& edit : hooks ? hooks->call(std::move(call), site) : std::vector<bridge::Edit>()) {
        if (is_early && !(edit.options.empty() && edit.environment.empty()))
            throw Error::input(
                edit.function + " changes settings or variables once all is planned; start_hook can change them",
                edit.position);
    }
}

void apply_start(const bridge::Edit& edit, Invocation& invocation) {
    Strings kept = invocation.settings[setting::keep_env];
    for (const auto& [name, text] : edit.environment) {
        invocation.environment.erase(name);
        if (!text) continue;
        invocation.environment.emplace(name, *text);
        kept.push_back(name);
    }
    if (!edit.environment.empty()) invocation.settings.set(setting::keep_env, kept);
    for (const auto& assignment : edit.options) {
        const auto problem = catch_error([&] {
            bridge::assign_option(invocation.settings, invocation.installation, assignment.first, assignment.second,
                                  edit.author());
        });
        if (problem) throw Error::input(edit.function + ": " + problem->message, edit.position);
    }
}

}  // namespace

ExitStatus with_python_hooks(Invocation invocation, HookMode mode,
                             const std::function<ExitStatus(const Invocation&)>& work) {
    if (invocation.python) return work(invocation);
    invocation.python = std::make_shared<PythonProcesses>();
    invocation.python->dry = mode == HookMode::dry;
    const std::shared_ptr<LoadedHooks> hooks = hooks_of(invocation);
    if (!hooks) return work(invocation);
    for (const bridge::Edit& edit : hooks->start_edits) apply_start(edit, invocation);
    if (mode == HookMode::dry) return work(invocation);

    ExitStatus status = ExitStatus::failed;
    const std::optional<Error> failure = catch_error([&] { status = work(invocation); });
    const std::string hook = interruption() != 0 ? "cancel" : status == ExitStatus::done ? "end" : "fail";
    bridge::Call call{.hook = hook};
    if (hook != "end") call.arguments = {failure ? failure->message : "an installation failed"};
    const std::optional<Error> late = catch_error([&] { call_run_hook(invocation, std::move(call)); });
    if (failure && late) invocation.tell(late->render());
    if (failure || late) throw Error(failure ? *failure : *late);
    return status;
}

void add_parse_hook(const Invocation& invocation, resolve::Options& options) {
    const std::shared_ptr<LoadedHooks> hooks = hooks_of(invocation);
    if (!hooks || !hooks->python.has("parse")) return;
    options.edit = [hooks, site = std::make_shared<LazySite>(invocation), rules = std::move(options.edit),
                    read = options.read](recipe::Recipe& recipe, const resolve::Dependencies& components) {
        resolve::Edits edits = rules ? rules(recipe, components) : resolve::Edits();
        const std::lock_guard lock(hooks->mutex);
        show(site->invocation(),
             bridge::apply_parse_hook(hooks->python, site->site(), hooks->dry, read, recipe, edits));
        return edits;
    };
}

void add_site_classes(const Invocation& invocation, resolve::Options& options) {
    Invocation plain = invocation;
    plain.python.reset();  // which owns what keeps this
    bridge::SiteClasses own;
    (invocation.python ? invocation.python->classes : own)
        .add_to(options, invocation.settings, invocation.installation, invocation.environment,
                [plain] { return target_host(plain); });
}

Strings entry_levels(const Invocation& invocation) {
    if (resolve::scheme_named(invocation.settings[setting::module_naming_scheme]) != resolve::Scheme::site) return {};
    return options_without_rules(invocation, {}).site_scheme.entry_levels;
}

void call_loop_hook(const Invocation& invocation, const plan::Plan& plan,
                    const std::vector<report::BuildResult>* builds) {
    const std::shared_ptr<LoadedHooks> hooks = hooks_of(invocation);
    if (!hooks) return;
    bridge::Call call{.hook = builds ? "post_build_and_install_loop" : "pre_build_and_install_loop"};
    for (const plan::Node& node : plan.nodes) {
        if (!node.build || !node.package || !hooks->python.has(call.hook)) continue;
        const resolve::Package& package = *node.package;
        const auto succeeded = [&](const report::BuildResult& build) {
            return build.module == package.module && report::went_as_asked(build);
        };
        call.packages.push_back({package.recipe, package.module, package.short_name(), package.edits.hook_attributes,
                                 package.hidden, builds && std::ranges::any_of(*builds, succeeded)});
    }
    call_run_hook(invocation, std::move(call));
}

std::string hook_memory_file(const Invocation& invocation) {
    const std::shared_ptr<LoadedHooks> hooks = invocation.python ? hooks_of(invocation) : nullptr;
    return hooks ? hooks->memory_file() : "";
}

}  // namespace blocksmith::workflow
