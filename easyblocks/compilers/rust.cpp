#include <blocksmith/options.hpp>
#include <blocksmith/plugin.hpp>

using namespace blocksmith;

namespace {

void check(Step& step) {
    step.parent();
    if (!contains(Strings{"stable", "beta", "nightly", "dev"}, step.text("channel")))
        step.error("invalid-parameter", "channel must be stable, beta, nightly or dev", "channel");
    if (const std::string given = step.text("configopts");
        !contains(given, "local-rust") && !contains(given, "build.rustc="))
        step.note("downloads-during-build", "x.py downloads the previous release of Rust, to compile this one with it");
    if (step.setting("rpath").truthy() && !step.dependency("patchelf")) {
        step.warning("missing-dependency",
                     "after the whole compile, patchelf turns RUNPATH into RPATH; add it unless the system has it",
                     "builddependencies");
    }
}

void configure(Step& step) {
    Options options(step, "configopts");
    options.add("--enable-extended", "for cargo, rustfmt and the other tools");
    options.set("--sysconfdir", step.install_dir() + "/etc", "nothing is written outside the prefix");
    options.add("--disable-docs", "they are large, and read online");
    if (!contains(step.text("configopts"), "build.vendor="))
        options.add("--enable-vendor", "the source has all its crates, which x.py would otherwise download");
    Strings settings;
    // All of these are one option to Options, so the recipe's own is looked for by its key.
    const auto set = [&](const std::string& key, const std::string& value, const char* why) {
        if (contains(step.text("configopts"), key + "=")) return;
        settings.push_back("--set=" + key + "=" + step.record(key, {value, why}).as_text());
    };
    set("llvm.download-ci-llvm", "false", "Rust's own builds of LLVM are deleted after a while");
    set("rust.channel", step.text("channel"), "the parameter channel; Rust's default would be a development build");
    if (!step.dependency("Ninja")) set("llvm.ninja", "false", "Ninja is not a dependency");
    step.set_variable("CARGO_HOME", step.build_dir() + "/cargo")
        .because("cargo's locks fail in a home directory on NFS");
    step.parent({{"configopts", join_words({options.text(), join_words(settings)})}});
}

void install(Step& step) {
    step.parent();
    if (!step.raw_parameter("install_cmd").truthy()) step.action("install").shares_jobs(step.parallel());
    if (!step.setting("rpath").truthy()) return;
    const std::string files = version_in(step.version(), ">1.79.0") ? "lib/lib*.so bin/*" : "lib/lib*.so";
    step.run("for file in " + files +
             R"(; do if readelf -d "$file" 2>/dev/null | grep -qF '(RUNPATH)'; then )"
             R"(old=$(patchelf --print-rpath "$file") && patchelf --set-rpath "$old" --force-rpath "$file" || exit; )"
             "fi; done")
        .in(step.install_dir())
        .id("rpath")
        .because("Rust links with RUNPATH, which LD_LIBRARY_PATH would override");
}

void sanity_check(Step& step) {
    for (const char* file : {"bin/cargo", "bin/rustc", "bin/rustdoc"}) step.expect_file({file});
    for (const char* folder : {"lib/rustlib", "share/doc", "share/man"}) step.expect_directory({folder});
    step.run("cargo --version");
    step.run("rustc --version");
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.easyblock("Rust", "The Rust compiler with cargo, from source")
        .extends("ConfigureMake")
        .parameter("channel", "text", "stable", "The release channel: stable, beta, nightly or dev")
        .shell_parameter("build_cmd", "text", "./x.py build", "The program that builds")
        .shell_parameter("install_cmd", "text", "./x.py install -j %(parallel)s", "The command that installs")
        .step("check", check)
        .step("configure", configure)
        .step("install", install)
        .step("sanitycheck", sanity_check);
}
