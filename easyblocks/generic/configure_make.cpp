#include "generic.hpp"

using namespace blocksmith;

namespace {

constexpr std::string_view unrecognized_warning = "configure: WARNING: unrecognized options:";

std::string text_or_default(Step& step, const char* parameter, const char* fallback) {
    const std::string text = step.text(parameter);
    return text.empty() ? fallback : text;
}

Decision prefix_option(Context& context) {
    if (context.flag("configure_without_installdir")) return {"", "configure_without_installdir is set"};
    return {context.parameter("prefix_opt").text_or("--prefix=") + shell_quote(context.install_dir()),
            "the package installs into its own directory"};
}

// Autoconf's own config.guess finds the system type, unless the recipe names one.
std::string system_type(Step& step, const char* option, const char* parameter) {
    const Value type = step.parameter(parameter);
    return type.is_text() && type.truthy() ? option + shell_quote(type.as_text()) : "";
}

void check(Step& step) {
    step.parent();
    if (!contains(Strings{"error", "warn", "ignore"}, step.text("unrecognized_configure_options"))) {
        step.error("invalid-parameter", "unrecognized_configure_options must be error, warn or ignore",
                   "unrecognized_configure_options");
    }
    if (step.flag("configure_without_installdir") && step.flag("prefix_opt")) {
        step.warning("unused-parameter", "prefix_opt has no effect with configure_without_installdir", "prefix_opt");
    }
}

// Autoconf only warns about an option that it does not know, so a misspelt one would build the wrong thing.
void report_unrecognized_options(Step& step) {
    for (const std::string& line : split(step.result("configure").value.output, '\n')) {
        if (!starts_with(line, unrecognized_warning)) continue;
        const std::string message = "configure does not know the options" + line.substr(unrecognized_warning.size());
        if (step.text("unrecognized_configure_options") == "warn") {
            return step.warning("unrecognized-configure-options", message, "configopts");
        }
        return step.error("unrecognized-configure-options", message, "configopts");
    }
}

void configure(Step& step) {
    if (step.round() > 0) return report_unrecognized_options(step);
    Action& command = step.run(join_words({
        step.text("preconfigopts"),
        step.text("configure_cmd_prefix") + text_or_default(step, "configure_cmd", "./configure"),
        step.decide("prefix_option").as_text(),
        system_type(step, "--build=", "build_type"),
        system_type(step, "--host=", "host_type"),
        step.text("configopts"),
    }));
    command.id("configure");
    if (step.flag("tar_config_opts")) {
        command.env("am__tar", R"(tar chf - "$$tardir")")
            .env("am__untar", "tar xf -")
            .env("am_cv_prog_tar_ustar", "given");
        command.because("tar_config_opts: Automake's search for a tar program can hang with large user ids");
    }
    if (step.text("unrecognized_configure_options") != "ignore") step.again();
}

void build(Step& step) {
    Strings targets = step.texts("build_cmd_targets");
    if (targets.empty()) targets.emplace_back();
    const int jobs = step.parallel();
    for (const std::string& target : targets) {
        step.run(join_words({step.text("prebuildopts"), text_or_default(step, "build_cmd", "make"), target,
                             jobs > 1 ? "-j " + std::to_string(jobs) : "", step.text("buildopts")}))
            .id(target.empty() ? "build" : "build " + target)
            .shares_jobs(jobs);
    }
}

Decision test_runner(Context& context) {
    const std::string program = generic::test_program(context.argument().as_text());
    if (program == "ctest" || program == "pytest") return {program, "the test command is " + program};
    return {"plain", "only the exit status of this command is known"};
}

void test(Step& step) {
    const Value target = step.parameter("runtest");
    const std::string program = text_or_default(step, "test_cmd", "make");
    if (!target.truthy() && program == "make") return;
    const std::string command = join_words({program, target.is_text() ? target.as_text() : "", step.text("testopts")});
    std::string runner = step.text("test_runner");
    if (runner.empty()) runner = step.decide("test_runner", command).as_text();
    step.test(step.name(), runner, join_words({step.text("pretestopts"), command})).id("test");
}

void install(Step& step) {
    step.run(join_words({step.text("preinstallopts"), text_or_default(step, "install_cmd", "make install"),
                         step.text("installopts")}))
        .id("install");
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.generic_easyblock("ConfigureMake", "./configure, make, make install")
        .shell_parameter("configure_cmd", "text", "./configure", "The program that configures")
        .shell_parameter("configure_cmd_prefix", "text", "", "Put directly before configure_cmd, such as a directory")
        .parameter("configure_without_installdir", "bool", false, "Give configure no prefix option")
        .shell_parameter("prefix_opt", "text", {}, "What comes before the install directory, in place of --prefix=")
        .parameter("build_type", "text|bool", {}, "The system type for configure's --build")
        .parameter("host_type", "text|bool", {}, "The system type for configure's --host")
        .parameter("tar_config_opts", "bool", false, "Tell Automake which tar to use, so that it does not search")
        .parameter("unrecognized_configure_options", "text", "error",
                   "What an option that configure does not know is: error, warn or ignore")
        .shell_parameter("build_cmd", "text", "make", "The program that builds")
        .shell_parameter("build_cmd_targets", "text|texts", "", "Targets to build, one command each")
        .shell_parameter("test_cmd", "text", {}, "The program that tests, in place of make; runtest follows it")
        .parameter("test_runner", "text", {},
                   "What the test command is, so that tests can be named and excluded: "
                   "ctest, pytest, googletest, automake, dejagnu, lit, blas, lapack or plain")
        .shell_parameter("install_cmd", "text", "make install", "The command that installs")
        .decision("prefix_option", prefix_option)
        .decision("test_runner", test_runner)
        .step("check", check)
        .step("configure", configure)
        .step("build", build)
        .step("test", test)
        .step("install", install);
}
