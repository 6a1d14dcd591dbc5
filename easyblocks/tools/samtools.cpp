#include <blocksmith/options.hpp>
#include <blocksmith/paths.hpp>
#include <blocksmith/plugin.hpp>

using namespace blocksmith;

namespace {

/// Files of the source that its makefile does not install. Before 1.0 it installs nothing.
struct Extra {
    const char* versions;
    const char* from;
    const char* names;
    const char* to;
};

constexpr Extra extras[] = {
    {"*", "", "bam.h bam2bcf.h sample.h", "include/bam"},
    {"*", "misc", "r2plot.lua vcfutils.lua", "bin"},
    {"<1.14", "", "bam_endian.h sam.h", "include/bam"},
    {"<1.14", "", "libbam.a", "lib"},
    {"<1", "", "samtools", "bin"},
    {"<1", "bcftools", "bcftools vcfutils.pl", "bin"},
    {"<1", "misc", "ace2sam bamcheck maq2sam-long maq2sam-short md5fa md5sum-lite plot-bamcheck varfilter.py wgsim",
     "bin"},
    {"<1", "misc", "blast2sam.pl bowtie2sam.pl export2sam.pl interpolate_sam.pl novo2sam.pl psl2sam.pl", "bin"},
    {"<1", "misc", "sam2vcf.pl samtools.pl soap2sam.pl wgsim_eval.pl zoom2sam.pl", "bin"},
    {"<1", "", "bgzf.h errmod.h faidx.h kaln.h khash.h klist.h knetfile.h kprobaln.h", "include/bam"},
    {"<1", "", "kseq.h ksort.h kstring.h razf.h sam_header.h", "include/bam"},
};

/// Each file's path in the source, with that in the install.
Dict extra_files(Context& context) {
    Dict files;
    for (const Extra& extra : extras) {
        if (!version_in(context.version(), extra.versions)) continue;
        for (const std::string& name : split_words(extra.names))
            files.set(join_path(join_path(context.start_dir(), extra.from), name), join_path(extra.to, name));
    }
    return files;
}

void copy_extra_files(Step& step) {
    for (const auto& [from, to] : extra_files(step)) step.copy(from, join_path(step.install_dir(), to.as_text()));
}

void install(Step& step) {
    step.parent();
    copy_extra_files(step);
    // There is none if the recipe uses an HTSlib that is installed.
    for (const std::string& library : step.glob(step.start_dir(), "htslib-*/libhts.a").value_or({})) {
        step.copy(library, join_path(step.install_dir(), "lib/libhts.a")).because("SAMtools' headers need HTSlib");
        step.copy(join_path(parent_path(library), "htslib"), join_path(step.install_dir(), "include/htslib"));
    }
}

void build_without_configure(Step& step) {
    Options options(step, "buildopts");
    options.add(R"(CC="$CC")", "the makefile does not read the environment");
    options.add(R"(CFLAGS="$CFLAGS -fgnu89-inline")", "as C99, its inline functions link only with optimisation");
    step.parent({{"buildopts", options.text()}});
}

void sanity_check(Step& step) {
    for (const char* program : {"bin/samtools", "bin/samtools.pl", "bin/wgsim"}) step.expect_file({program});
    for (const Entry& file : extra_files(step)) step.expect_file({file.value.as_text()});
    step.run(R"(printf '>a\nACGT\n' > a.fa && samtools faidx a.fa a:2-3 | grep -x CG)")
        .because("it must index a sequence and read from it");
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.easyblock("SAMtools", "Tools for sequence alignments, with their headers and the HTSlib that they bring")
        .versions(">=1.11")
        .extends("ConfigureMake")
        .step("install", install)
        .step("sanitycheck", sanity_check);

    plugin.easyblock("SAMtools", "The last releases from before HTSlib, with bcftools and libbam")
        .versions(">=0.1.19,<1")
        .extends("ConfigureMake")
        .skip("configure")
        .step("build", build_without_configure)
        .step("install", copy_extra_files)
        .step("sanitycheck", sanity_check);
}
