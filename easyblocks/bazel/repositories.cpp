// What Bazel would download comes from the source path instead. Patches go to a copy, since Bazel undoes edits in its
// own folders.

#include "bazel.hpp"

namespace blocksmith::bazel {
namespace {

std::string name_of(const Value& file) {
    return file.is_dict() ? file["filename"].as_text() : file.as_text();
}

bool has_only(const Value& table, const Strings& keys) {
    for (const std::string& key : table.entries().keys()) {
        if (!contains(keys, key)) return false;
    }
    return true;
}

bool is_file_item(const Value& file) {
    return file.is_text() || (file["filename"].is_text() && has_only(file, {"filename", "checksum", "source_urls"}));
}

std::string problem_of(const std::string& name, const Value& repository) {
    if (name.empty() || contains(name, "/") || name.front() == '.') return "is no name of a repository";
    if (!repository.is_dict() || !has_only(repository, {"source", "patches", "build_file", "strip_components"}))
        return "must be a table with source, and may have patches, build_file and strip_components";
    if (!repository["patches"].is_none() && !repository["patches"].is_list()) return "needs a list as its patches";
    if (!repository["build_file"].is_none() && !repository["build_file"].is_text())
        return "needs a path as its build_file";
    if (!repository["strip_components"].is_none() && !repository["strip_components"].is_integer())
        return "needs a number as its strip_components";
    List files = repository["patches"].items();
    files.push_back(repository["source"]);
    for (const Value& file : files) {
        if (!is_file_item(file)) return "needs, for each file, its name or {filename, checksum, source_urls}";
    }
    return "";
}

List files_of(Context& context) {
    List files = context.parameter("repository_archives").items();
    const Value repositories = context.parameter("external_repositories");
    for (const Entry& repository : repositories.entries()) {
        if (!problem_of(repository.key, repository.value).empty()) continue;
        files.push_back(repository.value["source"]);
        for (const Value& patch : repository.value["patches"].items()) files.push_back(patch);
    }
    return files;
}

std::string path_of(Context& context, const Value& file) {
    for (const SourceFile& source : context.sources()) {
        if (source.name == name_of(file)) return source.path;
    }
    throw std::runtime_error(name_of(file) + " was not fetched");
}

}  // namespace

void check_repositories(Step& step) {
    const Value repositories = step.parameter("external_repositories");
    const Value archives = step.parameter("repository_archives");
    for (const Entry& repository : repositories.entries()) {
        const std::string problem = problem_of(repository.key, repository.value);
        if (!problem.empty())
            step.error("invalid-parameter", "'" + repository.key + "' " + problem, "external_repositories");
    }
    for (const Value& file : archives.items()) {
        if (!is_file_item(file))
            step.error("invalid-parameter", "an archive is a file's name or {filename, checksum, source_urls}",
                       "repository_archives");
    }
    if (repositories.truthy() && version_is(step, "<0.5"))
        step.error("bazel-too-old", "external_repositories needs Bazel 0.5 or later", "external_repositories");
    if (archives.truthy() && version_is(step, "<0.16"))
        step.error("bazel-too-old", "repository_archives needs Bazel 0.16 or later", "repository_archives");
}

void fetch_repositories(Step& step) {
    for (const Value& file : files_of(step)) {
        if (!is_file_item(file)) continue;  // `check` has said so
        step.add("fetch", {{"name", name_of(file)},
                           {"role", "source"},
                           {"checksum", file["checksum"]},
                           {"urls", file["source_urls"].texts()}});
    }
}

void lay_out_repositories(Step& step) {
    const Value archives = step.parameter("repository_archives");
    for (const Value& file : archives.items()) {
        if (is_file_item(file)) step.symlink(path_of(step, file), private_dir(step, "archives/" + name_of(file)));
    }
    const Value repositories = step.parameter("external_repositories");
    for (const auto& [name, repository] : repositories.entries()) {
        if (!problem_of(name, repository).empty()) continue;
        const std::string copy = private_dir(step, "repositories/" + name);
        if (step.iteration() > 0) step.remove(copy);
        step.extract(path_of(step, repository["source"]), copy)
            .with("strip_components", repository["strip_components"].integer_or(1));
        for (const Value& patch : repository["patches"].items()) step.patch(path_of(step, patch), copy);
        if (repository["build_file"].truthy()) step.copy(repository["build_file"].as_text(), copy + "/BUILD.bazel");
        step.write(copy + "/WORKSPACE", "").with("append", true).because("Bazel knows a repository by this file");
    }
}

void add_repository_options(Context& context, List& options) {
    if (context.flag("repository_archives"))
        options.push_back(option("--distdir=" + private_dir(context, "archives"), "repository_archives"));
    for (const std::string& name : context.parameter("external_repositories").entries().keys()) {
        options.push_back(option("--override_repository=" + name + "=" + private_dir(context, "repositories/" + name),
                                 "external_repositories"));
    }
}

}  // namespace blocksmith::bazel
