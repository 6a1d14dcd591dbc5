#include "cli/call/changes.hpp"
#include "cli/call/resolving.hpp"
#include "cli/commands/commands.hpp"
#include "cli/terminal/output.hpp"
#include "schedule/explaining/comparison.hpp"
#include "schedule/explaining/explanation.hpp"

#include <blocksmith/text.hpp>

namespace blocksmith::cli {
namespace {

constexpr const char* compared_settings[] = {"host", "hooks", "disable-rules", "include-easyblocks"};

/// One set of settings, and what plans with it.
class Side {
public:
    explicit Side(Invocation invocation)
        : invocation_(std::move(invocation)),
          resolver_(resolve_options(invocation_)),
          host_(target_host(invocation_)),
          worker_setup_(worker_setup_of(invocation_)),
          worker_(worker_setup_) {}

    Strings recipe_files() const { return resolver_.finder().locate_all(invocation_.operands); }

    /// Whatever keeps this side from planning the recipe is among the plan's findings.
    Value plan(const std::string& file) {
        std::optional<resolve::Package> package;
        if (const auto error =
                catch_error([&] { resolver_.settle_modules(package.emplace(resolver_.resolve(file))); })) {
            return Dict{{"findings", List{to_value(schedule::as_finding(*error, "unreadable-recipe", file))}}};
        }
        engine::Job job = job_for(package.value(), invocation_, resolver_, host_);
        job.indirect = schedule::indirect_dependencies(job.package, resolver_);
        schedule::Review review = schedule::review(worker_, "explain", job, relay);
        const List findings = values_of(schedule::all_findings(review));
        review.plan.as_dict().update({{"module", job.package.module}, {"findings", findings}});
        if (review.error) review.plan.as_dict().erase("modulefile");
        return std::move(review.plan);
    }

    Value describe() const {
        Dict table;
        for (const char* name : compared_settings) table.set(name, invocation_.settings.list(name));
        table.set("host", host_.name);
        return table;
    }

private:
    Invocation invocation_;
    resolve::Resolver resolver_;
    host::Host host_;
    schedule::WorkerSetup worker_setup_;
    schedule::Worker worker_;
};

std::pair<Invocation, Invocation> split_sides(const Invocation& invocation) {
    Invocation before = invocation;
    Invocation after = invocation;
    const Strings hosts = invocation.typed_settings["host"].texts();
    if (hosts.size() + (invocation.options.contains("other-host") ? 1 : 0) > 2)
        throw Error::input("diff compares two hosts, not more");
    bool differs = hosts.size() == 2;
    if (differs) before.settings.assign("host", hosts.front(), "command line");
    for (const std::string name : compared_settings) {
        for (const std::string& text : invocation.options["other-" + name].texts()) {
            after.settings.assign(name, text, "option --other-" + name);
            differs = true;
        }
    }
    if (differs) return {std::move(before), std::move(after)};
    throw Error::input("diff needs a second side to compare with")
        .with_suggestion(
            "give --host twice, or --other-host, --other-hooks, --other-disable-rules or --other-include-easyblocks");
}

void print_side(const char* sign, const Value& side, const Value& other) {
    Strings parts;
    for (const auto& [name, value] : side.as_dict()) {
        if (value != other[name]) parts.push_back(name + " " + (value.truthy() ? join(value.texts(), ",") : "(none)"));
    }
    print_line(painted(sign + (parts.empty() ? "host " + side["host"].as_text() : join(parts, "; ")), Tone::heading));
}

void tell_errors(const Value& plan) {
    for (const Value& finding : plan["findings"].items()) {
        if (finding["severity"] == "error") tell(finding_from_value(finding).render());
    }
}

/// Prints each recipe's differences as they come, or collects them for --json.
class Listing {
public:
    explicit Listing(bool as_json) : as_json_(as_json) {}

    void start(const Value& before, const Value& after) {
        before_ = before;
        after_ = after;
        if (as_json_) return;
        print_side("--- ", before, after);
        print_side("+++ ", after, before);
    }

    /// `old_plan` is none for a new recipe. `host` is given when both plans are for the same one.
    void add(const std::string& file, const Value& old_plan, const Value& new_plan, const std::string& host = {}) {
        const bool is_planned = old_plan["modulefile"].truthy() || new_plan["modulefile"].truthy();
        if (!is_planned) {
            tell_errors(old_plan.is_none() ? new_plan : old_plan);
            status_ = ExitStatus::bad_input;
        }
        const bool is_new = old_plan.is_none();
        const schedule::Differences differences =
            is_new ? schedule::Differences() : schedule::compare_plans(old_plan, new_plan);
        const std::string name =
            old_plan["module"].text_or(new_plan["module"].text_or(file)) + (host.empty() ? "" : " on " + host);
        List values;
        for (const schedule::Difference& difference : differences) {
            values.push_back(to_value(difference));
            if (!host.empty() && difference.kind == "command") note_words(values.back(), name);
        }
        if (as_json_) {
            recipes_.emplace_back(Dict{{"file", file},
                                       {"module", old_plan["module"]},
                                       {"new_module", new_plan["module"]},
                                       {"planned", is_planned},
                                       {"differences", values}});
            if (!host.empty()) recipes_.back().set("host", host);
        } else {
            const char* verdict = !is_planned           ? ": no plan on either side"
                                  : is_new              ? ": a new recipe"
                                  : differences.empty() ? ": no difference"
                                                        : "";
            print_line(painted(name, Tone::heading) + verdict);
            print(painted_differences(schedule::differences_text(differences)));
        }
    }

    ExitStatus finish() const {
        if (as_json_) {
            print_json(Dict{{"old", before_}, {"new", after_}, {"recipes", recipes_}});
        } else if (!words_.empty()) {
            print_line("");
            for (const auto& [change, places] : words_) print_line(change + " " + join(places, ", "));
        }
        return status_;
    }

private:
    void note_words(const Value& difference, const std::string& place) {
        const auto note = [&](const char* key, const char* verb, const char* preposition) {
            if (!difference[key].truthy()) return;
            Strings& places = words_[join_words({verb, join(difference[key].texts(), " "), preposition})];
            if (!contains(places, place)) places.push_back(place);
        };
        note("removed_words", "this removes", "from");
        note("added_words", "this adds", "to");
    }

    bool as_json_;
    Value before_, after_;
    List recipes_;
    std::map<std::string, Strings> words_;
    ExitStatus status_ = ExitStatus::done;
};

/// The base against the head, on each --host.
void compare_changes(const Invocation& invocation, Listing& listing) {
    if (!invocation.options.empty())
        throw Error::input("--" + invocation.options.keys().front() +
                           " does not go with a pull request or commit, whose base is the old side");
    const Changes changes(invocation);
    const List tested = changes.head().changes;
    Strings bases, commits;
    for (const Value& change : tested) {
        bases.push_back(change["base"].as_text());
        commits.push_back(change["commit"].as_text());
    }
    listing.start(Dict{{"commit", bases}}, Dict{{"commit", commits}});
    Strings hosts = invocation.typed_settings["host"].texts();
    if (hosts.empty()) hosts.push_back(invocation.settings.text("host"));
    for (const std::string& host : hosts) {
        const Changes here = changes.for_host(host);
        Invocation old_call = here.base(), new_call = here.head();
        const Strings files = new_call.operands = here.recipes();
        for (const std::string& file : files) {
            if (const auto old_file = here.in_base(file)) old_call.operands.push_back(*old_file);
        }
        Side before(std::move(old_call)), after(std::move(new_call));
        const std::string name = after.describe()["host"].as_text();
        if (files.empty()) tell("the change touches no recipe on " + name);
        for (const std::string& file : files) {
            const auto old_file = here.in_base(file);
            listing.add(file, old_file ? here.with_head_paths(before.plan(*old_file)) : Value(), after.plan(file),
                        name);
        }
    }
}

ExitStatus run_diff(const Invocation& invocation) {
    Listing listing(invocation.settings.flag("json"));
    if (names_changes(invocation.settings)) {
        compare_changes(invocation, listing);
        return listing.finish();
    }
    auto sides = split_sides(invocation);
    Side before(std::move(sides.first));
    Side after(std::move(sides.second));
    const Strings files = before.recipe_files();
    listing.start(before.describe(), after.describe());
    for (const std::string& file : files) {
        const Value old_plan = before.plan(file);
        listing.add(file, old_plan, after.plan(file));
    }
    return listing.finish();
}

}  // namespace

CommandSpec diff_command() {
    return {"diff",
            "RECIPE-OR-FOLDER...",
            "Show how the plans differ between two hosts, sets of hooks or sets of easyblocks",
            "The settings give the old side. The new side has the same, except for what the --other options replace;\n"
            "an empty value means none, or this node. Nothing is built. With --from-pr the sides are a pull\n"
            "request's base and head, on each --host.\n\n"
            "  blocksmith diff hello-1.0.toml --host zen2 --host broadwell-k80\n"
            "  blocksmith diff site/recipes --hooks site/hooks --other-hooks proposed/hooks",
            {{"other-host", "NAME-OR-FILE", "The new side's --host; a second --host does the same"},
             {"other-hooks", "PATH...", "The new side's --hooks"},
             {"other-disable-rules", "ID...", "The new side's --disable-rules"},
             {"other-include-easyblocks", "PATH...", "The new side's --include-easyblocks"}},
            run_diff,
            "Hardware,robot-paths,include-easyblocks,hooks,disable-rules,from-pr,from-commit,repo"};
}

}  // namespace blocksmith::cli
