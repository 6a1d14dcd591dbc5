#include <blocksmith/modules.hpp>
#include <blocksmith/options.hpp>
#include <blocksmith/plugin.hpp>
#include <blocksmith/python.hpp>
#include <blocksmith/toolchain.hpp>

namespace blocksmith::opencv {
namespace {

const char* on_if(bool wanted) {
    return wanted ? "ON" : "OFF";
}

/// Intel's Integrated Performance Primitives, which CMake would download.
bool has_ipp_archive(Context& context) {
    if (context.host().cpu.arch != "x86_64") return false;
    for (const SourceFile& source : context.sources()) {
        if (matches_wildcard("ippicv*.tgz", source.name)) return true;
    }
    return false;
}

bool uses_ipp(Context& context) {
    const std::string given = Options(context, "configopts").value("-DWITH_IPP");
    return given.empty() ? has_ipp_archive(context) : given == "ON";
}

void add_ipp(Step& step, Options& options) {
    if (!has_ipp_archive(step)) return;
    options.add("-DWITH_IPP=ON", "its archive is among the sources");
    options.set("-DOPENCV_DOWNLOAD_PATH", step.build_dir(), "CMake then takes that archive, and downloads none");
}

void add_image_libraries(Step& step, Options& options) {
    const struct {
        const char *dependency, *option, *library;
    } rows[] = {{"JasPer", "JASPER", "jasper"}, {"libjpeg-turbo", "JPEG", "jpeg"}, {"libpng", "PNG", "png"},
                {"LibTIFF", "TIFF", "tiff"},    {"libwebp", "WEBP", "webp"},       {"zlib", "ZLIB", "z"}};
    for (const auto& row : rows) {
        const auto found = step.dependency(row.dependency);
        if (!found) continue;
        const std::string start = std::string("-D") + row.option, why = found->name + " is a dependency";
        const std::string file = std::string("/lib") + row.library + ".so";
        const bool is_in_lib = step.is_file(join({found->root, "/lib", file}, "")).value_or(true);
        options.set(start + "_INCLUDE_DIR", found->root + "/include", why);
        options.set(start + "_LIBRARY", join({found->root, is_in_lib ? "/lib" : "/lib64", file}, ""), why);
    }
    if (const auto found = step.dependency("OpenEXR"))
        options.set("-DOPENEXR_ROOT", found->root, "OpenEXR is a dependency");
}

void add_gtk(Step& step, Options& options) {
    const auto old = step.dependency("GTK+");
    if (step.dependency("GTK3") || (old && version_in(old->version, ">=3"))) return;
    if (old || step.dependency("GTK2")) {
        options.add("-DWITH_GTK_2_X=ON", "the dependency is GTK 2");
    } else {
        options.add("-DWITH_GTK=OFF", "neither GTK 2 nor GTK 3 is a dependency, and the system's must not be used");
    }
}

void add_lapack(Step& step, Options& options) {
    const auto flexiblas = step.dependency("FlexiBLAS");
    if (!flexiblas || version_in(step.version(), "<4.7")) return;  // earlier ones call LAPACK as it was before 3.9.1
    const char* why = "OpenCV does not look for FlexiBLAS by itself";
    options.add("-DLAPACK_IMPL=flexiblas", why)
        .set("-DLAPACK_LIBRARIES", flexiblas->root + "/lib/libflexiblas.so;-lm;-ldl", why)
        .set("-DLAPACK_INCLUDE_DIR", flexiblas->root + "/include/flexiblas", why)
        .add("-DLAPACK_CBLAS_H=cblas.h", why)
        .add("-DLAPACK_LAPACKE_H=lapacke.h", why);
}

void add_instructions(Step& step, Options& options) {
    const host::Cpu& cpu = step.host().cpu;
    if (is_generic_build(step) && cpu.arch == "x86_64") {
        options.add("-DCPU_BASELINE=SSE3", "--optarch is GENERIC, and OpenCV needs no more");
    } else {
        options.add("-DCPU_BASELINE=DETECT", "it follows the compiler's flags, and so --optarch");
    }
    if (step.flag("cpu_dispatch")) options.set("-DCPU_DISPATCH", step.text("cpu_dispatch"), "cpu_dispatch");
    if (cpu.arch == "x86_64" && !contains(cpu.features, "f16c"))
        options.add("-DCPU_BASELINE_DISABLE=FP16", "the processor lacks F16C");
}

void configure(Step& step) {
    Options options(step, "configopts");
    if (const auto python = step.dependency("Python")) {
        options.set("-DOPENCV_PYTHON_INSTALL_PATH", join_path(step.install_dir(), site_packages_of(python->version)),
                    "it would install into Python's own prefix");
    } else {
        options.add("-DBUILD_opencv_python3=OFF", "Python is not a dependency");
    }
    options.set("-DWITH_CUDA", on_if(step.dependency("CUDA").has_value()), "it follows the dependency CUDA");
    options.set("-DBUILD_PROTOBUF", on_if(!step.dependency("protobuf")), "its own, unless protobuf is a dependency");
    add_ipp(step, options);
    add_image_libraries(step, options);
    add_gtk(step, options);
    add_lapack(step, options);
    add_instructions(step, options);
    step.parent({{"configopts", options.text()}});
}

void install(Step& step) {
    step.parent();
    if (!uses_ipp(step)) return;
    step.copy_matches(join_path(step.working_dir(), "3rdparty/ippicv/ippicv_lnx/icv/lib/intel64"), "libippicv.*",
                      step.install_dir() + "/lib")
        .because("programs that link OpenCV statically need it");
}

void module(Step& step) {
    step.parent();
    add_header_folder(step, "include/opencv4", "programs include <opencv2/...>");
    step.module_path("CLASSPATH", "share/java/opencv4/*.jar").needs(PathNeeds::nothing).unlikely();
}

void sanitycheck(Step& step) {
    for (const std::string program : {"annotation", "interactive-calibration", "version", "visualisation"})
        step.expect_file({"bin/opencv_" + program});
    step.expect_file({"lib/libopencv_core.so", "lib64/libopencv_core.so"});
    step.expect_directory({"include/opencv4"});
    if (uses_ipp(step)) step.expect_file({"lib/libippicv.a"});
    step.run("opencv_version");
    if (step.dependency("Python")) step.run("python -c 'import cv2'");
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.easyblock("OpenCV", "OpenCV, with the libraries that are dependencies and the toolchain's instructions")
        .versions(">=4")
        .extends("CMakeMake")
        .parameter("cpu_dispatch", "text", "NONE", "CPU_DISPATCH: further instructions, to be chosen at run time")
        .step("configure", configure)
        .step("install", install)
        .step("module", module)
        .step("sanitycheck", sanitycheck);
}

}  // namespace blocksmith::opencv
