#pragma once

#include "system/environment.hpp"

#include <blocksmith/text.hpp>

namespace blocksmith::sources {

struct Request {
    std::string method;
    std::string url;  ///< http or https
    Strings headers;  ///< "Name: value"
    std::string body;
    std::size_t most_bytes = 1 << 20;  ///< of the answer
};

struct Response {
    int status = 0;         ///< 0 if there is no whole answer
    std::string fault;      ///< why not
    bool may_pass = false;  ///< without an answer: another request may get one, and this one may have arrived
    std::string redirect;   ///< a whole URL
    std::map<std::string, std::string> headers;  ///< names in lower case
    std::string body;

    /// Empty if it is missing.
    std::string header(const std::string& name) const;
    /// The header may give seconds or a date.
    std::optional<double> retry_after_seconds() const;
};

/// One exchange in memory, as for an API. It follows no redirect, and throws only on an interruption or without
/// libcurl. `environment` names proxies and certificates.
Response send_request(const Request& request, const Environment& environment);

}  // namespace blocksmith::sources
