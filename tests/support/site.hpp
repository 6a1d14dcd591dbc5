#pragma once

#include "support/testing.hpp"
#include "system/environment.hpp"

namespace blocksmith::testing {

struct Ran {
    int status = 0;
    std::string output;
    std::string errors;

    Value json() const { return parse_json(output); }
    std::string all() const { return output + errors; }
};

/// A temporary site for running the real program: a folder of recipes, a prefix and a home of its own.
class Site {
public:
    /// `prefix_name` is the name of the prefix's folder.
    explicit Site(const std::string& prefix_name = "prefix");

    /// Under the site's folder, where commands run and recipes lie.
    std::string path(std::string_view relative) const { return root_ / relative; }
    const std::string& prefix() const { return prefix_; }
    /// Under software/.
    std::string installed(std::string_view relative) const { return join_path(prefix_ + "/software", relative); }
    std::string module_file(const std::string& module) const { return prefix_ + "/modules/all/" + module + ".lua"; }

    /// Files that start with #! are executable.
    void write(std::string_view relative, std::string_view text) const;
    /// Writes NAME-VERSION.toml with the mandatory parameters and then `rest`; returns that name. "hello/1.0"
    std::string recipe(const std::string& module, const std::string& rest) const;
    /// Packs the files, in the folder `stem`, as STEM.tar.gz; returns the recipe's lines for it.
    std::string archive(const std::string& stem, const Dict& files) const;
    /// A one-file C program with a configure script and a makefile, as such an archive. `make check` runs it.
    std::string c_package(const std::string& name, const std::string& version,
                          const std::string& greeting = "hello") const;

    /// With --prefix.
    Ran blocksmith(const Strings& arguments) const;
    /// The same as shell text, for shell().
    std::string command_line(const Strings& arguments) const;
    /// The test fails unless the command succeeds.
    Ran succeed(const Strings& arguments) const;
    /// `explain --json`
    Value explain(const std::string& recipe, const Strings& options = {}) const;
    /// bash, with Lmod's `module` and the site's modules on the path.
    Ran shell(const std::string& script) const;

    Environment environment;

private:
    Ran run(const Strings& arguments) const;

    TemporaryDirectory root_;
    std::string prefix_;
};

/// The commands of a plan's steps of that name, one a line.
std::string commands_in(const Value& plan, std::string_view step);
/// The first action of such a step that has a command.
Value first_command(const Value& plan, std::string_view step);
/// The decision about that subject, or none.
Value decision_on(const Value& plan, std::string_view subject);
/// "severity id" for each finding.
Strings findings_in(const Value& plan);

}  // namespace blocksmith::testing
