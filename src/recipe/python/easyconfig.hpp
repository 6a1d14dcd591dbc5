#pragma once

#include "document/node.hpp"
#include "recipe/python/machine.hpp"
#include "system/finding.hpp"

namespace blocksmith::recipe::python {

struct Easyconfig {
    /// Its parameters, not yet respelled. A dict by 'arch=...' is {by_arch = {...}}, and the file's variables that an
    /// easyblock might declare are in the table `local_variables`.
    Document document;
    /// What its values may depend on, such as ARCH or $CLUSTER, each with its first use.
    std::vector<std::pair<std::string, Position>> host_values;
    Strings variables;  ///< of the environment, sorted
};

/// Whether a name is a parameter even if the file uses it as a variable.
using IsParameter = bool (*)(std::string_view name);

/// Evaluates the pure part of Python within the limits of limits.hpp. A file that needs more goes to the options'
/// Python, if it may. Anything else is an input error with its place.
Easyconfig evaluate_easyconfig(std::string_view text, const std::string& file, const ReadOptions& options,
                               IsParameter is_parameter, Findings& findings);

}  // namespace blocksmith::recipe::python
