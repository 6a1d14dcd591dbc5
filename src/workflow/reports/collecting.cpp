#include "workflow/reports/collecting.hpp"

#include "forge/comments.hpp"
#include "report/reader.hpp"
#include "system/files.hpp"
#include "workflow/recipes/revisions.hpp"

#include <oneapi/tbb/parallel_for.h>

#include <algorithm>

namespace blocksmith::workflow {

using report::Report;

Strings report_files(const Strings& places) {
    Strings files;
    for (const std::string& place : places) {
        const Strings found = is_directory(place) ? glob_paths(place, "*.json") : Strings{place};
        if (found.empty()) throw Error::input("there is no report, *.json, in this directory", {place});
        append(files, found);
    }
    return files;
}

std::vector<Report> read_reports(const Strings& files, const Invocation& invocation) {
    std::vector<Report> reports(files.size());
    std::vector<std::optional<Error>> errors(files.size());
    tbb::parallel_for(std::size_t{0}, files.size(), [&](std::size_t index) {
        errors[index] = catch_error([&] { reports[index] = report::read_report(files[index]); });
    });
    std::erase_if(errors, [](const std::optional<Error>& error) { return !error; });
    if (errors.empty()) return reports;
    for (std::size_t index = 0; index + 1 < errors.size(); ++index) invocation.tell(errors[index].value().render());
    throw Error(errors.back().value());
}

Collected collect_reports(const Strings& files, const Invocation& invocation) {
    const int number = invocation.settings[setting::pr];
    if (files.empty() && number == 0)
        throw Error::input("name report files, or a pull request with --repo OWNER/NAME --pr NUMBER");
    std::vector<Report> reports = read_reports(files, invocation);
    if (number == 0) return {std::move(reports)};
    const auto forge = connect(invocation);
    const std::size_t local = reports.size();
    forge::Download download = forge::download_reports(*forge, number);
    for (Finding& finding : download.unreadable) finding = with_waivers(finding, invocation.settings[setting::waive]);
    invocation.tell(download.unreadable);
    if (has_error(download.unreadable)) {
        throw Error::failure("the result would lack the hosts of these reports")
            .with_suggestion("have them uploaded again or their comments deleted, or add --waive=unreadable-report");
    }
    for (Report& each : download.reports) {
        // A file has no author until it is uploaded, and must not count as a second host.
        for (std::size_t index = 0; index < local; ++index) {
            Report& file = reports[index];
            if (file.author.empty() && report::identity_of(file.host) == report::identity_of(each.host))
                file.author = each.author;
        }
        reports.push_back(std::move(each));
    }
    if (reports.empty()) throw Error::failure("pull request " + std::to_string(number) + " has no test report yet");
    const bool names_commit = std::ranges::any_of(reports, [](const Report& each) { return !each.changes.empty(); });
    return {std::move(reports), names_commit ? forge->pull_request(number).commit : ""};
}

Collected collect_for_matrix(const Strings& files, const Invocation& invocation) {
    Collected all = collect_reports(files, invocation);
    // Only what failed is ever shown, and redacting the names of millions of passed tests would take long.
    const Redactor redactor = invocation.redactor();
    tbb::parallel_for(std::size_t{0}, all.reports.size(),
                      [&](std::size_t index) { report::redact_failures(all.reports[index], redactor); });
    return all;
}

}  // namespace blocksmith::workflow
