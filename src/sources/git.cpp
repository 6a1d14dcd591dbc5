#include "sources/git.hpp"

#include "sources/libcurl.hpp"
#include "sources/pack.hpp"
#include "system/error.hpp"
#include "system/lists.hpp"
#include "system/process.hpp"

#include <algorithm>
#include <cmath>

namespace blocksmith::sources {
namespace {

std::string compression_for(const std::string& name) {
    static constexpr std::pair<std::string_view, const char*> endings[] = {
        {".tar", ""},      {".tar.xz", "xz"},     {".txz", "xz"},    {".tar.gz", "gzip"}, {".tgz", "gzip"},
        {".gtgz", "gzip"}, {".tar.bz2", "bzip2"}, {".tb2", "bzip2"}, {".tbz", "bzip2"},   {".tbz2", "bzip2"}};
    for (const auto& [ending, compression] : endings) {
        if (name.ends_with(ending)) return compression;
    }
    throw Error::input("a git source cannot be packed as " + name).with_suggestion("end its name with .tar.xz");
}

// Git's variables would override its configuration, which may name certificates for one server.
void pass_certificates(Environment& environment) {
    const Environment named{{"GIT_SSL_CAINFO", certificate_bundle(environment)},
                            {"GIT_SSL_CAPATH", value_of(environment, "SSL_CERT_DIR")}};
    const Strings question{"git", "config", "--get-regexp", R"(^http\.(.*\.)?sslca(info|path)$)"};
    for (const auto& [name, path] : named) {
        if (!path.empty() && !capture_command({question, environment, "/"}).exit.ok())
            environment.emplace(name, absolute_path(path));
    }
}

std::vector<Strings> steps_for(const GitSource& source) {
    std::vector<Strings> steps{{"clone", "--quiet", "--no-checkout", "--", source.repository, "."},
                               {"checkout", "--quiet", source.revision, "--"}};
    if (source.recursive || !source.submodules.empty()) {
        Strings& update = steps.emplace_back(Strings{"submodule", "--quiet", "update", "--init"});
        if (source.recursive) update.emplace_back("--recursive");
        update.emplace_back("--");
        for (const std::string& path : source.submodules) update.push_back(":" + path);
    }
    steps.push_back({"log", "-1", "--no-show-signature", "--format=%ct"});
    return steps;
}

}  // namespace

Environment git_environment(Environment environment) {
    // Inside a git hook or a CI job these name another repository.
    for (const char* name : {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR"})
        environment.erase(name);
    environment.insert_or_assign("GIT_TERMINAL_PROMPT", "0");
    // Git reads only this one of the proxies in lower case alone.
    if (environment.contains("HTTP_PROXY")) environment.emplace("http_proxy", value_of(environment, "HTTP_PROXY"));
    pass_certificates(environment);
    return environment;
}

std::optional<std::string> archive_from_git(const GitSource& source, const std::string& name, const std::string& path,
                                            const DownloadOptions& options) {
    PackOptions packing{.compression = compression_for(name), .keep_git_folders = source.keep_git_dir};
    const TemporaryDirectory scratch(value_of(options.environment, "TMPDIR"));
    Command git{{"git"}, git_environment(options.environment), scratch / source.folder};
    git.environment.emplace("GIT_HTTP_LOW_SPEED_LIMIT", "1");
    git.environment.emplace("GIT_HTTP_LOW_SPEED_TIME", std::to_string(std::lround(std::ceil(options.stall_seconds))));
    if (options.insecure) git.environment.insert_or_assign("GIT_SSL_NO_VERIFY", "1");
    for (const std::string& setting : source.settings) git.arguments.insert(git.arguments.end(), {"-c", setting});
    make_directories(git.directory);

    Captured result;
    for (const Strings& step : steps_for(source)) {
        Command command = git;
        append(command.arguments, step);
        result = capture_command(command);
        if (!result.exit.ok()) {
            return "git " + step.front() + " " + result.exit.describe() + ": " + join_words(split(result.errors, '\n'));
        }
    }
    // Checksums in easyconfigs need the time 0. Other archives get the commit's, as zip and wheels reject 1970.
    const bool has_known_bytes = !source.keep_git_dir && (packing.compression == "xz" || packing.compression.empty());
    if (!has_known_bytes) packing.time = std::max<std::int64_t>(parse_integer(trim(result.output)).value_or(0), 0);
    pack_folder(git.directory, path, packing);
    return std::nullopt;
}

}  // namespace blocksmith::sources
