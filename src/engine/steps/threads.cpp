#include "engine/steps/threads.hpp"

#include "engine/actions/action.hpp"
#include "lmod/modulefile.hpp"
#include "system/files.hpp"
#include "system/pattern.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace blocksmith::engine {
namespace {

// The command, after the variables that give it jobs.
std::string with_job_variables(const action::ShellCommand& shell, const Dict& changed) {
    std::string text;
    for (const char* name : {"MAKEFLAGS", "CTEST_PARALLEL_LEVEL", "CMAKE_BUILD_PARALLEL_LEVEL"}) {
        const Value& value = shell.env.contains(name) ? shell.env[name] : changed[name];
        if (value.is_text()) text.append(name).append("=").append(value.as_text()).append(" ");
    }
    return text + shell.command;
}

// By the unit, its package or their rules.
std::int64_t stated_memory_per_job(Unit& unit) {
    std::int64_t stated = unit.parameter("memory_per_job_mib").integer_or(0);
    for (const resolve::Effect* effect : unit.effects())
        stated = std::max(stated, effect->build.memory_per_job_mib.value_or(0));
    return stated;
}

// What is stated, or else the guess that --parallel overrides.
std::int64_t memory_per_job(Unit& unit) {
    const std::int64_t stated = stated_memory_per_job(unit);
    if (stated > 0 || unit.session.settings[setting::parallel] > 0) return stated;
    return unit.session.threads.memory_per_job_mib;
}

// The tests of a GPU build find the GPUs by themselves, whether or not their easyblock says so.
bool uses_gpus(const Unit& unit, const Action& action) {
    if (unit.session.job.node.gpus.empty()) return false;
    if (const auto* test = action.as<action::Test>(); test && test->gpus) return true;
    return action.is<action::Test, action::Probe>() && unit.session.dependency("CUDA");
}

}  // namespace

void settle_parallel(Unit& unit) {
    Session& session = unit.session;
    const int given = session.settings[setting::parallel];
    const std::int64_t cores = given > 0 ? given : session.job.node.cores;
    std::int64_t jobs = unit.parent ? unit.parent->parallel : cores;
    std::string why = given > 0 ? "--parallel" : "the usable cores of " + session.job.node.name, by = "engine";
    const auto cap = [&](std::int64_t most, const std::string& reason, const std::string& author) {
        if (most >= jobs) return;
        jobs = std::max<std::int64_t>(most, 1);
        why = reason;
        by = author;
    };
    const auto cap_by_memory = [&](std::int64_t per_job, const std::string& reason, const std::string& author) {
        const std::int64_t memory = session.job.node.memory_mib;
        if (per_job > 0 && memory > 0)
            cap(memory / per_job, fmt::format("{} MiB of memory at {} MiB a job{}", memory, per_job, reason), author);
    };

    cap(unit.parameter("maxparallel").integer_or(jobs), "maxparallel", "recipe");
    cap_by_memory(unit.parameter("memory_per_job_mib").integer_or(0), "", "recipe");
    for (const resolve::Effect* effect : unit.effects()) {
        cap(effect->build.max_parallel.value_or(jobs), effect->why, effect->author());
        cap(cores / effect->build.divide_parallel.value_or(1), effect->why, effect->author());
        cap_by_memory(effect->build.memory_per_job_mib.value_or(0), ": " + effect->why, effect->author());
    }
    // Only what the recipe or a rule states overrides --parallel; this is a guess.
    if (stated_memory_per_job(unit) == 0) cap_by_memory(memory_per_job(unit), "", "engine");
    unit.parallel = static_cast<int>(jobs);
    if (!unit.parent || unit.parallel != unit.parent->parallel)
        session.transcript.decide("parallel", jobs, why, "", by);
}

Dict thread_variables(Unit& unit, Action& action, const Dict& changed) {
    action::ShellCommand& shell = *action.shell();
    const std::int64_t written = jobs_in(with_job_variables(shell, changed), unit.parallel);
    const std::int64_t jobs = std::max<std::int64_t>({written, shell.jobs, 1});
    if (written > unit.parallel) {
        unit.report(
            Severity::warning, "oversubscribed",
            fmt::format(
                "a command of the step {} asks for {} jobs, but the budget is {}; %(parallel)s gives the budget",
                name_of(unit.session.step), written == unlimited ? "unlimited" : std::to_string(written),
                unit.parallel));
    }

    const std::int64_t threads = std::max<std::int64_t>(unit.parallel / jobs, 1);
    Dict variables;
    Strings ours;
    for (const std::string& name : unit.session.threads.pools) {
        variables.append(name, std::to_string(threads));
        if (!changed.contains(name) && shell.env[name].is_none()) ours.push_back(name);
    }
    shell._needs = {static_cast<int>(std::min<std::int64_t>(jobs, unit.parallel)), static_cast<int>(threads), ours,
                    memory_per_job(unit), uses_gpus(unit, action)};
    for (const std::string& name : unit.session.threads.pools_of_pools) variables.append(name, "1");
    return variables;
}

std::string thread_limits_lua(const Session& session, std::int64_t fixed) {
    const auto lua_list = [](Strings names) {
        for (std::string& name : names) name = lmod::lua_quote(name);
        return "{" + join(names, ", ") + "}";
    };
    return fmt::format("do\nlocal fixed_limit = {}\nlocal pools = {}\nlocal pools_of_pools = {}\n{}end\n",
                       fixed > 0 ? std::to_string(fixed) : "nil", lua_list(session.threads.pools),
                       lua_list(session.threads.pools_of_pools),
                       read_file(session.resources.installation.data("modules/thread_limits.lua")));
}

}  // namespace blocksmith::engine
