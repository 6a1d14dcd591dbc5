#include "forge/comments.hpp"

#include "report/escaping.hpp"
#include "report/formats.hpp"
#include "report/matrix.hpp"
#include "report/reader.hpp"
#include "system/digest.hpp"
#include "system/pattern.hpp"
#include "system/signals.hpp"

#include <blocksmith/encoding.hpp>
#include <blocksmith/json.hpp>

#include <fmt/core.h>

namespace blocksmith::forge {
namespace {

constexpr const char* json_file = "blocksmith-report.json";
constexpr const char* markdown_file = "blocksmith-report.md";
// Beyond this a gist's file can be read only by cloning it.
constexpr std::size_t max_attached_bytes = 10'000'000;

struct Marker {
    std::string host;
    std::string digest;  ///< of the report
    std::string attachment;
    std::string data;  ///< base64, if there is no attachment
    std::string time;  ///< of the report; may be empty

    std::string line() const {
        return fmt::format("<!-- blocksmith-report host={} digest={}{}{}{} -->\n\n", host, digest,
                           attachment.empty() ? "" : " attachment=" + attachment, data.empty() ? "" : " data=" + data,
                           time.empty() ? "" : " time=" + time);
    }
};

// Only at the very start, so that neither a quoted comment nor a line of a log counts.
std::optional<Marker> marker_in(const std::string& body) {
    static const Pattern marker(
        R"(\A<!-- blocksmith-report host=(\w+) digest=(\w+)(?: attachment=([\w-]+))?(?: data=([\w+/=]++))?)"
        R"((?: time=([\dTZ:-]+))?[^\n]*-->)");
    const auto match = marker.search(body);
    if (!match) return std::nullopt;
    return Marker{(*match)[1], (*match)[2], (*match)[3], (*match)[4], (*match)[5]};
}

std::string short_digest(std::string_view text) {
    return sha256_of_text(text).substr(0, 16);
}

/// Tests that passed or skipped themselves are most of a large report.
report::Report without_passed_names(report::Report report) {
    for (report::BuildResult& build : report.builds) {
        build.unnamed_passes += build.tests.passed();
        std::set<std::string> failed;
        for (const suites::FailedTest& test : build.tests.failed) failed.insert(test.test);
        const auto has_not_failed = [&](const std::string& test) { return !failed.contains(test); };
        for (suites::SuiteResult& suite : build.tests.suites) {
            suite.passed.clear();
            suite.seconds.clear();
            for (suites::RanOn& ran : suite.ran_on) std::erase_if(ran.tests, has_not_failed);
        }
        std::erase_if(build.tests.not_run, [](const suites::NotRun& item) { return !item.test.empty(); });
    }
    return report;
}

report::Report statuses_only(report::Report report) {
    for (report::BuildResult& build : report.builds)
        build = {.module = build.module, .status = build.status, .step = build.step};
    return report;
}

bool lacks_rights(const Refusal& refusal) {
    return refusal.code == 403 || refusal.code == 404 || refusal.code == 405;
}

class Uploader {
public:
    Uploader(Forge& forge, std::int64_t number, report::Report report)
        : forge_(forge), options_(forge.api().options()), number_(number), report_(std::move(report)) {}

    Upload run() {
        if (is_online()) user_ = find_user();
        report_.author = user_;
        marker_ = {short_digest(report::identity_of(report_.host)), short_digest(to_json(to_value(report_)))};
        marker_.time = report_.time;
        // Looked for first, so that a wrong pull request leaves no attachment behind.
        std::optional<Comment> comment = own_comment();
        const Marker earlier = comment ? marker_in(comment->body).value_or(Marker()) : Marker();
        if (earlier.digest == marker_.digest && !earlier.attachment.empty())
            return {UploadOutcome::unchanged, comment.value().url};

        if (!report_.time.empty() && report_.time < earlier.time) {
            options_.say(fmt::format(
                "warning: this report of {} is not uploaded, since the pull request has this host's report of {}; "
                "delete that comment to replace it",
                report_.time, earlier.time));
            return {UploadOutcome::unchanged, comment.value().url};
        }
        Upload upload{comment ? UploadOutcome::updated : UploadOutcome::created};
        upload.attachment = attach(earlier.attachment);
        const std::string body = comment_body(upload.attachment);
        if (comment && trim(comment->body) == trim(body)) return {UploadOutcome::unchanged, comment->url};
        forge_.api().settle([&](bool is_repeat) {
            if (is_repeat) comment = own_comment();
            upload.url = forge_.put_comment(number_, comment ? comment->id : "", body);
        });
        return upload;
    }

private:
    bool is_online() const { return !options_.token.empty(); }

    // The token of an app, such as GitHub Actions, has no account.
    std::string find_user() {
        try {
            return forge_.user();
        } catch (const Refusal& refusal) {
            if (!lacks_rights(refusal)) throw;
            is_app_ = refusal.code == 403;
            return "";
        }
    }

    std::optional<Comment> own_comment() {
        if (!is_online()) return std::nullopt;
        for (const Comment& comment : forge_.comments(number_)) {
            // Where the forge names no account, the host's marker has to do.
            const bool is_ours =
                comment.author.empty() || (user_.empty() ? comment.by_bot || !is_app_ : comment.author == user_);
            if (is_ours && marker_in(comment.body).value_or(Marker()).host == marker_.host) return comment;
        }
        return std::nullopt;
    }

    AttachedFiles files() {
        std::string json = to_json(to_value(report_));
        if (json.size() > max_attached_bytes) {
            options_.say("warning: the report is too large to name the tests that passed; it only counts them");
            json = to_json(to_value(without_passed_names(report_)));
        }
        std::string markdown = report::to_markdown(report_);
        if (markdown.size() > max_attached_bytes) markdown = report::to_short_markdown(report_, max_attached_bytes);
        return {{markdown_file, markdown}, {json_file, json}};
    }

    /// Left by an upload that failed before its comment.
    std::string orphan(const std::string& title) {
        try {
            for (const Attachment& each : is_online() ? forge_.attachments(user_) : std::vector<Attachment>()) {
                if (each.title == title) return each.id;
            }
        } catch (const Refusal& refusal) {
            if (!lacks_rights(refusal)) throw;
        }
        return "";
    }

    Attachment put_attachment(const std::string& known_id) {
        const std::string title = fmt::format("Blocksmith test report for {}, pull request {}, host {}", forge_.repo(),
                                              number_, marker_.host);
        const AttachedFiles contents = files();
        try {
            if (!known_id.empty()) return forge_.put_attachment(known_id, title, contents);
        } catch (const Refusal& refusal) {
            if (refusal.code != 404) throw;  // else its owner has deleted it
        }
        Attachment attachment;
        forge_.api().settle([&](bool) { attachment = forge_.put_attachment(orphan(title), title, contents); });
        return attachment;
    }

    /// Its URL; empty if there can be none.
    std::string attach(const std::string& known_id) {
        try {
            const Attachment attachment = put_attachment(known_id);
            marker_.attachment = options_.is_preview ? "ATTACHMENT-ID" : attachment.id;
            return options_.is_preview ? "ATTACHMENT-URL" : attachment.url;
        } catch (const Refusal& refusal) {
            if (!lacks_rights(refusal) && refusal.code != 413 && refusal.code != 422) throw;
            options_.say("warning: the full report cannot be attached, so the comment itself contains its data\n  " +
                         refusal.message);
            return "";
        }
    }

    /// Returns what a reader must know of it.
    std::string embed_data() {
        const std::size_t room = forge_.max_comment_bytes() * 2 / 3;
        marker_.data = to_base64(to_json(to_value(report_)));
        if (marker_.data.size() <= room) return "";
        marker_.data = to_base64(to_json(to_value(without_passed_names(report_))));
        std::string loss = "the names of the tests that passed are left out";
        if (marker_.data.size() > room) {
            marker_.data = to_base64(to_json(to_value(statuses_only(report_))));
            loss = "the matrix gets only the status of each build";
        }
        if (marker_.data.size() > room) {
            marker_.data.clear();
            loss = "it is missing from the matrix";
        }
        options_.say("warning: the report is too large for a comment, so " + loss);
        return " It is too large for a comment, so " + loss + ".";
    }

    std::string comment_body(const std::string& attachment_url) {
        const std::string ending = attachment_url.empty()
                                       ? "\nThe full report could not be attached." + embed_data() + "\n"
                                       : "\nSee " + attachment_url + " for a full test report.\n";
        const std::string head = marker_.line();
        return head + report::to_short_markdown(report_, forge_.max_comment_bytes() - head.size() - ending.size()) +
               ending;
    }

    Forge& forge_;
    const ApiOptions& options_;
    std::int64_t number_;
    report::Report report_;
    std::string user_;
    bool is_app_ = false;
    Marker marker_;
};

std::string json_of(Forge& forge, const Marker& marker) {
    if (!marker.attachment.empty()) return forge.read_attachment(marker.attachment, json_file);
    if (auto json = from_base64(marker.data); json && !json->empty()) return std::move(*json);
    throw Error::input("it has neither an attachment nor data");
}

}  // namespace

Upload upload_report(Forge& forge, std::int64_t number, report::Report report) {
    return Uploader(forge, number, std::move(report)).run();
}

Download download_reports(Forge& forge, std::int64_t number) {
    Download found;
    for (const Comment& comment : forge.comments(number)) {
        const auto marker = marker_in(comment.body);
        if (!marker) continue;
        std::string problem;
        try {
            found.reports.push_back(report::parse_report(json_of(forge, *marker), "comment " + comment.id));
            found.reports.back().author = comment.author;
            continue;
        } catch (const Refusal& refusal) {
            // A fault that passes is not to be waived.
            if (!lacks_rights(refusal)) throw;
            problem = refusal.message;
        } catch (const Error& error) {
            throw_if_interrupted();
            problem = error.message;
        }
        found.unreadable.push_back({Severity::error, "unreadable-report",
                                    report::printable("the report in comment " + comment.id + " by " + comment.author +
                                                      " cannot be read: " + problem)});
    }
    return found;
}

}  // namespace blocksmith::forge
