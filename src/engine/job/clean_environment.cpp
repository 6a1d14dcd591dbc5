#include "engine/job/clean_environment.hpp"

#include "lmod/load.hpp"
#include "lmod/modulefile.hpp"
#include "system/files.hpp"
#include "system/lists.hpp"
#include "system/secrets.hpp"

#include <algorithm>

namespace blocksmith::engine {
namespace {

/// The entries of the user's PATH that belong to the software of allow-loaded-modules.
Strings allowed_paths(const Settings& settings, const Environment& user) {
    Strings roots;
    for (const std::string& name : settings[setting::allow_loaded_modules])
        roots.push_back(value_of(user, "EBROOT" + lmod::variable_suffix(name)));
    std::erase(roots, "");
    Strings paths = split(value_of(user, "PATH"), ':');
    std::erase_if(paths, [&](const std::string& path) {
        return std::ranges::none_of(roots, [&](const std::string& root) { return is_within(path, root); });
    });
    return paths;
}

// We read the messages of make, compilers and test runners, and builds count on "I" being the capital of "i".
void use_english(Environment& environment, const Strings& kept) {
    for (auto& [name, value] : environment) {
        if (name != "LANG" && !name.starts_with("LC_")) continue;
        const std::string language = value.substr(0, value.find_first_of("_.@"));
        if (!contains(Strings{"", "C", "POSIX", "en"}, language) && !matches_any(kept, name)) value = "C.UTF-8";
    }
}

}  // namespace

Environment without_modules(const Environment& user, const Settings& settings) {
    if (value_of(user, "LOADEDMODULES").empty()) return user;
    Environment purged = lmod::unload_all(lmod::find_lmod(user), user);
    Strings paths = allowed_paths(settings, user);
    paths.push_back(value_of(purged, "PATH"));
    purged.insert_or_assign("PATH", join(paths, ":"));
    purged.insert_or_assign("MODULEPATH", value_of(user, "MODULEPATH"));
    return purged;
}

Environment clean_environment(const Environment& user, const Settings& settings) {
    // Who and where we are, how to reach the network and licence servers, and which hardware is ours.
    static const Strings allowed = split_words(
        "PATH HOME USER LOGNAME SHELL TMPDIR LANG LC_* TZ XDG_RUNTIME_DIR *_proxy *_PROXY SSL_CERT_* CURL_CA_BUNDLE "
        "REQUESTS_CA_BUNDLE *_LICENSE_FILE KRB5CCNAME MODULEPATH MODULEPATH_ROOT MODULERCFILE MODULESHOME LMOD_* "
        "GIT_SSL_CA* SLURM_* *_VISIBLE_DEVICES");
    const Strings kept = settings[setting::keep_env];
    Environment clean{{"PATH", "/usr/local/bin:/usr/bin:/bin"}};
    for (const auto& [name, value] : user) {
        const bool is_ours = name == "GITHUB_TOKEN" || name == "GITLAB_TOKEN" ||
                             (name.starts_with("EASYBUILD_") && !contains(kept, name));
        if (is_ours) continue;
        if (matches_any(kept, name) || (matches_any(allowed, name) && !is_secret_name(name))) clean[name] = value;
    }
    use_english(clean, kept);
    if (settings.has(setting::tmpdir)) clean.insert_or_assign("TMPDIR", settings[setting::tmpdir]);
    Strings paths = split(value_of(clean, "MODULEPATH"), ':');
    std::erase(paths, "");
    for (std::string& path : paths) path = absolute_path(path);
    std::erase(paths, settings.all_modules_path());
    paths.insert(paths.begin(), settings.all_modules_path());
    clean.insert_or_assign("MODULEPATH", join(paths, ":"));
    return clean;
}

}  // namespace blocksmith::engine
