#include "resolve/read_ahead.hpp"

#include <condition_variable>
#include <mutex>
#include <thread>
#include <unordered_map>
#include <utility>

namespace blocksmith::resolve {

struct ReadAhead::State {
    struct Slot {
        bool started = false;  ///< by either thread
        bool reading = false;
        std::optional<recipe::Recipe> recipe;
    };

    void work() {
        std::unique_lock lock(mutex);
        while (true) {
            changed.wait(lock, [&] { return stopping || !waiting.empty(); });
            if (stopping) return;
            // The latest first: a plan goes depth first.
            const std::string file = std::move(waiting.back());
            waiting.pop_back();
            Slot& slot = slots[file];
            if (slot.started) continue;
            slot.started = slot.reading = true;
            lock.unlock();
            std::optional<recipe::Recipe> recipe;
            // take() reads a bad file again, and so throws where it is expected.
            catch_error([&] { recipe = recipe::read_recipe(file, options); });
            lock.lock();
            slot.recipe = std::move(recipe);
            slot.reading = false;
            changed.notify_all();
        }
    }

    recipe::ReadOptions options;
    std::mutex mutex;
    std::condition_variable changed;
    std::unordered_map<std::string, Slot> slots;
    Strings waiting;
    bool stopping = false;
    std::thread thread;
};

ReadAhead::ReadAhead(recipe::ReadOptions options) : state_(std::make_unique<State>()) {
    state_->options = std::move(options);
}

ReadAhead::~ReadAhead() {
    std::unique_lock lock(state_->mutex);
    state_->stopping = true;
    lock.unlock();
    state_->changed.notify_all();
    if (state_->thread.joinable()) state_->thread.join();
}

void ReadAhead::announce(const std::string& file) {
    const std::lock_guard lock(state_->mutex);
    if (state_->stopping || state_->slots[file].started) return;
    state_->waiting.push_back(file);
    state_->changed.notify_all();
    if (state_->thread.joinable()) return;
    // Under a limit on processes there may be no second thread; take() then does all the reading.
    state_->stopping = catch_error([&] { state_->thread = std::thread(&State::work, state_.get()); }).has_value();
}

recipe::Recipe ReadAhead::take(const std::string& file) {
    std::unique_lock lock(state_->mutex);
    State::Slot& slot = state_->slots[file];
    state_->changed.wait(lock, [&] { return !slot.reading; });
    slot.started = true;
    std::optional<recipe::Recipe> recipe = std::exchange(slot.recipe, std::nullopt);
    lock.unlock();
    return recipe ? std::move(*recipe) : recipe::read_recipe(file, state_->options);
}

}  // namespace blocksmith::resolve
