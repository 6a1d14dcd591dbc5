#pragma once

#include "toolchain/definitions.hpp"

#include <blocksmith/fields.hpp>

#include <algorithm>

namespace blocksmith::toolchain {

// toolchain/keys.hpp says what each key means. Decoding into these types merges, table by table: that is how a part
// extends another, and how a case applies.

template <class T>
struct Table : std::vector<std::pair<std::string, T>> {
    const T* find(std::string_view key) const {
        const auto found = std::ranges::find(*this, key, &Table::value_type::first);
        return found == this->end() ? nullptr : &found->second;
    }
    T value_of(std::string_view key) const { return find(key) ? *find(key) : T(); }
    T& find_or_add(const std::string& key) {
        return find(key) ? const_cast<T&>(*find(key)) : this->emplace_back(key, T()).second;
    }
};

template <class T>
void from_value(const Value& value, Table<T>& table) {
    for (const auto& [key, item] : value.as_dict()) decode_into(item, table.find_or_add(key));
}

enum class Role { compiler, cuda, mpi, library };
BLOCKSMITH_ENUM(Role, compiler, cuda, mpi, library)

enum class OptionGroup { level, tuning, precision, switch_ };
BLOCKSMITH_ENUM(OptionGroup, level, tuning, precision, switch_)

enum class Language { c, cxx, fortran };
BLOCKSMITH_ENUM(Language, c, cxx, fortran)

struct OptionSpec {
    std::optional<std::string> type;
    std::optional<OptionGroup> group;
    std::optional<Language> language;
    std::optional<std::string> flags, off;
    std::optional<bool> default_;
    BLOCKSMITH_FIELDS(type, group, language, flags, off, default_)
};

struct LibrarySpec {
    std::string family, library_software;
    std::optional<Strings> libraries, threaded, header_folders;
    Strings if_present, links;
    BLOCKSMITH_FIELDS(family, library_software, libraries, threaded, header_folders, if_present, links)
};

/// A part's BLAS, LAPACK or the like, if it has one.
struct ProvidedLibrary : std::optional<LibrarySpec> {};
void from_value(const Value& value, ProvidedLibrary& library);

struct PartSettings {
    Role role = Role::library;
    std::string family, launcher, optarch_module, flags, c_flags, cxx_flags;
    Strings software, root_variables, library_folders, header_folders, libraries, thread_libraries, fortran_libraries;
    Strings linkers, not_for_fortran, compiler_variables, optarch_names;
    bool static_linking = false, grouped = false;
    Table<std::string> commands, native, generic, variables, words;
    ProvidedLibrary blas, lapack, blacs, scalapack, fft;
    Table<OptionSpec> options;
    BLOCKSMITH_FIELDS(role, family, launcher, optarch_module, flags, c_flags, cxx_flags, software, root_variables,
                      library_folders, header_folders, libraries, thread_libraries, fortran_libraries, linkers,
                      not_for_fortran, compiler_variables, optarch_names, static_linking, grouped, commands, native,
                      generic, variables, words, blas, lapack, blacs, scalapack, fft, options)
};

struct Condition {
    std::string version;
    std::optional<Strings> arch, vendor, microarchitecture, compiler, mpi;
    Strings with, on, unset;
    BLOCKSMITH_FIELDS(version, arch, vendor, microarchitecture, compiler, mpi, with, on, unset)
};

struct PartDefinition : PartSettings {
    struct Case {
        std::vector<Condition> when;  ///< one must hold
        Value settings;               ///< to be decoded into the part's
    };
    std::vector<Case> cases;
    std::string file;
};

/// The compilers, MPI libraries and numerical libraries that toolchains are made of. Only a build needs them, so they
/// are loaded apart from the definitions.
class Parts {
public:
    /// Reads parts/*.toml of each folder; an earlier folder wins. Throws an input error for any mistake in them, and
    /// for a definition that names an unknown part.
    static Parts load(const Strings& folders, const Definitions& definitions);

    /// The part, with what it extends merged in; see docs/details/toolchains.md.
    const PartDefinition& get(std::string_view name) const;
    const std::map<std::string, PartDefinition, std::less<>>& all() const { return parts_; }

private:
    std::map<std::string, PartDefinition, std::less<>> parts_;
};

}  // namespace blocksmith::toolchain
