#include "nvidia.hpp"

#include <blocksmith/modules.hpp>

using namespace blocksmith;

namespace {

// The installer writes here whatever TMPDIR says, and crashes if it cannot.
constexpr const char* installer_log = "/tmp/cuda-installer.log";

void amend(Step& step) {
    step.parent();
    nvidia::set_architecture_template(step, "cudaarch",
                                      {{"x86_64", ""}, {"aarch64", "_sbsa"}, {"ppc64le", "_ppc64le"}});
}

void check(Step& step) {
    step.parent();
    step.require_eula("CUDA", "https://docs.nvidia.com/cuda/eula/index.html");
    if (!step.raw_parameter("sources").truthy())
        step.error("missing-parameter", "CUDA needs NVIDIA's .run file in 'sources'", "name");
    for (const char* name : {"install_cmd", "install_cmds", "staged_install", "extract_sources", "prepend_to_path"}) {
        if (step.raw_parameter(name).truthy())
            step.warning("unused-parameter", std::string(name) + " has no effect with NVIDIA's installer", name);
    }
}

void extract(Step& step) {
    const std::vector<SourceFile> sources = step.sources();
    if (sources.empty()) return;
    step.run("/bin/sh " + shell_quote(sources.front().path) + " --noexec --nox11 --target " +
             shell_quote(step.build_dir()))
        .id("unpack")
        .because("the installer inside can then be patched");
}

Decision installer_command(Context& context) {
    const std::string prefix = shell_quote(context.install_dir());
    if (version_in(context.version(), "<10.1"))
        return {"perl cuda-installer.pl -verbose -silent -toolkit -toolkitpath=" + prefix, "the toolkit, but no driver",
                ""};
    const std::string samples =
        version_in(context.version(), "<11.6") ? "--samples --samplespath=" + shell_quote(context.build_dir()) : "";
    return {join_words({"./cuda-installer --silent --toolkit --toolkitpath=" + prefix, "--defaultroot=" + prefix,
                        samples, "--override"}),
            "the toolkit, but no driver and nothing outside the prefix; the system's compiler does not matter",
            "https://docs.nvidia.com/cuda/cuda-installation-guide-linux/#advanced-options"};
}

void repair_power_installer(Step& step) {
    if (!version_in(step.version(), "10.1") || step.host().cpu.arch != "ppc64le") return;
    const std::string prefix = step.install_dir();
    const char* why = "the installer of 10.1 for POWER fails without it";
    step.make_directory(prefix + "/targets/ppc64le-linux/include").because(why);
    step.symlink("targets/ppc64le-linux/include", prefix + "/include").because(why);
    step.copy("builds/cublas/src", prefix + "/src").because(why);
}

// Anyone could put a link under that name, and the installer would write through it.
void reserve_log(Step& step) {
    const std::string log = installer_log;
    const std::string is_ours = "[ -f " + log + " -a -O " + log + " -a ! -L " + log + " ]";
    const std::string is_taken = "[ -e " + log + " -o -L " + log + " ] && ! " + is_ours + " && echo taken";
    if (!step.output_of(is_taken).value_or("").empty())
        return step.error("foreign-installer-log",
                          "NVIDIA's installer writes to " + log + "; have its owner remove it");
    step.run(is_ours + " || (umask 077 && dd if=/dev/null of=" + log + " conv=excl status=none) || " + is_ours)
        .id("reserve-log")
        .because("no other user may choose where the installer's log goes");
}

void install(Step& step) {
    reserve_log(step);
    repair_power_installer(step);
    Action& installer = step.run(join_words(
        {step.text("preinstallopts"), step.decide("installer_command").as_text(), step.text("installopts")}));
    installer.id("install").env("LC_ALL", "C").env("LANG", "C");
    // The Perl installer brings its own modules, and may offer to remove a system-wide CUDA.
    if (version_in(step.version(), "<10.1")) installer.env("PERL5LIB", step.build_dir()).input("no\n");
    step.remove(installer_log).because("it would stop the next user's install");

    const std::vector<SourceFile> sources = step.sources();
    for (std::size_t index = 1; index < sources.size(); ++index) {
        step.run("/bin/sh " + shell_quote(sources[index].path) +
                 " --accept-eula --silent --installdir=" + shell_quote(step.install_dir()))
            .because("further sources are NVIDIA's updates");
    }
}

void module(Step& step) {
    // The prefix on PATH would put the folder compute-sanitizer before the program.
    step.parent({{"prepend_to_path", false}});
    for (const std::string part : {"extras/CUPTI", "nvvm"}) {
        add_header_folder(step, part + "/include", "its headers lie apart from those of the toolkit");
        for (const char* variable : {"LD_LIBRARY_PATH", "LIBRARY_PATH"}) step.module_path(variable, part + "/lib64");
    }
    step.module_path("LIBRARY_PATH", "stubs/lib64").because("stubs are for linking only, never for running");
    step.module_path("PATH", version_in(step.version(), "<7") ? "open64/bin" : "nvvm/bin");
    step.module_path("PKG_CONFIG_PATH", "pkgconfig");
    for (const char* variable : {"CUDA_HOME", "CUDA_ROOT", "CUDA_PATH"})
        step.module_variable(variable, step.install_dir());
}

void sanitycheck(Step& step) {
    for (const std::string program : {"fatbinary", "nvcc", "nvlink", "ptxas"}) step.expect_file({"bin/" + program});
    for (const std::string library : {"cublas", "cudart", "cufft", "curand", "cusparse"})
        step.expect_file({"lib64/lib" + library + ".so"});
    step.expect_directory({"include"});
    if (version_in(step.version(), "<7")) return;
    step.expect_file({"extras/CUPTI/lib64/libcupti.so"});
    step.expect_directory({"extras/CUPTI/include"});
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.easyblock("CUDA", "NVIDIA's toolkit without the driver, from its .run file")
        .versions(">=5.5")
        .extends("Binary")
        .parameter("host_compilers", "texts", {}, "Compilers that each get a script nvcc_COMPILER")
        .decision("installer_command", installer_command)
        .step("amend", amend)
        .step("check", check)
        .step("extract", extract)
        .step("install", install)
        .step("postproc", nvidia::arrange_toolkit)
        .step("module", module)
        .step("sanitycheck", sanitycheck);
    plugin.easyblock("CUDAcore", "CUDA under the name that the toolchains of 2020 use").extends("CUDA");
}
