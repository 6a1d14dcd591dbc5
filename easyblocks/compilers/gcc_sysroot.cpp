#include "gcc.hpp"

using namespace blocksmith;

namespace gcc {

std::string sysroot_option(Context& context) {
    const std::string sysroot = context.setting("sysroot").text_or();
    return sysroot.empty() ? "" : "--with-sysroot=" + shell_quote(sysroot);
}

void adapt_to_sysroot(Step& step) {
    const std::string sysroot = step.setting("sysroot").text_or();
    if (sysroot.empty()) return;
    const std::string literal = replace_all(sysroot, "\\", "\\\\");
    const char* why = "what it links must start with the loader of --sysroot";
    const Answer<Strings> headers = step.glob(step.start_dir(), "gcc/config/*/*linux*.h");
    if (!headers.known) step.record("dynamic linker", {"under " + sysroot, why});
    for (const std::string& header : headers.known ? headers.value : Strings()) {
        const std::string text = step.read_file(header).value;
        // POWER has a prefix for all its loaders. Others name each in full, perhaps on a continued line.
        const char* pattern = contains(text, "DYNAMIC_LINKER_PREFIX")
                                  ? R"((DYNAMIC_LINKER_PREFIX\s+")(?="))"
                                  : R"(((?:_DYNAMIC_LINKER|\G(?!\A))(?:.|(?<=\\)\n)*?[":])(?=/lib))";
        if (step.matches(pattern, text)) step.edit(header, pattern, "\\1" + literal).because(why);
    }
    for (const char* subdir : {"lib", "lib64", "usr/lib", "usr/lib64"}) {
        const std::string script = step.read_file(join_path(join_path(sysroot, subdir), "libc.so")).value_or("");
        if (!contains(script, "GROUP ( " + sysroot)) continue;
        step.edit(step.start_dir() + (version_in(step.version(), ">=12") ? "/gcc/gcc.cc" : "/gcc/gcc.c"),
                  "--sysroot=%R", "")
            .because("its libc.so names the libraries in full, and the linker would put the sysroot before them again");
        break;
    }
}

}  // namespace gcc
