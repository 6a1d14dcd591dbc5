// Offloading, as https://gcc.gnu.org/wiki/Offloading describes it.

#include "facts.hpp"
#include "gcc.hpp"

#include <blocksmith/version_tables.hpp>

using namespace blocksmith;

namespace gcc {
namespace {

std::string llvm_build_folder(Context& context) {
    return context.start_dir() + "/build_llvm_amdgcn";
}

// GNU binutils has no port to AMD's GPUs, so LLVM's assembler and linker stand in.
void configure_llvm(Step& step) {
    const std::string architecture = compilers::architecture(step);
    const std::string target = compilers::architecture_facts(step).llvm;
    if (target.empty())
        return step.error("unsupported-architecture", "LLVM's name for " + architecture + " is not known",
                          "withamdgcn");
    step.record("LLVM targets", {target + ";AMDGPU", "the host is " + architecture});
    step.symlink(source_folder(step, "lld").value_or(""), step.build_dir() + "/lld").because("LLVM looks for it there");
    step.change_directory(llvm_build_folder(step));
    step.run("cmake -DLLVM_TARGETS_TO_BUILD='" + target + ";AMDGPU' -DLLVM_ENABLE_PROJECTS=lld " +
             "-DCMAKE_BUILD_TYPE=Release " + shell_quote(source_folder(step, "llvm").value_or("")))
        .id("configure");
}

void configure_compiler(Step& step, const std::string& target, const std::string& options) {
    add_libraries_to_tree(step);
    step.symlink(source_folder(step, "newlib").value_or("") + "/newlib", step.start_dir() + "/newlib")
        .because("newlib is the C library on the GPU");
    configure_in(step, step.start_dir() + "/build-" + target.substr(0, target.find('-')) + "-gcc", "../",
                 join_words({common_options(step), options,
                             "--with-build-time-tools=" + shell_quote(step.install_dir() + "/" + target + "/bin"),
                             "--target=" + target, "--enable-as-accelerator-for=" + shell_quote(system_type(step)),
                             "--disable-sjlj-exceptions"}));
}

}  // namespace

Decision offload_targets(Context& context) {
    Strings targets, reasons;
    if (context.flag("withnvptx")) {
        const bool works = compilers::architecture_facts(context).nvptx;
        if (works) targets.emplace_back("nvptx-none");
        reasons.push_back(works ? "withnvptx is set"
                                : "GCC cannot offload to NVIDIA from " + compilers::architecture(context));
    }
    if (context.flag("withamdgcn")) {
        targets.emplace_back("amdgcn-amdhsa");
        reasons.emplace_back("withamdgcn is set");
    }
    return {targets, join(reasons, "; ")};
}

Decision nvptx_architecture(Context& context) {
    std::string oldest;
    for (const std::string& capability : context.unit().cuda_compute_capabilities) {
        if (oldest.empty() || compare_versions(capability, oldest) < 0) oldest = capability;
    }
    if (oldest.empty()) return {"default", "no compute capability is given, and the host has no NVIDIA GPU"};
    const auto row = row_for(compilers::facts(context).nvptx, context.version());
    if (!row) return {"default", "GCC before 13 cannot be configured for another"};
    std::string best;
    for (const std::string& known : row->capabilities) {
        if (compare_versions(known, oldest) <= 0) best = known;
    }
    if (best.empty()) return {"default", "this GCC has no target as old as compute capability " + oldest};
    return {"sm_" + replace_all(best, ".", ""),
            "the newest target of this GCC that runs on compute capability " + oldest + ", the oldest target",
            row->source};
}

std::vector<Part> parts_of(Context& context) {
    std::vector<Part> parts{Part::host_compiler};
    const Strings targets = context.decide("offload_targets").texts();
    if (contains(targets, "nvptx-none")) parts.insert(parts.end(), {Part::nvptx_tools, Part::nvptx_compiler});
    if (contains(targets, "amdgcn-amdhsa")) parts.insert(parts.end(), {Part::amdgcn_tools, Part::amdgcn_compiler});
    return parts;
}

void configure_offload_part(Step& step, Part part) {
    use_compiler(step, step.install_dir());
    if (part == Part::nvptx_tools) {
        configure_in(step, source_folder(step, "nvptx-tools").value_or(""), "./", "");
    } else if (part == Part::nvptx_compiler) {
        const std::string architecture = step.decide("nvptx_architecture").as_text();
        configure_compiler(step, "nvptx-none",
                           join_words({"--enable-newlib-io-long-long",
                                       architecture == "default" ? "" : "--with-arch=" + architecture}));
    } else if (part == Part::amdgcn_tools) {
        configure_llvm(step);
    } else {
        configure_compiler(step, "amdgcn-amdhsa", "--with-newlib --disable-libquadmath");
    }
}

void install_amdgcn_tools(Step& step) {
    const Dict tools{{"ar", "llvm-ar"}, {"as", "llvm-mc"}, {"ld", "lld"}, {"nm", "llvm-nm"}, {"ranlib", "llvm-ar"}};
    for (const Entry& tool : tools) {
        step.copy(llvm_build_folder(step) + "/bin/" + tool.value.as_text(),
                  step.install_dir() + "/amdgcn-amdhsa/bin/" + tool.key);
    }
}

}  // namespace gcc
