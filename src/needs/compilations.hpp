#pragma once

#include "needs/binary.hpp"
#include "system/environment.hpp"

#include <functional>

// The processor flags that a build gave to its compilers, and what those mean.

namespace blocksmith::needs {

/// What a compiler may use with these flags; nothing if it does not take them.
using FlagMeaning = std::function<std::optional<Features>(const std::string& flags)>;
/// Asks the compiler for its predefined macros, once for each set of flags.
FlagMeaning ask_compiler(Strings command, Environment environment);

/// Of the words of a command, those that select a processor or its extensions.
std::string processor_flags(std::string_view command);
/// Whether the last of them that names a processor says "this one".
bool is_native(const std::string& flags);
/// Whether they name a processor, and not only single extensions.
bool names_processor(const std::string& flags);

class Compilations {
public:
    /// A line of the wrappers' notes or of a log. One that names no source file is passed over.
    void add(std::string_view command);
    /// These files may be missing.
    void add_notes(const std::string& path);
    void add_log(const std::string& path);

    /// Each set of flags, the most used first.
    Strings flag_sets() const;
    /// Those of a binary's sources. None unless this build has compiled most of them, since names alone may deceive.
    Compilations of(const Binary& binary) const;
    bool empty() const { return flags_.empty(); }
    /// What any of the code may use without a check: what all sources were allowed, and what any got from "native",
    /// which is no way to build code that is chosen at run time.
    Features baseline(const FlagMeaning& meaning) const;

private:
    std::map<std::string, std::set<std::string>> flags_;  ///< of each time that a source of this name was compiled
};

}  // namespace blocksmith::needs
