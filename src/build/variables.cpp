#include "build/variables.hpp"

#include "system/error.hpp"
#include "system/files.hpp"
#include "system/secrets.hpp"

#include <blocksmith/text.hpp>

#include <algorithm>

namespace blocksmith::build {
namespace {

bool matches_any(const Strings& patterns, const std::string& name) {
    return std::any_of(patterns.begin(), patterns.end(),
                       [&](const auto& pattern) { return matches_wildcard(pattern, name); });
}

}  // namespace

Environment clean_environment(const Environment& user, const Settings& settings) {
    // Who and where we are, how to reach the network and licence servers, and which hardware is ours.
    static const Strings allowed = {"PATH",
                                    "HOME",
                                    "USER",
                                    "LOGNAME",
                                    "SHELL",
                                    "TMPDIR",
                                    "LANG",
                                    "LC_*",
                                    "TZ",
                                    "XDG_RUNTIME_DIR",
                                    "*_proxy",
                                    "*_PROXY",
                                    "SSL_CERT_*",
                                    "CURL_CA_BUNDLE",
                                    "REQUESTS_CA_BUNDLE",
                                    "*_LICENSE_FILE",
                                    "KRB5CCNAME",
                                    "MODULEPATH",
                                    "MODULEPATH_ROOT",
                                    "MODULERCFILE",
                                    "MODULESHOME",
                                    "LMOD_*",
                                    "SLURM_*",
                                    "*_VISIBLE_DEVICES"};
    const Strings kept = settings.list("keep-env");
    Environment clean{{"PATH", "/usr/local/bin:/usr/bin:/bin"}};
    for (const auto& [name, value] : user) {
        const bool is_ours = name == "GITHUB_TOKEN" || name == "GITLAB_TOKEN" ||
                             (name.starts_with("EASYBUILD_") && !contains(kept, name));
        if (is_ours) continue;
        if (matches_any(kept, name) || (matches_any(allowed, name) && !is_secret_name(name))) clean[name] = value;
    }
    if (settings.flag("tmpdir")) clean["TMPDIR"] = settings.text("tmpdir");
    Strings paths = split(value_of(clean, "MODULEPATH"), ':');
    std::erase(paths, "");
    for (std::string& path : paths) path = absolute_path(path);
    std::erase(paths, settings.all_modules_path());
    paths.insert(paths.begin(), settings.all_modules_path());
    clean["MODULEPATH"] = join(paths, ":");
    return clean;
}

void Variables::reset(Environment base, bool known) {
    base_ = std::move(base);
    known_ = known;
    changes_.clear();
}

void Variables::change(const Value& action, const void* owner) {
    Change change{action["kind"].as_text(), action["name"].as_text(), action["value"].text_or(),
                  action["lifetime"].text_or("unit"), owner};
    if (change.name.empty() || contains(change.name, "="))
        throw Error::failure("'" + change.name + "' is no name for a variable");
    if (!contains(Strings{"step", "unit", "package"}, change.lifetime)) {
        throw Error::failure("a variable lasts for a step, a unit or a package, not for '" + change.lifetime + "'");
    }
    changes_.push_back(std::move(change));
}

void Variables::end_step() {
    std::erase_if(changes_, [](const Change& change) { return change.lifetime == "step"; });
}

Environment Variables::for_unit(const void* owner) const {
    Environment environment = base_;
    for (const Change& change : changes_) {
        if (!change.applies_to(owner)) continue;
        std::string& value = environment[change.name];
        value = change.kind == "prepend_variable" && !value.empty() ? join({change.value, value}, ":") : change.value;
        if (change.kind == "unset_variable") environment.erase(change.name);
    }
    return environment;
}

Dict Variables::changed_for(const void* owner) const {
    Dict changed;
    for (const Change& change : changes_) {
        if (!change.applies_to(owner)) continue;
        if (change.kind == "unset_variable") {
            changed.set(change.name, {});
        } else if (change.kind == "prepend_variable") {
            changed.set(change.name, change.value + ":" + changed[change.name].text_or("$" + change.name));
        } else {
            changed.set(change.name, change.value);
        }
    }
    return changed;
}

bool Variables::is_known(const std::string& name, const void* owner) const {
    return known_ || std::any_of(changes_.begin(), changes_.end(), [&](const Change& change) {
               return change.name == name && change.applies_to(owner) && change.kind != "prepend_variable";
           });
}

}  // namespace blocksmith::build
