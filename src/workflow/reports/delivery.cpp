#include "workflow/reports/delivery.hpp"

#include "report/escaping.hpp"
#include "report/formats.hpp"
#include "system/digest.hpp"
#include "system/files.hpp"
#include "workflow/recipes/revisions.hpp"

#include <blocksmith/json.hpp>

#include <algorithm>

namespace blocksmith::workflow {
namespace {

/// The settings, or else the pull request that was tested.
report::Change destination(const Settings& settings, const std::vector<report::Change>& tested) {
    report::Change place{settings[setting::repo], settings[setting::pr]};
    for (const report::Change& change : tested) {
        const bool is_named = !settings.is_default(setting::repo) && tested.size() == 1 && place.repo != change.repo;
        if (place.pr == 0 && change.pr > 0 && !is_named) place = change;
        if (place.repo.empty()) place.repo = change.repo;
    }
    if (place.pr == 0) throw Error::input("name the pull request for the report with --repo OWNER/NAME --pr NUMBER");
    return place;
}

std::string retry_command(const std::string& file, const report::Change& place, const Settings& settings) {
    std::string command = "blocksmith report upload " + shell_quote(file) + " --repo " + shell_quote(place.repo) +
                          " --pr " + std::to_string(place.pr);
    for (const auto key : {setting::forge, setting::github_api_url, setting::gitlab_api_url}) {
        if (!settings.is_default(key)) command += " --" + key->name + " " + shell_quote(settings[key]);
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
        if (!contains(content, "\n")) return "  " + path + ": " + report::printable(content) + "\n";
        text = "  " + path + ":\n";
        for (const std::string& line : split(trim(content), '\n')) text += "    " + report::printable(line) + "\n";
    }
    return text;
}

}  // namespace

void prepare_report(const Invocation& invocation) {
    const Settings& settings = invocation.settings;
    for (const std::string& file : settings[setting::report]) report::check_report_file(file);
    if (!settings[setting::upload_test_report]) {
        if (settings[setting::preview])
            throw Error::input("--preview shows an upload, so it needs --upload-test-report");
        return;
    }
    connect(invocation, destination(settings, invocation.tested).repo);
    require_token(invocation);
}

void complete_report(report::Report& report, const Invocation& invocation) {
    report.changes = invocation.tested;
    report::describe_run(report, invocation.settings, invocation.environment);
    report = report::redacted(report, invocation.redactor());
}

void deliver_report(const report::Report& report, const Invocation& invocation) {
    const Settings& settings = invocation.settings;
    std::string file;
    for (const std::string& each : settings[setting::report]) {
        report::write_report(report, each);
        if (each.ends_with(".json")) file = absolute_path(each);
    }
    if (!settings[setting::upload_test_report]) return;
    const bool is_spare = file.empty();
    if (is_spare) file = keep(report, invocation.environment);
    invocation.tell(trim(upload_text(upload(report, file, invocation))));
    if (settings[setting::preview]) {
        invocation.tell("to send it: " + retry_command(file, destination(settings, report.changes), settings));
    } else if (is_spare) {
        remove_tree(file);
    }
}

void require_token(const Invocation& invocation) {
    const std::string variable = forge::token_variable(invocation.settings);
    if (invocation.tokens.contains(variable) || invocation.settings[setting::preview]) return;
    throw Error::input("this needs a token in " + variable).with_suggestion("--preview shows what would be sent");
}

UploadResult upload(const report::Report& report, const std::string& file, const Invocation& invocation) {
    const report::Change place = destination(invocation.settings, report.changes);
    if (!report.changes.empty() && std::ranges::none_of(report.changes, [&](const auto& change) {
            return change.repo == place.repo && (change.pr == place.pr || change.pr == 0);
        }))
        invocation.tell("warning: this report is about " +
                        report::printable(report::words_for(report.changes.front())));
    const auto forge = connect(invocation, place.repo);
    require_token(invocation);
    forge::Upload result;
    if (auto error = catch_error([&] { result = forge::upload_report(*forge, place.pr, report); })) {
        error->message = "the report was not uploaded: " + error->message;
        if (!error->suggestion.empty()) error->context.push_back(error->suggestion);
        throw std::move(*error).with_suggestion("it is kept, and trying again posts nothing twice: " +
                                                retry_command(file, place, invocation.settings));
    }
    if (invocation.settings[setting::preview]) return {.requests = forge->api().preview()};
    return {result};
}

std::string upload_text(const UploadResult& result) {
    if (!result.upload) return preview_text(result.requests.value());
    return report::printable("comment " + enum_name(result.upload->outcome) + ": " + result.upload->url) + "\n";
}

std::string preview_text(const forge::Preview& requests) {
    std::string text;
    for (const forge::PreviewedRequest& request : requests)
        text += request.method + " " + request.url + "\n" + fields_of(request.body, "") + "\n";
    return text + (text.empty() ? "nothing would be sent: the forge has it already\n" : "nothing was sent\n");
}

}  // namespace blocksmith::workflow
