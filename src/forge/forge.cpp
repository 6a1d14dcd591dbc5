#include "forge/forge.hpp"

#include "system/pattern.hpp"

#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

namespace blocksmith::forge {
namespace {

constexpr std::size_t shortest_token = 8;

bool is_gitlab(const Settings& settings) {
    const std::string name = settings[setting::forge];
    if (name.empty()) {
        const bool names_gitlab = !settings.is_default(setting::gitlab_api_url);
        if (names_gitlab && !settings.is_default(setting::github_api_url))
            throw Error::input("there is an API URL for both forges: choose one with --forge=github or --forge=gitlab");
        return names_gitlab;
    }
    if (name != "github" && name != "gitlab")
        throw Error::input("--forge must be github or gitlab, not '" + name + "'");
    return name == "gitlab";
}

}  // namespace

const char* token_variable(const Settings& settings) {
    return is_gitlab(settings) ? "GITLAB_TOKEN" : "GITHUB_TOKEN";
}

std::unique_ptr<Forge> connect(const Settings& settings, const std::string& repo, const Environment& tokens,
                               ApiOptions options) {
    static const Pattern path(R"(\A(?!.*(^|/)\.\.?(/|$))[\w.-]+(/[\w.-]+)+\z)");
    if (repo.empty()) throw Error::input("name the repository with --repo OWNER/NAME");
    const bool has_groups = is_gitlab(settings);
    if (!path.found_in(repo) || (!has_groups && split(repo, '/').size() != 2))
        throw Error::input("a repository is named OWNER/NAME, not '" + repo + "'");
    options.url = settings[has_groups ? setting::gitlab_api_url : setting::github_api_url];
    options.token = trim(value_of(tokens, token_variable(settings)));
    return has_groups ? gitlab(std::move(options), repo) : github(std::move(options), repo);
}

Environment take_tokens() {
    Environment tokens;
    for (const auto& [name, value] : current_environment()) {
        if ((name == "GITHUB_TOKEN" || name == "GITLAB_TOKEN") && !value.empty()) tokens[name] = value;
    }
    if (tokens.empty()) return tokens;
    const auto holds_token = [&](std::string_view entry) {
        return std::ranges::any_of(tokens, [&](const auto& token) {
            const std::string_view secret = trim(token.second);
            return entry.starts_with(token.first + "=") || (secret.size() >= shortest_token && contains(entry, secret));
        });
    };
    char** kept = environ;
    for (char** entry = environ; *entry; ++entry) {
        if (holds_token(*entry)) {
            explicit_bzero(*entry, std::strlen(*entry));
        } else {
            *kept++ = *entry;
        }
    }
    *kept = nullptr;
    prctl(PR_SET_DUMPABLE, 0);
    return tokens;
}

}  // namespace blocksmith::forge
