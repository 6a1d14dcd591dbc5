#pragma once

#include "document/keys.hpp"

// The keys of the files that define toolchains and their parts.

namespace blocksmith::toolchain {

// clang-format off
inline constexpr Key definition_keys[] = {
    {"subtoolchains", "[text+]", "Those right below it, in search order; an inner list holds alternatives"},
    {"optional", "bool", "The toolchains above it may come without it"},
    {"parts", "text+", "The compiler first, then CUDA, MPI and libraries", true},
    {"variants", "[variant]", "Other parts for versions that have a certain component"},
    {"replaces_python", "bool", "It stands in for a site's class of this name that has methods"},
};

inline constexpr Key variant_keys[] = {
    {"with", "text", "The component", true},
    {"parts", "text+", "The parts of such versions", true},
};

/// What a part and each of its cases may set.
inline constexpr Key setting_keys[] = {
    {"family", "text", "The name that easyblocks see"},
    {"launcher", "text", "How to start an MPI program"},
    {"optarch_module", "text", "A module to load in place of processor flags, with {value}"},
    {"flags", "text", "Added for every language"},
    {"c_flags", "text", "Added for C"},
    {"cxx_flags", "text", "Added for C++"},
    {"optarch_names", "text+", "The names in --optarch that are meant for it, in place of its software and family"},
    {"software", "text+", "The components that may provide it; the first one present counts"},
    {"root_variables", "text+", "Variables that give its directory, for a vendor's module"},
    {"library_folders", "text+", "Under its directory; those that exist count"},
    {"header_folders", "text+", "Under its directory; those that exist count"},
    {"libraries", "text+", "A compiler's LIBS, MPI's own library, or what a library needs from the system"},
    {"thread_libraries", "text+", "Added to threaded libraries"},
    {"fortran_libraries", "text+", "Added to BLAS and ScaLAPACK"},
    {"linkers", "text+", "Further linkers to wrap"},
    {"not_for_fortran", "text+", "Flags that the Fortran compiler refuses"},
    {"compiler_variables", "text+", "Prefixes such as OMPI_"},
    {"static_linking", "bool", "Link groups of libraries statically"},
    {"grouped", "bool", "Its libraries need each other"},
    {"commands", "commands", "The compilers' commands"},
    {"native", "{text}", "Flags for the build node's processor, by architecture"},
    {"generic", "{text}", "Flags for any processor, by architecture"},
    {"variables", "{text}", "Further variables; {root}, {CC} and their like are filled in"},
    {"words", "{text}", "Placeholders for directories, libraries and variables"},
    {"blas", "library", "Its BLAS"},
    {"lapack", "library", "Its LAPACK; one without libraries is in the BLAS"},
    {"blacs", "library", "Its BLACS"},
    {"scalapack", "library", "Its ScaLAPACK"},
    {"fft", "library", "Its FFT"},
    {"options", "{option}", "What recipes may set in toolchainopts"},
};

inline constexpr Key part_keys[] = {
    {"role", "'compiler'|'cuda'|'mpi'|'library'", "What it is"},
    {"extends", "text", "A part to start from; its own name means the shipped one"},
    {"cases", "[case]", "Other values where a condition is met; later cases win"},
};

inline constexpr Key case_keys[] = {
    {"when", "condition+", "All of a table must be met; of a list of tables, one", true},
};

inline constexpr Key condition_keys[] = {
    {"version", "text", "The part's version is in this range"},
    {"arch", "text+", "The target's architecture is one of these"},
    {"vendor", "text+", "The target processor's vendor is one of these"},
    {"microarchitecture", "text+", "The target's microarchitecture is one of these"},
    {"compiler", "text+", "The compiler's family is one of these"},
    {"mpi", "text+", "The MPI's family is one of these"},
    {"with", "text+", "All this software is in the toolchain"},
    {"on", "text+", "All these options are on"},
    {"unset", "text+", "The recipe sets none of these options"},
};

inline constexpr Key command_keys[] = {
    {"CC", "text", "For C"},
    {"CXX", "text", "For C++"},
    {"F77", "text", "For Fortran 77"},
    {"F90", "text", "For Fortran 90"},
    {"FC", "text", "For Fortran"},
};

inline constexpr Key library_keys[] = {
    {"family", "text", "The name that easyblocks see"},
    {"libraries", "text+", "What to link"},
    {"threaded", "text+", "What to link for threads"},
    {"if_present", "text+", "Linked only if they exist"},
    {"links", "'blas'|'blacs'|['blas'|'blacs']", "What it must be linked with"},
    {"header_folders", "text+", "In place of the part's"},
    {"library_software", "text", "Another component that holds the libraries"},
};

inline constexpr Key option_keys[] = {
    {"type", "'bool'|'text'|'texts'|'bool|text'", "What a recipe gives it"},
    {"group", "'level'|'tuning'|'precision'|'switch'", "Of level and precision, one option each applies"},
    {"language", "'c'|'cxx'|'fortran'", "The only language that gets its flags; c includes C++"},
    {"flags", "text", "With {value}"},
    {"off", "text", "Flags for when it is false"},
    {"default", "bool", "Whether it is on unless a recipe says otherwise"},
};
// clang-format on

}  // namespace blocksmith::toolchain
