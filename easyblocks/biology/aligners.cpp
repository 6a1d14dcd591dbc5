// Sequence aligners. Each has a makefile that ignores the environment, and no configure.

#include <blocksmith/options.hpp>
#include <blocksmith/plugin.hpp>

using namespace blocksmith;

namespace {

/// Builds with make's variables set to those of the environment, as they are after prebuildopts.
StepHandler make_with(const VariableTable& variables) {
    return [variables](Step& step) {
        Options options(step, "buildopts");
        for (const auto& [name, source] : variables) {
            const Answer<std::string> value = step.variable(source);
            if (value.known && value.value.empty()) continue;
            options.add(join({name, "=\"$", source, "\""}, ""), "the makefile has a value of its own");
        }
        step.parent({{"buildopts", options.text()}});
    };
}

/// Each has a wrapper, and a program each for small and large indexes.
Strings bowtie_programs(const std::string& name) {
    Strings programs{name, name + "-build", name + "-inspect"};
    for (const std::string tool : {"-align", "-build", "-inspect"}) {
        for (const char* size : {"-l", "-s"}) programs.push_back(name + tool + size);
    }
    return programs;
}

void expect_programs(Step& step, const Strings& programs) {
    for (const std::string& name : programs) step.expect_file({"bin/" + name});
}

/// MakeCp's install, with what the recipe adds.
void copy_files(Step& step, List files) {
    const Value more = step.parameter("files_to_copy");
    files.insert(files.end(), more.items().begin(), more.items().end());
    step.parent({{"files_to_copy", files}});
}

Easyblock& with_known_files(Easyblock& block) {
    return block.extends("MakeCp").parameter("files_to_copy", "list", {}, "More to copy than the usual files");
}

void declare_bowtie2(Plugin& plugin) {
    with_known_files(plugin.easyblock("Bowtie2", "The aligner Bowtie 2"))
        .versions(">=2.2")
        .step("build", make_with({{"CC", "CC"}, {"CPP", "CXX"}, {"CXX", "CXX"}, {"RELEASE_FLAGS", "CXXFLAGS"}}))
        .step("install",
              [](Step& step) {
                  Strings files = bowtie_programs("bowtie2");
                  files.insert(files.end(), {"LICENSE", "MANUAL", "MANUAL.markdown", "NEWS"});
                  copy_files(step, {List{files, "bin"}, "doc", "example", "scripts"});
              })
        .step("sanitycheck", [](Step& step) {
            expect_programs(step, bowtie_programs("bowtie2"));
            for (const char* directory : {"doc", "example", "scripts"}) step.expect_directory({directory});
        });
}

void declare_bowtie(Plugin& plugin) {
    plugin.easyblock("Bowtie", "The aligner Bowtie")
        .versions(">=1.1.2")
        .extends("ConfigureMake")
        .skip("configure")
        .step("build", make_with({{"CC", "CC"}, {"CXX", "CXX"}, {"CPP", "CXX"}}))
        .step("install",
              [](Step& step) {
                  Options options(step, "installopts");
                  options.set("prefix", step.install_dir(), "the package installs into its own directory");
                  step.parent({{"installopts", options.text()}});
              })
        .step("sanitycheck", [](Step& step) { expect_programs(step, bowtie_programs("bowtie")); });
}

void declare_bwa(Plugin& plugin) {
    const Strings programs{"bwa", "qualfa2fq.pl", "xa2multi.pl"};
    with_known_files(plugin.easyblock("BWA", "The Burrows-Wheeler aligner, with its library and headers"))
        .versions(">=0.7")
        .step("build", make_with({{"CC", "CC"}, {"CFLAGS", "CFLAGS"}}))
        .step("install",
              [programs](Step& step) {
                  copy_files(step, {List{programs, "bin"}, List{Strings{"*.h"}, "include/bwa"},
                                    List{Strings{"libbwa.a"}, "lib"}, List{Strings{"bwa.1"}, "man/man1"}});
              })
        .step("sanitycheck", [programs](Step& step) {
            expect_programs(step, programs);
            for (const char* file : {"include/bwa/bwa.h", "lib/libbwa.a"}) step.expect_file({file});
            step.run("bwa 2>&1 | grep 'index sequences'")
                .because("it has no --help, and fails when it shows its usage");
        });
}

void build_blat(Step& step) {
    const std::string bin = join_path(step.working_dir(), "bin");
    step.make_directory(bin);
    Options options(step, "buildopts");
    options.set("BINDIR", bin, "it would write to ~/bin");
    // The makefiles use it only as the name of a directory that the source has.
    step.parent(
        {{"prebuildopts", join_words({step.text("prebuildopts"), "MACHTYPE=x86_64"})}, {"buildopts", options.text()}});
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    declare_bowtie(plugin);
    declare_bowtie2(plugin);
    declare_bwa(plugin);
    plugin.easyblock("BLAT", "The BLAST-like alignment tool").extends("MakeCp").step("build", build_blat);
}
