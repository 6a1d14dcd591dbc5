#pragma once

#include "store/permissions.hpp"
#include "system/files.hpp"

namespace blocksmith::store {

/// Lets the owner write to a read-only folder for a while.
class Writable {
public:
    explicit Writable(const std::string& folder) : folder_(real_path(folder)), mode_(own_status_of(folder_).st_mode) {
        is_opened_ = S_ISDIR(mode_) && (mode_ & S_IWUSR) == 0 && chmod(folder_.c_str(), mode_ | S_IWUSR) == 0;
    }
    Writable(const Writable&) = delete;
    Writable& operator=(const Writable&) = delete;
    ~Writable() {
        if (is_opened_) chmod(folder_.c_str(), mode_);
    }

private:
    std::string folder_;
    mode_t mode_;
    bool is_opened_ = false;
};

}  // namespace blocksmith::store
