#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/resolving.hpp"
#include "schedule/comparison.hpp"
#include "schedule/explanation.hpp"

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
          workplace_(workplace_of(invocation_)),
          worker_(workplace_) {}

    Strings recipe_files() const { return resolver_.finder().locate_all(invocation_.operands); }

    /// Whatever keeps this side from planning the recipe is among the plan's findings.
    Value plan(const std::string& file) {
        std::optional<resolve::Package> package;
        if (const auto error =
                catch_error([&] { resolver_.settle_modules(package.emplace(resolver_.resolve(file))); })) {
            return Dict{{"findings", List{to_value(schedule::as_finding(*error, "unreadable-recipe", file))}}};
        }
        build::Job job = job_for(package.value(), invocation_, resolver_, host_);
        job.indirect = schedule::indirect_dependencies(job.package, resolver_);
        schedule::Review review = schedule::review(worker_, "explain", job, relay);
        List findings;
        for (const Finding& finding : schedule::all_findings(review)) findings.push_back(to_value(finding));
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
    schedule::Workplace workplace_;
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
    print_line(sign + (parts.empty() ? "host " + side["host"].as_text() : join(parts, "; ")));
}

void tell_errors(const Value& plan) {
    for (const Value& finding : plan["findings"].items()) {
        if (finding["severity"] == "error") tell(finding_from_value(finding).render());
    }
}

ExitStatus run(const Invocation& invocation) {
    auto sides = split_sides(invocation);
    Side before(std::move(sides.first));
    Side after(std::move(sides.second));
    const Strings files = before.recipe_files();
    const bool as_json = invocation.settings.flag("json");
    if (!as_json) {
        print_side("--- ", before.describe(), after.describe());
        print_side("+++ ", after.describe(), before.describe());
    }
    List recipes;
    ExitStatus status = ExitStatus::done;
    for (const std::string& file : files) {
        const Value old_plan = before.plan(file);
        const Value new_plan = after.plan(file);
        const bool is_planned = old_plan["modulefile"].truthy() || new_plan["modulefile"].truthy();
        if (!is_planned) {
            tell_errors(old_plan);
            status = ExitStatus::bad_input;
        }
        const schedule::Differences differences = schedule::compare_plans(old_plan, new_plan);
        if (as_json) {
            List values;
            for (const schedule::Difference& difference : differences) values.push_back(to_value(difference));
            recipes.emplace_back(Dict{{"file", file},
                                      {"module", old_plan["module"]},
                                      {"new_module", new_plan["module"]},
                                      {"planned", is_planned},
                                      {"differences", values}});
        } else {
            const char* verdict = !is_planned           ? ": no plan on either side"
                                  : differences.empty() ? ": no difference"
                                                        : "";
            print(old_plan["module"].text_or(file) + verdict + "\n" + schedule::differences_text(differences));
        }
    }
    if (as_json) print_json(Dict{{"old", before.describe()}, {"new", after.describe()}, {"recipes", recipes}});
    return status;
}

}  // namespace

CommandSpec diff_command() {
    return {"diff",
            "RECIPE-OR-FOLDER...",
            "Show how the plans differ between two hosts, sets of hooks or sets of easyblocks",
            "The settings give the old side. The new side has the same, except for what the --other options replace;\n"
            "an empty value means none, or this node. Nothing is built.\n\n"
            "  blocksmith diff hello-1.0.toml --host zen2 --host broadwell-k80\n"
            "  blocksmith diff site/recipes --hooks site/hooks --other-hooks proposed/hooks",
            {{"other-host", "NAME-OR-FILE", "The new side's --host; a second --host does the same"},
             {"other-hooks", "PATH...", "The new side's --hooks"},
             {"other-disable-rules", "ID...", "The new side's --disable-rules"},
             {"other-include-easyblocks", "PATH...", "The new side's --include-easyblocks"}},
            run};
}

}  // namespace blocksmith::cli
