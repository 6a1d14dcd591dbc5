#include <blocksmith/plugin.hpp>

#include <algorithm>

using namespace blocksmith;

namespace {

// An empty entry means the current folder, where Perl has headers with the names of the system's.
void drop_empty_entries(Step& step, const char* name) {
    const Strings given = split(step.variable(name).value_or(""), ':');
    Strings kept = given;
    kept.erase(std::remove(kept.begin(), kept.end(), ""), kept.end());
    if (kept != given) step.set_variable(name, join(kept, ":")).because("an empty entry hides system headers");
}

Decision layout(Context& context) {
    const std::string bin = shell_quote(join_path(context.install_dir(), "bin"));
    return {join_words({"-Dinc_version_list=none", "-Dprefix=" + shell_quote(context.install_dir()),
                        "-Dinstallscript=" + bin, "-Dscriptdir=" + bin, "-Dscriptdirexp=" + bin,
                        "-Dinstallstyle=lib/perl5"}),
            "Configure would guess these from the prefix's name and from the system's other Perls"};
}

Decision sysroot_options(const std::string& sysroot) {
    Strings libraries;
    for (const char* subdir : {"lib64", "lib", "usr/lib64", "usr/lib"}) libraries.push_back(join_path(sysroot, subdir));
    return {join_words({"-Dsysroot=" + shell_quote(sysroot), "-Dlocincpth=" + shell_quote(sysroot + "/usr/include"),
                        "-Dglibpth=" + shell_quote(join(libraries, " "))}),
            "--sysroot is set"};
}

void configure(Step& step) {
    for (const char* name : {"CPATH", "C_INCLUDE_PATH"}) drop_empty_entries(step, name);
    const std::string options = step.text("configopts"), flags = step.variable("CFLAGS").value;
    const bool passes_flags = !contains(options, "-Dccflags") && !flags.empty();
    const std::string sysroot = step.setting("sysroot").text_or();
    step.run(join_words({step.text("preconfigopts"), "./Configure -de", options,
                         "-Dcc=" + shell_quote(step.variable("CC").value),
                         passes_flags ? "-Dccflags=" + shell_quote(flags) : "", step.decide("layout").as_text(),
                         step.flag("use_perl_threads") ? "-Dusethreads" : "",
                         sysroot.empty() ? "" : step.record("sysroot", sysroot_options(sysroot)).as_text()}))
        .id("configure");
}

// Unlike `make test`, test_harness runs tests side by side and names the failures.
void test(Step& step) {
    const Value target = step.parameter("runtest");
    if (target == false || target == "") return;
    const std::string jobs = std::to_string(step.parallel());
    const bool has_harness = !target.is_text() || target == "test_harness";
    const std::string command = "make " + (target.is_text() ? target.as_text() : "-j " + jobs + " test_harness");
    Action& suite = step.test("Perl", has_harness ? "tap" : "plain",
                              join_words({step.text("pretestopts"), command, step.text("testopts")}));
    suite.id("test").env("LC_ALL", "C").because("some tests fail in other locales");
    if (has_harness) suite.env("TEST_JOBS", jobs).env("PERL_TEST_HARNESS_ASAP", "1").jobs(step.parallel());
}

void postproc(Step& step) {
    step.parent();
    constexpr std::size_t longest_path = 110;
    if (join_path(step.install_dir(), "bin/perl").size() <= longest_path) return;
    step.fix_shebang(step.install_dir(), "bin/*", "perl")
        .because("Linux before 5.1 reads only 127 characters of a script's first line");
}

void sanitycheck(Step& step) {
    step.expect_file({"bin/perl"});
    step.expect_file({"bin/perldoc"});
    step.expect_directory({"lib/perl5/" + step.version()});
    if (step.dependency("groff")) step.expect_directory({"man"});
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.easyblock("Perl", "Perl, with modules as its extensions")
        .versions(">=5.10,<6")
        .extends("ConfigureMake")
        .parameter("use_perl_threads", "bool", true, "Build with interpreter threads")
        .parameter("exts_defaultclass", "text|texts", "PerlModule", "The easyblock of extensions that name none")
        .decision("layout", layout)
        .step("configure", configure)
        .step("test", test)
        .step("postproc", postproc)
        .step("sanitycheck", sanitycheck);
}
