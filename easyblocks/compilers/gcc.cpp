#include "gcc.hpp"
#include "facts.hpp"

using namespace blocksmith;
using gcc::Part;

namespace {

Part current_part(Context& context) {
    const std::vector<Part> parts = gcc::parts_of(context);
    const auto index = static_cast<std::size_t>(context.iteration());
    return index < parts.size() ? parts[index] : Part::host_compiler;
}

void amend(Step& step) {
    step.parent();
    if (const std::size_t count = gcc::parts_of(step).size(); count > 1) {
        step.add_iteration({}).because("the host's compiler");
        for (std::size_t part = 1; part < count; ++part)
            step.add_iteration({}).because(part % 2 == 1 ? "a GPU's assembler and linker" : "its compiler");
    }
    if (!step.flag("multilib")) return;
    Value needed = step.parameter("osdependencies");
    needed.push(Dict{{"any", Strings{"glibc-devel.i686", "libc6-dev-i386", "glibc-devel-32bit"}}});
    step.set_parameter("osdependencies", needed).because("multilib needs a 32-bit C library");
}

void check(Step& step) {
    step.parent();
    gcc::check_sources(step);
    if (step.flag("multilib") && compilers::architecture_facts(step).multilib.empty())
        step.error("unsupported-architecture", "there is no multilib for " + compilers::architecture(step), "multilib");
    if (step.flag("profiled") && !step.flag("bootstrap"))
        step.error("conflicting-parameters", "profiled needs bootstrap", "profiled");
    for (const char* name :
         {"preconfigopts", "configopts", "prebuildopts", "buildopts", "preinstallopts", "installopts"}) {
        if (step.raw_parameter(name).is_list())
            step.error("invalid-parameter", std::string(name) + " cannot be a list: GCC has iterations of its own",
                       name);
    }
}

// The early stages name prefixes of their own, which needs no reason.
Decision prefix_option(Context& context) {
    return context.flag("configure_without_installdir") ? Decision{"", ""} : context.inherited();
}

void configure(Step& step) {
    const Part part = current_part(step);
    part == Part::host_compiler ? gcc::configure_host_compiler(step) : gcc::configure_offload_part(step, part);
}

void build(Step& step) {
    current_part(step) == Part::host_compiler ? gcc::build_host_compiler(step) : step.parent({{"buildopts", ""}});
}

Decision test_runner(Context& context) {
    if (!contains(context.argument().as_text(), " check")) return context.inherited();
    return {"dejagnu", "make check succeeds whatever GCC's tests do"};
}

void test(Step& step) {
    if (current_part(step) == Part::host_compiler) step.parent();
}

void install(Step& step) {
    current_part(step) == Part::amdgcn_tools ? gcc::install_amdgcn_tools(step) : step.parent();
}

// These are edited copies of the system's headers, which go stale when the system is updated.
void set_fixed_headers_aside(Step& step) {
    const std::string folder = step.install_dir() + "/lib/" + gcc::own_folder(step) + "/include-fixed";
    if (!step.is_directory(folder).value_or(true)) return;
    const std::string aside = folder + ".unused";
    step.move(folder, aside).because("rename_include_fixed is set");
    step.make_directory(folder);
    for (const char* header : {"limits.h", "syslimits.h"}) {
        if (step.is_file(join_path(folder, header)).value_or(true))
            step.copy(join_path(aside, header), join_path(folder, header)).because("the system's limits.h includes it");
    }
}

void post_process(Step& step) {
    step.parent();
    for (const Entry& link : Dict{{"cc", "gcc"}, {"c++", "g++"}, {"f77", "gfortran"}, {"f95", "gfortran"}})
        step.symlink(link.value.as_text(), step.install_dir() + "/bin/" + link.key).if_needed();
    if (step.flag("rename_include_fixed")) set_fixed_headers_aside(step);
}

// GCC finds its own headers, and other compilers must not.
void module(Step& step) {
    step.parent();
    step.actions().remove_if([](const Action& action) { return action.pattern() == "include"; });
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.easyblock("GCC", "The GNU compilers, with their libraries and offloading to GPUs")
        .versions(">=5")
        .extends("ConfigureMake")
        .parameter("languages", "texts", Strings(), "The languages to build; by default GCC's own choice")
        .parameter("bootstrap", "bool", true, "Let GCC compile itself; without it the build takes a third of the time")
        .parameter("profiled", "bool", false, "Bootstrap with profile-guided optimization")
        .parameter("withisl", "bool", false, "Loop optimizations with ISL, which must be a source or a dependency")
        .parameter("withlto", "bool", true, "Link-time optimization")
        .parameter("withlibiberty", "bool", false, "Install libiberty")
        .parameter("withnvptx", "bool", false, "Offloading to NVIDIA GPUs; needs the sources of newlib and nvptx-tools")
        .parameter("withamdgcn", "bool", false, "Offloading to AMD GPUs; needs the sources of newlib, llvm and lld")
        .parameter("multilib", "bool", false, "Compile for 32-bit x86 too")
        .parameter("generic", "bool", {}, "Build GMP and ISL for any processor; by default if --optarch is given")
        .parameter("use_gold_linker", "bool", {}, "Make gold the default linker; by default before GCC 11.3")
        .parameter("prefer_lib_subdir", "bool", false, "On x86, search lib before lib64")
        .parameter("rename_include_fixed", "bool", false, "Set GCC's edited copies of the system's headers aside")
        .decision("prefix_option", prefix_option)
        .decision("offload_targets", gcc::offload_targets)
        .decision("nvptx_architecture", gcc::nvptx_architecture)
        .decision("linker_options", gcc::linker_options)
        .decision("portable_libraries", gcc::portable_libraries)
        .decision("test_runner", test_runner)
        .step("amend", amend)
        .step("check", check)
        .step("configure", configure)
        .step("build", build)
        .step("test", test)
        .step("install", install)
        .step("postproc", post_process)
        .step("module", module)
        .step("sanitycheck", gcc::sanity_check);
}
