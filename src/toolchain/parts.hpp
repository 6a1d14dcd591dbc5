#pragma once

#include "toolchain/definitions.hpp"

namespace blocksmith::toolchain {

/// The compilers, MPI libraries and numerical libraries that toolchains are made of. Only a build needs them, so they
/// are loaded apart from the definitions.
class Parts {
public:
    /// Reads parts/*.toml of each folder; an earlier folder wins. Throws an input error for any mistake in them, and
    /// for a definition that names an unknown part.
    static Parts load(const Strings& folders, const Definitions& definitions);

    /// The part's table, with what it extends merged in; see docs/details/toolchains.md.
    const Dict& get(std::string_view name) const;

private:
    std::map<std::string, Dict, std::less<>> parts_;
};

/// Sets the entries of `other` in `base`; tables are merged in turn.
void merge_tables(Dict& base, const Dict& other);

}  // namespace blocksmith::toolchain
