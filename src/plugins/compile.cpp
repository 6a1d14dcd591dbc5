#include "plugins/compile.hpp"

#include "system/cache.hpp"
#include "system/digest.hpp"
#include "system/error.hpp"
#include "system/lists.hpp"
#include "system/pattern.hpp"
#include "system/process.hpp"

#include <sys/stat.h>
#include <unistd.h>

namespace blocksmith::plugins {
namespace {

/// The digest of the file, then those of the headers that it includes from beside it.
std::string local_digests(const std::string& file, Strings& seen) {
    if (contains(seen, real_path(file))) return {};
    seen.push_back(real_path(file));
    const std::string text = read_file(file);
    std::string digests = sha256_of_text(text);
    for (const Match& include : Pattern(R"re(^\s*#\s*include\s*"([^"]+)")re").search_all(text)) {
        const std::string header = join_path(parent_path(file), include[1]);
        if (is_file(header)) digests += local_digests(header, seen);
    }
    return digests;
}

/// What the environment adds to the compiler's search. A new name in such a folder may hide a header that was used.
std::string search_paths_in(const Environment& environment) {
    std::string text;
    for (const char* name : {"CPATH", "CPLUS_INCLUDE_PATH"}) {
        text += '\n';
        if (value_of(environment, name).empty()) continue;
        for (const std::string& folder : split(value_of(environment, name), ':'))
            text += absolute_path(folder.empty() ? "." : folder) + ":" + join(list_directory(folder), "/") + ":";
    }
    return text;
}

/// The files that the rule of `-MD` names. Those under `folder` become relative, so that a copy of it needs no build.
Strings files_in_rule(const std::string& rule, const std::string& folder) {
    static const Pattern word(R"((?:\\[ \t]|\S)++)"), escaped(R"(\\([ \t#])|\$(\$))");
    Strings files;
    for (const Match& match : word.search_all(replace_all(rule.substr(rule.find(':') + 1), "\\\n", " "))) {
        const std::string file = escaped.replace_all(match[0], R"(\1\2)");
        files.push_back(file.starts_with(folder + "/") ? file.substr(folder.size() + 1) : real_path(file));
    }
    return files;
}

/// One run of the compiler.
struct Compilation {
    std::string key;     ///< a digest of all that is known before it
    std::string ending;  ///< of its output
    std::string folder;  ///< of its sources
    std::string origin;  ///< for errors
};

class Compiler {
public:
    explicit Compiler(const CompileOptions& options)
        : options_(options), cache_(private_cache(options.environment, "plugins")) {
        const std::string named = value_of(options.environment, "BLOCKSMITH_CXX");
        const auto found = find_program(named.empty() ? "c++" : named, options.environment);
        if (!found) {
            throw Error::input("a plugin must be compiled, but there is no " + (named.empty() ? "c++" : named))
                .with_suggestion("name a C++17 compiler in BLOCKSMITH_CXX");
        }
        program_ = *found;
        struct stat status {};
        stat(program_.c_str(), &status);
        identity_ = real_path(program_) + " " + std::to_string(status.st_size) + " " + std::to_string(status.st_mtime);
        for (const char* pattern : {"*.cpp", "*.map", "blocksmith/*"}) {
            for (const std::string& file : glob_paths(options.sdk, pattern)) identity_ += read_file(file);
        }
        identity_ = sha256_of_text(identity_ + search_paths_in(options.environment));
    }

    std::string plugin(const std::string& source) const {
        Strings seen;
        const std::string content = identity_ + local_digests(source, seen);
        const Compilation compilation{sha256_of_text(content), ".so", parent_path(absolute_path(source)), source};
        if (std::string path = output_of(compilation); is_file(path)) return path;
        if (options_.say) options_.say("compiling " + source);
        // -Wl would split the path at a comma.
        return compile(compilation, {"-shared", absolute_path(source), sdk_object(), "-Wl,--no-undefined", "-Xlinker",
                                     "--version-script=" + options_.sdk + "/exports.map"});
    }

private:
    // As one unit, which takes a fraction of the time of its files one by one.
    std::string sdk_object() const {
        const Compilation compilation{identity_, ".o", options_.sdk, options_.sdk};
        if (std::string path = output_of(compilation); is_file(path)) return path;
        std::string unit;
        for (const std::string& file : glob_paths(options_.sdk, "*.cpp"))
            unit += "#include <" + base_name(file) + ">\n";
        return compile(compilation, {"-c", "-x", "c++", "-"}, unit);
    }

    std::string list_of(const Compilation& compilation) const { return join_path(cache_, compilation.key + ".files"); }

    /// It is named after the present content of each file that the compiler read last time.
    std::string output_of(const Compilation& compilation) const {
        std::string content = compilation.key;
        for (const std::string& file : split(try_read_file(list_of(compilation)).value_or(""), '\n')) {
            const auto text = try_read_file(file.starts_with('/') ? file : join_path(compilation.folder, file));
            content += text ? sha256_of_text(*text) : "missing";
        }
        return join_path(cache_, sha256_of_text(content) + compilation.ending);
    }

    std::string compile(const Compilation& compilation, const Strings& arguments, const std::string& input = {}) const {
        const TemporaryDirectory scratch(cache_);
        Command command{.arguments = {program_, "-std=c++17", "-fPIC", "-fvisibility=hidden", "-I", options_.sdk, "-MD",
                                      "-MT", "out", "-MF", scratch / "rule", "-o", scratch / "out"},
                        .environment = options_.environment,
                        .input = input};
        append(command.arguments, arguments);
        const Captured result = capture_command(command, 8192);
        if (!result.exit.ok()) {
            throw Error::input("this plugin does not compile", {compilation.origin})
                .with_context(std::string(trim(result.errors)));
        }
        write_file_atomically(list_of(compilation),
                              join(files_in_rule(read_file(scratch / "rule"), compilation.folder), "\n"));
        std::string path = output_of(compilation);
        rename_path(scratch / "out", path);
        return path;
    }

    const CompileOptions& options_;
    std::string cache_;
    std::string program_;
    std::string identity_;
};

}  // namespace

std::string digest_of_plugin(const std::string& file) {
    if (file.ends_with(".so")) return digest_of_file(file);
    Strings seen;
    return sha256_of_text(local_digests(file, seen));
}

std::string compiled_plugin(const std::string& source, const CompileOptions& options) {
    return Compiler(options).plugin(source);
}

}  // namespace blocksmith::plugins
