#include "report/rule_text.hpp"

#include "report/escaping.hpp"
#include "system/digest.hpp"
#include "system/pattern.hpp"

#include <blocksmith/json.hpp>

#include <fmt/core.h>

namespace blocksmith::report {

bool is_literal(const std::string& text) {
    return !text.empty() && !contains(text, "*") && printable(text) == text;
}

std::pair<std::string, std::string> software_of(const BuildResult& build) {
    static const Pattern plain_version(R"(\A\w[\w.+-]*\z)");
    static const Pattern toolchain_and_suffix("-[A-Za-z].*");
    const Strings parts = split(build.module, '/');
    const std::string version =
        build.name.empty() && parts.size() > 1 ? toolchain_and_suffix.replace_all(parts.back(), "") : build.version;
    return {build.name.empty() && !parts.empty() ? parts.front() : build.name,
            plain_version.found_in(version) ? version : ""};
}

std::string rule_text(const std::string& label, const std::string& module, const std::string& why, const Strings& when,
                      std::string_view key, Strings tests) {
    static const Pattern not_in_id("[^a-z0-9]+");
    for (std::string& test : tests) test = to_json(test);
    const std::string digest = sha256_of_text(module + join(when, "") + join(tests, "")).substr(0, 6);
    const std::string id = not_in_id.replace_all(to_lower(join_words({label, digest})), "-");
    const std::string list =
        join(tests, ", ").size() < 80 ? join(tests, ", ") : "\n    " + join(tests, ",\n    ") + ",\n";
    return fmt::format("[[rule]]\nid = \"{}\"\nwhy = {}\nwhen = {{ {} }}\nthen = {{ {} = [{}] }}\n", id,
                       to_json(printable(why)), join(when, ", "), key, list);
}

}  // namespace blocksmith::report
