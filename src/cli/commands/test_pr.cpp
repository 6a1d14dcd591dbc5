#include "cli/commands/commands.hpp"
#include "system/signals.hpp"
#include "workflow/builds/building.hpp"
#include "workflow/jobs/submitting.hpp"

#include <algorithm>

namespace blocksmith::cli {
namespace option {
constexpr OptionSpec compare_base{"compare-base", nullptr,
                                  "Repeat what failed on the base commit: regression, already failing or flaky?"};
constexpr OptionSpec scratch{"scratch", "DIR",
                             "Where the scratch prefix is made; by default in --buildpath, or else $TMPDIR"};
constexpr OptionSpec keep_scratch{"keep-scratch", nullptr, "Keep the scratch prefix after a success too"};
}  // namespace option
namespace {

ExitStatus run_test_pr(const Invocation& given, const Options& options) {
    Invocation invocation = given;
    const std::string& number = given.operands.front();
    if (parse_integer(number).value_or(0) < 1)
        throw Error::input("test-pr needs the number of a pull request, not '" + number + "'");
    const auto is_other = [&](const std::string& each) { return parse_integer(each) != parse_integer(number); };
    if (std::ranges::any_of(given.settings[setting::from_pr], is_other))
        throw Error::input("--from-pr names another pull request than " + number);
    if (given.settings.has(setting::pr) && given.settings[setting::pr] != parse_integer(number))
        throw Error::input("--pr names another pull request than " + number);
    // Whose code it runs is not left to a default.
    if (!given.settings.has(setting::repo)) throw Error::input("name the repository with --repo OWNER/NAME");
    invocation.operands.erase(invocation.operands.begin());
    invocation.settings.reset(setting::from_pr);
    invocation.settings.assign(setting::from_pr, number, "command line");
    if (options.has(option::compare_base) && given.settings.is_default(setting::retry_failed_tests))
        invocation.settings.assign(setting::retry_failed_tests, "true", "option --compare-base");

    cluster::TestOptions test{options.has(option::compare_base), {}, options.has(option::keep_scratch)};
    if (options.has(option::scratch)) test.scratch = options.text(option::scratch);
    invocation.builds = true;
    catch_interruptions();
    using enum workflow::HookMode;
    const bool submits = invocation.settings[setting::job];
    return workflow::with_python_hooks(invocation, submits ? dry : real, [&](const Invocation& started) {
        const workflow::Revisions revisions(started);
        return submits ? submit_test(started, revisions, test) : test_pull_request(started, revisions, test);
    });
}

}  // namespace

const CommandSpec test_pr_command{
    "test-pr",
    "NUMBER [RECIPE...]",
    "Build a pull request in a scratch prefix, and report on it",
    "It takes the recipes, patches, rules and easyblocks of the pull request, and by default builds the recipes\n"
    "that the change touches. The site's modules are used and left alone. This runs the pull request's code as\n"
    "you, so read it first.\n\n"
    "  blocksmith test-pr 12 --repo site/recipes --compare-base --upload-test-report\n"
    "  blocksmith test-pr 12 solver-1.0.toml --repo site/recipes --report node1.json",
    {option::compare_base, option::scratch, option::keep_scratch},
    run_test_pr,
    "Output,Paths,Tests,Pull requests,robot,host,parallel,job,job-node-types,job-on"};

}  // namespace blocksmith::cli
