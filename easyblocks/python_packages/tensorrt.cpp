#include <blocksmith/plugin.hpp>
#include <blocksmith/python.hpp>
#include <blocksmith/version_tables.hpp>

using namespace blocksmith;

namespace {

void check(Step& step) {
    step.parent();
    if (!step.dependency("Python"))
        step.error("missing-dependency", "TensorRT has a wheel for each Python; add Python", "dependencies");
}

/// Shell patterns under the prefix.
Strings wheels(Step& step, const std::string& python) {
    Strings patterns{"python/tensorrt-*-cp" + replace_all(short_version(python), ".", "") + "-*.whl"};
    if (version_in(step.version(), "<10"))
        patterns.insert(patterns.end(), {"graphsurgeon/graphsurgeon-*.whl", "uff/uff-*.whl"});
    return patterns;
}

void install(Step& step) {
    step.parent_step("Binary", "install");
    for (Action& action : step.actions()) action.id("copy");
    const auto python = step.dependency("Python");
    if (!python) return;
    Strings files;
    for (const std::string& pattern : wheels(step, python->version)) {
        const Answer<Strings> found = step.glob(step.start_dir(), pattern);
        if (found.known && found.value.size() != 1) {
            return step.error("missing-source",
                              "TensorRT's archive has " + std::to_string(found.value.size()) + " files named " +
                                  pattern + ", not one; it may not be made for Python " + python->version,
                              "sources");
        }
        files.push_back(pattern);
    }
    step.parent_step("PythonPackage", "install", {{"install_src", join_words(files)}});
}

void sanitycheck(Step& step) {
    step.parent();
    step.expect_file({"bin/trtexec"});
    step.expect_file({"lib/libnvinfer.so"});
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.easyblock("TensorRT", "NVIDIA's archive of TensorRT, and the wheels in it")
        .versions(">=6")
        .extends("PythonPackage")
        .extends("Binary")
        .parameter("extract_sources", "bool|text", true, "Unpack the sources, and do not just copy them")
        .parameter("keepsymlinks", "bool", true, "Copy links as links")
        .step("check", check)
        .skip("build")
        .step("install", install)
        .step("sanitycheck", sanitycheck);
}
