// The host's compiler. ISL needs a recent compiler itself, so with its source there are three stages: a first GCC,
// GMP and ISL built by that, and the GCC that is installed.

#include "facts.hpp"
#include "gcc.hpp"

using namespace blocksmith;

namespace gcc {
namespace {

bool is_staged(Context& context) {
    return context.flag("withisl") && origin_of(context, "ISL") == "source";
}

std::string first_stage_prefix(Context& context) {
    return join_path(context.build_dir(), "stage1");
}

// An installed binutils is looked at; one that is only planned is judged by its version.
bool finds_gold(Context& context) {
    const auto binutils = context.dependency("binutils");
    if (!binutils) return !context.which("ld.gold").value.empty();
    return context.is_file(binutils->root + "/bin/ld.gold")
        .value_or(compilers::has_gold(context, binutils->version).value.truthy());
}

std::string host_options(Step& step, const std::string& prefix, const std::string& stage_options) {
    const std::string targets = join(step.decide("offload_targets").texts(), ",");
    const std::string multilibs = compilers::architecture_facts(step).multilib;
    return join_words({
        common_options(step),
        // libgomp then opens the driver at run time, so no CUDA is needed here.
        targets.empty() ? "" : "--without-cuda-driver --enable-offload-targets=" + targets,
        step.flag("withlibiberty") ? "--enable-install-libiberty" : "",
        step.flag("withlto") ? "--enable-lto" : "--disable-lto",
        "--enable-checking=release",
        step.flag("multilib") ? "--enable-multilib --with-multilib-list=" + multilibs : "--disable-multilib",
        "--enable-shared=yes --enable-static=yes --enable-threads=posix --enable-plugins",
        step.decide("linker_options").as_text(),
        "--with-local-prefix=" + shell_quote(prefix),  // in place of /usr/local
        sysroot_option(step),
        stage_options,
        step.text("configopts"),
    });
}

void configure_last_stage(Step& step, const char* folder, const std::string& options) {
    const char* bootstrap = step.flag("bootstrap") ? "--enable-bootstrap" : "--disable-bootstrap";
    configure_in(step, join_path(step.start_dir(), folder), "../",
                 host_options(step, step.install_dir(), join_words({bootstrap, options})));
}

void build_library(Step& step, const std::string& name, const std::string& prefix, const std::string& options) {
    const std::string folder = join_path(prefix, name);
    step.copy(source_folder(step, name).value_or(""), folder);
    configure_in(step, folder, "./", "--with-pic --disable-shared " + options, prefix);
    step.parent_step("ConfigureMake", "build", {{"prebuildopts", ""}, {"buildopts", ""}});
    step.parent_step("ConfigureMake", "install", {{"preinstallopts", ""}, {"installopts", ""}});
}

void build_isl(Step& step, const std::string& prefix) {
    const bool is_portable = step.decide("portable_libraries").truthy();
    std::string gmp;
    if (const auto dependency = step.dependency("GMP")) {
        gmp = dependency->root;
    } else if (origin_of(step, "GMP") == "source") {
        gmp = prefix;
        // GMP's configure tests are not valid in C23, the default of GCC 15.
        build_library(step, "gmp", prefix,
                      join_words({"--enable-cxx CFLAGS=-std=c99", is_portable ? "--enable-fat" : ""}));
        step.set_variable("CPPFLAGS", join_words({step.variable("CPPFLAGS").value, "-L" + prefix + "/lib",
                                                  "-I" + prefix + "/include"}))
            .because("ISL and the last stage must find this GMP");
    }
    build_library(step, "isl", prefix,
                  join_words({"--with-gmp=system", gmp.empty() ? "" : "--with-gmp-prefix=" + shell_quote(gmp),
                              is_portable ? "--without-gcc-arch" : ""}));
}

Decision make_target(Context& context) {
    if (!context.flag("bootstrap")) return {"", "bootstrap is off"};
    if (context.flag("profiled")) return {"profiledbootstrap", "profiled is set"};
    return {"bootstrap", "GCC compiles itself, and compares the results"};
}

}  // namespace

Decision linker_options(Context& context) {
    const Value asked = context.parameter("use_gold_linker");
    const bool has_port = compilers::architecture_facts(context).gold, is_there = has_port && finds_gold(context);
    if (asked.truthy() && !is_there)
        context.error("missing-linker", "use_gold_linker is set, but binutils has no ld.gold", "use_gold_linker");
    if (!is_there) {
        return {"--disable-gold --enable-ld=default",
                has_port ? "binutils has no ld.gold" : "gold has no port to " + compilers::architecture(context)};
    }
    if (asked.is_none() ? version_in(context.version(), "<11.3") : asked.truthy()) {
        return {"--enable-gold=default --enable-ld --with-plugin-ld=ld.gold",
                asked.is_none() ? "gold is the default linker before GCC 11.3" : "use_gold_linker is set"};
    }
    return {"--enable-gold --enable-ld=default", "gold is there, but it is no longer maintained"};
}

Decision portable_libraries(Context& context) {
    if (const Value given = context.parameter("generic"); !given.is_none()) return {given, "the recipe sets generic"};
    if (context.setting("optarch").truthy())
        return {true, "--optarch is given, and ISL would be tuned for the build node whatever it says"};
    return {false, "ISL may be tuned for this processor, since there is no --optarch"};
}

void configure_host_compiler(Step& step) {
    add_libraries_to_tree(step);
    adapt_to_sysroot(step);
    if (step.flag("prefer_lib_subdir") && !step.flag("multilib")) {
        step.write(step.start_dir() + "/gcc/config/i386/t-linux64",
                   "MULTILIB_OSDIRNAMES = m64=../lib:../lib64 m32=../lib:../lib32 mx32=../lib:../libx32\n")
            .append()
            .because("prefer_lib_subdir is set");
    }
    if (!is_staged(step)) return configure_last_stage(step, "obj", "");
    step.record("stages", {3, "ISL is built from source, by a first GCC, before the one that is installed"});
    const std::string prefix = first_stage_prefix(step);
    configure_in(step, step.start_dir() + "/stage1_obj", "../", host_options(step, prefix, "--disable-bootstrap"),
                 prefix);
}

void build_host_compiler(Step& step) {
    if (is_staged(step)) {
        const std::string first = first_stage_prefix(step), libraries = step.start_dir() + "/stage2";
        step.parent();
        step.parent_step("ConfigureMake", "install", {{"preinstallopts", ""}});
        use_compiler(step, first);
        if (compilers::architecture(step) == "riscv64")
            step.prepend_variable("LIBRARY_PATH", first + "/lib")
                .because("on RISC-V, GCC misses its own lib directory");
        build_isl(step, libraries);
        configure_last_stage(step, "stage3_obj", "--with-isl=" + shell_quote(libraries));
    }
    const Value target = step.record("make target", make_target(step));
    step.parent({{"buildopts", join_words({step.text("buildopts"), target.as_text()})}});
}

}  // namespace gcc
