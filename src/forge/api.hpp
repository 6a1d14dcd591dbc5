#pragma once

#include "sources/request.hpp"
#include "system/error.hpp"

#include <blocksmith/fields.hpp>

namespace blocksmith::forge {

/// A request that the forge refused or did not answer.
struct Refusal : Error {
    int code = 0;            ///< the HTTP status; 0 without an answer
    bool uncertain = false;  ///< it may have been carried out all the same
};

/// A request that a preview has not sent.
struct PreviewedRequest {
    std::string method;
    std::string url;
    Value body;
    BLOCKSMITH_FIELDS(method, url, body)
};
using Preview = std::vector<PreviewedRequest>;

struct ApiOptions {
    std::string url;  ///< "https://api.github.com"
    std::string token;
    Environment environment;  ///< for proxies and certificates
    std::function<void(const std::string&)> say;
    std::function<void(double seconds)> sleep;
    bool is_preview = false;        ///< no request that would change something is sent
    double patience_seconds = 900;  ///< for rate limits, in all
};

/// A forge's REST interface. It waits out rate limits, and repeats after a passing fault what is safe to repeat.
/// Credentials go to the server of `url` alone, whatever redirects and links say. Failures throw Refusal.
class Api {
public:
    Api(ApiOptions options, Strings headers, std::string credentials);

    /// `place` is a path below the API's URL, or a whole URL.
    std::string get_text(const std::string& place) { return exchange({"GET", url_of(place)}).body; }
    Value get(const std::string& place);
    /// The items of all pages, or of the first few.
    List get_all(const std::string& place, std::optional<int> first_pages = {});
    /// None in a preview.
    Value send(const std::string& method, const std::string& place, const Value& body);
    /// For work that looks whether something exists and creates it if not: a POST that may have been carried out is
    /// never just sent again, so all of `work` is.
    void settle(const std::function<void(bool is_repeat)>& work) const;

    Api without_token() const;
    const ApiOptions& options() const { return options_; }
    const Preview& preview() const { return preview_; }

private:
    std::string url_of(const std::string& place) const { return place.starts_with('/') ? options_.url + place : place; }
    sources::Response exchange(const sources::Request& request);
    sources::Response follow(sources::Request request) const;
    Value json_in(const sources::Response& response, const sources::Request& request) const;
    Refusal refusal(const sources::Request& request, const sources::Response& response, const std::string& cause) const;

    ApiOptions options_;
    Strings headers_;
    std::string credentials_;  ///< a header
    double waited_ = 0;
    Preview preview_;
};

/// For one part of a path or query.
std::string url_encoded(std::string_view text);

}  // namespace blocksmith::forge
