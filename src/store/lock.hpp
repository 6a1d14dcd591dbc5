#pragma once

#include "system/files.hpp"

namespace blocksmith::store {

/// An fcntl lock: it holds across nodes, and dies with its process. It does not exclude other threads.
class Lock {
public:
    /// Nothing if another process holds it.
    static std::optional<Lock> try_take(const std::string& path);
    /// Calls `waiting` once, with the holder's host and process, if it has to wait.
    static Lock take(const std::string& path, const std::function<void(const std::string& holder)>& waiting);

    Lock(Lock&&) = default;
    ~Lock();

private:
    Lock(std::string path, Descriptor file) : path_(std::move(path)), file_(std::move(file)) {}

    std::string path_;
    Descriptor file_;
};

}  // namespace blocksmith::store
