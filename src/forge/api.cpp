#include "forge/api.hpp"

#include "report/escaping.hpp"
#include "report/reader.hpp"
#include "system/pattern.hpp"

#include <blocksmith/json.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <ctime>

namespace blocksmith::forge {
namespace {

using sources::Request;
using sources::Response;

constexpr int most_attempts = 4;
constexpr int most_redirects = 5;
constexpr int most_pages = 200;

std::string origin_of(std::string_view url) {
    return to_lower(url.substr(0, url.find_first_of("/?#", url.find("://") + 3)));
}

/// GitHub's header, or GitLab's.
std::string rate_header(const Response& response, const std::string& name) {
    const std::string github = response.header("x-ratelimit-" + name);
    return github.empty() ? response.header("ratelimit-" + name) : github;
}

/// How long a rate limit asks us to wait; nothing if this answer is none.
std::optional<double> limit_pause(const Response& response, int earlier_limits) {
    if (response.status != 403 && response.status != 429) return std::nullopt;
    if (const auto seconds = response.retry_after_seconds()) return std::max(*seconds, 1.0);
    if (const auto reset = parse_integer(rate_header(response, "reset"));
        reset && rate_header(response, "remaining") == "0")
        return std::max(static_cast<double>(*reset) - static_cast<double>(std::time(nullptr)), 0.0) + 1;
    if (response.status == 403 && !contains(to_lower(response.body), "rate limit")) return std::nullopt;
    return 60.0 * (1 << std::min(earlier_limits, 10));
}

bool may_pass(const Response& response) {
    return response.status == 0 ? response.may_pass : response.status >= 500 && response.status != 501;
}

/// Either forge may put text, a list or a table into any of these.
struct ErrorAnswer {
    Value message, error, errors;
    BLOCKSMITH_FIELDS(message, error, errors)
};

std::string cause_of(const Response& response) {
    if (response.status == 0) return response.fault;
    std::string message = response.body;
    catch_error([&] {
        const Value body = parse_json(response.body);
        const ErrorAnswer answer = body.is_dict() ? decode<ErrorAnswer>(body) : ErrorAnswer();
        Strings parts;
        for (const Value& part : {answer.message, answer.error, answer.errors}) {
            if (part.truthy()) parts.push_back(to_display(part));
        }
        message = join(parts, " ");
    });
    return fmt::format("HTTP status {}{}{}", response.status, trim(message).empty() ? "" : ": ", trim(message));
}

std::string next_page(const Response& response) {
    static const Pattern next(R"(<([^>]+)>\s*;\s*rel="next")");
    const auto match = next.search(response.header("link"));
    return match ? (*match)[1] : "";
}

}  // namespace

Api::Api(ApiOptions options, Strings headers, std::string credentials)
    : options_(std::move(options)), headers_(std::move(headers)), credentials_(std::move(credentials)) {
    while (options_.url.ends_with('/')) options_.url.pop_back();
    if (!options_.url.starts_with("https://") && !options_.url.starts_with("http://"))
        throw Error::input("the forge's API needs an https or http URL, not '" + Redactor().redact(options_.url) + "'");
    if (report::printable(options_.token) != options_.token)
        throw Error::input("the forge's token contains a line break or another control character");
}

Refusal Api::refusal(const Request& request, const Response& response, const std::string& cause) const {
    Redactor redactor(options_.environment);
    redactor.add_secret(options_.token);
    Refusal error;
    error.message = report::shortened(
        redactor.redact(request.method + " " + request.url.substr(0, request.url.find('?')) + " failed: " + cause),
        700);
    error.code = response.status;
    error.uncertain = request.method == "POST" && may_pass(response);
    if (response.status == 401) error.suggestion = "the token is missing, wrong or expired";
    return error;
}

Response Api::follow(Request request) const {
    const auto is_ours = [&](const std::string& url) { return origin_of(url) == origin_of(options_.url); };
    request.most_bytes = 2 * report::max_report_bytes;
    for (int count = 0; count <= most_redirects; ++count) {
        request.headers = headers_;
        if (!request.body.empty()) request.headers.emplace_back("Content-Type: application/json");
        if (is_ours(request.url) && !options_.token.empty()) request.headers.push_back(credentials_);
        Response response = sources::send_request(request, options_.environment);
        if (response.redirect.empty()) return response;
        if (request.method != "GET" && (!is_ours(response.redirect) || response.status == 303))
            throw refusal(request, response, "it was redirected to " + response.redirect + ", which is not followed");
        request.url = response.redirect;
    }
    throw refusal(request, {}, "too many redirects");
}

Response Api::exchange(const Request& request) {
    for (int faults = 0, limits = 0;;) {
        Response response = follow(request);
        if (response.status / 100 == 2) return response;
        if (const auto pause = limit_pause(response, limits)) {
            if (waited_ + *pause > options_.patience_seconds || ++limits > 10) {
                response.status = 429;  // so that nobody takes it for a lack of rights
                throw refusal(request, response, fmt::format("the forge's rate limit lasts {:.0f} s more", *pause));
            }
            options_.say(fmt::format("waiting {:.0f} s for the forge's rate limit", *pause));
            options_.sleep(*pause);
            waited_ += *pause;
        } else if (request.method != "POST" && may_pass(response) && ++faults < most_attempts) {
            options_.sleep(std::clamp(response.retry_after_seconds().value_or(0), 0.5 * (1 << faults), 120.0));
        } else {
            throw refusal(request, response, cause_of(response));
        }
    }
}

Value Api::json_in(const Response& response, const Request& request) const {
    try {
        return parse_json(response.body);
    } catch (const JsonError& error) {
        throw refusal(request, response, std::string("the answer is ") + error.what() + "; is this the API's URL?");
    }
}

Api Api::without_token() const {
    Api anonymous = *this;
    anonymous.options_.token.clear();
    return anonymous;
}

Value Api::get(const std::string& place) {
    const Request request{"GET", url_of(place)};
    return json_in(exchange(request), request);
}

List Api::get_all(const std::string& place, std::optional<int> first_pages) {
    const std::string first = url_of(place) + (contains(place, "?") ? "&" : "?") + "per_page=100";
    List items;
    Request request{"GET", first};
    for (int page = 0; !request.url.empty() && page != first_pages; ++page) {
        if (page == most_pages) throw refusal(request, {}, fmt::format("it has over {} pages", most_pages));
        const Response response = exchange(request);
        Value list = json_in(response, request);
        if (!list.is_list()) throw refusal(request, response, "the answer is not a list");
        for (Value& item : list.as_list()) items.push_back(std::move(item));
        // GitLab's link names its public address, which need not be the one that we reach it by.
        const std::string number = response.header("x-next-page");
        request.url = number.empty() ? next_page(response) : first + "&page=" + url_encoded(number);
    }
    return items;
}

Value Api::send(const std::string& method, const std::string& place, const Value& body) {
    if (options_.is_preview) {
        preview_.push_back({method, Redactor().redact(url_of(place)), body});
        return {};
    }
    const Request request{method, url_of(place), {}, to_json(body)};
    return json_in(exchange(request), request);
}

void Api::settle(const std::function<void(bool is_repeat)>& work) const {
    for (int attempt = 1;; ++attempt) {
        try {
            return work(attempt > 1);
        } catch (const Refusal& error) {
            if (!error.uncertain || attempt == most_attempts) throw;
            options_.say(error.message + "; checking whether it arrived");
            options_.sleep(0.5 * (1 << attempt));
        }
    }
}

std::string url_encoded(std::string_view text) {
    static const Pattern reserved("[^A-Za-z0-9._~-]");
    return reserved.replace_each(
        text, [](const Match& match) { return fmt::format("%{:02X}", static_cast<unsigned char>(match[0][0])); });
}

}  // namespace blocksmith::forge
