#include "cmake_options.hpp"
#include "generic.hpp"

using namespace blocksmith;

namespace {

std::string object_directory(Step& step) {
    const Value separate = step.parameter("separate_build_dir");
    if (separate.is_text()) return join_path(step.build_dir(), separate.as_text());
    return separate == false ? step.working_dir() : generic::new_object_directory(step);
}

// CMake reads neither CPATH nor LIBRARY_PATH when it searches.
void export_search_path(Step& step, const char* cmake_variable, const char* compiler_variable) {
    const Answer<std::string> paths = step.variable(compiler_variable);
    if (paths.value.empty()) return;
    step.prepend_variable(cmake_variable, paths.value)
        .because(std::string("CMake does not search ") + compiler_variable);
}

std::string cmake_arguments(Step& step) {
    Strings words;
    const Value options = step.decide("cmake_options");
    for (const auto& [name, value] : options.entries())
        words.push_back("-D" + name + "=" + shell_quote(value.as_text()));
    if (step.flag("generator")) words.push_back("-G " + shell_quote(step.text("generator")));
    return join_words(words);
}

// It comes after configopts, so that it wins.
std::string shared_libraries_option(Step& step) {
    const Value shared = step.parameter("build_shared_libs");
    if (shared.is_none()) return "";
    if (generic::defines(step.text("configopts"), "BUILD_SHARED_LIBS")) {
        step.warning("overridden-option", "build_shared_libs overrides -DBUILD_SHARED_LIBS in configopts",
                     "configopts");
    }
    return shared.truthy() ? "-DBUILD_SHARED_LIBS=ON" : "-DBUILD_SHARED_LIBS=OFF";
}

// A module that is built against the system's Python breaks only when it is imported.
void check_python_found(Step& step) {
    const std::string root = step.dependency("Python").value().root;
    const Answer<std::string> real_root = step.output_of("realpath " + shell_quote(root));
    for (const std::string& line : split(step.read_file("CMakeCache.txt").value, '\n')) {
        const std::string name = to_upper(line.substr(0, line.find_first_of(":=")));
        const std::string path = line.substr(line.find('=') + 1);
        const bool about_python = starts_with(name, "PYTHON") || starts_with(name, "_PYTHON");
        const bool is_place =
            ends_with(name, "_EXECUTABLE") || ends_with(name, "_INCLUDE_DIR") || contains(name, "_LIBRARY");
        if (!about_python || !is_place || !starts_with(path, "/")) continue;
        if (starts_with(path, root) || (!real_root.value.empty() && starts_with(path, trim(real_root.value)))) continue;
        step.error("wrong-python", join_words({"CMake chose", path, "and not the Python in", root}), "configopts");
    }
}

void configure(Step& step) {
    if (step.round() > 0) return check_python_found(step);
    export_search_path(step, "CMAKE_INCLUDE_PATH", "CPATH");
    export_search_path(step, "CMAKE_LIBRARY_PATH", "LD_LIBRARY_PATH");
    if (const std::string fortran = step.variable("F90").value_or(""); !fortran.empty()) {
        step.set_variable("FC", fortran).because("CMake takes its Fortran compiler from FC");
    }
    const std::string source = join_path(step.start_dir(), step.text("srcdir"));
    step.change_directory(object_directory(step));

    const std::string program = step.text("configure_cmd");
    const bool is_cmake = program == "cmake";
    step.run(join_words({step.text("preconfigopts"), program, is_cmake ? cmake_arguments(step) : "",
                         step.text("configopts"), shared_libraries_option(step), is_cmake ? shell_quote(source) : ""}))
        .id("configure");
    if (step.dependency("Python")) step.again();
}

Decision test_runner(Context& context) {
    const std::string& command = context.argument().as_text();
    if (contains(Strings{"make", "ninja"}, generic::test_program(command)) && contains(split_words(command), "test")) {
        return {"ctest", "CMake's test target runs ctest"};
    }
    return context.inherited();
}

void test(Step& step) {
    const auto cmake = step.dependency("CMake");
    const bool fails_without_tests = !cmake || version_in(cmake->version, ">=3.17");
    if (step.parameter("runtest") == true && !step.flag("test_cmd")) {
        step.parent({{"test_cmd", fails_without_tests ? "ctest --no-tests=error" : "ctest"}});
    } else {
        step.parent();
    }
    for (Action& action : step.actions()) action.env("CTEST_OUTPUT_ON_FAILURE", "True");
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.generic_easyblock("CMakeMake", "cmake, make, make install; runtest = true runs ctest")
        .extends("ConfigureMake")
        .shell_parameter("configure_cmd", "text", "cmake",
                         "The program that configures; any other gets only configopts")
        .parameter("build_type", "text", {}, "CMAKE_BUILD_TYPE; by default it follows the toolchain options")
        .parameter("build_shared_libs", "bool", {}, "BUILD_SHARED_LIBS; by default the project decides")
        .parameter("generator", "text", {}, "CMake's -G")
        .parameter("srcdir", "text", {}, "The directory with the top CMakeLists.txt, under start_dir")
        .parameter("separate_build_dir", "bool|text", true, "Build outside the source tree; text names the directory")
        .parameter("install_libdir", "text", "lib", "CMAKE_INSTALL_LIBDIR; none leaves it to the project")
        .parameter("install_target_subdir", "text", {}, "Install into this directory of the prefix")
        .parameter("abs_path_compilers", "bool", false, "Name the compilers by their full paths")
        .parameter("allow_system_boost", "bool", false,
                   "Let CMake find the system's Boost although Boost is a dependency")
        .decision("cmake_options", generic::cmake_options)
        .decision("test_runner", test_runner)
        .step("configure", configure)
        .step("test", test);
}
