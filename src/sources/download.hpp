#pragma once

#include "system/environment.hpp"

#include <blocksmith/text.hpp>

#include <functional>

namespace blocksmith::sources {

struct HttpHeader {
    std::string url_pattern;  ///< a regular expression, searched for in each URL, also after a redirect
    std::string line;         ///< "Name: value"
};

/// Reads values of --http-header-fields-urlpat: `PATTERN::Name: value`, where a file may stand for any tail.
std::vector<HttpHeader> parse_http_headers(const Strings& specifications);

struct Progress {
    std::string_view url;        ///< without secrets
    std::uint64_t received = 0;  ///< bytes
    std::uint64_t total = 0;     ///< 0: unknown
};

struct DownloadOptions {
    Environment environment;  ///< for proxies, certificates and git
    std::vector<HttpHeader> headers;
    int attempts = 5;                ///< for each URL; only faults that may pass are tried again
    double first_pause_seconds = 1;  ///< doubles with each attempt
    double connect_seconds = 10;
    double stall_seconds = 60;
    bool insecure = false;                          ///< do not check certificates
    std::function<void(const Progress&)> progress;  ///< called about five times a second
};

/// Downloads an http, https, ftp, ftps or file URL into `path`, and continues after what the file holds already.
/// Returns the cause if the server or the network fails. Throws Error if we cannot write, or are interrupted.
std::optional<std::string> download(const std::string& url, const std::string& path, const DownloadOptions& options);

/// Recipes name Python packages as SERVER/packages/source/<letter>/<project>/<file>, but many files are only found
/// through the server's simple index. This is that page for such a URL, and nothing for any other.
std::optional<std::string> python_index_url(const std::string& url);

/// Where the index page says that the file is.
std::optional<std::string> find_in_python_index(std::string_view page, const std::string& index_url,
                                                const std::string& file);

}  // namespace blocksmith::sources
