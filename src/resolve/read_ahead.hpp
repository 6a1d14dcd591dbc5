#pragma once

#include "recipe/recipe.hpp"
#include "resolve/finder.hpp"

#include <condition_variable>
#include <mutex>
#include <thread>
#include <unordered_map>

namespace blocksmith::resolve {

/// Reads recipes on a second thread before they are asked for, and lists the directories of their dependencies. That is
/// half the time of a plan; the other half is serial, so more threads would gain nothing. The thread starts with the
/// first announcement.
class ReadAhead {
public:
    ReadAhead(recipe::ReadOptions options, const Finder& finder) : options_(std::move(options)), finder_(finder) {}
    ~ReadAhead();

    void announce(const std::string& file);
    /// As read_recipe(), announced or not.
    recipe::Recipe take(const std::string& file);

private:
    struct Slot {
        bool started = false;  ///< by either thread
        bool reading = false;
        std::optional<recipe::Recipe> recipe;
    };

    void work();

    recipe::ReadOptions options_;
    const Finder& finder_;
    std::mutex mutex_;
    std::condition_variable changed_;
    std::unordered_map<std::string, Slot> slots_;
    Strings waiting_;
    bool stopping_ = false;
    std::thread thread_;
};

}  // namespace blocksmith::resolve
