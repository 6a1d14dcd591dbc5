#include <blocksmith/options.hpp>
#include <blocksmith/plugin.hpp>

using namespace blocksmith;

namespace {

bool is_off(const Options& options, const char* option) {
    return contains(Strings{"false", "disabled"}, options.value(option));
}

// Nodes of a cluster have no display, and NVIDIA's GPUs bring their own OpenGL.
Decision gallium_drivers(Context& context) {
    const Options options(context, "configopts");
    if (options.recipe_has("-Dgallium-drivers"))
        return {split(options.value("-Dgallium-drivers"), ','), "the recipe's configopts"};
    const bool has_llvm = !is_off(options, "-Dllvm");
    if (version_in(context.version(), ">=25"))
        return {Strings{has_llvm ? "llvmpipe" : "softpipe"}, "it renders on the processor"};
    const bool has_avx = contains(context.host().cpu.features, "avx");
    if (has_llvm && has_avx && version_in(context.version(), "<22"))
        return {Strings{"swrast", "swr"}, "they render on the processor; swr needs AVX"};
    return {Strings{"swrast"}, "it renders on the processor"};
}

// swr has a library for each, and chooses at run time.
Strings swr_architectures(Context& context) {
    if (!contains(context.decide("gallium_drivers").texts(), "swr")) return {};
    const Options options(context, "configopts");
    if (options.recipe_has("-Dswr-arches")) return split(options.value("-Dswr-arches"), ',');
    const Strings features = context.host().cpu.features;
    Strings chosen;
    for (const Entry& row : Dict{{"avx", "avx"}, {"avx2", "avx2"}, {"avx512er", "knl"}, {"avx512f", "skx"}}) {
        if (contains(features, row.key)) chosen.push_back(row.value.as_text());
    }
    return chosen;
}

void configure(Step& step) {
    Options options(step, "configopts");
    options.set("-Dgallium-drivers", join(step.decide("gallium_drivers").texts(), ","), "the decision gallium_drivers");
    if (const Strings architectures = swr_architectures(step); !architectures.empty())
        options.set("-Dswr-arches", join(architectures, ","), "the host's instruction sets");
    step.parent({{"configopts", options.text()}});
}

void install(Step& step) {
    step.parent();
    step.copy(step.start_dir() + "/include/GL/internal", step.install_dir() + "/include/GL/internal")
        .because("X servers need dri_interface.h, which Mesa installs only with some drivers");
}

void module(Step& step) {
    step.parent();
    if (step.is_component()) return;  // its bundle orders the vendors
    step.module_path("__EGL_VENDOR_LIBRARY_DIRS", "share/glvnd/egl_vendor.d")
        .append()
        .because("last, so that a GPU's driver wins");
}

void sanity_check(Step& step) {
    const Options options(step, "configopts");
    step.expect_file({"include/GL/internal/dri_interface.h"});
    if (!is_off(options, "-Degl")) {
        step.expect_file({"include/EGL/eglmesaext.h"});
        step.expect_file(
            {version_in(step.version(), ">=22.3") ? "include/EGL/eglext_angle.h" : "include/EGL/eglextchromium.h"});
        step.expect_file({"lib/libEGL_mesa.so", "lib/libEGL.so"});
    }
    if (options.value("-Dosmesa") == "true" && version_in(step.version(), "<25.1")) {
        step.expect_file({"include/GL/osmesa.h"});
        step.expect_file({"lib/libOSMesa.so"});
    }
    for (const std::string& architecture : swr_architectures(step))
        step.expect_file({"lib/libswr" + to_upper(architecture) + ".so"});
}

void check_libdrm(Step& step) {
    for (const char* file : {"include/xf86drm.h", "include/xf86drmMode.h", "include/libdrm/drm.h", "lib/libdrm.so",
                             "lib/pkgconfig/libdrm.pc"})
        step.expect_file({file});
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.easyblock("Mesa", "OpenGL, by default rendered on the processor")
        .versions(">=21")
        .extends("MesonNinja")
        .decision("gallium_drivers", gallium_drivers)
        .step("configure", configure)
        .step("install", install)
        .step("module", module)
        .step("sanitycheck", sanity_check);

    plugin.easyblock("libdrm", "Mesa's interface to the kernel's graphics drivers")
        .versions(">=2.4.107")
        .extends("MesonNinja")
        .step("sanitycheck", check_libdrm);
}
