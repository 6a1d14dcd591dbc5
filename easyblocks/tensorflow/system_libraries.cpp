// Bazel builds its own copy of each library that TF_SYSTEM_LIBS does not name.

#include "tensorflow.hpp"

#include <blocksmith/python.hpp>

#include <algorithm>

namespace blocksmith::tensorflow {
namespace {

List libraries_of_release(Context& context) {
    const Value all = table_of(context, "system_libraries");
    List rows;
    for (const Value& row : all.items()) {
        if (version_in(context.version(), row["versions"].as_text())) rows.push_back(row);
    }
    return rows;
}

bool is_provided(Context& context, const Value& row) {
    const std::string name = row["dependency"].text_or();
    // Two TLS libraries in one process clash, so OpenSSL counts wherever it is loaded.
    return name.empty() || lists_dependency(context, name) || (name == "OpenSSL" && context.dependency(name));
}

Answer<Strings> importable_modules(Context& context, const List& rows) {
    Strings modules;
    for (const Value& row : rows) {
        if (row["module"].is_text()) modules.push_back(row["module"].as_text());
    }
    const char* program =
        "import sys\nfor name in sys.argv[1:]:\n try: __import__(name); print(name)\n"
        " except Exception: pass";
    const Answer<std::string> found =
        context.output_of("cd / && " + python_command(context, program) + " " + join(modules, " "));
    return {split_words(found.value), found.known};
}

std::string first_folder(Context& context, const std::string& root, const Strings& names) {
    for (const std::string& name : names) {
        if (context.is_directory(join_path(root, name)).value_or(true)) return join_path(root, name);
    }
    return "";
}

}  // namespace

void add_system_library_answers(Context& context, List& answers) {
    const List rows = libraries_of_release(context);
    if (rows.empty()) return;
    const Answer<Strings> modules = importable_modules(context, rows);
    // The source refuses a name that it does not list.
    const std::string valid = context.read_file("third_party/systemlibs/syslibs_configure.bzl").value_or("");
    Strings used, bundled, undecided;
    for (const Value& row : rows) {
        const std::string& name = row["name"].as_text();
        if (contains(used, name) || (!valid.empty() && !contains(valid, "\"" + name + "\""))) continue;
        const bool imports =
            row["module"].is_none() || !modules.known || contains(modules.value, row["module"].as_text());
        if (!is_provided(context, row) || !imports) {
            if (!contains(bundled, name)) bundled.push_back(name);
        } else {
            (row["dependency"].is_none() && !modules.known ? undecided : used).push_back(name);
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
    for (const Value& row : libraries_of_release(context)) {
        if (row["dependency"].is_none() || !is_provided(context, row)) continue;
        const auto dependency = context.dependency(row["dependency"].as_text());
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
