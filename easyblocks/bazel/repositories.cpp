// What Bazel would download comes from the source path instead. Patches go to a copy, since Bazel undoes edits in its
// own folders.

#include "bazel.hpp"

namespace blocksmith::bazel {
namespace {

// As the recipe has them, so that each mistake gets a message of its own.
struct File {
    Value filename, checksum, source_urls;
    Dict others;
    BLOCKSMITH_FIELDS(filename, checksum, source_urls, rest(others))

    bool is_valid() const { return filename.is_text() && others.empty(); }
    const std::string& name() const { return filename.as_text(); }
};

struct Repository {
    Value source, patches, build_file, strip_components;
    Dict others;
    BLOCKSMITH_FIELDS(source, patches, build_file, strip_components, rest(others))
};

File file_from(const Value& item) {
    return item.is_dict() ? decode<File>(item) : File{item};
}

std::vector<File> files_from(const Value& items) {
    std::vector<File> files;
    for (const Value& item : items.items()) files.push_back(file_from(item));
    return files;
}

/// The source, then the patches.
std::vector<File> files_of(const Repository& repository) {
    std::vector<File> files = files_from(repository.patches);
    files.insert(files.begin(), file_from(repository.source));
    return files;
}

std::string problem_of(const std::string& name, const Value& table) {
    if (name.empty() || contains(name, "/") || name.front() == '.') return "is no name of a repository";
    const auto repository = decode_if_table<Repository>(table);
    if (!table.is_dict() || !repository.others.empty())
        return "must be a table with source, and may have patches, build_file and strip_components";
    if (!repository.patches.is_none() && !repository.patches.is_list()) return "needs a list as its patches";
    if (!repository.build_file.is_none() && !repository.build_file.is_text()) return "needs a path as its build_file";
    if (!repository.strip_components.is_none() && !repository.strip_components.is_integer())
        return "needs a number as its strip_components";
    for (const File& file : files_of(repository)) {
        if (!file.is_valid()) return "needs, for each file, its name or {filename, checksum, source_urls}";
    }
    return "";
}

std::vector<File> files_to_fetch(Context& context) {
    std::vector<File> files = files_from(context.parameter("repository_archives"));
    const Value repositories = context.parameter("external_repositories");
    for (const auto& [name, table] : repositories.entries()) {
        if (!problem_of(name, table).empty()) continue;
        for (const File& file : files_of(decode<Repository>(table))) files.push_back(file);
    }
    return files;
}

std::string path_of(Context& context, const File& file) {
    for (const SourceFile& source : context.sources()) {
        if (source.name == file.name()) return source.path;
    }
    throw std::runtime_error(file.name() + " was not fetched");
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
    for (const File& file : files_from(archives)) {
        if (!file.is_valid())
            step.error("invalid-parameter", "an archive is a file's name or {filename, checksum, source_urls}",
                       "repository_archives");
    }
    if (repositories.truthy() && version_is(step, "<0.5"))
        step.error("bazel-too-old", "external_repositories needs Bazel 0.5 or later", "external_repositories");
    if (archives.truthy() && version_is(step, "<0.16"))
        step.error("bazel-too-old", "repository_archives needs Bazel 0.16 or later", "repository_archives");
}

void fetch_repositories(Step& step) {
    for (const File& file : files_to_fetch(step)) {
        if (!file.is_valid()) continue;  // `check` has said so
        step.fetch(file.name()).checksum(file.checksum).urls(file.source_urls.texts());
    }
}

void lay_out_repositories(Step& step) {
    for (const File& file : files_from(step.parameter("repository_archives"))) {
        if (file.is_valid()) step.symlink(path_of(step, file), private_dir(step, "archives/" + file.name()));
    }
    const Value repositories = step.parameter("external_repositories");
    for (const auto& [name, table] : repositories.entries()) {
        if (!problem_of(name, table).empty()) continue;
        const auto repository = decode<Repository>(table);
        const std::string copy = private_dir(step, "repositories/" + name);
        if (step.iteration() > 0) step.remove(copy);
        step.extract(path_of(step, file_from(repository.source)), copy)
            .strip_components(repository.strip_components.integer_or(1));
        for (const File& patch : files_from(repository.patches)) step.patch(path_of(step, patch), copy);
        if (repository.build_file.truthy()) step.copy(repository.build_file.as_text(), copy + "/BUILD.bazel");
        step.write(copy + "/WORKSPACE", "").append().because("Bazel knows a repository by this file");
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
