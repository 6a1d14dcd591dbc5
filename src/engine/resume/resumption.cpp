#include "engine/resume/resumption.hpp"

#include "engine/job/clean_environment.hpp"
#include "engine/resume/tracker.hpp"
#include "store/manifest.hpp"
#include "store/unfinished.hpp"
#include "system/digest.hpp"
#include "system/lists.hpp"
#include "system/process.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <random>

namespace blocksmith::engine {
namespace {

bool installs(const TracedStep& step) {
    return step.name == StepName::install || step.name == StepName::postproc;
}

/// Moves the place from which the build goes on back until nothing before it rests on what is done away with.
class Rewinder {
public:
    /// `creates_prefix` is false if the prefix is there from the start, and does not begin with an action.
    Rewinder(std::vector<TracedStep>& steps, const Layout& layout, bool creates_prefix)
        : steps_(steps), layout_(layout), creates_prefix_(creates_prefix) {}

    void run(const std::optional<Divergence>& divergence, bool has_prefix, Resumption& resumption) {
        divergence ? start_at_change(*divergence) : start_at_end();
        if (step_ < steps_.size()) require_clean_folders();
        const bool is_spoiled = drops_installed_files(), is_lost = !has_prefix && keeps_prefix();
        if (is_spoiled || is_lost) install_again();
        if (step_ > 0 && is_lost) resumption.notes.emplace_back("what the build had installed is gone");
        if (step_ > 0 && repeats_installs_)
            resumption.notes.emplace_back("the install steps run again, so that nothing stale stays in the prefix");
        resumption.notes.push_back(where());
        resumption.restores_prefix = step_ > 0 && has_prefix && !is_spoiled && (keeps_prefix() || !creates_prefix_);
        resumption.stale_paths = extension_folders();
        // What these tests ran on is built again.
        for (std::size_t index = step_ + 1; index < steps_.size(); ++index)
            resumption.stale_paths.push_back(results_of_step(layout_.work_dir, steps_[index]));
        if (step_ < steps_.size()) {
            steps_[step_].actions.resize(action_);
            steps_[step_].done = false;
            steps_.resize(action_ > 0 ? step_ + 1 : step_);
        }
        for (TracedStep& step : steps_) {
            if (!step.done && (action_ == 0 || &step != &steps_.back())) step.actions.clear();
        }
    }

private:
    const TracedStep& here() const { return steps_[step_]; }
    std::size_t iteration(std::size_t index) const {
        return steps_[std::min(index, steps_.size() - 1)].place.iteration;
    }
    bool builds_in_place() const { return layout_.build_dir == layout_.place.install_dir; }

    void start_at_end() {
        step_ = steps_.size();
        if (steps_.back().done) return;
        --step_;
        while (action_ < here().actions.size() && here().actions[action_].succeeded()) ++action_;
        // Half unpacked or patched sources cannot be trusted, and cost little. A component has no folder of its own.
        if (here().name == StepName::extract || (here().name == StepName::patch && !here().place.component))
            restart_unit();
    }

    void start_at_change(const Divergence& change) {
        step_ = change.step;
        action_ = change.action;
        if (change.is_other_step || (here().name == StepName::test && step_ + 1 == steps_.size())) return;
        // What configure found stays in its caches, and make does not notice other flags. `make install` and pip
        // compile too.
        if (!installs(here()) || (here().name == StepName::install && drops_command())) return restart_unit();
        if (here().name == StepName::install && !here().done && is_package(here()) && iteration(step_) == 0)
            action_ = 0;
    }

    bool drops_command() const {
        const auto& actions = here().actions;
        return std::any_of(actions.begin() + static_cast<std::ptrdiff_t>(std::min(action_, actions.size())),
                           actions.end(), [](const TracedAction& each) { return each.action.shell(); });
    }

    static bool is_package(const TracedStep& step) { return !step.place.extension && !step.place.component; }

    void restart_unit() {
        const std::optional<std::string> extension = here().place.extension;
        if (!extension) return restart_iteration();
        action_ = 0;
        while (step_ > 0 && steps_[step_ - 1].place.extension == extension) --step_;
    }

    void restart_iteration() {
        action_ = 0;
        while (step_ > 0 && (builds_in_place() || iteration(step_ - 1) == iteration(step_))) --step_;
    }

    // Only unpacking anew undoes what was done to the sources of a component, or brings an earlier iteration back.
    void require_clean_folders() {
        bool is_unclean = iteration(step_) != iteration(steps_.size()) ||
                          (here().place.component && here().name == StepName::extract);
        for (std::size_t index = step_ + 1; index < steps_.size(); ++index)
            is_unclean = is_unclean || (steps_[index].place.component && !steps_[index].actions.empty());
        // An extension may be unpacked in a folder that the package has made.
        for (std::size_t index = step_; index < steps_.size(); ++index) {
            const TracedStep& step = steps_[index];
            is_unclean = is_unclean || (unpacks_extension(step) && step.actions.front().succeeded() &&
                                        !step.actions.front().created_folder());
        }
        if (is_unclean) restart_iteration();
    }

    static bool unpacks_extension(const TracedStep& step) {
        return step.name == StepName::extract && step.place.extension && !step.actions.empty() &&
               step.actions.front().action.is<action::MakeDirectory>();
    }

    Strings extension_folders() const {
        Strings folders;
        for (std::size_t index = step_; index < steps_.size(); ++index) {
            if (unpacks_extension(steps_[index]) && steps_[index].actions.front().created_folder())
                folders.push_back(steps_[index].actions.front().action.destination());
        }
        return folders;
    }

    bool leaves_files(const TracedStep& step, const TracedAction& traced) const {
        const Action& action = traced.action;
        if (!traced.succeeded() || action.is<action::MakeDirectory, action::ChangeDirectory, action::FixShebang>())
            return false;
        if (const auto* link = action.as<action::Symlink>(); link && (link->if_needed || !step.done)) return false;
        return action.shell() || is_within(action.destination(), layout_.place.install_dir);
    }

    bool drops_installed_files() const {
        for (std::size_t index = step_; index < steps_.size(); ++index) {
            const TracedStep& step = steps_[index];
            for (std::size_t at = index == step_ ? action_ : 0; installs(step) && at < step.actions.size(); ++at) {
                if (leaves_files(step, step.actions[at])) return true;
            }
        }
        return false;
    }

    // Whether what is kept includes the start of the prefix.
    bool keeps_prefix() const {
        for (std::size_t index = 0; index <= step_ && index < steps_.size(); ++index) {
            const TracedStep& step = steps_[index];
            for (std::size_t at = 0; at < (index == step_ ? action_ : step.actions.size()); ++at) {
                const TracedAction& traced = step.actions[at];
                if (traced.succeeded() &&
                    (creates_prefix_ ? traced.action.is<action::CreateInstallDir>() : installs(step)))
                    return true;
            }
        }
        return false;
    }

    // Nothing can be taken out of a prefix, so it is filled anew from the build folders, where those still exist.
    void install_again() {
        if (builds_in_place() || iteration(step_) != 0) step_ = action_ = 0;
        if (step_ < steps_.size() && installs(here())) action_ = 0;
        for (std::size_t index = 0; index < step_; ++index) {
            if (!installs(steps_[index])) continue;
            repeats_installs_ = repeats_installs_ || !steps_[index].actions.empty();
            steps_[index].done = false;
            steps_[index].actions.clear();
        }
    }

    std::string where() const {
        if (step_ == 0) return "starting from the beginning";
        if (step_ == steps_.size()) return "resuming after the step " + steps_.back().label();
        return "resuming at the step " + here().label();
    }

    std::vector<TracedStep>& steps_;
    const Layout& layout_;
    bool creates_prefix_;
    std::size_t step_ = 0;    ///< the first that is not kept whole; past the end if all are
    std::size_t action_ = 0;  ///< so many of its actions are kept
    bool repeats_installs_ = false;
};

bool is_compiled(const store::ManifestEntry& entry) {
    return entry.type == store::FileType::file && matches_any({"*.o", "*.a", "*.so", "*.so.*"}, base_name(entry.path));
}

// A file that someone has compiled by hand since the tests ran. Tests that were cut off may have compiled some too.
std::string compiled_since_tests(const Layout& layout) {
    namespace fs = std::filesystem;
    const std::string results = all_results(layout.work_dir);
    const Strings stored = glob_paths(results, "*/*/*.jsonl");
    if (stored.empty() || !glob_paths(results, "*/*/*.run").empty() || !is_directory(layout.build_dir)) return {};
    fs::file_time_type last = fs::last_write_time(trace_path(layout));
    for (const std::string& file : stored) last = std::max(last, fs::last_write_time(file));
    std::string found;
    store::describe_files(layout.build_dir, [&](const store::ManifestEntry& entry) {
        if (found.empty() && is_compiled(entry) && fs::last_write_time(join_path(layout.build_dir, entry.path)) > last)
            found = entry.path;
    });
    return found;
}

// make takes these for whole, and the linker takes an empty object file for an empty script. Linkers and assemblers
// write the header last.
Strings half_written_files(const Layout& layout) {
    namespace fs = std::filesystem;
    const fs::file_time_type command_began = fs::last_write_time(trace_path(layout));
    Strings files;
    store::describe_files(layout.build_dir, [&](const store::ManifestEntry& entry) {
        const std::string path = join_path(layout.build_dir, entry.path);
        if (!is_compiled(entry)) return;
        char first = 0;
        if (fs::last_write_time(path) >= command_began &&
            (read(open_file(path, O_RDONLY).get(), &first, 1) < 1 || first == 0))
            files.push_back(path);
    });
    return files;
}

// What reaches every command without being part of an action.
Dict conditions_of(const Job& job, const StepSelection& selection, const Environment& user) {
    const Layout layout = layout_of(job);
    const Environment clean = clean_environment(user, job.settings);
    return {{"the system's compiler", find_program("gcc", clean).value_or("none")},
            {"--rpath-filter", join(job.settings[setting::rpath_filter], ",")},
            {"--rpath-override-dirs", join(job.settings[setting::rpath_override_dirs], ":")},
            {"the prefix", layout.place.install_dir},
            {"the build directory", layout.build_dir},
            {"the processor", join_words({job.host.cpu.arch, job.host.cpu.microarchitecture})},
            {"what it starts from", selection.mode == StepSelection::Mode::add_extensions || selection.keeps_previous
                                        ? "the old install"
                                        : "nothing"}};
}

// Those that only --keep-env lets pass. The others say where and as whom a build runs.
Dict kept_variables(const Job& job, const Environment& user) {
    Dict digests;
    if (!job.settings.has(setting::keep_env)) return digests;
    Settings keeping_none = job.settings;
    keeping_none.reset(setting::keep_env);
    const Environment usual = clean_environment(user, keeping_none);
    for (const auto& [name, value] : clean_environment(user, job.settings)) {
        if (name.starts_with("SLURM")) continue;  // the next job has others
        if (!usual.contains(name) || usual.at(name) != value) digests.append(name, sha256_of_text(value));
    }
    return digests;
}

std::string obstacle_to(const std::optional<Trace>& trace, const TraceHeader& header, const Job& job) {
    if (!trace || trace->steps.empty()) return "there is no earlier build to resume in " + layout_of(job).work_dir;
    const auto shown = [](const Value& value) { return value.truthy() ? value.as_text() : "not given"; };
    for (const auto& [name, now] : header.conditions) {
        const Value& then = trace->header.conditions[name];
        if (shown(now) != shown(then)) return join_words({name, "was", shown(then), "and is now", shown(now)});
    }
    for (const Dict* variables : {&header.variables, &trace->header.variables}) {
        for (const std::string& name : variables->keys()) {
            if (header.variables[name] != trace->header.variables[name])
                return "the kept variable " + name + " has changed";
        }
    }
    const Layout layout = layout_of(job);
    if (layout.build_dir != layout.place.install_dir && !is_directory(layout.build_dir))
        return "the build directory " + layout.build_dir + " is gone";
    return {};
}

}  // namespace

std::string trace_path(const Layout& layout) {
    return join_path(layout.work_dir, "trace.jsonl");
}

void suggest_resuming(const Job& job, Error& error) {
    if (job.settings[setting::resume] || job.settings.is_default(setting::resume))
        error.context.emplace_back("resume:  the same command with --resume goes on from here");
}

Resumption fresh_start(const Job& job, const StepSelection& selection, const Environment& user) {
    std::random_device random;
    return {{{std::to_string(random()) + "-" + std::to_string(random()), conditions_of(job, selection, user),
              kept_variables(job, user)}}};
}

Resumption plan_resumption(const Job& job, const StepSelection& selection, const Environment& user,
                           const std::function<Replan(Trace&)>& look_again) {
    const Layout layout = layout_of(job);
    std::optional<Trace> trace = read_trace(trace_path(layout));
    Resumption resumption = fresh_start(job, selection, user);
    if (const std::string obstacle = obstacle_to(trace, resumption.trace.header, job); !obstacle.empty() || !trace) {
        resumption.notes = {obstacle, "starting from the beginning"};
        return resumption;
    }
    const std::vector<TracedAction>& last = trace->steps.back().actions;
    const bool was_killed = !last.empty() && !last.back().outcome && is_directory(layout.build_dir);
    const Strings half_written = was_killed ? half_written_files(layout) : Strings();
    const std::string by_hand = was_killed ? "" : compiled_since_tests(layout);
    const Replan found = look_again(*trace);
    resumption.notes = found.repeats;
    if (const auto& change = found.divergence)
        resumption.notes.push_back("the step " + trace->steps[change->step].label() + " changed: " + change->what);
    Rewinder rewinder(trace->steps, layout, selection.mode == StepSelection::Mode::build);
    rewinder.run(found.divergence, !store::unfinished_install(layout.place, trace->header.id).empty(), resumption);
    append(resumption.stale_paths, half_written);
    for (const StepIdentity& step : found.void_results)
        resumption.stale_paths.push_back(results_of_step(layout.work_dir, step));
    if (!by_hand.empty()) {
        resumption.notes.push_back("a suite that runs again runs whole, since " + by_hand +
                                   " is newer than its results");
        resumption.stale_paths.push_back(all_results(layout.work_dir));
    }
    if (!trace->steps.empty()) resumption.trace = std::move(*trace);
    return resumption;
}

}  // namespace blocksmith::engine
