#include "interpreter.hpp"

#include <blocksmith/version_tables.hpp>

namespace blocksmith::python {
namespace {

struct MultiDeps {
    Value Python;  // NOLINT(readability-identifier-naming): the software's name is the key
    BLOCKSMITH_FIELDS(Python)
};

constexpr std::string_view print_version = R"(import sys; print("%d.%d" % sys.version_info[:2]))";

Answer<std::string> evaluate_with(Context& context, const std::string& program, std::string_view code) {
    Answer<std::string> answer = context.output_of(shell_quote(program) + " -c " + shell_quote(code));
    answer.value = std::string(trim(answer.value));
    return answer;
}

std::string number(Context& context, const char* parameter) {
    const Value value = context.parameter(parameter);
    return value.is_integer() ? std::to_string(value.as_integer()) : value.text_or();
}

// As a version range; empty if any will do.
std::string wanted_versions(Context& context) {
    const std::string major = number(context, "req_py_majver"), minor = number(context, "req_py_minver");
    const std::string max_major = number(context, "max_py_majver"), max_minor = number(context, "max_py_minver");
    Strings bounds;
    if (!major.empty()) bounds.push_back("==" + major);
    if (!major.empty() && !minor.empty()) bounds.push_back(">=" + major + "." + minor);
    if (!max_major.empty()) bounds.push_back("<=" + max_major + "." + (max_minor.empty() ? "999" : max_minor));
    return join(bounds, ",");
}

// Empty if none fits. A plan cannot run them, and shows the first.
std::string system_interpreter(Context& context) {
    const std::string major = number(context, "req_py_majver"), minor = number(context, "req_py_minver");
    const std::string wanted = wanted_versions(context);
    Strings names{"python" + (major.empty() ? "3" : major), "python"};
    if (!major.empty() && !minor.empty()) names.push_back("python" + major + "." + minor);
    for (const std::string& name : names) {
        const Answer<std::string> path = context.which(name);
        if (!path.known) return name;
        if (path.value.empty()) continue;
        if (wanted.empty()) return name;
        const std::string version = evaluate_with(context, name, print_version).value;
        if (!version.empty() && version_in(version, wanted)) return name;
    }
    return "";
}

bool is_part_of_python(Context& context) {
    return context.unit().package == "Python";
}

}  // namespace

bool uses_system_python(Context& context) {
    return !is_part_of_python(context) && !context.dependency("Python");
}

Decision choose_interpreter(Context& context) {
    if (is_part_of_python(context)) return {join_path(context.install_dir(), "bin/python"), "it was just built", ""};
    if (const auto python = context.dependency("Python")) {
        for (const char* name : {"bin/python", "bin/python3"}) {
            const std::string path = join_path(python->root, name);
            if (!python->root.empty() && context.is_file(path).value_or(true))
                return {path, "Python is a dependency", ""};
        }
    }
    const std::string name = system_interpreter(context);
    return {name.empty() ? "python3" : name, "no dependency names an interpreter, so it is the one on PATH", ""};
}

void require_interpreter(Context& context) {
    if (context.flag("req_py_minver") && !context.flag("req_py_majver"))
        context.error("invalid-parameter", "req_py_minver needs req_py_majver", "req_py_minver");
    if (!uses_system_python(context) || !system_interpreter(context).empty()) return;
    context.error("missing-python", join_words({"PATH has no Python", wanted_versions(context)}) +
                                        "; install one, or add Python to the dependencies");
}

std::string interpreter_template(Context& context) {
    return decode_if_table<MultiDeps>(context.raw_parameter("multi_deps")).Python.truthy() ? "python"
                                                                                           : python_program(context);
}

Answer<std::string> evaluate(Context& context, std::string_view code) {
    return evaluate_with(context, context.decide("python").as_text(), code);
}

Answer<std::string> interpreter_version(Context& context) {
    const auto python = is_part_of_python(context) ? std::nullopt : context.dependency("Python");
    if (python && contains(python->version, ".")) return {short_version(python->version), true};
    const Answer<std::string> version = evaluate(context, print_version);
    return version.known ? version : Answer<std::string>{"<version>", false};
}

Decision choose_site_packages(Context& context) {
    return {site_packages_of(interpreter_version(context).value), "the interpreter's standard layout", ""};
}

}  // namespace blocksmith::python
