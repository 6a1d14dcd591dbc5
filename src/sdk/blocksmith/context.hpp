#pragma once

#include <blocksmith/abi.h>
#include <blocksmith/facts.hpp>
#include <blocksmith/host.hpp>

#include <memory>

namespace blocksmith {

/// What a look at files or programs found. `explain` cannot look at a build that has not run: then `known` is false,
/// and text is a marked placeholder that can go into a command as it is.
template <class T>
struct Answer {
    T value{};
    bool known = false;

    T value_or(T fallback) const { return known ? value : std::move(fallback); }
};

/// A struct that is also the table that it was read from. A slip in `host.cpu.vendor` does not compile; a slip in a key
/// is an error when the look-up runs.
template <class T>
struct View : T, Value {};

/// For what a recipe gives, such as an item of exts_list: T's defaults if it is no table.
template <class T>
T decode_if_table(const Value& value) {
    return value.is_dict() ? decode<T>(value) : T{};
}

/// A row of a table of differences between versions.
struct VersionRow {
    const char* versions;
    Value value;
    const char* why;
    const char* source = "";
};

/// The first row whose range holds the version. Throws if there is none.
Decision by_version(std::string_view version, std::initializer_list<VersionRow> rows);

/// What an easyblock or hook may ask the engine. Nothing here changes a file or the environment.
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
    Value raw_parameter(std::string_view name) { return answer({{"ask", "parameter"}, {"name", name}, {"raw", true}}); }
    /// Expands templates such as %(version)s.
    std::string expand(std::string_view text) { return ask_text({{"ask", "expand"}, {"text", text}}).value; }

    const UnitFacts& unit();
    /// The same by key.
    const Value& unit(std::string_view fact);
    std::string name() { return unit().name; }
    std::string version() { return unit().version; }
    bool is_extension() { return unit().kind == UnitKind::extension; }
    bool is_component() { return unit().kind == UnitKind::component; }
    std::string install_dir() { return unit().install_dir; }
    std::string build_dir() { return unit().build_dir; }
    std::string start_dir() { return unit().start_dir; }
    std::string working_dir() { return unit().working_dir; }
    int parallel() { return unit().parallel; }
    int iteration() { return unit().iteration; }
    std::vector<SourceFile> sources();

    /// The toolchain's components count too, and CUDAcore answers for CUDA.
    std::optional<Dependency> dependency(std::string_view name);
    std::vector<Dependency> dependencies();
    const View<Toolchain>& toolchain();
    /// CC, CFLAGS and all else that the toolchain sets for a build.
    VariableTable toolchain_variables();
    /// The node to build for.
    const View<host::Host>& host();
    Value setting(std::string_view name) { return answer({{"ask", "setting"}, {"name", name}}); }
    /// A TOML file under configs/, such as "compatibility/cuda.toml".
    Value data(std::string_view file) { return cached_data(file); }
    /// The same as a struct with BLOCKSMITH_FIELDS, which need hold only the keys that it is read for.
    template <class T>
    T data(std::string_view file) {
        return decode_named<T>(file, cached_data(file));
    }
    /// Whether the PCRE pattern is found in the text.
    bool matches(std::string_view pattern, std::string_view text) {
        return answer({{"ask", "matches"}, {"pattern", pattern}, {"text", text}}).truthy();
    }
    /// None if the text is malformed or has a date.
    Value parse_toml(std::string_view text) { return answer({{"ask", "parse_toml"}, {"text", text}}); }
    /// Whether that licence agreement is accepted. If not, a plan warns and `install` stops.
    bool require_eula(std::string_view name, std::string_view link) {
        return answer({{"ask", "eula"}, {"name", name}, {"link", link}}).truthy();
    }

    // These see what earlier steps and rounds left, not the actions that this call returns. Relative paths are under
    // working_dir().
    Answer<std::string> variable(std::string_view name) { return ask_text({{"ask", "variable"}, {"name", name}}); }
    Answer<bool> is_file(std::string_view path);
    Answer<bool> is_directory(std::string_view path);
    /// Empty for a missing file.
    Answer<std::string> read_file(std::string_view path) { return ask_text({{"ask", "read_file"}, {"path", path}}); }
    /// `folder` is taken literally.
    Answer<Strings> glob(std::string_view folder, std::string_view pattern);
    /// The program's path; empty if it is not on PATH.
    Answer<std::string> which(std::string_view program) { return ask_text({{"ask", "which"}, {"name", program}}); }
    /// What a quick command that changes nothing prints, such as "cmake --version". Empty if it fails.
    Answer<std::string> output_of(std::string_view command) {
        return ask_text({{"ask", "output"}, {"command", command}});
    }

    /// Asks the most derived easyblock that defines this decision. `explain` shows the answer with its reason.
    Value decide(std::string_view decision, const Value& argument = {}) {
        return answer({{"ask", "decide"}, {"name", decision}, {"argument", argument}});
    }
    template <class T>
    T decide(std::string_view decision, const Value& argument = {}) {
        return decode_named<T>(decision, decide(decision, argument));
    }
    /// For the handler of a decision: what was passed to decide(), and what the easyblock that it extends would answer.
    const Value& argument() const;
    Decision inherited();
    /// Shows a decision that no other easyblock needs to override; returns its value.
    Value record(std::string_view subject, Decision decision);

    // Findings. A site waives one by its id; `parameter` gives it a place in the recipe. An error stops the install.
    void error(std::string_view id, std::string_view message, std::string_view parameter = {}) {
        report("error", id, message, parameter);
    }
    void warning(std::string_view id, std::string_view message, std::string_view parameter = {}) {
        report("warning", id, message, parameter);
    }
    void note(std::string_view id, std::string_view message, std::string_view parameter = {}) {
        report("note", id, message, parameter);
    }

    /// Any query of the protocol. Throws if the engine refuses it.
    Value ask(const Dict& query);

protected:
    const Value& message() const { return message_; }

private:
    template <class T>
    static T decode_named(std::string_view name, const Value& value) {
        try {
            return decode<T>(value);
        } catch (const TypeError& error) {
            fields::throw_in(name, error.what());
        }
    }
    std::string exchange(std::string_view query);
    /// The reply's value.
    Value answer(const Dict& query);
    const Value& cached_data(std::string_view file);
    Answer<std::string> ask_text(const Dict& query);
    void report(const char* severity, std::string_view id, std::string_view message, std::string_view parameter);

    const blocksmith_engine& engine_;
    Value message_;
    // Each is asked for once in a call.
    std::shared_ptr<const View<UnitFacts>> unit_;
    View<Toolchain> toolchain_;
    View<host::Host> host_;
    Dict data_;
};

}  // namespace blocksmith
