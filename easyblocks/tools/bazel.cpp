#include <blocksmith/plugin.hpp>

using namespace blocksmith;

namespace {

// Bazel refuses an output root inside its workspace, and would otherwise take one in the home folder.
std::string output_root_option(Context& context) {
    return "--output_user_root=" + shell_quote(context.unit().work_dir + "/bazel-root");
}

Decision jdk_option(Context& context) {
    const char* why = "the JDK of the Java module, not one that Bazel downloads";
    return by_version(
        context.version(),
        {{">=7", "--tool_java_runtime_version=local_jdk", why, "https://github.com/bazelbuild/bazel/issues/22789"},
         {"*", "--host_javabase=@local_jdk//:jdk", why, "https://github.com/bazelbuild/bazel/issues/10377"}});
}

std::string jobs_and_jdk(Context& context) {
    return join_words({"--jobs=" + std::to_string(context.parallel()), context.decide("jdk_option").as_text()});
}

void configure(Step& step) {
    const std::string rules = "src/main/java/com/google/devtools/build/lib/BUILD";
    if (const Answer<std::string> text = step.read_file(rules);
        !text.known || contains(text.value, "`mktemp -d /tmp/")) {
        step.edit(rules, "`mktemp -d /tmp/(tmp\\.X+)`", "$$(mktemp -d $${TMPDIR:-/tmp}/\\1)")
            .may_fail()
            .because("/tmp may be too small");
    }
    step.edit("scripts/bootstrap/buildenv.sh", "atexit cleanup_tempdir_.*", "")
        .may_fail()
        .because("a failed bootstrap keeps its files");
    const std::string temporary = step.unit().work_dir + "/bazel-tmp";
    step.make_directory(temporary);
    step.set_variable("TMPDIR", temporary).because("the first Bazel is built there");
    if (step.parameter("static") != false) {
        const char* why = "Bazel runs its helpers without LD_LIBRARY_PATH";
        step.set_variable("BAZEL_LINKOPTS", "-static-libstdc++:-static-libgcc").because(why);
        step.set_variable("BAZEL_LINKLIBS", "-l%:libstdc++.a").because(why);
    }
    step.set_variable("EXTRA_BAZEL_ARGS", jobs_and_jdk(step));
    step.set_variable("EMBED_LABEL", step.version()).because("projects check what 'bazel version' says");
    step.set_variable("VERBOSE", "yes");
}

void build(Step& step) {
    step.run(join_words({step.text("prebuildopts"), "./compile.sh"})).id("build").jobs(step.parallel());
}

void test(Step& step) {
    const Value given = step.parameter("runtest");
    if (!given.truthy()) return;
    const std::string verb = given.is_text() ? given.as_text() : "test";
    const std::string options = step.text("testopts");
    const bool names_tests = contains(split_words(verb), "test") && contains(split_words(options), "--");
    step.test("examples", names_tests ? "bazel" : "plain",
              join_words({step.text("pretestopts"), "output/bazel", output_root_option(step), verb, jobs_and_jdk(step),
                          "--subcommands --verbose_failures --build_tests_only", options}))
        .id("test")
        .shares_jobs(step.parallel());
}

void sanity_check(Step& step) {
    step.expect_file({"bin/bazel"});
    step.run("bazel " + output_root_option(step) + " --help");
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.easyblock("Bazel", "Bazel itself, bootstrapped from its distribution archive")
        .versions(">=1")
        .parameter("static", "bool", true, "Link the C++ library statically")
        .decision("jdk_option", jdk_option)
        .step("configure", configure)
        .step("build", build)
        .step("test", test)
        .step("install", [](Step& step) { step.copy("output/bazel", step.install_dir() + "/bin/bazel"); })
        .step("sanitycheck", sanity_check);
}
