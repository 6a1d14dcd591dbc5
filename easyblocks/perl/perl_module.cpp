#include <blocksmith/modules.hpp>
#include <blocksmith/plugin.hpp>

using namespace blocksmith;

namespace {

constexpr const char* make_maker = "Makefile.PL";
constexpr const char* module_build = "Build.PL";
// Without -U, root's perldoc turns into the user nobody, who may not see the prefix.
constexpr const char* find_module = "perldoc -U -lm ";

// Nearly every distribution has a Makefile.PL, so a plan shows that. Empty if there is neither.
std::string build_script(Step& step) {
    if (step.state().is_none()) {
        step.state() = step.is_file(make_maker).value_or(true) ? make_maker
                       : step.is_file(module_build).value      ? module_build
                                                               : "";
    }
    return step.state().as_text();
}

// Extensions inherit the value. So they are tested in a PerlBundle, but not in a plain Bundle or in Perl itself.
void test_by_default(Step& step) {
    step.parent();
    if (!step.is_extension() && step.raw_parameter("runtest").is_none())
        step.set_parameter("runtest", "test").because("Perl modules come with their tests");
}

void configure(Step& step) {
    if (const std::string sysroot = step.setting("sysroot").text_or(); !sysroot.empty())
        step.set_variable("OPENSSL_PREFIX", sysroot).because("Net::SSLeay would take the node's OpenSSL");
    step.state() = Value();
    if (step.sources().empty() && !step.is_extension()) step.state() = "";
    const std::string script = build_script(step);
    if (script.empty()) {
        if (!step.sources().empty())
            step.warning("nothing-to-build", "there is neither a Makefile.PL nor a Build.PL in " + step.working_dir());
        return;
    }
    const Value option = step.parameter("prefix_opt");
    const std::string prefix = script == make_maker ? option.text_or("PREFIX") + "=" : option.text_or("--prefix") + " ";
    step.run(join_words({step.text("preconfigopts"), "perl", script, prefix + shell_quote(step.install_dir()),
                         step.text("configopts")}))
        .id("configure");
}

// Both steps have the name of their action in Module::Build.
void build_or_install(Step& step) {
    const std::string script = build_script(step), &name = step.step_name();
    if (script == make_maker) step.parent();
    if (script == module_build)
        step.run(join_words({step.text("pre" + name + "opts"), "perl Build", name, step.text(name + "opts")})).id(name);
}

Decision test_runner(Context& context) {
    if (context.is_file("test.pl").value_or(false) && !context.is_directory("t").value)
        return {"plain", "test.pl runs without a harness that names its tests"};
    return {"tap", ""};
}

void test(Step& step) {
    const Value target = step.parameter("runtest");
    const std::string script = build_script(step);
    if (!target.truthy() || script.empty()) return;
    Dict parameters{{"runtest", target.is_text() ? target : "test"}};
    if (script == module_build) parameters.set("test_cmd", "perl Build");
    step.parent(parameters);
}

/// Where modules go under a prefix: `lib` is sitelib or sitearch.
std::string site_folder(Step& step, const std::string& lib) {
    const Answer<std::string> folder =
        step.output_of("perl -MConfig -e 'print substr $Config{" + lib + "}, 1 + length $Config{siteprefix}'");
    if (folder.known && !folder.value.empty()) return std::string(trim(folder.value));
    const auto perl = step.dependency("Perl");
    return "lib/perl5/site_perl/" + (perl ? perl->version : "<version>") + (lib == "sitearch" ? "/<archname>" : "");
}

void module(Step& step) {
    if (step.is_extension()) return;
    step.parent();
    for (const std::string& folder : {std::string(), site_folder(step, "sitearch"), site_folder(step, "sitelib")})
        step.module_path("PERL5LIB", folder);
}

void sanitycheck(Step& step) {
    if (step.is_extension()) return;  // the engine looks for it, through exts_filter
    step.expect_directory({site_folder(step, "sitelib"), site_folder(step, "sitearch")});
    for (const std::string& name : names_to_load(step, step.name()))
        step.run(find_module + shell_quote(name)).id("find " + name).always();
}

void amend_bundle(Step& step) {
    test_by_default(step);
    if (step.raw_parameter("exts_filter").is_none())
        step.set_parameter("exts_filter", Strings{"perl -e 'require %(ext_name)s'", ""}).because("each must load");
}

void prepare_bundle(Step& step) {
    step.parent();
    step.set_variable("INSTALLDIRS", "site")
        .lasts(Lifetime::package)
        .because("newer releases of Perl's own modules must go where the others do");
}

void bundle_module(Step& step) {
    step.parent();
    const std::string lib = site_folder(step, "sitelib"), arch = site_folder(step, "sitearch");
    step.module_path("PERL5LIB", lib);
    if (!starts_with(arch, lib)) step.module_path("PERL5LIB", arch).because("this Perl keeps compiled modules apart");
}

void check_bundle(Step& step) {
    step.expect_directory({"lib/perl5", site_folder(step, "sitelib"), site_folder(step, "sitearch")});
}

Easyblock& with_module_parameters(Easyblock& block) {
    return block.shell_parameter("runtest", "bool|text", {}, "The target that tests, by default test; false for none")
        .shell_parameter("prefix_opt", "text", {},
                         "The option for the install directory, in place of PREFIX or --prefix")
        .parameter("options", "table", {}, "Where an easyconfig sets modulename")
        .parameter("exts_defaultclass", "text|texts", "PerlModule", "The easyblock of extensions that name none");
}

void configure_readline(Step& step) {
    Strings roots;
    for (const Dependency& dependency : step.dependencies()) {
        if (!dependency.build_only) roots.push_back(dependency.root);
    }
    const std::string option = "--prefix=" + shell_quote(join(roots, ":"));
    step.record("library search", {option, "it would link the system's readline and ncurses"});
    step.parent({{"configopts", join_words({step.text("configopts"), option})}});
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    with_module_parameters(plugin.generic_easyblock("PerlModule", "Install a Perl module with Makefile.PL or Build.PL"))
        .extends("ConfigureMake")
        .parameter("modulename", "text|texts|bool", {}, "What the sanity check looks for, or false for nothing")
        .parameter("exts_filter", "list", Strings{find_module + std::string("%(ext_name)s"), ""},
                   "[command, input] that succeeds if an extension is installed")
        .decision("test_runner", test_runner)
        .step("amend", test_by_default)
        .step("configure", configure)
        .step("build", build_or_install)
        .step("test", test)
        .step("install", build_or_install)
        .step("module", module)
        .step("sanitycheck", sanitycheck);

    with_module_parameters(plugin.generic_easyblock("PerlBundle", "Perl modules in one prefix, each with its tests"))
        .extends("Bundle")
        .step("amend", amend_bundle)
        .step("prepare", prepare_bundle)
        .step("module", bundle_module)
        .step("sanitycheck", check_bundle);

    plugin.easyblock("Term::ReadLine::Gnu", "Perl's interface to GNU readline")
        .alias("EB_Term_colon__colon_ReadLine_colon__colon_Gnu")
        .extends("PerlModule")
        .step("configure", configure_readline);
}
