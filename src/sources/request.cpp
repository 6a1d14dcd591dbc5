#include "sources/request.hpp"

#include "sources/libcurl.hpp"
#include "system/error.hpp"
#include "system/signals.hpp"

#include <ctime>

namespace blocksmith::sources {
namespace {

constexpr long connect_seconds = 15;
constexpr long stall_seconds = 60;

struct Receiver {
    std::size_t most_bytes;
    Response response;
    bool is_too_large = false;
};

// No exception may pass through libcurl.
std::size_t on_body(char* bytes, std::size_t /*one*/, std::size_t count, void* data) {
    Receiver& receiver = *static_cast<Receiver*>(data);
    receiver.is_too_large = receiver.response.body.size() + count > receiver.most_bytes;
    return receiver.is_too_large || catch_error([&] { receiver.response.body.append(bytes, count); }) ? 0 : count;
}

std::size_t on_header(char* bytes, std::size_t /*one*/, std::size_t count, void* data) {
    auto& headers = static_cast<Receiver*>(data)->response.headers;
    const std::string_view line(bytes, count);
    const std::size_t colon = line.find(':');
    if (line.starts_with("HTTP/")) headers.clear();
    if (colon == std::string_view::npos) return count;
    return catch_error([&] { headers[to_lower(line.substr(0, colon))] = trim(line.substr(colon + 1)); }) ? 0 : count;
}

int on_progress(void* /*data*/, curl_off_t, curl_off_t, curl_off_t, curl_off_t) {
    return interruption() != 0 ? 1 : 0;
}

}  // namespace

std::string Response::header(const std::string& name) const {
    const auto found = headers.find(name);
    return found == headers.end() ? "" : found->second;
}

std::optional<double> Response::retry_after_seconds() const {
    const std::string text = header("retry-after");
    if (const auto seconds = parse_integer(text)) return static_cast<double>(*seconds);
    const std::time_t moment = text.empty() ? -1 : curl().curl_getdate(text.c_str(), nullptr);
    if (moment < 0) return std::nullopt;
    return std::difftime(moment, std::time(nullptr));
}

Response send_request(const Request& request, const Environment& environment) {
    const std::string scheme = to_lower(request.url.substr(0, request.url.find("://")));
    if (scheme != "http" && scheme != "https") return {.fault = "'" + request.url + "' is not an http or https URL"};
    Receiver receiver{request.most_bytes};
    CurlHandle handle(environment);
    handle.set(CURLOPT_CUSTOMREQUEST, request.method.c_str());
    if (!request.body.empty()) {
        handle.set(CURLOPT_POSTFIELDS, request.body.data());
        handle.set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body.size()));
    }
    handle.set(CURLOPT_CONNECTTIMEOUT, connect_seconds);
    handle.set(CURLOPT_LOW_SPEED_LIMIT, 1L);
    handle.set(CURLOPT_LOW_SPEED_TIME, stall_seconds);
    handle.set(CURLOPT_WRITEFUNCTION, &on_body);
    handle.set(CURLOPT_HEADERFUNCTION, &on_header);
    handle.set(CURLOPT_XFERINFOFUNCTION, &on_progress);
    for (const CURLoption data : {CURLOPT_WRITEDATA, CURLOPT_HEADERDATA}) handle.set(data, &receiver);

    const CURLcode code = handle.perform(request.url, request.headers);
    if (receiver.is_too_large) return {.fault = "the answer has over " + std::to_string(request.most_bytes) + " bytes"};
    if (code != CURLE_OK) {
        const long refusal = handle.refusal_by_proxy();
        const bool is_broken_off = code == CURLE_SSL_CONNECT_ERROR ||
                                   (handle.get(CURLINFO_REQUEST_SIZE) > 0 && code != CURLE_PEER_FAILED_VERIFICATION);
        return {.fault = handle.cause(code), .may_pass = refusal != 0 ? status_may_pass(refusal) : is_broken_off};
    }
    receiver.response.status = static_cast<int>(handle.get(CURLINFO_RESPONSE_CODE));
    if (const char* next = handle.get<const char*>(CURLINFO_REDIRECT_URL)) receiver.response.redirect = next;
    return std::move(receiver.response);
}

}  // namespace blocksmith::sources
