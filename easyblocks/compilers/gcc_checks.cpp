#include "facts.hpp"
#include "gcc.hpp"

using namespace blocksmith;

namespace gcc {
namespace {

struct Language {
    const char* name;
    const char* driver;
    const char* compiler;  ///< in libexec
    const char* library;
    const char* option;  ///< what tells the driver the language of its input
    const char* program;
};

constexpr Language languages[] = {
    {"c", "gcc", "cc1", "libgcc_s", "-x c", "int main(void) { return 0; }"},
    {"c++", "g++", "cc1plus", "libstdc++", "-x c++", "int main() { delete new int; }"},
    {"fortran", "gfortran", "f951", "libgfortran", "-x f95 -ffree-form", "print *, 1; end"},
};

void expect_library(Step& step, const std::string& file) {
    step.expect_file({"lib64/" + file});
    if (step.flag("multilib")) step.expect_file({"lib32/" + file, "lib/" + file});
}

void expect_helper(Step& step, const std::string& file) {
    const std::string path = own_folder(step) + "/" + file;
    step.expect_file({"libexec/" + path, "lib/" + path});
}

void check_language(Step& step, const Language& language) {
    step.expect_file({join_path("bin", language.driver)});
    expect_helper(step, language.compiler);
    expect_library(step, language.library + std::string(".so"));
    const std::string compile =
        join_words({"echo", shell_quote(language.program), "|",
                    shell_quote(step.install_dir() + "/bin/" + language.driver), language.option});
    step.run(compile + " -o program - && ./program");
    if (step.flag("withlto")) step.run(compile + " -flto -fuse-linker-plugin -o program - && ./program");
}

}  // namespace

std::string own_folder(Context& context) {
    const Answer<std::string> type =
        context.output_of(shell_quote(context.install_dir() + "/bin/gcc") + " -dumpmachine");
    return join({"gcc", type.known ? std::string(trim(type.value)) : "<system type>", context.version()}, "/");
}

void sanity_check(Step& step) {
    if (const auto binutils = step.dependency("binutils"); binutils && binutils->build_only) {
        step.prepend_variable("PATH", binutils->root + "/bin")
            .lasts(Lifetime::step)
            .because("GCC needs an assembler and a linker, which its module does not load");
    }
    for (const char* program : {"bin/cc", "bin/cpp"}) step.expect_file({program});
    if (!compilers::disables(step, "gcov")) step.expect_file({"bin/gcov"});
    step.expect_directory({"lib/" + own_folder(step)});
    expect_helper(step, "collect2");
    for (const Entry& library : Dict{{"libgomp", "libgomp"}, {"libsanitizer", "libasan"}}) {
        if (compilers::disables(step, library.key)) continue;
        for (const char* suffix : {".so", ".a"}) expect_library(step, library.value.as_text() + suffix);
    }
    if (step.flag("withlto")) {
        for (const char* file : {"lto1", "lto-wrapper", "liblto_plugin.so"}) expect_helper(step, file);
    }
    const Strings targets = step.decide("offload_targets").texts();
    if (contains(targets, "nvptx-none")) {
        for (const char* file : {"bin/nvptx-none-as", "bin/nvptx-none-ld", "lib64/libgomp-plugin-nvptx.so"})
            step.expect_file({file});
    }
    if (contains(targets, "amdgcn-amdhsa")) step.expect_file({"lib64/libgomp-plugin-gcn.so"});

    // C is always built.
    const Strings asked = step.texts("languages");
    for (const Language& language : languages) {
        const std::string name = language.name;
        if (name != "c" && !asked.empty() && !contains(asked, name) && !contains(asked, "all")) continue;
        check_language(step, language);
        if (name != "c") expect_library(step, language.library + std::string(".a"));
        if (name == "c++") step.expect_directory({"include/c++/" + step.version()});
    }
}

}  // namespace gcc
