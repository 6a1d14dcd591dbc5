#include "sources/download.hpp"

#include "sources/libcurl.hpp"
#include "system/clock.hpp"
#include "system/files.hpp"
#include "system/pattern.hpp"
#include "system/secrets.hpp"
#include "system/signals.hpp"

#include <algorithm>
#include <utility>

#include <fcntl.h>
#include <unistd.h>

namespace blocksmith::sources {
namespace {

/// How one request ended.
struct Reply {
    enum class Kind { complete, redirect, cannot_resume, passing_fault, lasting_fault };
    Kind kind = Kind::complete;
    std::string detail;  ///< the cause, or the next URL
    double retry_after_seconds = 0;
};

// A name that does not resolve or a host that does not answer stays so: compute nodes often have no network at all.
Reply::Kind reply_kind(CURLcode code) {
    switch (code) {
        case CURLE_SSL_CONNECT_ERROR:  // a bad certificate has a code of its own
        case CURLE_PARTIAL_FILE:
        case CURLE_RECV_ERROR:
        case CURLE_SEND_ERROR:
        case CURLE_GOT_NOTHING:
        case CURLE_HTTP2:
        case CURLE_HTTP2_STREAM: return Reply::Kind::passing_fault;
        case CURLE_RANGE_ERROR:
        case CURLE_BAD_DOWNLOAD_RESUME:
        case CURLE_FTP_COULDNT_USE_REST: return Reply::Kind::cannot_resume;
        default: return Reply::Kind::lasting_fault;
    }
}

Reply::Kind kind_of_status(long status) {
    if (status == 416) return Reply::Kind::cannot_resume;
    return status_may_pass(status) ? Reply::Kind::passing_fault : Reply::Kind::lasting_fault;
}

/// What belongs to one request.
struct Exchange {
    bool is_http = false;  ///< also for an ftp URL, if an HTTP proxy answers
    bool has_header = false;
    std::uint64_t offset = 0;
    bool has_body = false;
    bool stalled = false;
    std::string version;
    double retry_after = 0;
    std::optional<Error> error;
    Deadline stall = Deadline::never();
};

/// The requests for one file, through libcurl. They share cookies and connections.
class Transfer {
public:
    Transfer(std::string path, const DownloadOptions& options) : options_(options), path_(std::move(path)) {
        handle_.set(CURLOPT_COOKIEFILE, "");
        handle_.set(CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
        handle_.set(CURLOPT_BUFFERSIZE, 1L << 18);
        handle_.set(CURLOPT_CONNECTTIMEOUT_MS, static_cast<long>(options_.connect_seconds * 1000));
        handle_.set(CURLOPT_WRITEFUNCTION, &on_bytes<&Transfer::take_body>);
        handle_.set(CURLOPT_HEADERFUNCTION, &on_bytes<&Transfer::take_header>);
        handle_.set(CURLOPT_XFERINFOFUNCTION, &on_progress);
        for (const CURLoption data : {CURLOPT_WRITEDATA, CURLOPT_HEADERDATA, CURLOPT_XFERINFODATA})
            handle_.set(data, this);
        handle_.set(CURLOPT_SSL_VERIFYPEER, options_.insecure ? 0L : 1L);
        handle_.set(CURLOPT_SSL_VERIFYHOST, options_.insecure ? 0L : 2L);
    }

    /// One request for what the file still lacks. It follows no redirect.
    Reply request(const std::string& url, const Strings& headers) {
        exchange_ = {.is_http = to_lower(url).starts_with("http"), .offset = size_};
        exchange_.stall = Deadline::in(options_.stall_seconds);
        // The first URL is the one that the user knows.
        if (shown_url_.empty()) shown_url_ = Redactor(options_.environment).redact(url);

        Strings lines = headers;
        // Without this header a server may compress the file once more.
        const auto names_encoding = [](const std::string& line) {
            return to_lower(line).starts_with("accept-encoding:");
        };
        if (std::ranges::none_of(lines, names_encoding)) lines.emplace_back("Accept-Encoding: identity");
        if (size_ > 0 && !version_.empty()) lines.push_back("If-Range: " + version_);
        const std::string range = std::to_string(size_) + "-";

        handle_.set(CURLOPT_RANGE, size_ > 0 ? range.c_str() : nullptr);
        const CURLcode code = handle_.perform(replace_all(url, " ", "%20"), lines);
        if (exchange_.error) throw Error(*exchange_.error);
        return reply_to(code);
    }

    std::uint64_t size() const { return size_; }

    void start_over() {
        if (ftruncate(file_.get(), 0) != 0) throw Error::from_errno("write " + path_, errno);
        size_ = exchange_.offset = 0;
    }

private:
    long status() const { return handle_.get(CURLINFO_RESPONSE_CODE); }

    void take_header(std::string_view line) {
        if (!std::exchange(exchange_.has_header, true) && line.starts_with("HTTP/")) exchange_.is_http = true;
        const std::size_t colon = line.find(':');
        const std::string name = to_lower(line.substr(0, colon));
        const std::string_view value = trim(line.substr(colon + 1));
        if (name == "retry-after") exchange_.retry_after = static_cast<double>(parse_integer(value).value_or(0));
        if ((name == "etag" && !value.starts_with("W/")) || (name == "last-modified" && exchange_.version.empty())) {
            exchange_.version = value;
        }
    }

    void take_body(std::string_view bytes) {
        if (exchange_.is_http && status() / 100 != 2) return;
        if (!exchange_.has_body) {
            if (exchange_.is_http && status() != 206) start_over();
            version_ = exchange_.version;
            exchange_.has_body = true;
        }
        write_all(file_.get(), bytes, path_);
        size_ += bytes.size();
    }

    void report(curl_off_t expected) {
        if (!options_.progress) return;
        options_.progress({shown_url_, size_, expected > 0 ? exchange_.offset + expected : 0});
        next_report_ = Deadline::in(0.2);
    }

    // No exception may pass through libcurl.
    template <void (Transfer::*Take)(std::string_view)>
    static std::size_t on_bytes(char* bytes, std::size_t /*one*/, std::size_t count, void* self) {
        Transfer& transfer = *static_cast<Transfer*>(self);
        transfer.exchange_.error = catch_error([&] { (transfer.*Take)({bytes, count}); });
        transfer.exchange_.stall = Deadline::in(transfer.options_.stall_seconds);
        return transfer.exchange_.error ? 0 : count;
    }

    static int on_progress(void* self, curl_off_t expected, curl_off_t, curl_off_t, curl_off_t) {
        Transfer& transfer = *static_cast<Transfer*>(self);
        Exchange& exchange = transfer.exchange_;
        if (!exchange.error && exchange.has_body && transfer.next_report_.has_passed()) {
            exchange.error = catch_error([&] { transfer.report(expected); });
        }
        exchange.stalled = exchange.stall.has_passed();
        return exchange.error || exchange.stalled || interruption() != 0 ? 1 : 0;
    }

    Reply reply_to(CURLcode code) {
        if (exchange_.stalled) return {Reply::Kind::passing_fault, "the server stopped sending"};
        if (const long refusal = handle_.refusal_by_proxy())
            return {kind_of_status(refusal), "the proxy answered with HTTP status " + std::to_string(refusal)};
        const long answer = status();
        // In FTP, each reply from 400 to 499 asks the client to try again.
        if (!exchange_.is_http && code != CURLE_OK && answer / 100 == 4)
            return {Reply::Kind::passing_fault, "FTP reply " + std::to_string(answer)};
        if (exchange_.is_http && answer >= 300) {
            if (const char* next = handle_.get<const char*>(CURLINFO_REDIRECT_URL))
                return {Reply::Kind::redirect, next};
            return {kind_of_status(answer), "HTTP status " + std::to_string(answer), exchange_.retry_after};
        }
        if (code != CURLE_OK) return {reply_kind(code), handle_.cause(code)};
        if (exchange_.is_http && !exchange_.has_body) start_over();
        report(static_cast<curl_off_t>(size_ - exchange_.offset));
        return {};
    }

    const DownloadOptions& options_;
    std::string path_;
    Descriptor file_ = open_file(path_, O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW);
    std::uint64_t size_ = lseek(file_.get(), 0, SEEK_END);
    CurlHandle handle_{options_.environment};
    std::string shown_url_;
    std::string version_;  ///< the ETag or date of what the file holds
    Deadline next_report_ = Deadline::in(0);
    Exchange exchange_;
};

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
