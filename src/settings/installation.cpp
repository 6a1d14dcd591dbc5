#include "settings/installation.hpp"

#include "system/files.hpp"

namespace blocksmith {

Installation Installation::of_this_program() {
    return Installation(parent_path(parent_path(real_path("/proc/self/exe"))));
}

const char* Installation::version() {
    return BLOCKSMITH_VERSION;
}

std::string Installation::program() const {
    return join_path(root_, "bin/blocksmith");
}
std::string Installation::plugins() const {
    return join_path(root_, "lib/blocksmith/plugins");
}
std::string Installation::data(std::string_view relative) const {
    return join_path(join_path(root_, "share/blocksmith"), relative);
}

}  // namespace blocksmith
