#include "resolve/read_ahead.hpp"

#include "recipe/dependencies.hpp"
#include "system/lists.hpp"

#include <utility>

namespace blocksmith::resolve {

void ReadAhead::work() {
    std::unique_lock lock(mutex_);
    while (true) {
        changed_.wait(lock, [&] { return stopping_ || !waiting_.empty(); });
        if (stopping_) return;
        // The latest first: a plan goes depth first.
        const std::string file = std::move(waiting_.back());
        waiting_.pop_back();
        Slot& slot = slots_[file];
        if (slot.started) continue;
        slot.started = slot.reading = true;
        lock.unlock();
        std::optional<recipe::Recipe> recipe;
        recipe::Dependencies needed;
        // take() reads a bad file again, and so throws where it is expected.
        catch_error([&] {
            recipe = recipe::read_recipe(file, options_);
            needed = recipe::dependencies_of(recipe->parameters);
            append(needed, recipe::build_dependencies_of(recipe->parameters).front());
        });
        lock.lock();
        slot.recipe = std::move(recipe);
        slot.reading = false;
        changed_.notify_all();
        lock.unlock();
        for (const recipe::Dependency& each : needed) catch_error([&] { finder_.find(each.name, each.version); });
        lock.lock();
    }
}

ReadAhead::~ReadAhead() {
    std::unique_lock lock(mutex_);
    stopping_ = true;
    lock.unlock();
    changed_.notify_all();
    if (thread_.joinable()) thread_.join();
}

void ReadAhead::announce(const std::string& file) {
    const std::lock_guard lock(mutex_);
    if (stopping_ || slots_[file].started) return;
    waiting_.push_back(file);
    changed_.notify_all();
    if (thread_.joinable()) return;
    // Under a limit on processes there may be no second thread; take() then does all the reading.
    stopping_ = catch_error([&] { thread_ = std::thread(&ReadAhead::work, this); }).has_value();
}

recipe::Recipe ReadAhead::take(const std::string& file) {
    std::unique_lock lock(mutex_);
    Slot& slot = slots_[file];
    changed_.wait(lock, [&] { return !slot.reading; });
    slot.started = true;
    std::optional<recipe::Recipe> recipe = std::exchange(slot.recipe, std::nullopt);
    lock.unlock();
    return recipe ? std::move(*recipe) : recipe::read_recipe(file, options_);
}

}  // namespace blocksmith::resolve
