// 1.x: features are answers rather than configs, and the CUDA toolchain is a file full of paths under /usr.

#include "tensorflow.hpp"

namespace blocksmith::tensorflow::era_1 {
namespace {

Decision answers(Context& context) {
    static const VersionRow unwanted[] = {{"<1.10", "TF_NEED_S3", "S3 support brings Amazon's SDK"},
                                          {"<1.12.1", "TF_NEED_AWS", "S3 support brings Amazon's SDK"},
                                          {"<1.12.1", "TF_NEED_GCP", "Google Cloud support brings many downloads"},
                                          {"<1.12.1", "TF_NEED_HDFS", "HDFS support needs Hadoop"},
                                          {"<1.12.1", "TF_NEED_KAFKA", "Kafka support brings its client library"},
                                          {"1.3", "TF_NEED_MKL", "--config=mkl decides that"},
                                          {"1.11", "TF_NEED_NGRAPH", "nGraph support brings many downloads"},
                                          {"1.12", "TF_NEED_IGNITE", "Ignite support needs Apache Ignite"},
                                          {"<1.12.1", "TF_NEED_GDR", "GPUDirect needs InfiniBand's headers"},
                                          {"<1.12.1", "TF_NEED_VERBS", "it needs InfiniBand's headers"}};
    List more;
    for (const VersionRow& row : unwanted) {
        if (version_is(context, row.versions)) more.push_back(variable(row.value.as_text(), "0", row.why));
    }
    if (version_is(context, "<1.12")) {
        more.push_back(variable("TF_NEED_JEMALLOC", yes_no(context.parameter("with_jemalloc") != false),
                                "with_jemalloc, which is on by default"));
    }
    return extended(context, more);
}

Decision options(Context& context) {
    if (!context.dependency("CUDA")) return context.inherited();
    return extended(context, {option("--config=cuda", "only from 2.0 does configure turn it on")});
}

/// Bazel refuses a header from a folder that the toolchain does not declare.
std::string include_declarations(Step& step) {
    const std::string listing =
        shell_quote(compiler_path(step, "CXX")) + R"( -E -xc++ -v /dev/null 2>&1 | grep '^ /[^ ]*$')";
    const Answer<std::string> found = step.output_of(listing + " | xargs -I@ sh -c 'realpath -s @; realpath @'");
    Strings folders = found.known ? split_words(found.value) : Strings{"<each of the compiler's include directories>"};
    if (const auto cuda = step.dependency("CUDA")) folders.push_back(cuda->root + "/include");
    std::string text;
    for (const std::string& folder : folders) text += " cxx_builtin_include_directory: \"" + folder + "\"";
    return text;
}

void build(Step& step) {
    const Strings files = is_prebuilt(step) ? Strings() : step.glob("third_party", "*/crosstool/CROSSTOOL*").value;
    const std::string tools = binutils_dir(step);
    for (const std::string& file : files) {
        // Not each file has each of these.
        step.edit(file, R"(/usr/bin/(?=(ar|as|cpp|dwp|gcc|gcov|ld|nm|objcopy|objdump|strip)?"))", tools + "/")
            .may_fail()
            .because("the toolchain's programs, not the system's");
        step.edit(file, R"((?m)^toolchain \{)", "toolchain {" + include_declarations(step)).may_fail();
        if (step.toolchain().options.pic)
            step.edit(file, R"re("-(fPIE|pie)")re", R"("-fPIC")").may_fail().because("they contradict -fPIC");
    }
    step.parent();
}

// Early easyconfigs list none of the wheel's requirements, and count on pip for them.
bool leaves_requirements_to_pip(Step& step) {
    return !step.is_extension() && !is_prebuilt(step) && !step.raw_parameter("exts_list").truthy() &&
           step.raw_parameter("use_pip_for_deps").is_none();
}

void install(Step& step) {
    const bool downloads = leaves_requirements_to_pip(step);
    if (downloads) {
        step.note("tensorflow-pip-downloads",
                  "the recipe has no exts_list, so pip downloads the wheel's requirements unverified; list them, or "
                  "set use_pip_for_deps to false");
    }
    step.parent(downloads ? Dict{{"use_pip_for_deps", true}} : Dict());
    if (is_prebuilt(step) || version_is(step, ">=1.14") || !step.dependency("CUDA")) return;
    const std::string headers = join_path(step.decide("site_packages").as_text(), "tensorflow/include/tensorflow");
    step.run(R"(find . -name 'cuda*.h' -exec sed -i 's,#include "cuda/include/,#include ",' {} +)")
        .in(join_path(step.install_dir(), headers))
        .because("custom operations cannot find CUDA's headers under Bazel's name for them");
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.easyblock("TensorFlow", "TensorFlow 1: optional features as answers, and CROSSTOOL files")
        .versions(">=1.3,<2.0")
        .extends("TensorFlow")
        .decision("configure_answers", answers)
        .decision("build_options", options)
        .step("build", build)
        .step("install", install);
}

}  // namespace blocksmith::tensorflow::era_1
