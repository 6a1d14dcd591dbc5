#pragma once

#include <blocksmith/text.hpp>

namespace blocksmith {

/// What the headers of a program or library say about its linking.
struct ElfFile {
    bool is_64_bit = false;
    unsigned machine = 0;
    std::string interpreter;  ///< the dynamic loader of a program
    bool needs_libraries = false;
    Strings needed;       ///< the libraries that it names itself
    Strings search_path;  ///< the entries of its RPATH or RUNPATH
    bool has_rpath = false;
    bool has_runpath =
        false;  ///< unlike an RPATH, it gives way to LD_LIBRARY_PATH and does not reach further libraries
};

/// Nothing for anything but an ELF file in this machine's byte order. Only the headers are read.
std::optional<ElfFile> read_elf(const std::string& path);
/// A section of up to 64 KiB in a 64-bit file. Nothing if the file has none, or is damaged.
std::optional<std::string> read_elf_section(const std::string& path, std::string_view name);

}  // namespace blocksmith
