#pragma once

#include <blocksmith/abi.h>
#include <blocksmith/value.hpp>

#include <optional>

namespace blocksmith {

/// What a look at files or programs found. `explain` cannot look at a build that has not run: then `known` is false,
/// and text is a marked placeholder that can go into a command as it is.
template <class T>
struct Answer {
    T value{};
    bool known = false;

    T value_or(T fallback) const { return known ? value : std::move(fallback); }
};

struct Decision {
    Value value;
    std::string why;
    std::string source;  ///< a link to the evidence, if there is one
};

/// A row of a table of differences between versions.
struct VersionRow {
    const char* versions;
    Value value;
    const char* why;
    const char* source = "";
};

/// The first row whose range holds the version. Throws if there is none.
Decision by_version(std::string_view version, std::initializer_list<VersionRow> rows);

struct Dependency {
    std::string name;
    std::string version;
    std::string root;  ///< where it is installed, or will be
    std::string module;
    bool build_only = false;
};

struct SourceFile {
    std::string name;
    std::string path;
    std::string directory;  ///< what it unpacked to; empty before `extract`
};

/// What an easyblock or hook may ask the engine. Nothing here changes a file or the environment.
/// A unit is the package itself, or one of its components or extensions.
class Context {
public:
    Context(const blocksmith_engine& engine, Value message);
    Context(const Context&) = delete;
    Context& operator=(const Context&) = delete;

    /// The unit's value for this iteration with templates expanded, or else the default. Throws for a name that
    /// neither the core nor an easyblock of the chain declares.
    Value parameter(std::string_view name);
    std::string text(std::string_view name) { return parameter(name).text_or(); }
    Strings texts(std::string_view name) { return parameter(name).texts(); }
    bool flag(std::string_view name) { return parameter(name).truthy(); }
    /// As the recipe has it: with templates, with every iteration, and none if it is not set.
    Value raw_parameter(std::string_view name);
    /// Expands templates such as %(version)s.
    std::string expand(std::string_view text);

    std::string name() { return unit("name").as_text(); }
    std::string version() { return unit("version").text_or(); }
    bool is_extension() { return unit("kind") == "extension"; }
    bool is_component() { return unit("kind") == "component"; }
    std::string install_dir() { return unit("install_dir").as_text(); }
    std::string build_dir() { return unit("build_dir").as_text(); }
    std::string start_dir() { return unit("start_dir").as_text(); }
    /// Where commands run unless they say otherwise.
    std::string working_dir() { return unit("working_dir").as_text(); }
    /// The jobs that this unit may run at once.
    int parallel() { return static_cast<int>(unit("parallel").as_integer()); }
    /// Counts from 0.
    int iteration() { return static_cast<int>(unit("iteration").as_integer()); }
    /// Any of the facts above by name, and those that docs/plugin-protocol.md adds.
    const Value& unit(std::string_view fact);
    std::vector<SourceFile> sources();

    /// The toolchain's components count too, and CUDAcore answers for CUDA.
    std::optional<Dependency> dependency(std::string_view name);
    std::vector<Dependency> dependencies();
    /// {name, version, options, ...}
    Value toolchain();
    /// In the shape of `blocksmith host --json`.
    Value host();
    Value setting(std::string_view name);
    /// A TOML file under configs/, such as "compatibility/cuda.toml".
    Value data(std::string_view file);

    // These see what earlier steps and rounds left, not the actions that this call returns. Relative paths are under
    // working_dir().
    Answer<std::string> variable(std::string_view name);
    Answer<bool> is_file(std::string_view path);
    Answer<bool> is_directory(std::string_view path);
    /// Empty for a missing file.
    Answer<std::string> read_file(std::string_view path);
    /// `folder` is taken literally.
    Answer<Strings> glob(std::string_view folder, std::string_view pattern);
    /// The program's path; empty if it is not on PATH.
    Answer<std::string> which(std::string_view program);
    /// What a quick command that changes nothing prints, such as "cmake --version". Empty if it fails.
    Answer<std::string> output_of(std::string_view command);

    /// Asks the most derived easyblock that defines this decision. `explain` shows the answer with its reason.
    Value decide(std::string_view decision, const Value& argument = {});
    /// For the handler of a decision: what was passed to decide(), and what the easyblock that it extends would answer.
    const Value& argument() const { return message_["argument"]; }
    Decision inherited();
    /// Shows a decision that no other easyblock needs to override; returns its value.
    Value record(std::string_view subject, Decision decision);

    // Findings. A site waives one by its id; `parameter` gives it a place in the recipe. An error stops the install.
    void error(std::string_view id, std::string_view message, std::string_view parameter = {});
    void warning(std::string_view id, std::string_view message, std::string_view parameter = {});
    void note(std::string_view id, std::string_view message, std::string_view parameter = {});

    /// Any query of the protocol. Throws if the engine refuses it.
    Value ask(const Dict& query);

protected:
    const Value& message() const { return message_; }

private:
    Answer<std::string> ask_text(const Dict& query);
    void report(const char* severity, std::string_view id, std::string_view message, std::string_view parameter);

    const blocksmith_engine& engine_;
    Value message_;
    Value unit_;
};

}  // namespace blocksmith
