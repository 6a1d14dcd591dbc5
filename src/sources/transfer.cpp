#include "sources/transfer.hpp"

#include "sources/libcurl.hpp"
#include "system/deadline.hpp"
#include "system/error.hpp"
#include "system/secrets.hpp"
#include "system/signals.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

namespace blocksmith::sources {
namespace {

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

}  // namespace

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

struct Transfer::State {
    const DownloadOptions& options;
    std::string path;
    Descriptor file = open_file(path, O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW);
    std::uint64_t size = lseek(file.get(), 0, SEEK_END);
    CurlHandle handle{options.environment};
    std::string shown_url;
    std::string version;  ///< the ETag or date of what the file holds
    Deadline next_report = Deadline::in(0);
    Exchange exchange;

    long status() const { return handle.get(CURLINFO_RESPONSE_CODE); }

    void start_over() {
        if (ftruncate(file.get(), 0) != 0) throw Error::from_errno("write " + path, errno);
        size = exchange.offset = 0;
    }

    void take_header(std::string_view line) {
        if (!std::exchange(exchange.has_header, true) && line.starts_with("HTTP/")) exchange.is_http = true;
        const std::size_t colon = line.find(':');
        const std::string name = to_lower(line.substr(0, colon));
        const std::string_view value = trim(line.substr(colon + 1));
        if (name == "retry-after") exchange.retry_after = static_cast<double>(parse_integer(value).value_or(0));
        if ((name == "etag" && !value.starts_with("W/")) || (name == "last-modified" && exchange.version.empty())) {
            exchange.version = value;
        }
    }

    void take_body(std::string_view bytes) {
        if (exchange.is_http && status() / 100 != 2) return;
        if (!exchange.has_body) {
            if (exchange.is_http && status() != 206) start_over();
            version = exchange.version;
            exchange.has_body = true;
        }
        write_all(file.get(), bytes, path);
        size += bytes.size();
    }

    void report(curl_off_t expected) {
        if (!options.progress) return;
        options.progress({shown_url, size, expected > 0 ? exchange.offset + expected : 0});
        next_report = Deadline::in(0.2);
    }

    // No exception may pass through libcurl.
    template <void (State::*Take)(std::string_view)>
    static std::size_t on_bytes(char* bytes, std::size_t /*one*/, std::size_t count, void* self) {
        State& state = *static_cast<State*>(self);
        state.exchange.error = catch_error([&] { (state.*Take)({bytes, count}); });
        state.exchange.stall = Deadline::in(state.options.stall_seconds);
        return state.exchange.error ? 0 : count;
    }

    static int on_progress(void* self, curl_off_t expected, curl_off_t, curl_off_t, curl_off_t) {
        State& state = *static_cast<State*>(self);
        Exchange& exchange = state.exchange;
        if (!exchange.error && exchange.has_body && state.next_report.has_passed()) {
            exchange.error = catch_error([&] { state.report(expected); });
        }
        exchange.stalled = exchange.stall.has_passed();
        return exchange.error || exchange.stalled || interruption() != 0 ? 1 : 0;
    }

    void configure() {
        handle.set(CURLOPT_COOKIEFILE, "");
        handle.set(CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
        handle.set(CURLOPT_BUFFERSIZE, 1L << 18);
        handle.set(CURLOPT_CONNECTTIMEOUT_MS, static_cast<long>(options.connect_seconds * 1000));
        handle.set(CURLOPT_WRITEFUNCTION, &on_bytes<&State::take_body>);
        handle.set(CURLOPT_HEADERFUNCTION, &on_bytes<&State::take_header>);
        handle.set(CURLOPT_XFERINFOFUNCTION, &on_progress);
        for (const CURLoption data : {CURLOPT_WRITEDATA, CURLOPT_HEADERDATA, CURLOPT_XFERINFODATA})
            handle.set(data, this);
        handle.set(CURLOPT_SSL_VERIFYPEER, options.insecure ? 0L : 1L);
        handle.set(CURLOPT_SSL_VERIFYHOST, options.insecure ? 0L : 2L);
    }

    Reply reply_to(CURLcode code) {
        if (exchange.stalled) return {Reply::Kind::passing_fault, "the server stopped sending"};
        if (const long refusal = handle.refusal_by_proxy())
            return {kind_of_status(refusal), "the proxy answered with HTTP status " + std::to_string(refusal)};
        const long answer = status();
        // In FTP, each reply from 400 to 499 asks the client to try again.
        if (!exchange.is_http && code != CURLE_OK && answer / 100 == 4)
            return {Reply::Kind::passing_fault, "FTP reply " + std::to_string(answer)};
        if (exchange.is_http && answer >= 300) {
            if (const char* next = handle.get<const char*>(CURLINFO_REDIRECT_URL)) return {Reply::Kind::redirect, next};
            return {kind_of_status(answer), "HTTP status " + std::to_string(answer), exchange.retry_after};
        }
        if (code != CURLE_OK) return {reply_kind(code), handle.cause(code)};
        if (exchange.is_http && !exchange.has_body) start_over();
        report(static_cast<curl_off_t>(size - exchange.offset));
        return {};
    }
};

Transfer::Transfer(const std::string& path, const DownloadOptions& options) : state_(new State{options, path}) {
    state_->configure();
}

Transfer::~Transfer() = default;

Reply Transfer::request(const std::string& url, const Strings& headers) {
    State& state = *state_;
    state.exchange = {.is_http = to_lower(url).starts_with("http"), .offset = state.size};
    state.exchange.stall = Deadline::in(state.options.stall_seconds);
    // The first URL is the one that the user knows.
    if (state.shown_url.empty()) state.shown_url = Redactor(state.options.environment).redact(url);

    Strings lines = headers;
    // Without this header a server may compress the file once more.
    const auto names_encoding = [](const std::string& line) { return to_lower(line).starts_with("accept-encoding:"); };
    if (std::none_of(lines.begin(), lines.end(), names_encoding)) lines.emplace_back("Accept-Encoding: identity");
    if (state.size > 0 && !state.version.empty()) lines.push_back("If-Range: " + state.version);
    const std::string range = std::to_string(state.size) + "-";

    state.handle.set(CURLOPT_RANGE, state.size > 0 ? range.c_str() : nullptr);
    const CURLcode code = state.handle.perform(replace_all(url, " ", "%20"), lines);
    if (state.exchange.error) throw Error(*state.exchange.error);
    return state.reply_to(code);
}

std::uint64_t Transfer::size() const {
    return state_->size;
}

void Transfer::start_over() {
    state_->start_over();
}

}  // namespace blocksmith::sources
