#include <blocksmith/text.hpp>
#include <blocksmith/toolchain.hpp>

namespace blocksmith {

std::string optarch_for(Context& context, const Strings& compilers) {
    const std::string given = context.setting("optarch").text_or();
    if (!contains(given, ":")) return std::string(trim(given));
    for (const std::string& compiler : compilers) {
        for (const std::string& entry : split(given, ';')) {
            const Strings sides = split(entry, ':');
            if (sides.size() == 2 && trim(sides[0]) == compiler) return std::string(trim(sides[1]));
        }
    }
    return "";
}

bool is_generic_build(Context& context) {
    const Toolchain& toolchain = context.toolchain();
    return optarch_for(context, {toolchain.name, toolchain.families.compiler}) == "GENERIC";
}

std::optional<Dependency> gcc_of(Context& context) {
    const std::optional<Dependency> core = context.dependency("GCCcore");
    return core ? core : context.dependency("GCC");
}

}  // namespace blocksmith
