#include <blocksmith/modules.hpp>
#include <blocksmith/options.hpp>
#include <blocksmith/plugin.hpp>

using namespace blocksmith;

namespace {

struct Backend {
    std::string software;
    std::string name;       ///< as FlexiBLAS calls it
    std::string libraries;  ///< a CMake list
};

bool uses_gcc(Context& context) {
    return context.toolchain().families.compiler == "GCC";
}

std::vector<Backend> known_backends(Context& context) {
    std::vector<Backend> all{{"OpenBLAS", "OpenBLAS", "openblas"},
                             {"BLIS", "BLIS", "blis"},
                             {"AOCL-BLAS", "AOCL_mt", "blis-mt"},
                             {"NETLIB", "NETLIB", "netlib"},
                             {"imkl", "imkl",
                              uses_gcc(context) ? "mkl_gf_lp64;mkl_gnu_thread;mkl_core;gomp;pthread;m;dl"
                                                : "mkl_intel_lp64;mkl_intel_thread;mkl_core;iomp5;pthread;m;dl"}};
    if (version_in(context.version(), ">=3.4.5")) all.push_back({"NVPL", "NVPL", "nvpl_blas_lp64_gomp;nvpl_blas_core"});
    return all;
}

std::optional<Backend> backend_named(Context& context, const std::string& software) {
    for (const Backend& backend : known_backends(context)) {
        if (backend.software == software) return backend;
    }
    return std::nullopt;
}

bool is_filtered(Context& context, const std::string& software) {
    for (const std::string& item : context.setting("filter-deps").texts()) {
        if (item.substr(0, item.find('=')) == software) return true;
    }
    return false;
}

// Those that are linked here. MKL brings a backend of its own, so it need not be a dependency.
std::vector<Backend> backends(Context& context) {
    const Strings listed = context.texts("backends");
    Strings wanted = listed;
    for (const Dependency& dependency : context.dependencies()) {
        if (listed.empty() && !dependency.build_only && backend_named(context, dependency.name))
            wanted.push_back(dependency.name);
    }
    std::vector<Backend> found;
    for (const std::string& software : wanted) {
        const auto backend = backend_named(context, software);
        if (!backend) {
            context.error("unknown-backend", software + " is not a backend of this FlexiBLAS", "backends");
        } else if (context.dependency(software)) {
            found.push_back(*backend);
        } else if (is_filtered(context, software)) {
            context.warning("filtered-backend", software + " is left out, since --filter-deps names it", "backends");
        } else if (software != "imkl") {
            context.error("missing-dependency", "the backend " + software + " is not a dependency", "backends");
        }
    }
    return found;
}

void configure(Step& step) {
    Options options(step, "configopts");
    const std::vector<Backend> linked = backends(step);
    const std::string wanted = step.text("flexiblas_default");
    const auto first = !wanted.empty()  ? backend_named(step, wanted)
                       : linked.empty() ? std::nullopt
                                        : std::optional(linked[0]);
    if (!first) {
        return step.error("unknown-backend",
                          wanted.empty() ? "FlexiBLAS needs a BLAS library as a dependency"
                                         : wanted + " is not a backend of this FlexiBLAS",
                          "flexiblas_default");
    }
    Strings names;
    for (const Backend& backend : linked) {
        names.push_back(backend.name);
        options.set("-D" + backend.name + "_LIBRARY", backend.libraries, "what this backend links");
    }
    options.set("-DEXTRA", join(names, ";"), "the backends");
    options.set("-DFLEXIBLAS_DEFAULT", first->name, wanted.empty() ? "it is the first backend" : "flexiblas_default");
    options.set("-DBLAS_AUTO_DETECT", step.flag("blas_auto_detect") ? "ON" : "OFF",
                "blas_auto_detect says whether the system's libraries become backends too");
    options.set("-DLAPACK", step.flag("enable_lapack") ? "ON" : "OFF", "enable_lapack");
    Dict parameters{{"configopts", options.text()}};
    // Its build calls CMake again, which must find the same RPATH wrappers.
    if (step.setting("rpath").truthy()) parameters.set("abs_path_compilers", true);
    step.parent(parameters);
}

void test(Step& step) {
    const Value given = step.parameter("runtest");
    if (given == false) return;
    for (const char* folder : {"lib64", "lib"}) {
        step.prepend_variable("LD_LIBRARY_PATH", join_path(step.working_dir(), folder))
            .lasts(Lifetime::step)
            .because("the tests' RPATH has no directory of the build");
    }
    step.parent(given.is_text() ? Dict() : Dict{{"runtest", "test"}});
}

void install(Step& step) {
    step.parent();
    if (!contains(step.texts("backends"), "imkl") || step.dependency("imkl")) return;
    const std::string threads = uses_gcc(step) ? "gnu" : "intel";
    step.write(join_path(step.install_dir(), "etc/flexiblasrc.d/imkl.conf"),
               "[IMKL]\nlibrary = libflexiblas_imkl_" + threads +
                   "_thread.so\n[IMKL_SEQ]\nlibrary = libflexiblas_imkl_sequential.so\n")
        .because("MKL becomes a backend wherever its module is loaded");
}

void module(Step& step) {
    step.parent();
    add_header_folder(step, "include/flexiblas", "programs include cblas.h without a directory");
}

void sanitycheck(Step& step) {
    Strings headers{"cblas", "flexiblas_api", "flexiblas_mgmt"}, plugins{"hook_dummy", "hook_profile"};
    if (step.flag("enable_lapack")) {
        headers.emplace_back("lapack");
        plugins.emplace_back("fallback_lapack");
    }
    step.run("flexiblas --help");
    for (const Backend& backend : backends(step)) {
        plugins.push_back(to_lower(backend.name));
        step.run("flexiblas list | grep " + to_upper(backend.name));
    }
    for (const char* file : {"bin/flexiblas", "etc/flexiblasrc", "lib/libflexiblas.so", "lib/libflexiblas_api.so",
                             "lib/libflexiblas_mgmt.so"})
        step.expect_file({file});
    for (const std::string& name : headers) step.expect_file({"include/flexiblas/" + name + ".h"});
    for (const std::string& name : plugins) step.expect_file({"lib/flexiblas/libflexiblas_" + name + ".so"});
    for (const char* folder : {"etc/flexiblasrc.d", "share/man"}) step.expect_directory({folder});
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.easyblock("FlexiBLAS", "BLAS and LAPACK with backends that are chosen at run time")
        .extends("CMakeMake")
        .parameter("backends", "texts", {}, "Dependencies to make backends of, or imkl; by default those at run time")
        .parameter("flexiblas_default", "text", {}, "The default backend, in place of the first")
        .parameter("blas_auto_detect", "bool", false, "Make backends of the libraries that CMake finds, too")
        .parameter("enable_lapack", "bool", true, "Wrap LAPACK too")
        .step("configure", configure)
        .step("test", test)
        .step("install", install)
        .step("module", module)
        .step("sanitycheck", sanitycheck);
}
