#pragma once

#include "bridge/messages.hpp"
#include "host/host.hpp"
#include "plugins/catalog.hpp"
#include "resolve/resolver.hpp"

#include <blocksmith/facts.hpp>

namespace blocksmith::bridge {

/// What any hook may ask about. The functions are called only when one does.
struct Site {
    const Settings& settings;
    const Installation& installation;
    std::function<const host::Host&()> host;
    std::function<const plugins::Catalog&()> catalog;
    /// One without hooks, since Python is busy asking.
    std::function<const resolve::Resolver&()> resolver;
};

/// For the queries about the site, and about a recipe that is only read. Throws Error.
Value answer(const Site& site, const Query& query);

/// The settings that a hook's update_build_option() stands for; none for a cosmetic option. Throws Error for an option
/// that Blocksmith lacks.
std::vector<SettingKey> settings_of_option(const std::string& option, const Installation& installation);
void assign_option(Settings& settings, const Installation& installation, const std::string& option,
                   const std::optional<std::string>& text, const std::string& origin);

/// As EasyBuild names the class of an easyblock.
std::string class_name_of(const plugins::Block& block);
std::vector<ParsedDependency> parsed(const resolve::Dependencies& dependencies, bool build_only = false);
/// The answer to Ask::toolchain.
Value toolchain_answer(const Toolchain& toolchain, const resolve::Dependencies& components);

}  // namespace blocksmith::bridge
