#include "facts.hpp"

using namespace blocksmith;

namespace {

Decision gold(Context& context) {
    if (compilers::disables(context, "gold")) return {false, "configopts disables it"};
    return compilers::has_gold(context, context.version());
}

// The folders with shared libraries that the system's compiler links from.
Strings system_library_folders(Step& step) {
    const Answer<std::string> listed = step.output_of(
        R"(LC_ALL=C ${CC:-gcc} -print-search-dirs | sed -n 's/^libraries: *=//p' | tr : '\n' | xargs -d '\n' realpath -m)");
    if (!listed.known) return {"<library directories of the system's compiler>"};
    Strings folders;
    for (const std::string& folder : split(trim(listed.value), '\n')) {
        if (!contains(folders, folder) && !step.glob(folder, "*.so*").value.empty()) folders.push_back(folder);
    }
    return folders;
}

void set_link_options(Step& step) {
    if (step.toolchain().is_system()) {
        Strings folders{"$$ORIGIN/../lib", "$$ORIGIN/../lib64"}, options;  // make takes one $ away
        for (const std::string& folder : system_library_folders(step)) folders.push_back(folder);
        for (const std::string& folder : folders) options.push_back("-Wl,-rpath=" + shell_quote(folder));
        step.set_variable("LIBS", join_words(options))
            .because("these tools build GCC, and must keep their own libraries while its new ones are on the path");
    } else {
        step.set_variable("LIBS", "").because("binutils needs none of the toolchain's usual libraries");
    }
    const auto earlier = step.dependency("binutils");
    const Answer<std::string> flags = step.variable("LDFLAGS");
    if (!earlier || !flags.known) return;
    Strings kept;
    for (const std::string& flag : split_words(flags.value)) {
        if (!starts_with(flag, "-L" + earlier->root + "/")) kept.push_back(flag);
    }
    step.set_variable("LDFLAGS", join_words(kept))
        .because("the libbfd of the binutils that builds this one is not ours");
}

void set_in_makefiles(Step& step, const std::string& variable, const std::string& value, const std::string& why) {
    for (const std::string& makefile : step.glob(step.start_dir(), "*/Makefile.in").value) {
        const Answer<std::string> text = step.read_file(makefile);
        if (text.known && !contains(text.value, "\n" + variable + " =")) continue;
        step.edit(makefile, "^" + variable + " =.*$", join({variable, value}, " = ")).because(why);
    }
}

void link_build_dependencies_statically(Step& step) {
    if (const auto zlib = step.dependency("zlib"); zlib && zlib->build_only) {
        const char* why = "zlib is only a build dependency, so it is linked statically";
        set_in_makefiles(step, "ZLIB", zlib->root + "/lib/libz.a", why);
        set_in_makefiles(step, "ZLIBINC", "-I" + zlib->root + "/include", why);
    }
    if (const auto zstd = step.dependency("zstd"); zstd && zstd->build_only) {
        set_in_makefiles(step, "ZSTD_LIBS", zstd->root + "/lib/libzstd.a",
                         "zstd is only a build dependency, so it is linked statically");
    }
}

// Left alone, configure would take the copy of whichever node it runs on.
std::string optional_library(Step& step, const std::string& option, const char* dependency, const std::string& since) {
    bool is_listed = false;
    for (const Dependency& each : step.dependencies()) is_listed = is_listed || each.name == dependency;
    if (version_in(step.version(), ">=" + since)) return (is_listed ? "--with-" : "--without-") + option;
    if (is_listed)
        step.error("unused-dependency", "binutils uses " + option + " only from " + since + " on", "dependencies");
    return "";
}

void configure(Step& step) {
    set_link_options(step);
    link_build_dependencies_statically(step);
    const char* debuginfod = step.flag("use_debuginfod") ? "--with-debuginfod" : "--without-debuginfod";
    step.parent({{"configopts", join_words({
                                    step.dependency("zlib") ? "--with-system-zlib" : "",
                                    optional_library(step, "msgpack", "msgpack-c", "2.39"),
                                    optional_library(step, "zstd", "zstd", "2.40"),
                                    "--with-sysroot=/",  // or ld refuses the --sysroot that some compilers pass
                                    "--enable-shared --enable-static --enable-plugins --enable-ld=default",
                                    step.decide("gold").truthy() ? "--enable-gold" : "",
                                    version_in(step.version(), ">=2.34") ? debuginfod : "",
                                    step.flag("install_libiberty") ? "--enable-install-libiberty" : "",
                                    step.text("configopts"),
                                })}});
}

void build(Step& step) {
    Strings options{step.text("buildopts")};
    // Others link libiberty.a into their shared libraries.
    if (step.flag("install_libiberty")) options.emplace_back(R"(CFLAGS="${CFLAGS:--g -O2} -fPIC")");
    if (step.toolchain().is_system() && version_in(step.version(), ">=2.42")) {
        const Answer<std::string> gcc = step.output_of("gcc -dumpversion");
        if (gcc.known && !gcc.value.empty() && version_in(trim(gcc.value), "<6"))
            options.emplace_back(R"(CXXFLAGS="$CXXFLAGS -std=c++11")");
    }
    step.parent({{"buildopts", join_words(options)}});
}

void finish_libiberty(Step& step) {
    step.parent();
    if (!step.flag("install_libiberty")) return;
    const std::string root = step.install_dir(), manual = step.start_dir() + "/libiberty/libiberty.texi";
    for (const char* header : {"demangle.h", "libiberty.h"})
        step.symlink(join_path("libiberty", header), join_path(root + "/include", header));
    if (step.is_file(manual).value_or(true)) step.copy(manual, root + "/info/libiberty.texi");
    if (step.glob(root + "/lib64", "*").value == Strings{root + "/lib64/libiberty.a"}) {
        step.move(root + "/lib64/libiberty.a", root + "/lib/libiberty.a").because("lib64 can then be a link to lib");
        step.remove(root + "/lib64");
    }
}

void sanity_check(Step& step) {
    Strings programs = split_words(
        "addr2line ar as c++filt elfedit gprof ld ld.bfd nm objcopy objdump ranlib readelf size strings strip");
    if (step.decide("gold").truthy()) programs.emplace_back("ld.gold");
    Strings files = split_words(
        "include/ansidecl.h include/bfd.h include/bfdlink.h include/dis-asm.h include/symcat.h "
        "lib/libbfd.a lib/libbfd.so lib/libopcodes.a lib/libopcodes.so");
    if (step.flag("install_libiberty"))
        files.insert(files.end(), {"lib/libiberty.a", "include/libiberty.h", "include/demangle.h"});
    for (const std::string& file : files) step.expect_file({file});
    for (const std::string& program : programs) step.expect_file({"bin/" + program});
    for (const std::string& program : programs) step.run(program + " --version");
    if (const auto zlib = step.dependency("zlib"); zlib && zlib->build_only) {
        step.run("! ldd " + join_words(programs) + " | grep -F libz.so")
            .in(step.install_dir() + "/bin")
            .always()
            .because("the module does not load zlib");
    }
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.easyblock("binutils", "The GNU assembler and linkers, with libbfd and libiberty")
        .versions(">=2.26")
        .extends("ConfigureMake")
        .parameter("install_libiberty", "bool", true, "Install libiberty too, as position-independent code")
        .parameter("use_debuginfod", "bool", false, "Use the system's debuginfod library")
        .decision("gold", gold)
        .step("configure", configure)
        .step("build", build)
        .step("postproc", finish_libiberty)
        .step("sanitycheck", sanity_check);
}
