#pragma once

#include "needs/needs.hpp"
#include "needs/x86.hpp"
#include "system/elf.hpp"

#include <map>

namespace blocksmith::needs {

/// What one file of machine code tells about itself.
struct Binary {
    enum class Kind { program, library, archive, code_object };

    std::string path;  ///< under its install
    Kind kind = Kind::library;
    std::string arch;  ///< empty for a GPU's code object
    ElfFile linking;
    std::map<std::string, Strings> versions;  ///< of the symbols that it takes from each library
    std::set<std::string> sources;            ///< the names of its source files, unless it is stripped
    DeviceCode device;
    bool has_unreadable_device_code = false;
    /// It asks what the processor can do, itself or through a library.
    bool checks_processor = false;

    // Only for x86-64.
    Features instructions;
    Features demanded;  ///< by a note, for which the loader refuses other processors
    std::size_t avx_functions = 0;
    std::size_t plain_sse_functions = 0;
    bool main_has_avx = false;
};

enum class Depth { linking, code };

/// Nothing for anything but a 64-bit program or library in this machine's byte order, or an archive of such objects.
std::optional<Binary> examine_file(const std::string& path, Depth depth = Depth::code);
/// Those of an install, sorted. Links are not followed. Files for another architecture than most have are left out:
/// they are a cross compiler's, or a profiler's for remote machines.
std::vector<Binary> find_binaries(const std::string& install_dir);

}  // namespace blocksmith::needs
