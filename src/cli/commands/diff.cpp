#include "cli/commands/commands.hpp"
#include "schedule/explaining/comparison.hpp"
#include "workflow/recipes/explaining.hpp"

namespace blocksmith::cli {
namespace option {
constexpr OptionSpec other_host{"other-host", "NAME-OR-FILE", "The new side's --host; a second --host does the same"};
constexpr OptionSpec other_hooks{"other-hooks", "PATH...", "The new side's --hooks"};
constexpr OptionSpec other_disable_rules{"other-disable-rules", "ID...", "The new side's --disable-rules"};
constexpr OptionSpec other_include_easyblocks{"other-include-easyblocks", "PATH...",
                                              "The new side's --include-easyblocks"};
}  // namespace option
namespace {

constexpr std::pair<OptionSpec, SettingKey> other_options[] = {
    {option::other_host, setting::host},
    {option::other_hooks, setting::hooks},
    {option::other_disable_rules, setting::disable_rules},
    {option::other_include_easyblocks, setting::include_easyblocks}};

Dict describe_side(const workflow::Explainer& side) {
    Dict table;
    for (const auto& [other, key] : other_options) table.set(key->name, side.invocation().settings.value(key).texts());
    table.set("host", side.host().name);
    return table;
}

std::pair<Invocation, Invocation> split_sides(const Invocation& invocation, const Options& options) {
    Invocation before = invocation;
    Invocation after = invocation;
    const Strings hosts = options.all(setting::host);
    if (hosts.size() + (options.has(option::other_host) ? 1 : 0) > 2)
        throw Error::input("diff compares two hosts, not more");
    bool differs = hosts.size() == 2;
    if (differs) before.settings.assign(setting::host, hosts.front(), "command line");
    for (const auto& [other, key] : other_options) {
        for (const std::string& text : options.all(other)) {
            after.settings.assign(key, text, std::string("option --") + other.name);
            differs = true;
        }
    }
    if (differs) return {std::move(before), std::move(after)};
    throw Error::input("diff needs a second side to compare with")
        .with_suggestion(
            "give --host twice, or --other-host, --other-hooks, --other-disable-rules or --other-include-easyblocks");
}

/// Its first entry stands for a side that differs in nothing.
void print_side(const char* sign, const Dict& side, const Dict& other) {
    const auto text_of = [](const Entry& entry) {
        return entry.key + " " + (entry.value.truthy() ? join(entry.value.texts(), ",") : "(none)");
    };
    Strings parts;
    for (const Entry& entry : side) {
        if (entry.value != other[entry.key]) parts.push_back(text_of(entry));
    }
    print_line(painted(sign + (parts.empty() ? text_of(*side.begin()) : join(parts, "; ")), Tone::heading));
}

/// Prints each recipe's differences as they come, or collects them for --json.
class Listing {
public:
    explicit Listing(bool as_json) : as_json_(as_json) {}

    void start(const Dict& before, const Dict& after) {
        before_ = before;
        after_ = after;
        if (as_json_) return;
        print_side("--- ", before, after);
        print_side("+++ ", after, before);
    }

    /// `host` is given when both plans are for the same one.
    void add(const workflow::PlanPair& plans, const std::string& host = {}) {
        const auto& [file, old_plan, new_plan] = plans;
        const bool is_planned = (old_plan && !old_plan->modulefile.empty()) || !new_plan.modulefile.empty();
        if (!is_planned) {
            for (const Finding& finding : (old_plan ? *old_plan : new_plan).findings) {
                if (finding.severity == Severity::error) tell(finding.render());
            }
            status_ = ExitStatus::bad_input;
        }
        const schedule::Differences differences =
            old_plan ? schedule::compare_plans(*old_plan, new_plan) : schedule::Differences();
        const Value old_module = or_none(old_plan ? old_plan->module : ""), new_module = or_none(new_plan.module);
        const std::string name = old_module.text_or(new_module.text_or(file)) + (host.empty() ? "" : " on " + host);
        for (const schedule::Difference& each : differences) {
            if (!host.empty() && each.kind == schedule::Difference::Kind::command && each.words)
                note_words(*each.words, name);
        }
        if (as_json_) {
            recipes_.emplace_back(Dict{{"file", file},
                                       {"module", old_module},
                                       {"new_module", new_module},
                                       {"planned", is_planned},
                                       {"differences", encode(differences)}});
            if (!host.empty()) recipes_.back().set("host", host);
        } else {
            const char* verdict = !is_planned           ? ": no plan on either side"
                                  : !old_plan           ? ": a new recipe"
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
    void note_words(const schedule::Difference::Words& changed, const std::string& place) {
        const auto note = [&](const Strings& words, const char* verb, const char* preposition) {
            if (words.empty()) return;
            add_once(words_[join_words({verb, join(words, " "), preposition})], place);
        };
        note(changed.removed_words, "this removes", "from");
        note(changed.added_words, "this adds", "to");
    }

    bool as_json_;
    Dict before_, after_;
    List recipes_;
    std::map<std::string, Strings> words_;
    ExitStatus status_ = ExitStatus::done;
};

/// The base against the head, on each --host.
void list_revisions(const Invocation& invocation, const Options& options, Listing& listing) {
    for (const auto& [other, key] : other_options) {
        if (!options.has(other)) continue;
        throw Error::input(std::string("--") + other.name +
                           " does not go with a pull request or commit, whose base is the old side");
    }
    const workflow::Revisions revisions(invocation);
    Strings bases, commits;
    for (const report::Change& change : revisions.head().tested) {
        bases.push_back(change.base);
        commits.push_back(change.commit);
    }
    listing.start({{"commit", bases}}, {{"commit", commits}});
    Strings hosts = options.all(setting::host);
    if (hosts.empty()) hosts.push_back(invocation.settings[setting::host]);
    for (const std::string& host : hosts)
        compare_revisions(revisions.for_host(host),
                          [&](const auto& plans, const auto& name) { listing.add(plans, name); });
}

ExitStatus run_diff(const Invocation& invocation, const Options& options) {
    Listing listing(invocation.settings[setting::json]);
    if (invocation.settings.has_any(Trait::from_forge)) {
        list_revisions(invocation, options, listing);
        return listing.finish();
    }
    auto sides = split_sides(invocation, options);
    workflow::Explainer before(std::move(sides.first)), after(std::move(sides.second));
    const Strings files = before.recipe_files();
    listing.start(describe_side(before), describe_side(after));
    for (const std::string& file : files)
        listing.add({file, before.plan_to_compare(file), after.plan_to_compare(file)});
    return listing.finish();
}

}  // namespace

const CommandSpec diff_command{
    "diff",
    "RECIPE-OR-DIR...",
    "Show how the plans differ between two hosts, sets of hooks or sets of easyblocks",
    "The settings give the old side. The new side has the same, except for what the --other options replace;\n"
    "an empty value means none, or this node. Nothing is built. With --from-pr the sides are a pull\n"
    "request's base and head, on each --host.\n\n"
    "  blocksmith diff hello-1.0.toml --host zen2 --host broadwell-k80\n"
    "  blocksmith diff site/recipes --hooks site/hooks --other-hooks proposed/hooks",
    {option::other_host, option::other_hooks, option::other_disable_rules, option::other_include_easyblocks},
    with_dry_hooks<run_diff>,
    "Hardware,robot-paths,include-easyblocks,hooks,disable-rules,from-pr,from-commit,repo"};

}  // namespace blocksmith::cli
