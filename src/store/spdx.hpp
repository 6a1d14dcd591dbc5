#pragma once

#include "store/record.hpp"

namespace blocksmith::store {

/// An install's record as an SPDX 2.3 document: what it holds, what it was made from, and what it needs.
Value spdx_document(const Record& record);

}  // namespace blocksmith::store
