#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace blocksmith::testing {

struct HttpRequest {
    std::string method;
    std::string target;                          ///< the path with its query; a whole URL if we act as a proxy
    std::map<std::string, std::string> headers;  ///< names in lower case
    std::string body;

    /// Empty if it is missing.
    std::string header(const std::string& name) const;
};

struct HttpResponse {
    int status = 200;
    std::string body;
    std::map<std::string, std::string> headers;
    std::size_t cut_after = std::string::npos;  ///< promise the whole body, but send only so many bytes
    bool stalls = false;                        ///< then keep the connection open and silent
};

/// An HTTP/1.1 server on a free loopback port. The handler runs on the server's thread, one request at a time,
/// so it must not use Catch2's assertions. What it throws becomes a 500.
class HttpServer {
public:
    using Handler = std::function<HttpResponse(const HttpRequest&)>;

    explicit HttpServer(Handler handler);
    ~HttpServer();

    /// "http://127.0.0.1:PORT" and then `path`.
    std::string url(const std::string& path = {}) const;
    /// All so far, in order.
    std::vector<HttpRequest> requests() const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

/// `content`, or the part that the request's Range header asks for.
HttpResponse serve_content(const HttpRequest& request, const std::string& content);

}  // namespace blocksmith::testing
