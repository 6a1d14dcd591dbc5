#pragma once

#include "system/environment.hpp"
#include "system/finding.hpp"

#include <functional>
#include <memory>
#include <string>

namespace blocksmith::recipe {

struct ReadOptions;

/// What Python has made of an easyconfig that needs more than our evaluator.
struct PythonReading {
    std::string literals;                  ///< an easyconfig that only assigns the results, each on its own old line
    std::map<std::string, int> variables;  ///< those of the environment that it read, each with a line
    Findings findings;
};
/// Throws an input error. Called from several threads at once.
using PythonReader =
    std::function<PythonReading(std::string_view text, const std::string& file, const ReadOptions& options)>;

/// What a recipe may ask about the machine that it is read for. An easyconfig that uses an empty one is refused.
struct ReadOptions {
    std::string arch = "x86_64";  ///< as `uname -m` names it; chooses among `by_arch` values
    std::string home;
    std::string os_name;
    std::string os_version;
    std::string system_python_version;
    std::shared_ptr<const Environment> environment;  ///< for os.environ; null is an empty one
    PythonReader python;                             ///< empty if no easyconfig may be run
    bool runs_forge_files = false;                   ///< `python` may also be given those of a pull request
};

/// For `arch`, with this machine's home directory, operating system, Python and environment. Reads files, so call it
/// once a run.
ReadOptions local_read_options(std::string arch);

/// "aarch64" for EasyBuild's "AArch64", and so on; any other name as it is.
std::string_view machine_name(std::string_view arch);

}  // namespace blocksmith::recipe
