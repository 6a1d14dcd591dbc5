#include <blocksmith/text.hpp>

// Alone in a file, so that only this one is compiled again for another checkout.

namespace blocksmith::testing {

std::string source_path(std::string_view relative) {
    return join_path(SOURCE_ROOT, relative);
}
std::string build_path(std::string_view relative) {
    return join_path(BUILD_ROOT, relative);
}

std::string test_name_prefix(std::string_view file) {
    const std::string_view below = file.substr(file.rfind("tests/") + std::string_view("tests/").size());
    return std::string(below.substr(0, below.rfind('/'))) + ": ";
}

}  // namespace blocksmith::testing
