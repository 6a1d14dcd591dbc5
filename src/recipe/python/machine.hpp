#pragma once

#include <string>

namespace blocksmith::recipe {

/// What a recipe may ask about the machine that it is read for. An easyconfig that uses an empty one is refused.
struct ReadOptions {
    std::string arch = "x86_64";  ///< as `uname -m` names it; chooses among `by_arch` values
    std::string home;
    std::string os_name;
    std::string os_version;
    std::string system_python_version;
};

/// For `arch`, with this machine's home folder, operating system and Python. Reads files, so call it once a run.
ReadOptions local_read_options(std::string arch);

/// "aarch64" for EasyBuild's "AArch64", and so on; any other name as it is.
std::string_view machine_name(std::string_view arch);

}  // namespace blocksmith::recipe
