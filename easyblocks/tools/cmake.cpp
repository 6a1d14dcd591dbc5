#include <blocksmith/plugin.hpp>

using namespace blocksmith;

namespace {

constexpr const char* programs[] = {"ccmake", "cmake", "cpack", "ctest"};

void patch(Step& step) {
    step.parent();
    const std::string sysroot = step.setting("sysroot").text_or();
    if (sysroot.empty()) return;
    const char* file = "Modules/Platform/UnixPaths.cmake";
    const char* why = "this CMake must look for the system's files under --sysroot";
    step.edit(file, "APPEND CMAKE_SYSTEM_LIBRARY_PATH",
              "APPEND CMAKE_SYSTEM_LIBRARY_PATH /usr/lib64 /usr/lib /lib64 /lib")
        .because(why);
    step.edit(file, R"((?<= )/(?=[a-z ]|$))", replace_all(sysroot, "\\", "\\\\") + "/").because(why);
}

void configure(Step& step) {
    // configopts is "OPTIONS FOR BOOTSTRAP -- OPTIONS FOR CMAKE".
    const std::string given = " " + step.text("configopts") + " ";
    const std::size_t dashes = given.find(" -- ");
    const std::string for_bootstrap(trim(given.substr(0, dashes)));
    const std::string for_cmake(dashes == std::string::npos ? "" : trim(given.substr(dashes + 4)));

    Strings definitions;
    const auto switch_on = [&](const std::string& variable, const std::string& why) {
        if (contains(for_cmake, variable + "=") || contains(for_cmake, variable + ":")) return;
        definitions.push_back("-D" + variable + "=" + step.record(variable, {"ON", why}).as_text());
    };
    if (step.flag("use_openssl")) switch_on("CMAKE_USE_OPENSSL", "use_openssl is set");
    for (const Dependency& dependency : step.dependencies()) {
        const std::string name = to_lower(dependency.name);
        const bool is_bundled = contains(Strings{"bzip2", "curl", "expat", "libarchive", "zlib"}, name);
        if (!is_bundled || dependency.build_only || contains(for_bootstrap, "-system-" + name)) continue;
        switch_on("CMAKE_USE_SYSTEM_" + to_upper(name),
                  dependency.name + " is a dependency, so CMake's own copy is left out");
    }
    const std::string jobs =
        contains(for_bootstrap, "--parallel") ? "" : "--parallel=" + std::to_string(step.parallel());
    step.parent({{"configopts", join_words({for_bootstrap, jobs, "--", for_cmake, join_words(definitions)})}});
    step.action("configure").jobs(step.parallel());
}

void install(Step& step) {
    step.parent();
    const std::string major = split(step.version(), '.').front();
    for (const char* program : programs) {
        step.symlink(program, join_path(step.install_dir() + "/bin", program + major))
            .because("some builds ask for it by that name");
    }
}

void sanity_check(Step& step) {
    for (const char* program : programs) step.expect_file({join_path("bin", program)});
    step.run("cmake --help");
    step.run("ccmake --help");
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.easyblock("CMake", "CMake itself, bootstrapped against the libraries that are dependencies")
        .extends("ConfigureMake")
        .parameter("use_openssl", "bool", true, "Let CMake's own copy of curl use OpenSSL")
        .step("patch", patch)
        .step("configure", configure)
        .step("install", install)
        .step("sanitycheck", sanity_check);
}
