#include "settings/installation.hpp"

#include "system/files.hpp"

namespace blocksmith {

Installation Installation::of_this_program() {
    return Installation(parent_path(parent_path(real_path("/proc/self/exe"))));
}

const char* Installation::version() {
    return BLOCKSMITH_VERSION;
}

}  // namespace blocksmith
