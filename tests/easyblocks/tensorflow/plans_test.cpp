#include "easyblocks/plan_of.hpp"

#include <utility>

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

/// `dependencies` are separated by spaces.
std::string recipe_text(const std::string& version, const std::string& dependencies, const std::string& rest) {
    return "name = 'TensorFlow'\nversion = '" + version + "'\n" +
           (contains(rest, "sources") ? "" : "sources = ['v.tar.gz']\nchecksums = ['" + std::string(64, '0') + "']\n") +
           "dependencies = ['" + join(split_words(dependencies), "', '") + "']\n" + rest;
}

Value plan(const std::string& version, const std::string& dependencies, const std::string& host = "zen2",
           const std::string& rest = {}) {
    return plan_of(recipe_text(version, dependencies, rest), host);
}

std::string message_of(const Value& planned, const std::string& finding) {
    for (const Value& each : planned["findings"].items()) {
        if (each["severity"].as_text() + " " + each["id"].as_text() == finding) return each["message"].as_text();
    }
    return "";
}

std::string wrapped(const std::string& text) {
    std::string lines, line = " ";
    for (const std::string& word : split_words(text)) {
        if (line.size() + word.size() > 118) lines += std::exchange(line, "     ") + "\n";
        line += " " + word;
    }
    return lines + line + "\n";
}

/// What TensorFlow's easyblocks decide, without what belongs to the engine or to this machine.
std::string summary(const Value& planned) {
    std::string text;
    for (const Value& step : planned["steps"].items()) {
        if (!contains(Strings{"configure", "build", "test"}, step["name"].as_text())) continue;
        Strings variables;
        std::string commands;
        for (const Value& action : step["actions"].items()) {
            if (action["kind"] == "set_variable")
                variables.push_back(action["name"].as_text() + "=" + action["value"].as_text());
            if (action["kind"] == "edit") commands += wrapped("edit " + action["path"].as_text());
            if (action["command"].is_text()) commands += wrapped("$ " + action["command"].as_text());
            if (action["not_run"].is_text()) commands += wrapped("not run: " + action["not_run"].as_text());
        }
        text += step["name"].as_text() + "\n" + (variables.empty() ? "" : wrapped(join(variables, " "))) + commands;
    }
    return text + "findings\n" + wrapped(join(findings_in(planned), "; ") + ".");
}

Value with_short_paths(const Value& planned, const std::string& version) {
    const std::string build = "/p/build/TensorFlow/" + version + "/system-system";
    std::string json = replace_all(to_json(planned), build_path("share/blocksmith/configs"), "CONFIGS");
    json = replace_all(replace_all(json, build + ".work", "WORK"), build + "/<unpacked v.tar.gz>", "SOURCE");
    return parse_json(replace_all(json, "/p/software", ""));
}

Value answer_in(const Value& planned, const std::string& name) {
    for (const Value& step : planned["steps"].items()) {
        for (const Value& action : step["actions"].items())
            if (action["kind"] == "set_variable" && action["name"] == name) return action["value"];
    }
    return {};
}

const std::string tests = R"(test_targets = ["//tensorflow/core/...", "-//tensorflow/core:java"]
    test_tag_filters_cpu = "-gpu"
    test_tag_filters_gpu = "gpu"
    )";

}  // namespace

// BLOCKSMITH_UPDATE_GOLDEN=1 writes the files again.
TEST_CASE("the plans of each era are the golden ones") {
    const struct {
        const char *version, *host, *dependencies, *rest;
    } scenes[] = {
        {"1.4.1", "broadwell-k80", "Bazel/0.7.0 Python/3.6.3 CUDA/8.0.61 cuDNN/6.0", ""},
        {"1.8.0", "zen2-radeon", "Bazel/0.11.1 Python/3.6.4 ComputeCpp/0.9.0", ""},
        {"2.0.1", "power9", "Bazel/0.26.1 Python/3.7.4 giflib/5.2.1 JsonCpp/1.9.3", ""},
        {"2.3.1", "zen2", "Bazel/3.4.1 Python/3.8.2 protobuf/3.10.0", ""},
        {"2.6.0", "broadwell-k80", "Bazel/3.7.2 Python/3.9.5 CUDA/11.3.1 cuDNN/8.2.1.32 NCCL/2.10.3", "tests"},
        {"2.15.1", "neoverse-v1", "Bazel/6.1.0 Python/3.11.3 cURL/8.0.1", "tests"},
        {"2.17.0", "zen2-radeon", "Bazel/6.5.0 Python/3.12.3 ROCm/6.1.0", ""},
        {"2.18.1", "zen4-h100", "Bazel/6.5.0 Python/3.12.3 CUDA/12.6.0 cuDNN/9.5.0.50 TensorRT/10.4", ""},
        {"2.20.0", "zen2", "Bazel/7.4.1 Python/3.13.1", ""}};
    for (const auto& scene : scenes) {
        const Value planned = plan(scene.version, scene.dependencies, scene.host, *scene.rest ? tests : "");
        const std::string found = summary(with_short_paths(planned, scene.version));
        const std::string file =
            source_path(std::string("tests/easyblocks/tensorflow/golden/") + scene.version + "-" + scene.host + ".txt");
        if (current_environment().contains("BLOCKSMITH_UPDATE_GOLDEN")) write_file(file, found);
        CHECK(found == read_file(file));
    }
}

TEST_CASE("each option of a Bazel command has a reason") {
    const Value planned = plan("2.18.1", "Bazel/6.5.0 Python/3.12.3 CUDA/12.6.0 cuDNN/9.5", "icelake-a100", tests);
    Strings explained{"--keep_going", "--"};  // the engine's, for every Bazel suite
    for (const Value& decision : planned["decisions"].items()) {
        if (decision["subject"].as_text().ends_with(" option") && decision["why"].truthy())
            explained.push_back(shell_quote(decision["value"].as_text()));
    }
    for (const std::string& word : split_words(commands_in(planned, "build") + " " + commands_in(planned, "test"))) {
        INFO(word);
        if (word.starts_with("--")) CHECK(contains(explained, word));
    }
}

TEST_CASE("the config mkl is passed only where it helps or is asked for") {
    const std::string cuda = " CUDA/10.1 cuDNN/7.6";
    const struct {
        std::string version, dependencies, host, rest;
        bool passed, warned;
    } rows[] = {{"2.3.1", "", "zen2", "", true, false},
                {"1.15.5", cuda, "zen2", "", true, false},
                {"2.0.0", cuda, "zen2", "", false, false},
                {"2.4.0-rc1", "", "zen2", "", false, false},
                {"2.3.1", "", "power9", "", false, false},
                {"2.3.1", "", "zen2", "with_mkl_dnn = false", false, false},
                {"2.3.1", "", "zen2", "with_mkl_dnn = true", true, false},
                {"2.6.0", "", "zen2", "with_mkl_dnn = true", true, true},
                {"2.3.1", cuda + " mkl-dnn/0.17", "zen2", "", true, true}};
    for (const auto& row : rows) {
        INFO(row.version << row.dependencies << " " << row.host << " " << row.rest);
        const Value planned = plan(row.version, "Bazel/3.7.2" + row.dependencies, row.host, row.rest);
        CHECK(contains(commands_in(planned, "build"), "--config=mkl") == row.passed);
        CHECK(contains(planned["modulefile"].as_text(), "OMP_NUM_THREADS") == row.passed);
        CHECK(contains(findings_in(planned), "warning tensorflow-mkl") == row.warned);
    }
}

TEST_CASE("each check tells a misfit from its nearest fit") {
    const struct {
        const char *finding, *version, *host, *wrong, *right, *says;
    } rows[] = {
        {"error tensorflow-bazel-version", "2.9.1", "zen2", "Bazel/6.0.0", "Bazel/5.4.1", "4.2.2 to 5.99.0"},
        {"error tensorflow-bazel-version", "1.8.0", "zen2", "Bazel/0.9.0", "Bazel/0.10.0", "0.10.0 or later"},
        {"warning tensorflow-bazel-version", "2.10.0", "zen2", "Bazel/6.0.0", "Bazel/5.1.1", "pins Bazel 5.1.1"},
        {"warning tensorflow-bazel-unknown", "2.6.0", "zen2", "zlib/1", "Bazel/3.7.2", "add Bazel 3.7.2"},
        {"warning tensorflow-python-version", "2.6.0", "zen2", "Python/3.10.4", "Python/3.9.5", "3.10.4"},
        {"warning tensorflow-patchelf", "2.13.0", "zen2", "zlib/1", "patchelf/0.18.0", "after all has been compiled"},
        {"warning tensorflow-old-snappy", "2.14.1", "zen2", "snappy/1.1.9", "snappy/1.1.10", "RawCompressFromIOVec"},
        {"error tensorflow-cuda-without-cudnn", "2.6.0", "zen2", "CUDAcore/11.1.1", "CUDA/11.1.1 cuDNN/8", "add cuDNN"},
        {"error cuda-too-old", "1.4.1", "cascadelake-v100", "CUDA/8.0.61", "CUDA/9.0.176", "use CUDA 9.0 or later"},
        {"error cuda-too-new", "2.15.1", "broadwell-k80", "CUDA/12.0.0", "CUDA/11.8.89", "use CUDA 11.8 or earlier"},
        {"warning cuda-driver", "2.15.1", "broadwell-k80", "CUDA/12.0.0", "CUDA/11.8.0", "with 470.256.02"},
        {"warning cuda-gcc", "2.7.1", "zen2", "CUDA/11.4.0 GCC/11.2.0", "CUDA/11.4.1 GCC/11.2.0", "GCC up to 10"},
        {"warning tensorflow-cudnn-bfloat16", "2.6.0", "icelake-a100", "CUDA/11.2 cuDNN/8.1.1", "CUDA/11.2 cuDNN/8.2.0",
         "Invalid DNN data type: 7"},
        {"warning tensorflow-cuda9-patch", "1.3.0", "zen2", "CUDA/8.0 cuDNN/7.0", "CUDA/8.0 cuDNN/6.0", "Eigen"},
        {"warning tensorflow-sycl-bazel", "1.8.0", "zen2", "ComputeCpp/1 Bazel/0.15.0", "ComputeCpp/1 Bazel/0.11.1",
         "@jpeg"},
        {"warning tensorflow-sycl-one-gpu", "1.8.0", "zen2-radeon", "ComputeCpp/1", "zlib/1", "device_count"},
        {"error tensorflow-sycl-removed", "2.4.1", "zen2", "ComputeCpp/1", "zlib/1", "2.3 or earlier"},
        {"error tensorflow-accelerators", "2.6.0", "zen2", "CUDA/11.2 ROCm/4.5", "ROCm/4.5",
         "CUDA together with ROCm"}};
    for (const auto& row : rows) {
        INFO(row.finding << " " << row.wrong);
        CHECK_THAT(message_of(plan(row.version, row.wrong, row.host), row.finding), has(row.says));
        CHECK(message_of(plan(row.version, row.right, row.host), row.finding).empty());
    }
    CHECK_THAT(plan("1.8.0", "ComputeCpp/1")["modulefile"].as_text(), has("device_count"));
}

TEST_CASE("configure is told where the toolchain's Clang is") {
    const Value clang = plan("2.14.1", "Bazel/6.1.0", "zen2", "toolchain = 'llvm-compilers/20.1.8'");
    CHECK(answer_in(clang, "TF_NEED_CLANG") == "1");
    CHECK_THAT(answer_in(clang, "CLANG_COMPILER_PATH").text_or(), has("clang"));
    CHECK(answer_in(plan("2.14.1", "Bazel/6.1.0"), "CLANG_COMPILER_PATH").is_none());
}

TEST_CASE("without NCCL configure is given no version of it to look for") {
    CHECK(answer_in(plan("2.14.1", "CUDA/11.8.0 cuDNN/8.7"), "TF_NCCL_VERSION") == "");
    CHECK(answer_in(plan("2.14.1", "CUDA/11.8.0 cuDNN/8.7 NCCL/2.16.2"), "TF_NCCL_VERSION") == "2.16.2");
    CHECK(answer_in(plan("1.12.0", "CUDA/9.0 cuDNN/7.1"), "TF_NCCL_VERSION") == "1.3");
}

TEST_CASE("check says what the build will download") {
    const std::string finding = "warning tensorflow-downloads";
    CHECK_THAT(message_of(plan("2.14.1", "CUDA/11.8.0"), finding),
               has("a Python, wheels from PyPI, NCCL and dozens of archives") && has("--fetch"));
    CHECK_THAT(message_of(plan("2.13.0", "CUDA/11.8.0 NCCL/2.16.2"), finding), has("downloads dozens of archives"));
    CHECK(message_of(plan("2.14.1", "zlib/1", "zen2", "sources = ['tensorflow-2.14.1.whl']"), finding).empty());
}

TEST_CASE("gRPC and RE2 come from the system only together with what they are built on") {
    const auto used = [](const std::string& dependencies, const std::string& name) {
        return contains(answer_in(plan("2.14.1", dependencies), "TF_SYSTEM_LIBS").text_or(), name);
    };
    CHECK(used("Abseil/20230125.3 RE2/2023-08-01", "com_googlesource_code_re2"));
    CHECK_FALSE(used("Abseil/20230125.3 RE2/2023-03-01", "com_googlesource_code_re2"));
    CHECK_FALSE(used("RE2/2023-08-01", "com_googlesource_code_re2"));
    CHECK(used("Abseil/20230125.3 protobuf/24.0 gRPC/1.57.0", "com_github_grpc_grpc"));
    CHECK_FALSE(used("Abseil/20230125.3 gRPC/1.57.0", "com_github_grpc_grpc"));
    CHECK_THAT(commands_in(plan("2.14.1", "RE2/2023-08-01"), "build"), !has("RE2"));
    CHECK_THAT(commands_in(plan("2.14.1", "Abseil/20230125.3 RE2/2023-08-01"), "build"), has("RE2/2023-08-01/include"));
}

TEST_CASE("a fault that gives wrong values is refused until its patch is there") {
    const std::string finding = "error tensorflow-avx512-values";
    CHECK(contains(findings_in(plan("2.6.0", "Bazel/3.7.2", "icelake-a100")), finding));
    CHECK_FALSE(contains(findings_in(plan("2.6.0", "Bazel/3.7.2", "zen2")), finding));
    CHECK_FALSE(contains(
        findings_in(plan("2.6.0", "Bazel/3.7.2", "icelake-a100", "patches = ['disable-AVX512.patch']")), finding));
}

TEST_CASE("1.3 with CUDA 9 warns until both it and Eigen are patched") {
    const auto warns = [](const std::string& cuda, const std::string& rest) {
        return contains(findings_in(plan("1.3.0", "cuDNN/7.0 CUDA/" + cuda, "zen2", rest)),
                        "warning tensorflow-cuda9-patch");
    };
    const std::string own = "patches = ['TensorFlow-1.3.0_CUDA9.patch']\n";
    const std::string eigen = "external_repositories.eigen_archive = { source = 'e.tar.gz', patches = ['half.patch'] }";
    CHECK(warns("9.0", "patches = ['swig-env.patch']"));
    CHECK(warns("9.0", own));
    CHECK(warns("9.0", eigen));
    CHECK_FALSE(warns("9.0", own + eigen));
    CHECK_FALSE(warns("9.0", "patches = ['cuda9.patch', 'eigen-half.patch']"));
    CHECK_FALSE(warns("8.0", own));
}

TEST_CASE("pip fetches requirements only for an early recipe that lists none") {
    CHECK_THAT(commands_in(plan("1.8.0", "Bazel/0.11.1"), "install"), !has("--no-deps"));
    CHECK_THAT(commands_in(plan("1.8.0", "Bazel/0.11.1", "zen2", "use_pip_for_deps = false"), "install"),
               has("--no-deps"));
    CHECK_THAT(commands_in(plan("2.3.1", "Bazel/3.4.1"), "install"), has("--no-deps"));
}

TEST_CASE("a release that is newer than the tables gets the last easyblock and a warning") {
    const Value planned = plan("3.1.0", "Bazel/9.0.0 patchelf/0.18.0");
    CHECK(planned["easyblocks"].items().at(0)["versions"] == ">=2.18");
    CHECK(findings_in(planned) == Strings{"warning tensorflow-unknown-version", "warning tensorflow-downloads"});
}

TEST_CASE("a prebuilt wheel is checked and probed however the recipe installs it") {
    const std::string wheel = "sources = ['tensorflow-2.10.0-cp39-cp39-linux_x86_64.whl']\n";
    const std::string extension = "[[exts_list]]\nname = 'tensorflow'\nversion = '2.10.0'\n";
    const Strings recipes{wheel, "easyblock = 'PythonPackage'\n" + wheel,
                          "easyblock = 'PythonBundle'\n" + extension + wheel};
    for (const std::string& rest : recipes) {
        INFO(rest);
        const Value planned = plan("2.10.0", "CUDA/11.7.0 cuDNN/8.4.1", "icelake-a100", rest);
        CHECK_THAT(message_of(planned, "warning tensorflow-cudnn-bfloat16"), has("against cuDNN 8.1"));
        CHECK(split(commands_in(planned, "probes"), '\n').size() == 8);
        CHECK_THAT(commands_in(planned, "install"), has("pip install") && !has("bazel"));
    }
    CHECK(message_of(plan("2.10.0", "CUDA/11.7.0 cuDNN/8.4.1", "cascadelake-v100", wheel),
                     "warning tensorflow-cudnn-bfloat16")
              .empty());
}

TEST_CASE("the headers of an installed cuDNN count for more than its module's version") {
    const Site site;
    site.write("prefix/software/cuDNN/8.2.1/include/cudnn_version.h",
               "#define CUDNN_MAJOR 8\n#define CUDNN_MINOR 1\n#define CUDNN_PATCHLEVEL 1\n");
    const std::string recipe = site.recipe("TensorFlow/2.6.0", "dependencies = ['CUDA/11.3.1', 'cuDNN/8.2.1']");
    CHECK_THAT(message_of(site.explain(recipe, {"--host=icelake-a100"}), "warning tensorflow-cudnn-bfloat16"),
               has("against cuDNN 8.1.1"));
}

TEST_CASE("the shipped rules exclude a test only where it is known to fail") {
    const Site site;
    const struct {
        std::string rule, version, host, rest;
        bool applies;
    } rows[] = {{"amd-batch-norm", "2.5.0", "zen2", "", true},
                {"amd-batch-norm", "2.7.1", "zen2", "", false},
                {"amd-batch-norm", "2.6.0", "broadwell-k80", "", false},
                {"k80", "2.6.0", "broadwell-k80", "", true},
                {"k80", "2.5.0", "broadwell-k80", "", false},
                {"k80", "2.6.0", "cascadelake-v100", "", false},
                {"fused-ops-without-avx512", "2.18.1", "zen2", "", true},
                {"fused-ops-without-avx512", "2.18.1", "zen4-h100", "", false},
                {"a100-tf32", "2.15.1", "icelake-a100", "", true},
                {"a100-tf32", "2.15.1", "icelake-a100", "patches = ['a_disable-tf32.patch']", false},
                {"h100-conv3d", "2.18.1", "zen4-h100", "", true},
                {"power-lu", "2.7.1", "power9", "", true}};
    for (const auto& row : rows) {
        INFO(row.rule << " " << row.version << " " << row.host << " " << row.rest);
        const std::string recipe =
            site.recipe("TensorFlow/" + row.version, "dependencies = ['CUDA/11.8.0']\n" + tests + row.rest);
        CHECK(contains(to_json(site.explain(recipe, {"--host", row.host})["excluded_tests"]),
                       "tensorflow-" + row.rule) == row.applies);
    }
}

TEST_CASE("no rule excludes a test of a prebuilt wheel") {
    const Site site;
    const std::string wheel = "sources = ['tensorflow-%(version)s-cp39-cp39-linux_x86_64.whl']\n";
    const std::string bundle = "easyblock = 'PythonBundle'\n[[exts_list]]\nversion = '2.6.0'\n";
    const Strings recipes{wheel, "easyblock = 'PythonPackage'\n" + wheel, bundle + "name = 'tensorflow'\n" + wheel,
                          bundle + "name = 'TensorFlow'\nsource_tmpl = 'tensorflow.whl'"};
    for (const std::string& rest : recipes) {
        INFO(rest);
        const std::string recipe = site.recipe("TensorFlow/2.6.0", "dependencies = ['CUDA/11.3.1']\n" + rest);
        for (const char* host : {"--host=zen2", "--host=broadwell-k80"})
            CHECK(site.explain(recipe, {host})["excluded_tests"] == List());
    }
}

TEST_CASE("our recipes leave the hardware to the rules") {
    const Site site;
    const std::string label = "mkl_fused_batch_norm_op_test";
    for (const std::string& recipe : glob_paths(source_path("configs/recipes/TensorFlow"), "*.toml")) {
        CHECK_THAT(commands_in(site.explain(recipe, {"--host=zen2"}), "test"), has(label));
        const Value intel = site.explain(recipe, {"--host=broadwell-k80"});
        CHECK_THAT(commands_in(intel, "test"), !has(label));
        CHECK_THAT(join(findings_in(intel), " "), !has("error"));
    }
}

TEST_CASE("an extension's own patches and capabilities count and not its bundle's") {
    const Site site;
    const auto plan = [&](const std::string& options) {
        return site.explain(site.recipe("TensorFlow/2.15.1",
                                        "easyblock = 'PythonBundle'\ndependencies = ['CUDA/12.1.1', 'cuDNN/8.9.2']\n"
                                        "exts_list = [{ name = 'TensorFlow', version = '2.15.1'" +
                                            options + " }]"),
                            {"--host=icelake-a100"});
    };
    CHECK_THAT(to_json(plan("")["excluded_tests"]), has("tensorflow-a100-tf32"));
    CHECK_THAT(to_json(plan(", patches = ['a_disable-tf32.patch']")["excluded_tests"]), !has("tensorflow-a100-tf32"));
    CHECK(contains(findings_in(plan(", cuda_compute_capabilities = ['3.7']")), "error cuda-too-new"));
}

TEST_CASE("a toolchain tells of its CUDA and GCC without its recipe") {
    const Value plan =
        plan_of("name = 'TensorFlow'\nversion = '2.3.1'\ntoolchain = 'fosscuda/2019b'", "cascadelake-v100");
    CHECK_THAT(commands_in(plan, "build"), !has("--config=mkl"));
    CHECK(contains(findings_in(plan), "error tensorflow-cuda-without-cudnn"));

    const Strings findings =
        findings_in(plan_of("name = 'TensorFlow'\nversion = '2.6.0'\ntoolchain = 'GCCcore/13.2.0'\n"
                            "dependencies = ['CUDA/11.8.0', 'cuDNN/9.5.0']",
                            "cascadelake-v100"));
    for (const char* id : {"warning cuda-gcc", "warning tensorflow-cuda-untested", "warning tensorflow-cudnn-untested"})
        CHECK(contains(findings, id));
}

TEST_CASE("a host whose features are not known is not taken to lack AVX-512") {
    const Site site;
    site.write("bare.toml", "name = 'bare'\ncores = 16\ncpu = { arch = 'x86_64' }\n");
    CHECK(site.explain(site.recipe("TensorFlow/2.6.0", ""), {"--host=bare.toml"})["excluded_tests"].items().empty());
}
