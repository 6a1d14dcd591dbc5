#include "cli/reports/reporting.hpp"

#include "cli/call/changes.hpp"
#include "cli/terminal/output.hpp"
#include "forge/comments.hpp"
#include "report/escaping.hpp"
#include "report/formats.hpp"
#include "system/digest.hpp"
#include "system/files.hpp"

#include <blocksmith/json.hpp>

#include <algorithm>

namespace blocksmith::cli {
namespace {

std::vector<report::Change> changes_of(const Invocation& invocation) {
    std::vector<report::Change> changes;
    for (const Value& change : invocation.changes) {
        changes.push_back({change["repo"].as_text(), change["pr"].as_integer(), change["commit"].as_text(),
                           change["base"].as_text()});
    }
    return changes;
}

/// The settings, or else the pull request that was tested.
report::Change destination(const Settings& settings, const std::vector<report::Change>& tested) {
    report::Change place{settings.text("repo"), settings.count("pr")};
    for (const report::Change& change : tested) {
        const bool is_named = settings.origin("repo") != "default" && tested.size() == 1 && place.repo != change.repo;
        if (place.pr == 0 && change.pr > 0 && !is_named) place = change;
        if (place.repo.empty()) place.repo = change.repo;
    }
    if (place.pr == 0) throw Error::input("name the pull request for the report with --repo OWNER/NAME --pr NUMBER");
    return place;
}

std::string retry_command(const std::string& file, const report::Change& place, const Settings& settings) {
    std::string command = "blocksmith report upload " + shell_quote(file) + " --repo " + shell_quote(place.repo) +
                          " --pr " + std::to_string(place.pr);
    for (const std::string name : {"forge", "github-api-url", "gitlab-api-url"}) {
        if (settings.origin(name) != "default") command += " --" + name + " " + shell_quote(settings.text(name));
    }
    return Redactor().redact(command);
}

// In the home folder, which a login node shares with a compute node that is offline.
std::string keep(const report::Report& report, const Environment& environment) {
    std::string folder = value_of(environment, "XDG_STATE_HOME");
    if (folder.empty()) folder = join_path(value_of(environment, "HOME"), ".local/state");
    const std::string name = "report-" + sha256_of_text(to_json(to_value(report))).substr(0, 12) + ".json";
    std::string path = absolute_path(folder + "/blocksmith/" + name);
    if (catch_error([&] {
            make_directories(parent_path(path));
            report::write_report(report, path);
        })) {
        path = absolute_path(name);
        report::write_report(report, path);
    }
    return path;
}

std::string lines_of(const std::string& text) {
    std::string lines;
    for (const std::string& line : split(trim(text), '\n')) lines += "    " + report::printable(line) + "\n";
    return lines;
}

/// Each text under its path in the JSON, so that it can be read.
std::string fields_of(const Value& value, const std::string& path) {
    std::string text;
    if (value.is_dict()) {
        const std::string above = path.empty() ? "" : path + ".";
        for (const auto& [key, item] : value.as_dict()) text += fields_of(item, above + key);
    } else if (value.is_list()) {
        for (std::size_t index = 0; index < value.as_list().size(); ++index)
            text += fields_of(value.as_list()[index], path + "[" + std::to_string(index) + "]");
    } else {
        const std::string content = to_display(value);
        text = "  " + path +
               (contains(content, "\n") ? ":\n" + lines_of(content) : ": " + report::printable(content) + "\n");
    }
    return text;
}

}  // namespace

void prepare_report(const Invocation& invocation) {
    const Settings& settings = invocation.settings;
    for (const std::string& file : settings.list("report")) report::check_report_file(file);
    if (!settings.flag("upload-test-report")) {
        if (settings.flag("preview")) throw Error::input("--preview shows an upload, so it needs --upload-test-report");
        return;
    }
    connect(invocation, destination(settings, changes_of(invocation)).repo);
    require_token(invocation);
}

void name_builds(std::vector<report::Build>& builds, const plan::Plan& plan) {
    std::map<std::string_view, const resolve::Package*> packages;
    for (const plan::Node& node : plan.nodes) packages[node.module] = node.package.get();
    for (report::Build& build : builds) {
        const resolve::Package* package = packages[build.module];
        if (!package) continue;
        build.name = package->name;
        build.version = package->version;
    }
}

void complete_report(report::Report& report, const Invocation& invocation) {
    report.changes = changes_of(invocation);
    report::describe_run(report, invocation.settings, invocation.environment);
    report = report::redacted(report, redactor_of(invocation));
}

void deliver_report(const report::Report& report, const Invocation& invocation) {
    const Settings& settings = invocation.settings;
    std::string file;
    for (const std::string& each : settings.list("report")) {
        report::write_report(report, each);
        if (each.ends_with(".json")) file = absolute_path(each);
    }
    if (!settings.flag("upload-test-report")) return;
    const bool is_spare = file.empty();
    if (is_spare) file = keep(report, invocation.environment);
    tell(trim(upload_text(upload(report, file, invocation))));
    if (settings.flag("preview")) {
        tell("to send it: " + retry_command(file, destination(settings, report.changes), settings));
    } else if (is_spare) {
        remove_tree(file);
    }
}

Redactor redactor_of(const Invocation& invocation) {
    Redactor redactor(invocation.environment);
    for (const auto& [name, token] : invocation.tokens) redactor.add_secret(token);
    return redactor;
}

void require_token(const Invocation& invocation) {
    const std::string variable = forge::token_variable(invocation.settings);
    if (invocation.tokens.contains(variable) || invocation.settings.flag("preview")) return;
    throw Error::input("this needs a token in " + variable).with_suggestion("--preview shows what would be sent");
}

Value upload(const report::Report& report, const std::string& file, const Invocation& invocation) {
    const report::Change place = destination(invocation.settings, report.changes);
    if (!report.changes.empty() && std::none_of(report.changes.begin(), report.changes.end(), [&](const auto& change) {
            return change.repo == place.repo && (change.pr == place.pr || change.pr == 0);
        }))
        tell("warning: this report is about " + report::printable(report::words_for(report.changes.front())));
    List requests;
    const auto forge = connect(invocation, place.repo, &requests);
    require_token(invocation);
    forge::Upload result;
    if (auto error = catch_error([&] { result = forge::upload_report(*forge, place.pr, report); })) {
        error->message = "the report was not uploaded: " + error->message;
        if (!error->suggestion.empty()) error->context.push_back(error->suggestion);
        throw std::move(*error).with_suggestion("it is kept, and trying again posts nothing twice: " +
                                                retry_command(file, place, invocation.settings));
    }
    if (invocation.settings.flag("preview")) return Dict{{"requests", requests}};
    return Dict{{"outcome", to_text(result.outcome)}, {"url", result.url}, {"attachment", result.attachment_url}};
}

std::string upload_text(const Value& result) {
    if (result["requests"].is_none())
        return report::printable("comment " + result["outcome"].as_text() + ": " + result["url"].as_text()) + "\n";
    std::string text;
    for (const Value& request : result["requests"].items())
        text +=
            request["method"].as_text() + " " + request["url"].as_text() + "\n" + fields_of(request["body"], "") + "\n";
    return text + (text.empty() ? "nothing would be sent: the forge has it already\n" : "nothing was sent\n");
}

}  // namespace blocksmith::cli
