#pragma once

#include "system/shared_library.hpp"

#include <openssl/evp.h>

namespace blocksmith {

/// Linking it would add a third to the start of every command.
const SharedLibrary& libcrypto();

}  // namespace blocksmith
