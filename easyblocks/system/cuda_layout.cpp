// What builds expect of CUDA, and NVIDIA's installer does not leave.

#include "nvidia.hpp"

#include <blocksmith/paths.hpp>

namespace blocksmith::nvidia {
namespace {

void write_compiler_wrappers(Step& step) {
    constexpr std::string_view script = R"sh(#!/bin/sh
for argument; do
    case $argument in -ccbin* | --compiler-bindir*)
        echo "$0 chooses the host compiler; call nvcc to choose another" >&2
        exit 2
    esac
done
exec nvcc -ccbin=)sh";
    for (const std::string& compiler : step.texts("host_compilers")) {
        step.write(step.install_dir() + "/bin/nvcc_" + base_name(compiler),
                   std::string(script) + shell_quote(compiler) + " \"$@\"\n")
            .executable();
    }
}

// Stubs let programs link on nodes that have no driver.
void arrange_stubs(Step& step) {
    const std::string libraries = step.install_dir() + "/lib64", stubs = libraries + "/stubs";
    if (!step.is_directory(stubs).value_or(true)) return;
    for (const std::string& stub : step.glob(stubs, "*.*").value_or({})) {
        if (step.is_file(join_path(libraries, base_name(stub))).value)
            step.remove(stub).because("it would hide the real library from the linker");
    }
    step.run("PATH=$PATH:/sbin:/usr/sbin ldconfig -n " + shell_quote(stubs)).because("it adds links like libcuda.so.1");
    step.copy(stubs, step.install_dir() + "/stubs/lib64")
        .because("GCC searches the system's lib64 before a directory with any other name");
    step.symlink("lib64", step.install_dir() + "/stubs/lib");
}

void link_unversioned_pkgconfig_files(Step& step) {
    const std::string folder = step.install_dir() + "/pkgconfig";
    for (const std::string& path : step.glob(folder, "*-[0-9]*.pc").value_or({})) {
        step.symlink(base_name(path), path.substr(0, path.rfind('-')) + ".pc")
            .if_needed()
            .because("distributions have these names, so builds ask for them");
    }
}

void link_cupti(Step& step) {
    for (const char* part : {"include", "lib64"}) {
        const std::string folder = join_path(step.install_dir(), part);
        Strings files;
        for (const std::string& path : step.glob(step.install_dir() + "/extras/CUPTI/" + part, "*").value) {
            if (step.glob(folder, base_name(path)).value_or({}).empty()) files.push_back(shell_quote(path));
        }
        if (files.empty()) continue;
        step.run("ln -sr -t " + shell_quote(folder) + " " + join_words(files))
            .because("some builds look for CUPTI only beside the rest of CUDA");
    }
}

}  // namespace

void arrange_toolkit(Step& step) {
    step.parent();
    write_compiler_wrappers(step);
    arrange_stubs(step);
    link_unversioned_pkgconfig_files(step);
    link_cupti(step);
}

}  // namespace blocksmith::nvidia
