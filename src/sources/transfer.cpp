#include "sources/transfer.hpp"

#include "sources/libcurl.hpp"
#include "system/deadline.hpp"
#include "system/error.hpp"
#include "system/secrets.hpp"
#include "system/signals.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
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
    std::array<char, CURL_ERROR_SIZE> message{};
    std::unique_ptr<CURL, void (*)(CURL*)> handle{curl().curl_easy_init(), curl().curl_easy_cleanup};
    std::string shown_url;
    std::string version;  ///< the ETag or date of what the file holds
    Deadline next_report = Deadline::in(0);
    Exchange exchange;

    template <class Setting>
    void set(CURLoption option, Setting setting) const {
        curl().set(handle.get(), option, setting);
    }

    long status() const {
        long code = 0;
        curl().get(handle.get(), CURLINFO_RESPONSE_CODE, &code);
        return code;
    }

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
        set(CURLOPT_NOSIGNAL, 1L);
        set(CURLOPT_ERRORBUFFER, message.data());
        set(CURLOPT_USERAGENT, "Blocksmith");
        set(CURLOPT_COOKIEFILE, "");
        set(CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
        set(CURLOPT_BUFFERSIZE, 1L << 18);
        set(CURLOPT_CONNECTTIMEOUT_MS, static_cast<long>(options.connect_seconds * 1000));
        set(CURLOPT_WRITEFUNCTION, &on_bytes<&State::take_body>);
        set(CURLOPT_HEADERFUNCTION, &on_bytes<&State::take_header>);
        set(CURLOPT_XFERINFOFUNCTION, &on_progress);
        for (const CURLoption data : {CURLOPT_WRITEDATA, CURLOPT_HEADERDATA, CURLOPT_XFERINFODATA}) set(data, this);
        set(CURLOPT_NOPROGRESS, 0L);
        set(CURLOPT_SSL_VERIFYPEER, options.insecure ? 0L : 1L);
        set(CURLOPT_SSL_VERIFYHOST, options.insecure ? 0L : 2L);
        trust_certificates(handle.get(), options.environment);
    }

    Reply reply_to(CURLcode code) {
        if (exchange.stalled) return {Reply::Kind::passing_fault, "the server stopped sending"};
        if (const long refusal = refusal_by_proxy(handle.get()))
            return {kind_of_status(refusal), "the proxy answered with HTTP status " + std::to_string(refusal)};
        const long answer = status();
        // In FTP, each reply from 400 to 499 asks the client to try again.
        if (!exchange.is_http && code != CURLE_OK && answer / 100 == 4)
            return {Reply::Kind::passing_fault, "FTP reply " + std::to_string(answer)};
        if (exchange.is_http && answer >= 300) {
            const char* next = nullptr;
            curl().get(handle.get(), CURLINFO_REDIRECT_URL, &next);
            if (next) return {Reply::Kind::redirect, next};
            return {kind_of_status(answer), "HTTP status " + std::to_string(answer), exchange.retry_after};
        }
        if (code != CURLE_OK) return {reply_kind(code), message[0] ? message.data() : curl().curl_easy_strerror(code)};
        if (exchange.is_http && !exchange.has_body) start_over();
        report(static_cast<curl_off_t>(size - exchange.offset));
        return {};
    }
};

Transfer::Transfer(const std::string& path, const DownloadOptions& options) : state_(new State{options, path}) {
    if (!state_->handle) throw Error::failure("cannot set up libcurl");
    state_->configure();
}

Transfer::~Transfer() = default;

Reply Transfer::request(const std::string& url, const Strings& headers) {
    State& state = *state_;
    const std::string scheme = to_lower(url.substr(0, url.find(':')));
    state.exchange = {.is_http = scheme.starts_with("http"), .offset = state.size};
    state.exchange.stall = Deadline::in(state.options.stall_seconds);
    // The first URL is the one that the user knows.
    if (state.shown_url.empty()) state.shown_url = Redactor(state.options.environment).redact(url);

    Strings lines = headers;
    // Without this header a server may compress the file once more.
    const auto names_encoding = [](const std::string& line) { return to_lower(line).starts_with("accept-encoding:"); };
    if (std::none_of(lines.begin(), lines.end(), names_encoding)) lines.emplace_back("Accept-Encoding: identity");
    if (state.size > 0 && !state.version.empty()) lines.push_back("If-Range: " + state.version);
    const HeaderList list = header_list(lines);
    const std::string range = std::to_string(state.size) + "-";

    state.set(CURLOPT_URL, replace_all(url, " ", "%20").c_str());
    state.set(CURLOPT_HTTPHEADER, list.get());
    state.set(CURLOPT_RANGE, state.size > 0 ? range.c_str() : nullptr);
    choose_proxy(state.handle.get(), scheme, state.options.environment);
    const CURLcode code = curl().curl_easy_perform(state.handle.get());
    throw_if_interrupted();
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
