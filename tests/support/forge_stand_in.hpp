#pragma once

#include "support/http_server.hpp"

#include <blocksmith/value.hpp>

#include <mutex>
#include <optional>

namespace blocksmith::testing {

/// A stand-in for GitHub, under /api/v3, and GitLab, under /api/v4, on a loopback port. It follows their REST
/// documentation for what we use: authentication, paging, size limits, and who may edit what. It has one repository,
/// site/recipes. The token "token-of-NAME" belongs to the account NAME; "token-of-app" has no account and no gists.
class ForgeStandIn {
public:
    struct Comment {
        std::string author;
        std::string body;
    };
    struct Attachment {
        std::string author;
        std::string title;
        Dict files;  ///< none once it is deleted
    };
    struct State {
        std::string repository;         ///< the path of a bare git repository
        std::map<int, Strings> pulls;   ///< head and base commit
        std::vector<Comment> comments;  ///< the id is the place, from 1; so too for the next
        std::vector<Attachment> attachments;
        List proposals;
        /// May answer a request instead; `serve` carries it out.
        std::function<HttpResponse(const HttpRequest&, const std::function<HttpResponse()>& serve)> fault;
    };

    ForgeStandIn();

    /// `forge` is github or gitlab.
    std::string api_url(const std::string& forge) const;
    State state() const;
    void edit(const std::function<void(State&)>& change);
    std::vector<HttpRequest> requests() const { return server_.requests(); }
    /// How many were not GET.
    std::size_t writes() const;

private:
    mutable std::mutex mutex_;
    State state_;
    HttpServer server_;
};

}  // namespace blocksmith::testing
