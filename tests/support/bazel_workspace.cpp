#include "support/bazel_workspace.hpp"

#include "system/error.hpp"
#include "system/process.hpp"

#include <fmt/core.h>

namespace blocksmith::testing {
namespace {

std::string forwarding_macros(const Strings& rules) {
    std::string text;
    for (const std::string& rule : rules) text += fmt::format("def {0}(**given):\n    native.{0}(**given)\n\n", rule);
    return text;
}

}  // namespace

void write_offline_bazel_workspace(const std::string& folder) {
    const std::string offline = folder + "/offline/";
    std::string workspace;
    for (const std::string name : {"rules_cc", "rules_java", "remote_coverage_tools"}) {
        workspace += fmt::format("local_repository(name = '{0}', path = 'offline/{0}')\n", name);
        write_file(offline + name + "/WORKSPACE", "");
    }
    write_file(folder + "/WORKSPACE", workspace);
    write_file(folder + "/.bazelignore", "offline\n");
    // A server that a killed test leaves behind ends by itself. The quick compiler halves the time of a short run.
    write_file(folder + "/.bazelrc", "startup --max_idle_secs=60 --host_jvm_args=-XX:TieredStopAtLevel=1\n");

    write_file(offline + "rules_cc/cc/BUILD", "");
    write_file(offline + "rules_cc/cc/defs.bzl", forwarding_macros({"cc_binary", "cc_import", "cc_library", "cc_test",
                                                                    "cc_toolchain", "cc_toolchain_suite"}));
    write_file(offline + "rules_java/java/BUILD", "");
    write_file(offline + "rules_java/java/defs.bzl",
               forwarding_macros(
                   {"java_binary", "java_import", "java_library", "java_runtime", "java_test", "java_toolchain"}));
    write_file(offline + "rules_java/java/repositories.bzl",
               "def rules_java_dependencies():\n    pass\n\ndef rules_java_toolchains():\n    pass\n");
    write_file(offline + "remote_coverage_tools/BUILD",
               "package(default_visibility = ['//visibility:public'])\n"
               "filegroup(name = 'coverage_report_generator')\nfilegroup(name = 'lcov_merger')\n");
}

Environment bazel_environment() {
    Environment environment = current_environment();
    if (const auto compiler = find_program("javac", environment))
        environment.emplace("JAVA_HOME", parent_path(parent_path(real_path(*compiler))));
    return environment;
}

BazelWorkspace::BazelWorkspace() {
    write_offline_bazel_workspace(path());
}

BazelWorkspace::~BazelWorkspace() {
    catch_error([&] {
        Strings arguments = startup();
        arguments.emplace_back("shutdown");
        capture_command({.arguments = arguments, .environment = bazel_environment(), .directory = path()});
    });
}

Strings BazelWorkspace::startup() const {
    return {"bazel", "--nohome_rc", "--output_user_root=" + folder_ / "output"};
}

std::string BazelWorkspace::bazel() const {
    Strings words;
    for (const std::string& word : startup()) words.push_back(shell_quote(word));
    return join(words, " ");
}

}  // namespace blocksmith::testing
