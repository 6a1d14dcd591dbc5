#include "llvm.hpp"

#include <blocksmith/toolchain.hpp>
#include <blocksmith/version_tables.hpp>

using namespace blocksmith;

namespace llvm {
namespace {

std::vector<ExcludedTest> exclusions_for(Context& context, const Stage& stage) {
    std::vector<ExcludedTest> exclusions;
    for (const std::string& part : context.texts("test_suite_ignore_patterns"))
        exclusions.push_back({"*" + part + "*", "test_suite_ignore_patterns"});
    for (const Excluded& row : rows_for(context, stage, &Facts::excluded)) {
        for (const std::string& test : row.tests) exclusions.push_back({test, row.why});
    }
    return exclusions;
}

// They follow those that CMake gives it, and so win.
std::string lit_options(Context& context) {
    Strings words{"-j", std::to_string(context.parallel())};
    for (const Entry& limit :
         Dict{{"--timeout", "test_suite_timeout_single"}, {"--max-time", "test_suite_timeout_total"}}) {
        if (const std::int64_t seconds = context.parameter(limit.value.as_text()).integer_or(0); seconds > 0)
            words.push_back(limit.key + "=" + std::to_string(seconds));
    }
    return join_words(words);
}

// Which of the two it is has changed between releases, for one runtime after another.
void expect_runtime(Step& step, const std::string& name) {
    step.expect_file({join_path(runtime_folder(step), name), "lib/" + name});
}

void expect_installed(Step& step, const Installed& row) {
    const auto named = [&](const std::string& path) {
        return replace_all(path, "{major}", short_version(step.version(), 1));
    };
    for (const std::string& name : row.bin) step.expect_file({"bin/" + name});
    for (const std::string& name : row.lib) step.expect_file({"lib/" + name});
    for (const std::string& name : row.runtime) expect_runtime(step, name);
    for (const std::string& path : row.files) step.expect_file({named(path)});
    for (const std::string& path : row.directories) step.expect_directory({named(path)});
    for (const std::string& command : row.commands) step.run(command);
}

void expect_toolchains_gcc(Step& step) {
    const std::string folder = gcc_folder(step);
    if (folder.empty()) return;
    for (const std::string compiler : {"clang", "clang++", "flang-new"}) {
        step.run("test \"$(" + compiler + " -v 2>&1 | sed -n 's/^Selected GCC installation: //p')\" -ef " +
                 shell_quote(folder))
            .because("it must use the toolchain's GCC, and not the system's");
    }
}

}  // namespace

void test(Step& step) {
    const Stage stage = final_stage(step);
    if (!stage.has("tests")) return;
    const std::string folder = join_path(step.build_dir(), stage.folder());
    if (stage.has("clang")) step.prepend_variable("PATH", folder + "/bin").lasts(Lifetime::step);
    if (const auto gcc = gcc_of(step); gcc && stage.has("clang") && !stage.has("self-contained")) {
        step.prepend_variable("LD_LIBRARY_PATH", gcc->root + "/lib64")
            .lasts(Lifetime::step)
            .because("the programs that tests link have no RPATH");
    }
    if (stage.has("build_openmp_offload")) {
        step.symlink("../runtimes/runtimes-bins/openmp/runtime/src/libomp.so", folder + "/lib/libomp.so")
            .if_needed()
            .because("the tests of offloading look for it there");
    }
    const Value target = step.parameter("runtest");
    const std::string program = step.text(step.flag("test_cmd") ? "test_cmd" : "build_cmd");
    step.test("LLVM", step.parameter("test_runner").text_or("lit"),
              join_words({step.text("pretestopts"), program, "-j", std::to_string(step.parallel()),
                          target.is_text() ? target.as_text() : "check-all", step.text("testopts")}))
        .id("test")
        .in(folder)
        .env("LIT_OPTS", lit_options(step))
        .jobs(step.parallel())
        .exclusions(exclusions_for(step, stage))
        .allow_failures(step.parameter("test_suite_max_failed").integer_or(0));
}

void sanity_check(Step& step) {
    const Stage stage = final_stage(step);
    if (const auto binutils = step.dependency("binutils"); binutils && binutils->build_only) {
        step.prepend_variable("PATH", binutils->root + "/bin")
            .lasts(Lifetime::step)
            .because("the system's assembler and linker may be too old for the toolchain's GCC");
    }
    for (const Installed& row : rows_for(step, stage, &Facts::installed)) expect_installed(step, row);
    for (const std::string& device : offload_devices(step, stage)) {
        const char* vendor = starts_with(device, "gfx") ? "amdgpu-" : "nvptx-";
        expect_runtime(step, "libomptarget-" + (vendor + device) + ".bc");
    }
    if (stage.has("clang")) expect_toolchains_gcc(step);
    step.run(
            "libraries=$(llvm-config --link-static --system-libs all) && "
            "echo 'int main() {}' | g++ -x c++ - -x none -o with-libraries $libraries")
        .because("each library that LLVM needs must be a dependency");
}

}  // namespace llvm
