#include <blocksmith/modules.hpp>
#include <blocksmith/plugin.hpp>

using namespace blocksmith;

namespace {

// What a user keeps in ~/R, ~/.Renviron, ~/.Rprofile and ~/.R/Makevars would become part of the install unseen.
VariableTable without_user_files(Step& step) {
    return {{"R_LIBS_USER", join_path(step.build_dir(), "r_libs")},
            {"R_ENVIRON_USER", "/dev/null"},
            {"R_PROFILE_USER", "/dev/null"},
            {"R_MAKEVARS_USER", "/dev/null"}};
}

// An extension would inherit its parent's runtest.
void test(Step& step) {
    if (step.is_extension()) return;
    if (const Value command = step.parameter("runtest"); command.is_text() && command.truthy()) {
        step.test(step.name(), "plain",
                  join_words({step.text("pretestopts"), command.as_text(), step.text("testopts")}))
            .id("test");
    }
}

std::string library_folder(Step& step) {
    if (step.is_extension() && step.unit().package == "R") return R"sh("$(R RHOME)/library")sh";
    const std::string subfolder = step.text("exts_subdir");
    const std::string folder = subfolder.empty() ? step.install_dir() : join_path(step.install_dir(), subfolder);
    if (!subfolder.empty()) step.make_directory(folder);
    return shell_quote(folder);
}

Action& run_installer(Step& step, const char* more_options) {
    const std::string library = library_folder(step);
    Action& action = step.run(join_words({step.text("preinstallopts"), "R CMD INSTALL", shell_quote(step.start_dir()),
                                          step.decide("configure_options").as_text(), "--library=" + library,
                                          "--no-clean-on-error", more_options, step.text("installopts")}));
    for (const auto& [name, value] : without_user_files(step)) action.env(name, value);
    return action;
}

// R starts make only for what is in src/. A recipe or rule that sets MAKEFLAGS has chosen for itself.
bool compiles_in_parallel(Step& step) {
    return step.parallel() > 1 && step.is_directory(join_path(step.start_dir(), "src")).value_or(true) &&
           !contains(step.text("preinstallopts"), "MAKEFLAGS") && step.variable("MAKEFLAGS").value_or("").empty();
}

// Many makefiles of R packages do not state all that a target needs, and work only in the order of one job.
void repeat_with_one_job(Step& step) {
    if (step.result("install").value.exit_code == 0) return;
    step.note("serial-retry", "R CMD INSTALL failed with " + std::to_string(step.parallel()) +
                                  " jobs, so it is repeated with one; maxparallel = 1 saves the first attempt");
    run_installer(step, "--preclean").id("install with one job");
}

void install(Step& step) {
    if (step.round() > 0) return repeat_with_one_job(step);
    Action& installer = run_installer(step, "").id("install");
    if (!compiles_in_parallel(step)) return;
    installer.env("MAKEFLAGS", "-j" + std::to_string(step.parallel()))
        .jobs(step.parallel())
        .may_fail()
        .because("if it fails with several jobs, it is repeated with one");
    step.again();
}

// A bundle names its library once, in modextrapaths.
void module(Step& step) {
    if (step.is_extension()) return;
    step.parent();
    step.module_path("R_LIBS_SITE", step.text("exts_subdir"));
}

void sanitycheck(Step& step) {
    for (const auto& [name, value] : without_user_files(step))
        step.set_variable(name, value).lasts(Lifetime::package).id(name).once();
    if (step.is_extension()) return;  // the engine loads it, through exts_filter
    for (const std::string& name : names_to_load(step, step.name())) {
        step.expect_file({join_path(step.text("exts_subdir"), name + "/DESCRIPTION")});
        step.run("R -q --no-save").input("library(" + name + ")").id("load " + name).always();
    }
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.generic_easyblock("RPackage", "Install an R package with R CMD INSTALL")
        .parameter("exts_subdir", "text", "", "The directory of the prefix that is the R library")
        .parameter("unpack_sources", "bool", true, "Either way the source is unpacked, as in EasyBuild")
        .parameter("modulename", "text|texts|bool", {}, "What the sanity check loads, or false for nothing")
        .parameter("options", "table", {}, "Where an easyconfig sets modulename")
        .parameter("exts_filter", "list", Strings{"R -q --no-save", "library(%(ext_name)s)"},
                   "[command, input] that succeeds if an extension is installed")
        .parameter("exts_defaultclass", "text|texts", "RPackage", "The easyblock of extensions that name none")
        .decision("configure_options",
                  [](Context&) {
                      return Decision{"", ""};
                  })
        .step("test", test)
        .step("install", install)
        .step("module", module)
        .step("sanitycheck", sanitycheck);
}
