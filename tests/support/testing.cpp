#include "support/testing.hpp"

namespace blocksmith::testing {

Error error_of(const std::function<void()>& work) {
    const std::optional<Error> error = catch_error(work);
    REQUIRE(error.has_value());
    return *error;
}

}  // namespace blocksmith::testing
