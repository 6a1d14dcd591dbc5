#pragma once

#include "suites/driver.hpp"

namespace blocksmith::suites {

/// Deals tests out so that the parts take about equally long, and returns those that `part` does not get. Each part
/// comes to the same deal from the same tests, in whatever order they are listed.
Names tests_of_other_parts(const Listing& tests, const Part& part, const Driver& driver);

}  // namespace blocksmith::suites
