#pragma once

#include "easyblocks/fields_in.hpp"

namespace blocksmith::testing {

/// The plan of "NAME/VERSION" with a toolchain.
inline Value plan_with(const std::string& module, const std::string& toolchain, const std::string& rest = "",
                       const std::string& host = "zen2") {
    const Strings parts = split(module, '/');
    return plan_of("name = '" + parts[0] + "'\nversion = '" + parts[1] + "'\ntoolchain = '" + toolchain + "'\n" + rest,
                   host);
}

inline bool has_error(const Value& plan, const std::string& id) {
    return contains(findings_in(plan), "error " + id);
}

inline const std::string with_mpi_and_openmp = "toolchainopts = { usempi = true, openmp = true }\n";

}  // namespace blocksmith::testing
