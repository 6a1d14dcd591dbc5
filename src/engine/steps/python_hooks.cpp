#include "engine/steps/python_hooks.hpp"

#include "bridge/site.hpp"
#include "bridge/wording.hpp"
#include "engine/steps/prepare.hpp"
#include "engine/steps/python_queries.hpp"
#include "engine/steps/runner.hpp"
#include "lmod/modulefile.hpp"
#include "recipe/parameters.hpp"
#include "system/digest.hpp"
#include "system/lists.hpp"

#include <blocksmith/text.hpp>

#include <fmt/core.h>

namespace blocksmith::engine {
namespace {

bool comes_before_modules(const std::string& hook) {
    static const Strings steps = {"easyblock", "fetch", "ready", "extract", "patch"};
    return hook == "pre_prepare" || (hook != "post_easyblock" && contains(steps, hook.substr(hook.find('_') + 1)));
}

bool comes_before_fetching(const std::string& hook) {
    return hook == "pre_easyblock" || hook == "pre_fetch";
}

bool comes_after_module(const std::string& hook) {
    static const Strings hooks = split_words("post_module *_permissions *_package *_testcases post_easyblock");
    return matches_any(hooks, hook);
}

/// The last hook that could have changed the parameter; empty if this one can.
std::string settled_after(const std::string& parameter, const std::string& hook) {
    static const Strings planned = split_words(
        "name version versionprefix versionsuffix toolchain easyblock hidden modaltsoftname moduleclass multi_deps "
        "dependencies builddependencies hiddendependencies components default_component_specs default_easyblock "
        "buildininstalldir");
    static const Strings fetched = split_words(
        "sources source_urls patches checksums exts_list exts_defaultclass exts_default_options exts_classmap");
    if (contains(planned, parameter)) return "parse";
    const bool is_for_module = parameter == "exts_list" && hook == "pre_module";
    return contains(fetched, parameter) && !comes_before_fetching(hook) && !is_for_module ? "pre_fetch" : "";
}

/// A hook sees the user's variables too, as under EasyBuild.
Environment hook_environment(const Unit& unit) {
    const Session& session = unit.session;
    Environment seen = session.variables.for_unit(&unit);
    // A hook that adds to one of these would bring the shell's libraries into the build.
    static const Strings search_paths = split_words(
        "EBROOT* EBVERSION* *LIBRARY_PATH LD_PRELOAD CPATH *_INCLUDE_PATH PKG_CONFIG_PATH CMAKE_*_PATH PYTHONPATH "
        "PERL5LIB R_LIBS*");
    for (const auto& variable : session.resources.environment) {
        if (!session.clean.contains(variable.first) && !matches_any(search_paths, variable.first))
            seen.insert(variable);
    }
    // A plan loads no modules.
    if (!session.executor.stops_at_errors() && session.step >= StepName::prepare) {
        std::vector<Dependency> loaded = session.dependencies();
        for (const resolve::Dependency& each : session.job.indirect)
            loaded.push_back(session.dependency(each.name).value_or(Dependency()));
        for (const Dependency& each : loaded) {
            seen.emplace("EBROOT" + lmod::variable_suffix(each.name), each.root);
            seen.emplace("EBVERSION" + lmod::variable_suffix(each.name), each.version);
        }
    }
    return seen;
}

Strings change_parameters(Unit& unit, const Dict& given, const std::string& hook) {
    Strings did;
    for (const auto& [name, value] : recipe::canonical_parameters(given)) {
        const bool is_jobs = stands_for_jobs(unit, name);
        const Value before = is_jobs ? Value(unit.parallel) : unit.unexpanded(name);
        if (before == value) continue;
        if (const std::string last = settled_after(name, hook); !last.empty()) {
            if (!comes_after_module(hook))
                throw Error::failure(
                    fmt::format("'{}' can no longer be changed in {}_hook; {}_hook can change it", name, hook, last));
            did.push_back("edit " + name + ", which nothing reads any more");
            continue;
        }
        append(did, bridge::describe_change(is_jobs ? "parallel" : name, before, value));
        is_jobs ? unit.set_parallel(static_cast<int>(value.integer_or(1))) : unit.set_parameter(name, value);
    }
    return did;
}

Strings assume_dependencies(Session& session, const std::map<std::string, bool>& changes) {
    Strings did;
    for (const auto& [name, is_added] : changes) {
        if (!is_added) throw Error::failure("self.deps can only grow; parse_hook can drop the dependency " + name);
        add_once(session.assumed_dependencies, name);
        did.push_back("count " + name + " as a dependency");
    }
    return did;
}

void attribute(const Unit& unit, const std::string& hook, const bridge::Edit& edit, const std::string& did) {
    const std::string place = base_name(edit.position.file) + ":" + std::to_string(edit.position.line);
    unit.session.transcript.decide(join_words({edit.author(), unit.parent ? "on " + unit.name : ""}), did,
                                   place + ", in " + hook + "_hook", "", edit.author());
}

Strings lines_only_in(const std::string& one, const std::string& other, const char* verb) {
    const Strings others = split(other, '\n');
    Strings did;
    for (const std::string& line : split(one, '\n')) {
        if (!trim(line).empty() && !contains(others, line)) did.push_back(verb + (" the line '" + line + "'"));
    }
    return did;
}

}  // namespace

void PythonHooks::begin(Unit& package) {
    const Session& session = package.session;
    const auto answer = [&](const bridge::Query& query) { return answer_hook(package, query); };
    python_ = session.resources.python(session.job, !session.executor.stops_at_errors(), answer);
    imports_ = python_ && python_->loading().imports;
    if (!python_ || !python_->has_build_hooks()) return python_.reset();
    python_->send(
        bridge::BeginPackage{absolute_path(session.package.recipe.file), session.package.edits.hook_attributes},
        answer);
}

void PythonHooks::around(Unit& unit, const std::string& step, const std::function<void()>& work) {
    call(unit, "pre_" + step);
    if (work) work();
    call(unit, "post_" + step);
}

void PythonHooks::finish(Unit& package) {
    if (python_ && package.session.executor.stops_at_errors())
        python_->send(bridge::Call{.keeps = true},
                      [&](const bridge::Query& query) { return answer_hook(package, query); });
}

Value PythonHooks::send(Unit& unit, bridge::Call call) {
    if (!python_ || is_calling_ || !python_->has(call.hook)) return {};
    if (contains(left_out_, call.hook.substr(call.hook.find('_') + 1))) return {};
    Session& session = unit.session;
    const std::string hook = call.hook;
    const bool dry = call.dry = !session.executor.acts();
    call.part = part_key(unit);
    call.environment = hook_environment(unit);
    call.directory = unit.current_dir;
    const bridge::Reply reply =
        python_->send(std::move(call), [&](const bridge::Query& query) { return answer_hook(unit, query); });

    imports_ = imports_ || reply.imports;
    is_calling_ = true;
    if (!dry && !reply.log.empty()) session.executor.perform({action::Say{join(reply.log, "\n"), true}}, {});
    if (const std::string text(trim(reply.output)); !text.empty())
        runner_.perform(unit, {{.kind = action::Say{text}, .by = "hook " + hook + "_hook"}});
    std::optional<Error> failure;
    for (const bridge::Edit& edit : reply.edits) {
        failure = catch_error([&] { apply(unit, edit, hook); });
        if (!failure) continue;
        failure->message = edit.function + ": " + failure->message;
        failure->position = edit.position;
        break;
    }
    is_calling_ = false;
    if (failure) throw Error(*failure);
    if (!reply.failure) return reply.result;
    const Error error = bridge::error_of(*reply.failure, hook);
    if (!dry || reply.failure->cause == bridge::Cause::lacking) throw Error(error);
    // It may have missed a file or a program that a build would have by now.
    if (session.step < StepName::sanitycheck && !comes_after_module(hook)) cut_short_ = hook;
    const bool stopped = reply.failure->cause == bridge::Cause::needs_build;
    note(unit, hook, {hook + "_hook", error.position},
         {stopped ? "go on as the build decides" : "fail, unless the build changes that"});
    if (!stopped && !session.executor.stops_at_errors())
        session.transcript.report(
            {{Severity::warning, "hook-may-fail", "without the build's files, " + error.message, error.position}});
    return {};
}

void PythonHooks::apply(Unit& unit, const bridge::Edit& edit, const std::string& hook) {
    Unit& package = unit.parent ? *unit.parent : unit;
    Strings did = change_parameters(package, edit.parameters, hook);
    for (const auto& [key, parameters] : edit.part_parameters) {
        Unit& part = unit_of(unit, key);
        for (const std::string& deed : change_parameters(part, parameters, hook))
            did.push_back(&part == &unit ? deed : join_words({deed, "of the", part.label()}));
    }
    append(did, assume_dependencies(unit.session, edit.dependencies));
    append(did, change_options(unit, edit, hook));
    has_changed_ = has_changed_ || !did.empty();
    append(did, edit.acts);
    note(unit, hook, edit, did);
    change_variables(unit, edit, hook);
    for (const auto& [key, path] : edit.directory) {
        if (path && is_directory(*path))
            runner_.perform(unit, {{.kind = action::ChangeDirectory{{*path}}, .by = edit.author()}});
    }
}

void PythonHooks::note(Unit& unit, const std::string& hook, const bridge::Edit& edit, const Strings& did) {
    if (did.empty()) return;
    for (const std::string& deed : did) {
        if (!deed.starts_with("set parallel ")) deeds_ += join_words({hook, unit.label(), deed}) + "\n";
    }
    attribute(unit, hook, edit, join(did, "; "));
    // In the trace too, so that --resume goes back to a hook that would now do something else.
    runner_.perform(unit, {{.kind = action::PythonHook{hook, did}, .by = edit.author()}});
}

Strings PythonHooks::change_options(Unit& unit, const bridge::Edit& edit, const std::string& hook) {
    const Installation& installation = unit.session.resources.installation;
    // EasyBuild sets the toolchain up anew for each extension.
    const bool resets = !edit.options.empty() && hook.ends_with("single_extension");
    if (resets) settle_toolchain(*unit.parent);
    for (const auto& [option, text] : edit.options) {
        Settings changed = unit.session.settings;
        bridge::assign_option(changed, installation, option, text, edit.author());
        for (const SettingKey key : differences(unit.session.settings, changed)) {
            if (key->is(Trait::in_build)) {
                (unit.parent ? *unit.parent : unit).set_setting(key, changed.value(key));
            } else if (comes_before_fetching(hook) && key->is(Trait::per_entry)) {
                early_options_.emplace_back(option, text);
            } else if (unit.session.step < StepName::module) {  // a later change only undoes an earlier one
                throw Error::failure("--" + key->name + " can no longer be changed in " + hook + "_hook");
            }
        }
    }
    if (resets) runner_.perform(unit, resettle_toolchain(*unit.parent, edit.author()));
    return bridge::describe_assignments(edit.options, "--");
}

void PythonHooks::change_variables(Unit& unit, const bridge::Edit& edit, const std::string& hook) {
    Session& session = unit.session;
    Actions actions;
    for (const auto& [name, text] : edit.environment) {
        const action::OnVariable change{name, text.value_or(""), action::Lifetime::package};
        actions.push_back({.kind = text ? action::Kind(action::SetVariable{change}) : action::UnsetVariable{change},
                           .by = edit.author(),
                           .given = {{"name", {}}, {"value", {}}}});
        // What it was before differs from shell to shell.
        const std::string earlier = value_of(hook_environment(unit), name), now = text.value_or("");
        deeds_ += join_words({hook, name, earlier.empty() ? now : replace_all(now, earlier, "$")}) + "\n";
        attribute(unit, hook, edit, (text ? "set $" : "unset $") + name);
        session.set_by_hooks.insert_or_assign(name, now);
        if (text && comes_before_modules(hook)) {
            session.before_modules.insert_or_assign(name, *text);
        } else {
            session.before_modules.erase(name);
        }
    }
    for (const auto& [name, text] : edit.initial_environment) {
        session.before_modules.erase(name);
        if (text) session.before_modules.emplace(name, *text);
    }
    runner_.perform(unit, std::move(actions));
}

std::string PythonHooks::written_module(Unit& package, std::string text) {
    const Value written =
        send(package, {.hook = "module_write", .arguments = {package.session.layout.place.module_file, text}});
    if (!written.is_text()) return text;
    Strings did = lines_only_in(text, written.as_text(), "remove");
    append(did, lines_only_in(written.as_text(), text, "add"));
    note(package, "module_write", {"module_write_hook", {python_->file(), python_->line_of("module_write")}}, did);
    return written.as_text();
}

void PythonHooks::before_command(Unit& unit, Action& action) {
    if (!python_) return;
    action::ShellCommand& shell = *action.shell();
    const Value command = send(unit, {.hook = "pre_run_shell_cmd",
                                      .arguments = {shell.command},
                                      .keywords = {{"work_dir", join_path(unit.current_dir, shell.directory)},
                                                   {"interactive", false},
                                                   {"fail_on_error", !action.may_fail},
                                                   {"hidden", false}}});
    if (!command.truthy() || command == shell.command) return;
    // The number of jobs differs by node.
    deeds_ += join(bridge::describe_change("command", shell.command, command), "") + "\n";
    shell.command = command.as_text();
    action.edited_by.emplace_back("hook pre_run_shell_cmd_hook");
}

void PythonHooks::after_command(Unit& unit, const Action& action, const Outcome& outcome) {
    if (!python_) return;
    send(unit, {.hook = "post_run_shell_cmd",
                .arguments = {action.shell()->command},
                .keywords = {{"exit_code", outcome.exit_code},
                             {"output", outcome.output},
                             {"stderr", {}},
                             {"work_dir", action.shell()->directory},
                             {"interactive", false},
                             {"fail_on_error", !action.may_fail},
                             {"hidden", false}}});
}

std::string PythonHooks::digest() const {
    return deeds_.empty() ? "" : sha256_of_text(deeds_).substr(0, 16);
}

}  // namespace blocksmith::engine
