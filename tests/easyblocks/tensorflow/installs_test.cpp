// Real Bazel builds tests/fixtures/tensorflow, a stand-in for TensorFlow's source, on played hardware.

#include "support/site.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

/// The build's entry in the report. Excluded tests run too, to show that they do fail on that hardware.
Value install(const Site& site, const std::string& version, const std::string& host) {
    const Ran ran = site.shell(join_words({shell_quote(source_path("tests/fixtures/tensorflow/install")),
                                           shell_quote(build_path("bin/blocksmith")), shell_quote(site.prefix()),
                                           "TensorFlow-" + version + ".toml", host, "--run-excluded-tests --json"}));
    INFO(ran.errors);
    REQUIRE(ran.status == 0);
    return ran.json()["builds"].items().back();
}

std::string compiled_with(const Site& site) {
    return site
        .shell("module load TensorFlow && python3 -c 'import tensorflow as t; print(t.__version__, t.compiled_with())'")
        .all();
}

std::string threads_in_a_job(const Site& site) {
    return site.shell("export SLURM_JOB_ID=1 SLURM_CPUS_PER_TASK=1; module load TensorFlow; echo $OMP_NUM_THREADS")
        .output;
}

/// "rule outcome", or nothing if the test was not excluded.
std::string exclusion_of(const Value& build, const std::string& name) {
    for (const Value& test : build["tests"]["excluded"].items()) {
        if (test["test"].as_text().ends_with(":" + name))
            return test["rule"].as_text() + " " + test["outcome"].text_or();
    }
    return "";
}

bool has_passed(const Value& build, const std::string& name) {
    return contains(to_json(build["tests"]["suites"]), ":" + name + "\"");
}

Dict statuses(const Value& probes) {
    Dict found;
    for (const Value& probe : probes.items()) found.set(probe["name"].as_text(), probe["status"]);
    return found;
}

constexpr const char* bundle = "easyblock = 'Bundle'\n";

/// A recipe for a source that has little more than a configure with that script.
std::string with_configure(const Site& site, const std::string& script, Dict files = {}, const std::string& rest = {}) {
    files.set("configure", "#!/bin/bash\n" + script + "\n");
    return site.recipe("TensorFlow/2.18.1", site.archive("tensorflow-2.18.1", files) + rest);
}

}  // namespace

TEST_CASE("2.3 is compiled with MKL and its module limits threads") {
    const Site site;
    const Value build = install(site, "2.3.1", "zen2");
    CHECK(compiled_with(site) == "2.3.1 eigen=patched INTEL_MKL\n");
    CHECK(threads_in_a_job(site) == "1\n");
    CHECK(has_passed(build, "threadpool_device_test"));
    CHECK(exclusion_of(build, "c_api_distributed_test") == "recipe failed");
    CHECK(statuses(build["probes"])["import"] == "passed");
    CHECK(statuses(build["probes"])["gpu-matmul"] == "not run");
}

TEST_CASE("2.6 on AMD is compiled without MKL and leaves out the test that fails there") {
    const Site site;
    const Value build = install(site, "2.6.0", "zen2");
    CHECK(compiled_with(site) == "2.6.0 eigen=patched\n");
    CHECK(threads_in_a_job(site) == "\n");
    CHECK(exclusion_of(build, "mkl_fused_batch_norm_op_test") == "tensorflow-amd-batch-norm failed");
    CHECK(exclusion_of(build, "gpu_unary_ops_test_gpu").empty());
}

TEST_CASE("2.6 on K80s leaves out the two tests that fail there") {
    const Site site;
    const Value build = install(site, "2.6.0-CUDA-11.3.1", "broadwell-k80");
    CHECK(compiled_with(site) == "2.6.0 eigen=patched GOOGLE_CUDA\n");
    CHECK(exclusion_of(build, "fused_batch_norm_ex_op_test_gpu") == "tensorflow-k80 failed");
    CHECK(exclusion_of(build, "gpu_unary_ops_test_gpu") == "tensorflow-k80 failed");
    for (const char* name : {"mkl_fused_batch_norm_op_test", "matmul_op_test", "matmul_op_test_gpu"})
        CHECK(has_passed(build, name));
}

TEST_CASE("2.18 builds its wheel as a target") {
    const Site site;
    const Value build = install(site, "2.18.1", "broadwell-k80");
    CHECK(compiled_with(site) == "2.18.1 eigen=patched\n");
    CHECK(has_passed(build, "mkl_fused_batch_norm_op_test"));
    site.succeed({"verify"});
}

TEST_CASE("1.x has its CROSSTOOL file pointed at the toolchain before Bazel starts") {
    const Site site;
    const std::string file = "third_party/gpus/crosstool/CROSSTOOL.tpl";
    const std::string sources = site.archive(
        "tensorflow-1.8.0", {{"configure", "#!/bin/sh\n"},
                             {file, "toolchain {\n tool_path { path: \"/usr/bin/ld\" }\n flag: \"-B/usr/bin/\"\n}\n"}});
    const std::string recipe = site.recipe("TensorFlow/1.8.0", sources + "prebuildopts = 'exit 1;'");
    CHECK_THAT(site.blocksmith({"install", recipe}).errors, has("failed in the step build"));
    const std::string folder = site.prefix() + "/build/TensorFlow/1.8.0/system-system";
    CHECK_THAT(read_file(folder + "/tensorflow-1.8.0/" + file),
               has(folder + ".work/binutils/ld\"") && has("-B" + folder + ".work/binutils/") &&
                   has("cxx_builtin_include_directory: \"/usr/include\""));
    CHECK(is_executable(folder + ".work/binutils/ld"));
}

TEST_CASE("a question that no variable answers fails the step configure") {
    const Site site;
    const auto configured = [&](const std::string& question, const Strings& more = {}) {
        Strings call{"install", with_configure(site, "printf '" + question + "'; read -r answer"), "--stop=configure"};
        call.insert(call.end(), more.begin(), more.end());
        return site.blocksmith(call);
    };
    const std::string question = "Please specify the path to clang executable. [Default is /usr/bin/clang]:";
    const Ran asked = configured(question);
    CHECK(asked.status == 1);
    CHECK_THAT(asked.errors, has("failed in the step configure") && has(question));
    const Strings resume{"install", "TensorFlow-2.18.1.toml", "--stop=configure", "--resume"};
    CHECK_THAT(site.blocksmith(resume).errors, has("failed in the step configure") && has(question));
    CHECK_THAT(configured("Which colour? ").errors, has("a question that no variable answers"));
    CHECK(configured(question, {"--waive=tensorflow-unanswered-question"}).status == 0);
    site.succeed({"install", with_configure(site, "echo 'Please specify nothing'"), "--stop=configure"});
}

TEST_CASE("an empty line answers only what no variable can") {
    const Site site;
    for (const char* module : {"CUDA/12.6.0", "cuDNN/9.5.0"}) site.succeed({"install", site.recipe(module, bundle)});
    const auto status_for = [&](const std::string& part) {
        const std::string script = "echo 'Please specify the local " + part + " path you want to use'; read -r answer";
        const std::string recipe = with_configure(site, script, {}, "dependencies = ['CUDA/12.6.0', 'cuDNN/9.5.0']");
        return site.blocksmith({"install", recipe, "--stop=configure", "--host=zen4-h100", "--optarch=GENERIC"}).status;
    };
    CHECK(status_for("NCCL") == 0);
    CHECK(status_for("CUDNN") == 1);
}

TEST_CASE("the excerpt of a failed configure has the part that it did not find") {
    const Site site;
    const auto errors_for = [&](const std::string& line) {
        return site.blocksmith({"install", with_configure(site, "seq 30; echo \"" + line + "\"; seq 90; exit 1")})
            .errors;
    };
    CHECK_THAT(errors_for("Could not find any nccl.h matching version '1.3' in any subdirectory:"),
               has("| Could not find any nccl.h") && has("make sure that it is a dependency"));
    CHECK_THAT(errors_for("$(yes 'error: again' | head -20)\nCannot find bazel"), has("| Cannot find bazel"));
}

TEST_CASE("a source that needs patchelf is not compiled without it") {
    Site site;
    REQUIRE(site.shell("mkdir bin && cp -s /usr/bin/* bin; rm -f bin/patchelf").status == 0);
    site.environment["PATH"] = site.path("bin");
    const std::string recipe = with_configure(
        site, "true", {{"tensorflow/tools/pip_package/build_pip_package.sh", "patchelf --shrink-rpath"}});
    CHECK_THAT(site.blocksmith({"install", recipe}).errors,
               has("failed in the step configure") && has("runs patchelf after all has been compiled"));
    site.write("bin/patchelf", "#!/bin/sh\n");
    site.succeed({"install", recipe, "--stop=configure"});
}

TEST_CASE("the table of system libraries is compared with the source") {
    const Site site;
    const std::string recipe = with_configure(
        site, "echo \"$TF_SYSTEM_LIBS\" >" + site.path("used"),
        {{"third_party/systemlibs/syslibs_configure.bzl",
          "VALID_LIBS = [\n \"brand_new\",\n \"com_github_googleapis_googleapis\",\n \"zlib\",\n]\nx = \"png\"\n"}},
        "dependencies = ['zlib/1.3', 'libpng/1.6']");
    const Ran ran = site.succeed({"install", recipe, "--stop=configure", "--filter-deps=zlib,libpng"});
    CHECK(read_file(site.path("used")) == "zlib\n");
    CHECK_THAT(ran.errors, has("can take brand_new from the system") && has("cannot take absl_py, "));
}

TEST_CASE("a bundle stops after that step of the part that it is for") {
    const Site site;
    const auto last_step = [&](const std::string& names, const std::string& stop) {
        std::string parts = "exts_defaultclass = 'ConfigureMake'\n";
        for (const std::string& name : split_words(names))
            parts += "[[exts_list]]\nname = '" + name + "'\nversion = '1'\nruntest = 'check'\n";
        const Value step =
            site.explain(site.recipe("app/1", bundle + parts), {"--stop=" + stop})["steps"].items().back();
        return join_words({step["name"].as_text(), step["extension"].text_or()});
    };
    CHECK(last_step("first App plugin", "configure") == "configure App");
    CHECK(last_step("first second", "build") == "build second");
    CHECK(last_step("first second", "test") == "test second");
    CHECK(last_step("first second", "extract") == "extract");

    const std::string sources = site.archive("v", {{"configure", "#!/bin/sh\ntouch " + site.path("configured")}});
    const std::string recipe =
        site.recipe("TensorFlow/2.15.1",
                    "easyblock = 'PythonBundle'\n[[exts_list]]\nname = 'TensorFlow'\nversion = '2.15.1'\n" + sources);
    CHECK_THAT(site.succeed({"install", recipe, "--stop=configure"}).output, has("stopped TensorFlow/2.15.1"));
    CHECK(is_file(site.path("configured")));
}

TEST_CASE("known failures of TensorFlow and Bazel get their remedy") {
    const Site site;
    for (const auto& [line, remedy] :
         {std::pair{"F cuda_dnn.cc:1013] Invalid DNN data type: 7", "cuDNN 8.2 or later"},
          {"ERROR: Illegal ambiguous match on configurable attribute deps in @jpeg//:jpeg:", "Bazel 0.11.1"},
          {"failed to allocate 10.53G from device: CUDA_ERROR_OUT_OF_MEMORY", "gpu.memory_mib"},
          {"java.lang.OutOfMemoryError: Java heap space", "jvm_max_memory"}}) {
        site.write("output", line);
        const std::string recipe =
            site.recipe("a/1", "easyblock = 'Bundle'\npostinstallcmds = ['cat " + site.path("output") + "; exit 1']");
        CHECK_THAT(site.blocksmith({"install", recipe}).errors, has(remedy));
    }
}

// Hidden, since it needs 2 GB. docs/details/verification.md says how to run it.
TEST_CASE("the probes and thread limits hold for real TensorFlow", "[.real-tensorflow]") {
    const std::string conda = value_of(current_environment(), "BLOCKSMITH_TENSORFLOW_ENV");
    const Strings found = glob_paths(conda, "lib/python3.*/site-packages/tensorflow-*.dist-info");
    INFO("BLOCKSMITH_TENSORFLOW_ENV must name a conda environment with tensorflow-cpu");
    REQUIRE_FALSE(found.empty());
    const std::string info = base_name(found.back()), stem = info.substr(0, info.find(".dist-info"));
    const std::string version = stem.substr(stem.find('-') + 1), wheel = stem + "-py3-none-any.whl";

    // An empty wheel and a link save copying the package.
    Site site;
    site.environment["PATH"].insert(0, conda + "/bin:");
    site.write(info + "/METADATA", "Metadata-Version: 2.1\nName: tensorflow\nVersion: " + version + "\n");
    site.write(info + "/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n");
    site.write(info + "/RECORD", "");
    REQUIRE(site.shell("python -m zipfile -c " + wheel + " " + info).status == 0);
    const std::string link =
        "ln -s " + parent_path(found.back()) + "/tensorflow %(installdir)s/lib/python*/site-packages";
    const std::string recipe =
        site.recipe("TensorFlow/" + version, "easyblock = 'PythonPackage'\nmodule_thread_limits = true\nsources = ['" +
                                                 wheel + "']\npostinstallcmds = ['" + link + "']");
    const Dict installed =
        statuses(site.succeed({"install", recipe, "--json"}).json()["builds"].items().at(0)["probes"]);
    for (const char* name : {"import", "cpu-bfloat16", "threaded-training", "thread-count"})
        CHECK(installed[name] == "passed");
    for (const char* name : {"gpu-count", "gpu-matmul", "gpu-bfloat16", "cudnn"}) CHECK(installed[name] == "not run");

    const Ran job = site.shell("SLURM_JOB_ID=1 SLURM_CPUS_PER_TASK=1 " + site.command_line({"verify"}));
    CHECK(job.status == 0);
    CHECK_THAT(job.output, has("probe thread-count: passed (computing threads: 1, cores: 1)"));

    // The probes fail when they should: pools sized for another node, and a GPU that TensorFlow does not use.
    const std::string probe =
        "module load TensorFlow; python $EBROOTTENSORFLOW/share/blocksmith/tensorflow_probes.py "
        "--version 0 --root $EBROOTTENSORFLOW --gpus nvidia ";
    site.environment.insert(
        {{"BLOCKSMITH_CORES", "2"}, {"BLOCKSMITH_NVIDIA_GPUS", "1"}, {"TF_NUM_INTRAOP_THREADS", "32"}});
    for (const auto& [name, says] : {std::pair{"thread-count", "set module_thread_limits"},
                                     {"gpu-count", "sees 0 of the node's 1"},
                                     {"gpu-matmul", "matmul ran on"},
                                     {"import", "not 0 from"}}) {
        const Ran ran = site.shell(probe + name);
        CHECK(ran.status == 1);
        CHECK_THAT(ran.output, has(says));
    }
}
