#include "cli/building/trial.hpp"
#include "cli/commands/commands.hpp"
#include "cli/jobs/submitting.hpp"
#include "system/signals.hpp"

namespace blocksmith::cli {
namespace {

Invocation for_pull_request(const Invocation& given) {
    Invocation invocation = given;
    const std::string& number = given.operands.front();
    if (parse_integer(number).value_or(0) < 1)
        throw Error::input("test-pr needs the number of a pull request, not '" + number + "'");
    for (const std::string name : {"from-pr", "pr"}) {
        if (given.settings.flag(name) && given.settings.count(name) != parse_integer(number))
            throw Error::input(join_words({"--" + name, "names another pull request than", number}));
    }
    invocation.operands.erase(invocation.operands.begin());
    invocation.settings.assign("from-pr", number, "command line");
    if (given.options["compare-base"].truthy() && given.settings.origin("retry-failed-tests") == "default")
        invocation.settings.assign("retry-failed-tests", "true", "option --compare-base");
    return invocation;
}

ExitStatus run_test_pr(const Invocation& given) {
    Invocation invocation = for_pull_request(given);
    catch_interruptions();
    const Changes changes(invocation);
    invocation.operands = given.operands;
    return invocation.settings.flag("job") ? submit_test(invocation, changes) : test_changes(invocation, changes);
}

}  // namespace

CommandSpec test_pr_command() {
    return {
        "test-pr",
        "NUMBER [RECIPE...]",
        "Build a pull request in a scratch prefix, and report on it",
        "It takes the recipes, patches, rules and easyblocks of the pull request, and by default builds the recipes\n"
        "that the change touches. The site's modules are used and left alone. This runs the pull request's code as\n"
        "you, so read it first.\n\n"
        "  blocksmith test-pr 12 --repo site/recipes --compare-base --upload-test-report\n"
        "  blocksmith test-pr 12 solver-1.0.toml --repo site/recipes --report node1.json",
        {{"compare-base", nullptr, "Repeat what failed on the base commit: regression, already failing or flaky?"},
         {"scratch", "FOLDER", "Where the scratch prefix is made; by default in --buildpath, or else $TMPDIR"},
         {"keep-scratch", nullptr, "Keep the scratch prefix after a success too"}},
        run_test_pr,
        "Output,Places,Tests,Pull requests,robot,host,parallel,job,job-node-types,job-on"};
}

}  // namespace blocksmith::cli
