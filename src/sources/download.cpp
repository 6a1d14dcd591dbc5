#include "sources/download.hpp"

#include "sources/transfer.hpp"
#include "system/pattern.hpp"
#include "system/secrets.hpp"
#include "system/signals.hpp"

#include <algorithm>

namespace blocksmith::sources {
namespace {

constexpr int most_redirects = 20;
constexpr double longest_pause_seconds = 120;

bool is_remote(std::string_view url) {
    static const Pattern scheme(R"((?i)\A(https?|ftps?)://)");
    return scheme.found_in(url);
}

std::string_view origin_of(std::string_view url) {
    return url.substr(0, url.find('/', url.find("://") + 3));
}

// Headers are often credentials, so a redirect takes them to another server only if the pattern names that too.
Strings headers_for(const std::string& url, const std::string& first_url, const DownloadOptions& options) {
    Strings lines;
    for (const HttpHeader& header : options.headers) {
        const Pattern pattern(header.url_pattern);
        if (pattern.found_in(url) || (origin_of(url) == origin_of(first_url) && pattern.found_in(first_url))) {
            lines.push_back(header.line);
        }
    }
    return lines;
}

Reply follow_redirects(Transfer& transfer, const std::string& first_url, const DownloadOptions& options) {
    std::string url = first_url;
    for (int count = 0; count <= most_redirects; ++count) {
        Reply reply = transfer.request(url, headers_for(url, first_url, options));
        if (reply.kind != Reply::Kind::redirect) {
            if (url != first_url) reply.detail += " from " + url.substr(0, url.find('?'));
            return reply;
        }
        url = reply.detail;
        if (!is_remote(url)) return {Reply::Kind::lasting_fault, "refused a redirect to " + url};
    }
    return {Reply::Kind::lasting_fault, "too many redirects"};
}

}  // namespace

std::optional<std::string> download(const std::string& url, const std::string& path, const DownloadOptions& options) {
    if (!is_remote(url) && !url.starts_with("file://")) return "not an http, https, ftp, ftps or file URL";
    Transfer transfer(path, options);
    std::uint64_t furthest = transfer.size();
    double pause = options.first_pause_seconds;
    for (int failures = 0;;) {
        Reply reply = follow_redirects(transfer, url, options);
        if (reply.kind == Reply::Kind::cannot_resume && transfer.size() > 0) {
            transfer.start_over();
            reply = follow_redirects(transfer, url, options);
        }
        if (reply.kind == Reply::Kind::complete) return std::nullopt;
        // A large file on a poor line gets there in the end, as long as each attempt gains something.
        if (transfer.size() > furthest) {
            furthest = transfer.size();
            failures = 0;
            pause = options.first_pause_seconds;
        }
        if (++failures >= options.attempts || reply.kind != Reply::Kind::passing_fault) {
            if (failures > 1) reply.detail += " (" + std::to_string(failures) + " attempts)";
            return Redactor(options.environment).redact(reply.detail);
        }
        sleep_interruptibly(std::min(std::max(pause, reply.retry_after_seconds), longest_pause_seconds));
        pause *= 2;
    }
}

}  // namespace blocksmith::sources
