#pragma once

#include "system/lists.hpp"
#include "toolchain/environment.hpp"

// Shared by the files that make up build_environment().

namespace blocksmith::toolchain {

/// A part as it is for one build: its cases applied, its software found.
struct Part : PartSettings {
    Software found;  ///< empty as far as unknown

    /// With {version} and the part's `words` filled in.
    Strings filled(Strings texts) const;
    /// "OpenMPI 4.1.5", for reasons.
    std::string label() const;
};

/// A toolchain put together for one build, and the result so far.
class Assembly {
public:
    Assembly(const Definition& definition, const Parts& parts, const Inputs& inputs);

    const Inputs& inputs() const { return inputs_; }
    const Settings& settings() const { return *inputs_.settings; }
    const std::vector<Part>& parts() const { return parts_; }
    const Part& compiler() const { return parts_.front(); }
    /// The first part that has the role; null if there is none.
    const Part* part_for(Role role) const;

    /// The declarations of all parts' options.
    const Table<OptionSpec>& option_specs() const { return specs_; }
    /// What the recipe sets, or else the default, or else none.
    const Value& option(std::string_view name) const { return options_[name]; }
    const Dict& options() const { return options_; }
    bool recipe_sets(std::string_view name) const { return given_.contains(name); }

    /// With what the loaded modules tell filled in.
    Software complete(Software software) const;
    /// Among the toolchain, its components and what they loaded.
    std::optional<Software> find_software(const std::string& name) const;
    /// Those of `root`'s sub-folders, or files, that exist.
    Strings existing(const std::string& root, const Strings& names) const;
    /// The same in a part's software, with its words filled in.
    Strings existing(const Part& part, const Strings& names) const {
        return existing(part.found.root, part.filled(names));
    }

    void set(const std::string& name, std::string value, std::string why);
    void report(Severity severity, std::string id, std::string message);

    BuildEnvironment result;

private:
    void add_part(const PartDefinition& definition);
    void add_specs(const Table<OptionSpec>& specs);
    void locate(Part& part) const;
    bool holds(const Condition& condition, const Part& part) const;
    void check_options(const Definition& definition);

    const Inputs& inputs_;
    std::vector<Part> parts_;
    Table<OptionSpec> specs_;
    Dict options_;
    Dict given_;
};

/// The value of EBROOT<name> or EBVERSION<name>; `kind` is "ROOT" or "VERSION".
std::string software_variable(const Environment& loaded, std::string_view kind, std::string_view name);

/// CFLAGS and its like.
void add_compiler_flags(Assembly& assembly);
/// The system's compilers get no flags, but what they build is compared with --optarch too.
void add_system_target(Assembly& assembly);
/// The variables of BLAS, LAPACK, BLACS, ScaLAPACK and FFT.
void add_numerical_libraries(Assembly& assembly);
/// CPPFLAGS and LDFLAGS, or the search paths that stand in for them.
void add_search_paths(Assembly& assembly);

/// Replaces each {name} in `text` with its entry in `words`.
std::string fill_in(std::string text, const Table<std::string>& words);
/// The items with a prefix each, separated by spaces.
std::string prefixed(std::string_view prefix, const Strings& items);

}  // namespace blocksmith::toolchain
