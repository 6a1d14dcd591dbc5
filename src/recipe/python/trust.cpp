#include "recipe/python/trust.hpp"

#include "system/files.hpp"
#include "system/pattern.hpp"
#include "system/secrets.hpp"

namespace blocksmith::recipe {

bool is_from_forge(const std::string& file) {
    static const Pattern tree("/trees/[0-9a-fA-F]{40,64}/");
    return tree.found_in(absolute_path(file));
}

std::string forge_directory(const std::string& parent, const std::string& id) {
    return join({parent, "trees", id}, "/");
}

Environment environment_for(const std::string& file, const ReadOptions& options) {
    Environment environment = options.environment ? *options.environment : Environment();
    if (!is_from_forge(file)) return environment;
    const Redactor redactor(environment);
    std::erase_if(environment, [&](const auto& variable) {
        return is_secret_name(variable.first) || redactor.redact(variable.second) != variable.second;
    });
    return environment;
}

Finding withheld_secret(const std::string& name, Position position) {
    return {Severity::warning, "secret-withheld",
            "$" + name + " looks like a secret, so for the recipe of a pull request it is not set",
            std::move(position)};
}

}  // namespace blocksmith::recipe
