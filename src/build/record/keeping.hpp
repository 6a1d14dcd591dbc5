#pragma once

#include "build/steps/builder.hpp"
#include "system/secrets.hpp"

namespace blocksmith::build {

/// Fills the record folder of a finished build: its record, manifest, sanity check, log, recipe and patches.
void keep_record(const Builder& builder, const Redactor& redactor, double seconds);
/// After only the module was written. An install that has no record gets none, since nothing is known of its build.
void update_record(const Builder& builder, const Redactor& redactor);

}  // namespace blocksmith::build
