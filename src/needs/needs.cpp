#include "needs/needs.hpp"

#include "system/wording.hpp"

#include <fmt/core.h>

namespace blocksmith::needs {

Needs brief(Needs needs) {
    needs.code.clear();
    return needs;
}

std::string summary_line(const Needs& needs) {
    Strings parts;
    const auto add = [&](const char* label, const std::string& value) {
        if (!value.empty()) parts.push_back(join_words({label, value}));
    };
    add("", join_words({needs.processor, needs.features.empty() ? "" : "(" + join(needs.features, " ") + ")"}));
    add("CUDA", join(needs.gpu.cuda, " "));
    add("PTX", join(needs.gpu.ptx, " "));
    add("AMD", join(needs.gpu.amdgcn, " "));
    add("glibc", needs.glibc);
    Strings names;
    for (const SystemLibrary& library : needs.libraries) {
        if (library.accounted_by != "C runtime") names.push_back(library.name);
    }
    add("", first_few(names, 10));
    return join(parts, ", ");
}

Strings undeclared_libraries(const Needs& needs) {
    Strings lines;
    for (const SystemLibrary& library : needs.libraries) {
        if (!library.accounted_by.empty()) continue;
        lines.push_back(fmt::format("{}, for {}{}", library.name, library.files.empty() ? "it" : library.files.front(),
                                    library.provider.empty() ? "" : "; " + library.provider + " would provide it"));
    }
    return abridged(std::move(lines), 10);
}

}  // namespace blocksmith::needs
