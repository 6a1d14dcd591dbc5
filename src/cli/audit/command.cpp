#include "cli/audit/command.hpp"

#include "cli/audit/printing.hpp"
#include "cli/commands/inventory.hpp"
#include "cli/terminal/output.hpp"
#include "system/clock.hpp"
#include "system/lists.hpp"
#include "system/wording.hpp"

#include <sys/utsname.h>

namespace blocksmith::cli {
namespace option {
constexpr OptionSpec advisories{"advisories", "PATH...", "A copy of OSV: a directory or a zip file, of JSON or YAML"};
constexpr OptionSpec set_aside{"set-aside", "FILE...", "The advisories that the site accepts, each with its reason"};
constexpr OptionSpec fail_unjudged{"fail-unjudged", nullptr,
                                   "Also exit with 1 if anything is not judged, except software of no ecosystem"};
}  // namespace option
namespace {

std::string this_architecture() {
    utsname system{};
    uname(&system);
    return system.machine;
}

bool fails(const audit::AuditedInstall& install, bool if_unjudged) {
    const auto could_be_judged = [](const audit::Unjudged& item) { return item.cause != audit::Cause::no_ecosystem; };
    return !install.findings.empty() || (if_unjudged && std::ranges::any_of(install.not_judged, could_be_judged));
}

ExitStatus run_audit(const Invocation& invocation, const Options& options) {
    if (!options.has(option::advisories))
        throw Error::input("audit needs --advisories PATH")
            .with_suggestion("give a copy of OSV, such as the all.zip of each ecosystem; nothing is downloaded");
    audit::Request request{.operands = invocation.operands,
                           .advisories = options.all(option::advisories),
                           .today = utc_now().substr(0, 10),
                           .read = recipe::local_read_options(this_architecture())};
    for (const std::string& file : options.all(option::set_aside))
        append(request.exemptions, audit::read_exemptions(file));
    const audit::Audit result = audit::audit_tree(take_inventory(invocation), invocation.settings, request);

    invocation.settings[setting::json] ? print_json(encode(result)) : print_audit(result, !request.operands.empty());
    for (const std::string& note : result.notes) tell("note: " + note);
    if (!result.unreadable.empty()) {
        Error error = Error::input("the audit is incomplete: " + counted(result.unreadable.size(), "file") +
                                   " of advisories could not be read");
        error.context = abridged(result.unreadable, 10);
        tell(error.render());
        return ExitStatus::bad_input;
    }
    const bool if_unjudged = options.has(option::fail_unjudged);
    return std::ranges::any_of(result.modules, [&](const auto& install) { return fails(install, if_unjudged); })
               ? ExitStatus::failed
               : ExitStatus::done;
}

}  // namespace

const CommandSpec audit_command{
    "audit",
    "[MODULE...]",
    "List the installs with known vulnerabilities, from an offline copy of OSV",
    "A MODULE is NAME/VERSION, NAME, or a pattern with *, and stands for what it loads too; by default, all of the\n"
    "prefix, EasyBuild's too. Python packages, crates, R packages and Go modules are judged; the rest is listed as\n"
    "not judged. The exit status is 1 if there is a finding, and 2 if an advisory cannot be read.\n\n"
    "  blocksmith audit --advisories osv --set-aside accepted.toml",
    {option::advisories, option::set_aside, option::fail_unjudged},
    run_audit,
    "prefix,installpath,installpath-software,installpath-modules"};

}  // namespace blocksmith::cli
