#include "cmake_options.hpp"

namespace blocksmith::generic {
namespace {

/// A table and not text, unlike the SDK's Options, so that a derived easyblock can change single entries.
class Definitions {
public:
    explicit Definitions(Context& context) : context_(context), recipe_options_(context.text("configopts")) {}

    /// The recipe's own -D wins.
    void add(const std::string& name, const std::string& value, const std::string& why) {
        if (defines(recipe_options_, name.substr(0, name.find(':')))) return;
        options_.set(name, context_.record("-D" + name, {value, why}));
    }

    const Dict& all() const { return options_; }

private:
    Context& context_;
    std::string recipe_options_;
    Dict options_;
};

void add_places(Context& context, Definitions& options) {
    const std::string prefix = context.install_dir();
    options.add("CMAKE_INSTALL_PREFIX", join_path(prefix, context.text("install_target_subdir")),
                "the package installs into its own directory");
    if (starts_with(prefix, "/opt") || starts_with(prefix, "/usr")) {
        const std::string why = "under /opt and /usr, GNUInstallDirs would put this outside the prefix";
        options.add("CMAKE_INSTALL_LOCALSTATEDIR", prefix + "/var", why);
        options.add("CMAKE_INSTALL_RUNSTATEDIR", prefix + "/var/run", why);
        options.add("CMAKE_INSTALL_SYSCONFDIR", prefix + "/etc", why);
    }
    if (const Value folder = context.parameter("install_libdir"); !folder.is_none()) {
        options.add("CMAKE_INSTALL_LIBDIR:PATH", folder.as_text(),
                    "libraries go to the same directory on every system");
    }
}

void add_compilers(Context& context, Definitions& options) {
    const ToolchainOptions& toolchain_options = context.toolchain().options;
    if (context.flag("build_type")) {
        options.add("CMAKE_BUILD_TYPE", context.text("build_type"), "the recipe's build_type");
    } else if (toolchain_options.noopt) {
        options.add("CMAKE_BUILD_TYPE", "Debug", "the toolchain option noopt is set");
    } else if (toolchain_options.debug) {
        options.add("CMAKE_BUILD_TYPE", "RelWithDebInfo", "the toolchain option debug is on");
    } else {
        options.add("CMAKE_BUILD_TYPE", "Release", "without a build type CMake does not optimise");
    }
    if (toolchain_options.pic) {
        options.add("CMAKE_POSITION_INDEPENDENT_CODE", "ON", "the toolchain option pic is set");
    }
    const std::string sysroot = context.setting("sysroot").text_or();
    if (!sysroot.empty()) options.add("CMAKE_SYSROOT", sysroot, "--sysroot is set");
    if (!context.flag("abs_path_compilers") && sysroot.empty()) return;
    const char* why = sysroot.empty() ? "abs_path_compilers is set" : "CMake would take the compiler in --sysroot";
    for (const auto& [variable, language] : {std::pair{"CC", "C"}, {"CXX", "CXX"}, {"F90", "Fortran"}}) {
        const std::string compiler = context.variable(variable).value;
        const std::string path = compiler.empty() ? "" : context.which(compiler).value;
        if (!path.empty()) options.add(std::string("CMAKE_") + language + "_COMPILER", path, why);
    }
}

void add_python(Context& context, Definitions& options) {
    const auto python = context.dependency("Python");
    if (!python) return;
    for (const char* prefix : {"PYTHON", "Python", version_in(python->version, ">=3") ? "Python3" : "Python2"}) {
        options.add(std::string(prefix) + "_EXECUTABLE", python->root + "/bin/python",
                    "CMake would prefer a newer Python of the system to the dependency");
    }
}

void add_cuda(Context& context, Definitions& options) {
    if (!context.dependency("CUDA")) return;
    const std::string compiler = context.variable("CXX").value;
    options.add("CMAKE_CUDA_HOST_COMPILER", context.which(compiler.empty() ? "g++" : compiler).value,
                "nvcc must use the toolchain's compiler");
    options.add("CMAKE_CUDA_COMPILER", context.which("nvcc").value, "CUDA is a dependency");
    if (!context.unit().cuda_compute_capabilities.empty()) {
        options.add("CMAKE_CUDA_ARCHITECTURES", context.expand("%(cuda_cc_cmake)s"),
                    "the GPU generations to build for");
    } else {
        context.error("no-cuda-compute-capabilities",
                      "CUDA is a dependency, but the host has no NVIDIA GPU to build for; "
                      "give --cuda-compute-capabilities or --host");
    }
}

void add_boost(Context& context, Definitions& options) {
    const bool system_allowed = context.flag("allow_system_boost");
    const auto boost = context.dependency("Boost");
    if (!boost || system_allowed) return;
    options.add("BOOST_ROOT", boost->root, "Boost is a dependency");
    options.add("Boost_NO_SYSTEM_PATHS", "ON", "the system's Boost must not be mixed in");
    const Strings variants =
        context.glob(boost->root, "lib/cmake/boost_system*/libboost_system-variant*-shared.cmake").value;
    for (const std::string& variant : variants) {
        if (variants.size() < 2 || !ends_with(variant, "/libboost_system-variant-shared.cmake")) continue;
        options.add("Boost_NO_BOOST_CMAKE", "ON", "this Boost has two layouts, whose CMake files clash");
    }
}

}  // namespace

bool defines(std::string_view options, std::string_view variable) {
    const std::string option = "-D" + std::string(variable);
    return contains(options, option + "=") || contains(options, option + ":");
}

Decision cmake_options(Context& context) {
    Definitions options(context);
    add_places(context, options);
    add_compilers(context, options);
    options.add("CMAKE_MESSAGE_LOG_LEVEL", "STATUS", "the log must show what CMake found");
    options.add("CMAKE_VERBOSE_MAKEFILE", "ON", "the log must show each compiler command");
    options.add("CMAKE_FIND_USE_PACKAGE_REGISTRY", "OFF", "packages that ~/.cmake lists must not be picked up");
    add_python(context, options);
    add_cuda(context, options);
    add_boost(context, options);
    return {options.all(), ""};
}

}  // namespace blocksmith::generic
