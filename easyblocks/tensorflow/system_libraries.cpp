// Bazel builds its own copy of each library that TF_SYSTEM_LIBS does not name.

#include "tensorflow.hpp"

#include <blocksmith/python.hpp>

#include <algorithm>

namespace blocksmith::tensorflow {
namespace {

using SystemLibraries = std::vector<SystemLibrary>;

SystemLibraries libraries_of_release(Context& context) {
    SystemLibraries rows;
    for (const SystemLibrary& row : compatibility(context).system_libraries) {
        if (version_in(context.version(), row.versions)) rows.push_back(row);
    }
    return rows;
}

bool is_provided(Context& context, const SystemLibrary& row) {
    const std::string& name = row.dependency;
    const auto dependency = name.empty() ? std::nullopt : context.dependency(name);
    if (dependency && !version_in(dependency->version, row.dependency_versions)) return false;
    // Two TLS libraries in one process clash, so OpenSSL counts wherever it is loaded.
    return name.empty() || lists_dependency(context, name) || (name == "OpenSSL" && dependency);
}

/// The names that the source takes in TF_SYSTEM_LIBS; none if it is not there to be read.
Strings valid_names(Context& context) {
    const std::string text = context.read_file("third_party/systemlibs/syslibs_configure.bzl").value_or("");
    const std::size_t start = text.find("VALID_LIBS");
    Strings names;
    if (start == std::string::npos) return names;
    const Strings parts = split(text.substr(start, text.find(']', start) - start), '"');
    for (std::size_t index = 1; index < parts.size(); index += 2) names.push_back(parts[index]);
    return names;
}

void hold_against_source(Context& context, const SystemLibraries& rows, const Strings& valid) {
    Strings known = compatibility(context).unused_system_libraries, unknown, gone;
    for (const SystemLibrary& row : rows) {
        const std::string& name = row.name;
        if (!contains(valid, name) && !contains(known, name)) gone.push_back(name);
        known.push_back(name);
    }
    std::copy_if(valid.begin(), valid.end(), std::back_inserter(unknown),
                 [&](const std::string& name) { return !contains(known, name); });
    if (!unknown.empty()) {
        context.note("tensorflow-system-libraries",
                     "the source can take " + join(unknown, ", ") +
                         " from the system, but Blocksmith knows no dependency for that, so Bazel fetches its own");
    }
    if (!gone.empty())
        context.note("tensorflow-system-libraries", "the source cannot take " + join(gone, ", ") + " from the system");
}

Answer<Strings> importable_modules(Context& context, const SystemLibraries& rows) {
    Strings modules;
    for (const SystemLibrary& row : rows) {
        if (!row.module.empty()) modules.push_back(row.module);
    }
    const char* program =
        "import sys\nfor name in sys.argv[1:]:\n try: __import__(name); print(name)\n"
        " except Exception: pass";
    const Answer<std::string> found =
        context.output_of("cd / && " + python_command(context, program) + " " + join(modules, " "));
    return {split_words(found.value), found.known};
}

bool is_used(Context& context, const std::string& name) {
    return contains(split(context.variable("TF_SYSTEM_LIBS").value, ','), name);
}

std::string first_folder(Context& context, const std::string& root, const Strings& names) {
    for (const std::string& name : names) {
        if (context.is_directory(join_path(root, name)).value_or(true)) return join_path(root, name);
    }
    return "";
}

}  // namespace

void add_system_library_answers(Context& context, List& answers) {
    const SystemLibraries rows = libraries_of_release(context);
    if (rows.empty()) return;
    const Answer<Strings> modules = importable_modules(context, rows);
    // The source refuses a name that it does not list.
    const Strings valid = valid_names(context);
    if (!valid.empty()) hold_against_source(context, rows, valid);
    Strings used, bundled, undecided;
    for (const SystemLibrary& row : rows) {
        const std::string& name = row.name;
        if (contains(used, name) || (!valid.empty() && !contains(valid, name))) continue;
        const bool imports = row.module.empty() || !modules.known || contains(modules.value, row.module);
        const bool has_company =
            std::all_of(row.with.begin(), row.with.end(), [&](const auto& one) { return contains(used, one); });
        if (!is_provided(context, row) || !imports || !has_company) {
            if (!contains(bundled, name)) bundled.push_back(name);
        } else {
            (row.dependency.empty() && !modules.known ? undecided : used).push_back(name);
            bundled.erase(std::remove(bundled.begin(), bundled.end(), name), bundled.end());
        }
    }
    if (!undecided.empty()) used.push_back("<those that Python can import of " + join(undecided, " ") + ">");
    answers.push_back(variable("TF_SYSTEM_LIBS", join(used, ","), "dependencies and Python packages provide these"));
    if (!bundled.empty())
        context.record("bundled libraries",
                       {join(bundled, ", "), "no dependency provides them, so Bazel fetches them"});
    if (const auto protobuf = context.dependency("protobuf"); protobuf && contains(used, "com_google_protobuf")) {
        answers.push_back(variable(version_is(context, "<2.4") ? "INCLUDEDIR" : "PROTOBUF_INCLUDE_PATH",
                                   protobuf->root + "/include", "the build links protobuf's .proto files from there"));
    }
}

void add_system_library_paths(Context& context, List& variables) {
    Strings headers, libraries;
    const auto add = [](Strings& folders, const std::string& folder) {
        if (!folder.empty() && !contains(folders, folder)) folders.push_back(folder);
    };
    for (const SystemLibrary& row : libraries_of_release(context)) {
        if (row.dependency.empty() || !is_provided(context, row)) continue;
        // Or its headers could hide those of the copy that Bazel builds.
        if (!row.with.empty() && !is_used(context, row.name)) continue;
        const auto dependency = context.dependency(row.dependency);
        if (!dependency || dependency->root.empty()) continue;
        add(headers, first_folder(context, dependency->root, {"include"}));
        add(libraries, first_folder(context, dependency->root, {"lib", "lib64"}));
        // These releases include "include/json/json.h".
        if (dependency->name == "JsonCpp" && version_is(context, "<2.3")) add(headers, dependency->root);
    }
    if (!headers.empty()) variables.push_back(variable("CPATH", join(headers, ":"), "the system libraries' headers"));
    if (!libraries.empty()) variables.push_back(variable("LIBRARY_PATH", join(libraries, ":"), "the system libraries"));
}

}  // namespace blocksmith::tensorflow
