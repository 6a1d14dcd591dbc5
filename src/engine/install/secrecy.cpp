#include "engine/install/secrecy.hpp"

#include "engine/actions/file_actions.hpp"
#include "engine/job/redaction.hpp"
#include "engine/job/site_policy.hpp"
#include "system/files.hpp"

#include <sys/stat.h>

#include <algorithm>

namespace blocksmith::engine {

Strings private_places(const Job& job, const Environment& user, const std::string& easyconfig_text) {
    const Strings secrets = given_secrets(job, user);
    if (secrets.empty() && access_for(job).group.empty()) return {};
    const std::string work_dir = layout_of(job).work_dir;
    Strings options{"--buildpath=" + join_path(work_dir, "build")};
    const auto is_in_easyconfig = [&](const std::string& secret) { return contains(easyconfig_text, secret); };
    if (std::any_of(secrets.begin(), secrets.end(), is_in_easyconfig))
        options.insert(options.end(),
                       {"--repository=FileRepository", "--repositorypath=" + join_path(work_dir, "archive")});
    return options;
}

void guard_secrets_of_install(const Job& job, const Environment& user) {
    if (given_secrets(job, user).empty()) return;
    const std::string install_dir = layout_of(job).place.install_dir;
    for (const std::string& path : glob_paths(install_dir, "easybuild/*")) {
        struct stat status {};
        if (lstat(path.c_str(), &status) != 0 || S_ISLNK(status.st_mode)) continue;
        if (chmod(path.c_str(), status.st_mode & S_IRWXU) != 0)
            throw Error::from_errno("change the mode of " + path, errno);
    }
    const Strings secrets = secrets_banned_from_install(job, user);
    if (secrets.empty()) return;
    const Action check{action::ExpectNoSecrets{secrets, "easybuild"}};
    if (const std::string leak = unmet_expectation(check, install_dir); !leak.empty()) throw Error::failure(leak);
}

}  // namespace blocksmith::engine
