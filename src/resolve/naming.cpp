#include "resolve/naming.hpp"

#include <blocksmith/json.hpp>
#include <blocksmith/text.hpp>

namespace blocksmith::resolve {
namespace {

class FlatNaming : public Naming {
public:
    std::string module_of(const Identity& identity) const override {
        return identity.name + (identity.hidden ? "/." : "/") + identity.full_version();
    }
};

/// Why `text` cannot be one folder of a module's name or of an install path; null if it can.
const char* folder_name_problem(std::string_view text) {
    if (text.empty()) return "it is empty";
    if (text == "." || text == ".." || contains(text, "/")) return "it could lead out of the prefix";
    if (text.size() > 250) return "it is too long for a file name";
    for (const char c : text) {
        if (static_cast<unsigned char>(c) <= ' ' || c == '\x7f') return "it holds a space or a control character";
        if (c == ':') return "a colon would split it in search paths";
    }
    return nullptr;
}

[[noreturn]] void refuse(const char* what, std::string_view text, const char* problem, const Position& position) {
    throw Error::input(to_json(Value(text)) + " cannot be " + what + ": " + problem, position);
}

void check_own_name(const char* what, std::string_view text, const Position& position) {
    if (const char* problem = folder_name_problem(text)) refuse(what, text, problem, position);
    if (text.front() == '.') refuse(what, text, "a first dot marks a hidden module", position);
}

}  // namespace

std::string Identity::full_version() const {
    std::string text = versionprefix + version;
    if (!toolchain.is_system()) text.append("-").append(toolchain.name).append("-").append(toolchain.version);
    return text + versionsuffix;
}

void check_identity(const Identity& identity, const Position& position) {
    check_own_name("a package's name", identity.name, position);
    if (identity.name.front() == '-')
        refuse("a package's name", identity.name, "Lmod would take it for an option", position);
    if (identity.version.empty()) refuse("a version", identity.version, "it is empty", position);
    check_own_name("a version", identity.full_version(), position);
}

void check_module_name(std::string_view module, const Position& position) {
    if (module.empty()) refuse("a module's name", module, "it is empty", position);
    if (module.front() == '-') refuse("a module's name", module, "Lmod would take it for an option", position);
    for (const std::string& part : split(module, '/')) {
        if (const char* problem = folder_name_problem(part)) refuse("a module's name", module, problem, position);
    }
}

std::shared_ptr<const Naming> flat_naming() {
    return std::make_shared<FlatNaming>();
}

}  // namespace blocksmith::resolve
