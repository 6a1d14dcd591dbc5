#pragma once

#include "sources/download.hpp"
#include "system/files.hpp"

#include <memory>

namespace blocksmith::sources {

/// How one request ended.
struct Reply {
    enum class Kind {
        complete,
        redirect,
        cannot_resume,
        passing_fault,
        lasting_fault,
    };
    Kind kind = Kind::complete;
    std::string detail;  ///< the cause, or the next URL
    double retry_after_seconds = 0;
};

/// The requests for one file, through libcurl. They share cookies and connections.
class Transfer {
public:
    Transfer(const std::string& path, const DownloadOptions& options);
    ~Transfer();

    /// One request for what the file still lacks. It follows no redirect.
    Reply request(const std::string& url, const Strings& headers);
    std::uint64_t size() const;
    void start_over();

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace blocksmith::sources
