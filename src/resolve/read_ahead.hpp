#pragma once

#include "recipe/recipe.hpp"

namespace blocksmith::resolve {

/// Reads recipes on a second thread before they are asked for. Reading is half the time of a plan; the other half is
/// serial, so more threads would gain nothing. The thread starts with the first announcement.
class ReadAhead {
public:
    explicit ReadAhead(recipe::ReadOptions options);
    ~ReadAhead();

    void announce(const std::string& file);
    /// As read_recipe(), announced or not.
    recipe::Recipe take(const std::string& file);

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace blocksmith::resolve
