#include "plugins/compile.hpp"

#include "system/cache.hpp"
#include "system/digest.hpp"
#include "system/error.hpp"
#include "system/pattern.hpp"
#include "system/process.hpp"

#include <sys/stat.h>
#include <unistd.h>

namespace blocksmith::plugins {
namespace {

void add_with_local_headers(const std::string& file, Strings& seen, std::string& content) {
    if (contains(seen, real_path(file))) return;
    seen.push_back(real_path(file));
    const std::string text = read_file(file);
    content += sha256_of_text(text);
    for (const Match& include : Pattern(R"re(^\s*#\s*include\s*"([^"]+)")re").search_all(text)) {
        const std::string header = join_path(parent_path(file), include[1]);
        if (is_file(header)) add_with_local_headers(header, seen, content);
    }
}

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
        identity_ = sha256_of_text(identity_);
    }

    std::string plugin(const std::string& source) const {
        Strings seen;
        std::string content = identity_;
        add_with_local_headers(source, seen, content);
        std::string path = join_path(cache_, sha256_of_text(content) + ".so");
        if (is_file(path)) return path;
        if (options_.say) options_.say("compiling " + source);
        // -Wl would split the path at a comma.
        compile({"-shared", source, sdk_object(), "-Wl,--no-undefined", "-Xlinker",
                 "--version-script=" + options_.sdk + "/exports.map"},
                "", path, source);
        return path;
    }

private:
    // As one unit, which takes a fraction of the time of its files one by one.
    std::string sdk_object() const {
        std::string path = join_path(cache_, identity_ + ".o");
        std::string unit;
        for (const std::string& file : glob_paths(options_.sdk, "*.cpp"))
            unit += "#include <" + base_name(file) + ">\n";
        if (!is_file(path)) compile({"-c", "-x", "c++", "-"}, unit, path, options_.sdk);
        return path;
    }

    void compile(const Strings& arguments, const std::string& input, const std::string& output,
                 const std::string& origin) const {
        const TemporaryDirectory scratch(cache_);
        Command command{
            {program_, "-std=c++17", "-fPIC", "-fvisibility=hidden", "-I", options_.sdk, "-o", scratch / "out"},
            options_.environment,
            "",
            input};
        command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
        const Captured result = capture_command(command, 8192);
        if (!result.exit.ok()) {
            throw Error::input("this plugin does not compile", {origin}).with_context(std::string(trim(result.errors)));
        }
        rename_path(scratch / "out", output);
    }

    const CompileOptions& options_;
    std::string cache_;
    std::string program_;
    std::string identity_;
};

}  // namespace

std::string compiled_plugin(const std::string& source, const CompileOptions& options) {
    return Compiler(options).plugin(source);
}

}  // namespace blocksmith::plugins
