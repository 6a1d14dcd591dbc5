// Mistakes in a build from source. The facts are in configs/compatibility/tensorflow.toml.

#include "tensorflow.hpp"

#include <blocksmith/toolchain.hpp>

namespace blocksmith::tensorflow {
namespace {

void check_bazel(Context& context, const Release& release) {
    const std::string bazel = context.decide("bazel_version").text_or(), tested = release.bazel;
    const std::string subject = "TensorFlow " + context.version();
    if (bazel.empty()) {
        return context.warning("tensorflow-bazel-unknown",
                               "Bazel is not a dependency, so its version cannot be compared with " + subject +
                                   "; add Bazel " + tested + " to builddependencies");
    }
    const std::string &lowest = release.bazel_min, &highest = release.bazel_max;
    if (lowest.empty()) {
        if (version_in(bazel, tested)) return;
        return context.warning("tensorflow-bazel-version",
                               subject + " pins Bazel " + tested + ", and " + bazel +
                                   " is untested: the build may stop on a rule that differs; if so, use " + tested,
                               "builddependencies");
    }
    if (version_in(bazel, ">=" + lowest + (highest.empty() ? "" : ",<=" + highest))) return;
    const std::string bounds = highest.empty()     ? lowest + " or later"
                               : highest == lowest ? lowest
                                                   : lowest + " to " + highest;
    context.error("tensorflow-bazel-version",
                  subject + " needs Bazel " + bounds + ", so its configure would refuse " + bazel + "; use " + tested,
                  "builddependencies");
}

void check_python(Context& context, const Release& release) {
    const auto python = context.dependency("Python");
    if (!python || version_in(python->version, release.python)) return;
    context.warning("tensorflow-python-version",
                    "TensorFlow " + context.version() + " is untested with Python " + python->version +
                        " and may not compile; use Python " + release.python,
                    "dependencies");
}

void check_accelerators(Context& context) {
    Strings chosen;
    if (context.dependency("CUDA")) chosen.emplace_back("CUDA");
    if (uses_rocm(context)) chosen.emplace_back("ROCm");
    if (uses_sycl(context)) chosen.emplace_back("SYCL");
    if (chosen.size() > 1) {
        context.error("tensorflow-accelerators",
                      "configure refuses " + join(chosen, " together with ") + "; make one module for each");
    }
    if (uses_sycl(context) && version_is(context, ">=2.4")) {
        context.error("tensorflow-sycl-removed", "TensorFlow " + context.version() +
                                                     " cannot be built with ComputeCpp or triSYCL; use 2.3 or earlier");
    }
    if (uses_rocm(context) && context.unit().amdgcn_capabilities.empty()) {
        context.warning("tensorflow-no-capabilities",
                        "no AMD GPU target is known, so TensorFlow's defaults are built, which may not fit your GPUs; "
                        "give amdgcn_capabilities or --host");
    }
}

bool has_dependency_of(Context& context, const NeededPatch& row) {
    const auto found = context.dependency(row.dependency);
    return found && version_in(found->version, row.dependency_versions);
}

bool may_compile_for_host(Context& context) {
    const std::string optarch = context.setting("optarch").text_or();
    return !is_prebuilt(context) && !is_generic_build(context) && !contains(optarch, "x86-64-v2") &&
           !contains(optarch, "x86-64-v3");
}

void check_patches(Context& context, const Compatibility& data) {
    const host::Host& host = context.host();
    for (const NeededPatch& row : data.needed_patches) {
        const bool is_hit = version_in(context.version(), row.versions) &&
                            (row.arch.empty() || row.arch == host.cpu.arch) &&
                            (row.feature.empty() || contains(host.cpu.features, row.feature)) &&
                            (row.dependency.empty() || has_dependency_of(context, row)) && host.cores > row.cores_above;
        if (!is_hit || has_patch(context, row.patch)) continue;
        const std::string message = "in TensorFlow " + context.version() + ", " + row.problem +
                                    "; add a patch, named like " + row.patch.front() +
                                    (!row.link.empty() ? " (" + row.link + ")" : "");
        row.is_silent&& may_compile_for_host(context) ? context.error(row.id, message)
                                                      : context.warning(row.id, message);
    }
}

bool replaces_eigen(Context& context, const Strings& patterns) {
    for (const std::string& name : context.parameter("external_repositories").entries().keys()) {
        if (contains(name, "eigen")) return true;
    }
    return has_patch(context, patterns);
}

void check_early_cuda(Context& context, const Cuda9Patches& patches) {
    const auto cuda = context.dependency("CUDA"), cudnn = context.dependency("cuDNN");
    if (!version_is(context, "1.3") || !cuda) return;
    const bool has_cuda_9 = version_in(cuda->version, ">=9");
    if (!has_cuda_9 && !(cudnn && version_in(cudnn->version, ">=7"))) return;
    const Strings& own = patches.tensorflow;
    if (has_patch(context, own) && (!has_cuda_9 || replaces_eigen(context, patches.eigen))) return;
    context.warning("tensorflow-cuda9-patch", "TensorFlow 1.3 does not compile with CUDA 9 or cuDNN 7 (here CUDA " +
                                                  cuda->version + (cudnn ? ", cuDNN " + cudnn->version : "") +
                                                  "); use 1.4, or add a patch named like " + own.front() +
                                                  " and, for CUDA 9, patch Eigen too through external_repositories "
                                                  "(https://github.com/tensorflow/tensorflow/issues/12474)");
}

void check_patchelf(Context& context) {
    if (version_is(context, "<2.13") || lists_dependency(context, "patchelf")) return;
    context.warning("tensorflow-patchelf",
                    "the wheel is made with patchelf, after all has been compiled; add patchelf to builddependencies, "
                    "unless the build nodes have it",
                    "builddependencies");
}

void check_downloads(Context& context) {
    if (context.decide("is_downloaded").truthy()) return;
    Strings more;
    if (version_is(context, ">=2.14")) more = {"a Python", "wheels from PyPI"};
    if (context.dependency("CUDA") && !context.dependency("NCCL")) more.emplace_back("NCCL");
    context.warning("tensorflow-downloads",
                    "Bazel downloads " + (more.empty() ? "" : join(more, ", ") + " and ") +
                        "dozens of archives during the build; if the build nodes are offline, install the "
                        "dependencies, and then run install --fetch on a node that is not");
}

}  // namespace

void check_packaging_tools(Context& context) {
    if (context.setting("fetch").truthy()) return;
    const Answer<std::string> patchelf = context.which("patchelf");
    if (!patchelf.known || !patchelf.value.empty()) return;
    for (const std::string ending : {"sh", "py"}) {
        const std::string script = "tensorflow/tools/pip_package/build_pip_package." + ending;
        if (!contains(context.read_file(script).value_or(""), "patchelf")) continue;
        context.error("missing-patchelf",
                      script +
                          " runs patchelf after all has been compiled, and there is none on PATH; add patchelf "
                          "to builddependencies",
                      "builddependencies");
    }
}

void check_source_build(Context& context) {
    const Compatibility data = compatibility(context);
    if (const auto release = row_for(data.releases, context.version()); !release) {
        context.warning("tensorflow-unknown-version",
                        "TensorFlow " + context.version() + " is newer than " + data.releases.back().versions +
                            ", the last that Blocksmith knows; it is built the same way, so read the plan with explain",
                        "version");
    } else {
        check_bazel(context, *release);
        check_python(context, *release);
    }
    if (context.flag("with_jemalloc") && version_is(context, ">=1.12"))
        context.warning("unused-parameter", "with_jemalloc has no effect from TensorFlow 1.12 on", "with_jemalloc");
    check_accelerators(context);
    check_patchelf(context);
    check_downloads(context);
    check_patches(context, data);
    check_early_cuda(context, data.cuda9_patches);
}

}  // namespace blocksmith::tensorflow
