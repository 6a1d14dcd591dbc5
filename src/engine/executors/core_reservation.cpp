#include "engine/executors/core_reservation.hpp"

#include "engine/actions/action.hpp"
#include "suites/shell_call.hpp"
#include "system/clock.hpp"
#include "system/pattern.hpp"
#include "system/process.hpp"

#include <blocksmith/version.hpp>

#include <algorithm>
#include <map>

namespace blocksmith::engine {
namespace {

using suites::ShellCall;
using suites::Word;

/// A call whose number of jobs can be changed.
struct JobsOption {
    ShellCall call;
    std::size_t first = 0;  ///< the option's first word, and the one that ends in the number
    std::size_t last = 0;

    ShellCall without() const {
        ShellCall rest = call;
        rest.cut(first, last - first + 1);
        return rest;
    }

    std::string with(int jobs) const {
        ShellCall changed = call;
        const std::vector<Word> tail = changed.cut(last);
        const std::string& word = tail.front().text;
        changed.add({word.substr(0, word.find_first_of("0123456789")) + std::to_string(jobs)});
        for (std::size_t index = 1; index < tail.size(); ++index) changed.add_raw(tail[index].raw);
        return changed.text();
    }
};

// A recipe's own options may state the number too, and those we cannot change.
std::optional<JobsOption> only_jobs_option(const std::string& command, int jobs) {
    const ShellCall call(command, {"make", "gmake", "ninja", "cargo"});
    const std::string number = std::to_string(jobs);
    const std::vector<Word>& words = call.words();
    for (std::size_t index = 0; index < words.size(); ++index) {
        const std::string& word = words[index].text;
        const bool is_split = contains(Strings{"-j", "--jobs", "--parallel"}, word) && index + 1 < words.size() &&
                              words[index + 1].text == number;
        if (!is_split && !contains(Strings{"-j" + number, "--jobs=" + number, "--parallel=" + number}, word)) continue;
        const JobsOption option{call, index, is_split ? index + 1 : index};
        const std::string rest = option.without().text();
        const bool has_more = jobs_in(rest, 2) > 1 || Pattern("=[\"']?" + number + "(?![\\w.])").found_in(rest);
        return has_more ? std::nullopt : std::optional(option);
    }
    return std::nullopt;
}

/// How a program uses a jobserver.
struct Client {
    Claim::Joins joins = Claim::Joins::never;
    bool needs_fifo = false;  ///< given descriptors, make 4.4 tells Ninja and cargo below it that there is no jobserver
};

Client how_program_joins(const std::string& path, const Environment& environment) {
    const std::string name = base_name(path);
    if (name == "cargo") return {Claim::Joins::waiting};
    if (name != "make" && name != "gmake" && name != "ninja") return {};
    static std::map<std::string, std::string> versions;
    if (!versions.contains(path)) {
        static const Pattern version(R"(\A(?:GNU Make )?(\d+\.\d+))");
        Captured answer;
        catch_error([&] { answer = capture_command({{path, "--version"}, environment, "/", "", 60}); });
        const auto match = version.search(answer.output);
        versions[path] = match ? (*match)[1] : "0";
    }
    if (name == "ninja") return {version_in(versions[path], ">=1.13") ? Claim::Joins::looking : Claim::Joins::never};
    if (!version_in(versions[path], ">=4.2")) return {};
    return {Claim::Joins::waiting, version_in(versions[path], ">=4.4")};
}

Client how_call_joins(const ShellCall& call, const Environment& environment) {
    // Then we would not know which program runs, or with what flags.
    static const Pattern unclear(R"(\bPATH=|MAKEFLAGS|(?:^|[;&|(])\s*(?:source|\.|module|ml)\s)");
    if (unclear.found_in(call.text()) || !value_of(environment, "MAKEFLAGS").empty()) return {};
    for (const Word& word : call.words()) {
        if (contains(word.raw, "=")) continue;
        const bool is_relative = contains(word.text, "/") && !word.text.starts_with('/');
        const auto path = is_relative ? std::nullopt : find_program(word.text, environment);
        return path ? how_program_joins(*path, environment) : Client();
    }
    return {};
}

}  // namespace

CoreReservation::CoreReservation(const Resources& resources, const Action& action, Environment environment)
    : command_(action.shell()->command), environment_(std::move(environment)) {
    const action::Needs& needs = action.shell()->_needs;
    const int jobs = needs.jobs, threads = needs.threads;
    // A test may well use its threads. A configure script will not, and must keep no other package from starting.
    const bool may_use_threads = jobs > 1 || action.is<action::Test, action::Probe>();
    Claim claim{.least = jobs,
                .most = jobs * threads,
                .more = may_use_threads ? Claim::More::fair : Claim::More::alone,
                .memory_per_job_mib = needs.memory_per_job_mib,
                .gpus = needs.gpus};

    const bool shares = action.shell()->shares_jobs && action.is<action::Run>() && jobs > 1;
    const auto option = shares ? only_jobs_option(command_, jobs) : std::nullopt;
    const Client client =
        option && !resources.run.folder.empty() ? how_call_joins(option->call, environment_) : Client();
    if (option) {
        claim.joins = client.joins;
        // Without a jobserver it keeps its number to the end, so it waits for a good part of it.
        claim.least = claim.joins == Claim::Joins::never ? (jobs + 1) / 2 : 1;
        claim.most = jobs;
        claim.more = Claim::More::always;
    }
    const Stopwatch waiting;
    const int tokens = share_.emplace(resources, claim).tokens();
    seconds_waited_ = waiting.seconds();
    for (const std::string& name : needs.thread_variables)
        environment_[name] = std::to_string(std::clamp(tokens / jobs, 1, threads));

    if (option && claim.joins != Claim::Joins::never) {
        // For this call alone: another make in the same command line is meant to be serial.
        ShellCall call = option->without();
        call.extend_variable("MAKEFLAGS", " ",
                             client.needs_fifo ? "--jobserver-auth=fifo:" + share_->jobserver()
                                               : jobserver_.emplace(share_->jobserver()).makeflags());
        command_ = call.text();
    } else if (option && tokens < jobs) {
        command_ = option->with(tokens);
    }
}

}  // namespace blocksmith::engine
