#include <blocksmith/text.hpp>

// Alone in a file, so that only this one is compiled again for another checkout.

namespace blocksmith::testing {

std::string source_path(std::string_view relative) {
    return join_path(SOURCE_ROOT, relative);
}
std::string build_path(std::string_view relative) {
    return join_path(BUILD_ROOT, relative);
}

}  // namespace blocksmith::testing
