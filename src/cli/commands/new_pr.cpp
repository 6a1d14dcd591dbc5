#include "cli/commands/commands.hpp"
#include "forge/draft.hpp"
#include "workflow/recipes/checking.hpp"
#include "workflow/recipes/revisions.hpp"
#include "workflow/reports/delivery.hpp"

namespace blocksmith::cli {
namespace {

ExitStatus run_new_pr(const Invocation& invocation, const Options& options) {
    const auto forge = connect(invocation);
    require_token(invocation);
    forge::Draft draft(*forge, {.files = invocation.operands,
                                .title = options.text(option::pr_title),
                                .description = options.text(option::pr_descr),
                                .message = options.text(option::pr_commit_msg),
                                .branch = options.text(option::pr_branch_name),
                                .base_branch = options.text(option::pr_target_branch),
                                .remote = options.text(option::remote, "origin"),
                                .git_url = invocation.settings[setting::git_url]});
    const workflow::Checked checked = check_revision(invocation, draft.revision());
    invocation.tell(checked.findings);
    if (has_error(checked.findings)) throw Error::failure("no pull request was opened, because of the errors above");
    tell("recipes checked: " + std::to_string(checked.recipes));

    const bool is_preview = invocation.settings[setting::preview];
    for (const std::string& file : draft.revision().changed) tell((is_preview ? "would push " : "pushing ") + file);
    if (!is_preview) draft.push();
    const forge::Opened opened = draft.open();
    if (const forge::Preview& requests = forge->api().preview(); is_preview) {
        return answer(invocation, Dict{{"files", draft.revision().changed}, {"requests", encode(requests)}},
                      trim(workflow::preview_text(requests)));
    }
    const std::string outcome = opened.is_new ? "created" : "updated";
    return answer(invocation, Dict{{"url", opened.url}, {"outcome", outcome}},
                  "pull request " + outcome + ": " + opened.url);
}

}  // namespace

const CommandSpec new_pr_command{
    "new-pr",
    "[FILE...]",
    "Check changed files and open a pull request with them",
    "Run it in a checkout of the repository. Without FILEs it takes all that differs from the target branch,\n"
    "and new recipes, patches, rules and easyblocks. Your branches, index and files stay as they are.\n\n"
    "  blocksmith new-pr recipes/hello-1.1.toml --repo site/recipes --preview",
    {option::pr_title, option::pr_descr, option::pr_commit_msg, option::pr_branch_name, option::pr_target_branch,
     option::remote},
    run_new_pr,
    "preview,repo,forge,github-api-url,gitlab-api-url,git-url"};

}  // namespace blocksmith::cli
