#include "cli/templates/filling.hpp"

#include "system/files.hpp"

namespace blocksmith::cli {

std::string filled_template(const Installation& installation, const std::string& name, const Dict& texts) {
    const Strings parts = split(read_file(installation.data("configs/templates/" + name + ".in")), '@');
    std::string text = parts.at(0);
    for (std::size_t index = 1; index < parts.size(); ++index) {
        const Value* filling = index + 1 < parts.size() ? texts.find(parts[index]) : nullptr;
        text.append(filling ? filling->as_text() : "@").append(parts[filling ? ++index : index]);
    }
    return text;
}

}  // namespace blocksmith::cli
