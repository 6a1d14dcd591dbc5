// The new compilers know nothing of the toolchain: neither its GCC nor its RPATH wrappers.

#include "llvm.hpp"

#include <blocksmith/toolchain.hpp>

using namespace blocksmith;

namespace llvm {
namespace {

bool is_kept_out_of_rpath(Context& context, const std::string& folder) {
    // CUDA's stubs are for linking only.
    if (!starts_with(folder, "/") || contains(folder + "/", "/stubs/")) return true;
    bool is_filtered = false;
    for (const std::string& filter : context.setting("rpath-filter").texts()) {
        is_filtered = is_filtered || context.matches("^(?:" + filter + ")", folder);
    }
    return is_filtered;
}

// In Clang's and the linkers' files of options, a backslash escapes even inside quotes.
std::string option_line(const std::string& option) {
    if (option.find_first_of(" \t\n\"'\\") == std::string::npos) return option + "\n";
    return "\"" + replace_all(replace_all(option, "\\", "\\\\"), "\"", "\\\"") + "\"\n";
}

std::string loader_option(Context& context) {
    const std::string sysroot = context.setting("sysroot").text_or();
    if (sysroot.empty()) return "";
    for (const char* pattern : {"lib64/ld-linux*.so.*", "lib64/ld64.so.*", "lib/ld-linux*.so.*"}) {
        const Answer<Strings> found = context.glob(sysroot, pattern);
        if (!found.value.empty()) return option_line("-Wl,-dynamic-linker=" + found.value.front());
    }
    context.error("invalid-setting", "--sysroot has no dynamic linker in lib or lib64");
    return "";
}

}  // namespace

std::string gcc_folder(Context& context) {
    const auto gcc = gcc_of(context);
    if (!gcc) return "";
    // Beside it are the folders of GCC's compilers for GPUs.
    const std::string processor = split(context.decide("triple").as_text(), '-').at(0);
    const Strings found = context.glob(gcc->root + "/lib/gcc", processor + "-*/[0-9]*").value;
    if (!found.empty()) return found.back();
    context.error("missing-compiler", "there is no GCC for " + processor + " under " + gcc->root + "/lib/gcc");
    return "";
}

void point_to_gcc(Step& step, const std::string& prefix) {
    if (!is_on(step, "clang") || version_in(step.version(), "<19")) return;
    const std::string folder = gcc_folder(step);
    std::string text = loader_option(step);
    if (!folder.empty()) {
        text += option_line("--gcc-install-dir=" + folder);
        if (!is_on(step, "full_llvm")) text += option_line("-L" + gcc_of(step).value().root + "/lib64");
    }
    if (text.empty()) return;
    for (const std::string compiler : {"clang", "clang++", "flang"}) {
        step.write(join_path(prefix, "bin/" + compiler + ".cfg"), text)
            .because("without it, the compiler takes the system's GCC");
    }
}

void link_with_rpath(Step& step) {
    if (!step.setting("rpath").truthy() || !step.toolchain().options.rpath) return;
    const std::string prefix = step.install_dir(), runtimes = runtime_folder(step);
    // $ORIGIN comes first, so that a stage never loads the libraries of an earlier install.
    Strings folders = step.setting("rpath-override-dirs").texts();
    folders.insert(folders.end(), {"$ORIGIN", "$ORIGIN/../lib", "$ORIGIN/../" + runtimes, prefix + "/lib",
                                   join_path(prefix, runtimes)});
    Strings candidates = split(step.variable("LIBRARY_PATH").value, ':');
    if (const auto gcc = gcc_of(step)) candidates.push_back(gcc->root + "/lib64");
    for (const std::string& folder : candidates) {
        if (!contains(folders, folder) && !is_kept_out_of_rpath(step, folder)) folders.push_back(folder);
    }
    // In a file, since neither CMake nor make would pass $ORIGIN on.
    const std::string file = step.build_dir() + "/rpath-options";
    step.write(file, "--disable-new-dtags\n" + option_line("-rpath=" + join(folders, ":")));
    step.set_variable("LDFLAGS", join_words({step.variable("LDFLAGS").value, shell_quote("-Wl,@" + file)}))
        .because("the new Clang links the later stages and the runtimes, and has no RPATH wrapper");
}

}  // namespace llvm
