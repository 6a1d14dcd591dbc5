#include "cli/call/changes.hpp"
#include "cli/call/resolving.hpp"
#include "cli/commands/commands.hpp"
#include "cli/reports/reporting.hpp"
#include "cli/terminal/output.hpp"
#include "forge/draft.hpp"
#include "schedule/explaining/checking.hpp"

namespace blocksmith::cli {
namespace {

/// On the commit's own files, so that a patch that was left out of it is missed.
void check(const Changes& changes) {
    Invocation invocation = changes.head();
    invocation.operands = changes.recipes();
    const resolve::Resolver resolver(resolve_options(invocation));
    const schedule::WorkerSetup worker_setup = worker_setup_of(invocation);
    schedule::Worker(worker_setup).catalog(relay);
    const host::Host host = target_host(invocation);
    const auto make_job = [&](const resolve::Package& package) { return job_for(package, invocation, resolver, host); };
    bool is_sound = true;
    for (const Findings& findings :
         schedule::check_recipes(invocation.operands, resolver, worker_setup, make_job, relay).findings) {
        tell(findings);
        is_sound = is_sound && !has_error(findings);
    }
    if (!is_sound) throw Error::failure("no pull request was opened, because of the errors above");
    tell("recipes checked: " + std::to_string(invocation.operands.size()));
}

ExitStatus run_new_pr(const Invocation& invocation) {
    const Dict& options = invocation.options;
    List requests;
    const auto forge = connect(invocation, "", &requests);
    require_token(invocation);
    forge::Draft draft(*forge, {.files = invocation.operands,
                                .title = options["pr-title"].text_or(),
                                .description = options["pr-descr"].text_or(),
                                .message = options["pr-commit-msg"].text_or(),
                                .branch = options["pr-branch-name"].text_or(),
                                .base_branch = options["pr-target-branch"].text_or(),
                                .remote = options["remote"].text_or("origin"),
                                .git_url = invocation.settings.text("git-url")});
    Invocation checked = invocation;
    checked.operands.clear();
    check(Changes(checked, draft.revision()));

    const bool is_preview = invocation.settings.flag("preview");
    for (const std::string& file : draft.revision().changed) tell((is_preview ? "would push " : "pushing ") + file);
    if (!is_preview) draft.push();
    const forge::Opened opened = draft.open();
    const Value result = is_preview ? Dict{{"files", draft.revision().changed}, {"requests", requests}}
                                    : Dict{{"url", opened.url}, {"outcome", opened.is_new ? "created" : "updated"}};
    if (invocation.settings.flag("json")) {
        print_json(result);
    } else {
        print(is_preview ? upload_text(result)
                         : "pull request " + result["outcome"].as_text() + ": " + opened.url + "\n");
    }
    return ExitStatus::done;
}

}  // namespace

CommandSpec new_pr_command() {
    return {"new-pr",
            "[FILE...]",
            "Check changed files and open a pull request with them",
            "Run it in a checkout of the repository. Without FILEs it takes all that differs from the target branch,\n"
            "and new recipes, patches, rules and easyblocks. Your branches, index and files stay as they are.\n\n"
            "  blocksmith new-pr recipes/hello-1.1.toml --repo site/recipes --preview",
            {{"pr-title", "TEXT", "The title; by default it names the files"},
             {"pr-descr", "TEXT", "The description"},
             {"pr-commit-msg", "TEXT", "The commit's message; by default the title"},
             {"pr-branch-name", "NAME", "The branch to push; if it exists, it gets a further commit"},
             {"pr-target-branch", "NAME", "The branch to merge into; by default the repository's main one"},
             {"remote", "NAME-OR-URL", "Where to push: the repository or your fork; by default origin"}},
            run_new_pr,
            "preview,repo,forge,github-api-url,gitlab-api-url,git-url"};
}

}  // namespace blocksmith::cli
