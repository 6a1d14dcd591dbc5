// Cargo replaces a git source only by a flat folder of crates. Each repository gets one inside itself, made of links.
// So its crates still find their workspace above them, and no manifest has to be rewritten.

#include "crates.hpp"

#include <blocksmith/paths.hpp>

#include <map>
#include <set>

namespace blocksmith::rust {
namespace {

constexpr const char* links_folder = ".vendored";

struct Repository {
    Crate first;
    std::set<std::string> crates;
};

// What we read of Cargo.toml and Cargo.lock.
struct CargoPackage {
    std::string name, source;
    BLOCKSMITH_FIELDS(name, source)
};
struct CargoWorkspace {
    Strings members;
    BLOCKSMITH_FIELDS(members)
};
struct CargoManifest {
    CargoWorkspace workspace;
    CargoPackage package;
    BLOCKSMITH_FIELDS(workspace, package)
};
struct CargoLock {
    std::vector<CargoPackage> package;
    BLOCKSMITH_FIELDS(package)
};

/// Empty if it is missing or malformed.
template <class File>
File read_toml(Step& step, const std::string& path) {
    try {
        return decode<File>(step.parse_toml(step.read_file(path).value));
    } catch (const TypeError&) {
        return {};
    }
}

// The root, the workspace's members, and what else the recipe names. Other manifests may be broken test data.
void link_crates(Step& step, const std::string& checkout, const std::set<std::string>& wanted) {
    Strings patterns = read_toml<CargoManifest>(step, checkout + "/Cargo.toml").workspace.members;
    patterns.insert(patterns.begin(), ".");
    const std::size_t members = patterns.size();
    patterns.insert(patterns.end(), {"*", "*/*", "*/*/*"});
    std::set<std::string> linked;
    for (std::size_t index = 0; index < patterns.size(); ++index) {
        for (const std::string& manifest : step.glob(checkout, patterns[index] + "/Cargo.toml").value) {
            const std::string name = read_toml<CargoManifest>(step, manifest).package.name;
            if (name.empty() || (index >= members && wanted.count(name) == 0) || !linked.insert(name).second) continue;
            const std::string folder = parent_path(manifest);
            step.write(folder + "/.cargo-checksum.json", R"({"files": {}, "package": null})");
            step.symlink(folder, join({checkout, links_folder, replace_all(name, "/", "_")}, "/"));
        }
    }
    for (const std::string& name : wanted) {
        if (linked.count(name) == 0)
            step.warning("missing-crate", join_words({checkout, "has no crate", name}), "crates");
    }
}

// As Cargo compares them.
std::string canonical(const std::string& repository) {
    const std::string url = plain_url(repository);
    return contains(url, "://github.com/") ? to_lower(url) : url;
}

/// How the lock files near this unit's source name the repository: "branch=main", "rev=1a2b", or "" for its head.
std::set<std::string> references_to(const Crate& crate, const Strings& locked) {
    std::set<std::string> references{"rev=" + crate.revision};
    for (const std::string& source : locked) {
        const std::size_t query = source.find_first_of("?#"), commit = source.find('#');
        if (commit == std::string::npos || canonical(source.substr(0, query)) != canonical(crate.repository)) continue;
        const std::string reference = query == commit ? "" : source.substr(query + 1, commit - query - 1);
        const std::string name = reference.substr(reference.find('=') + 1);
        if (starts_with(source.substr(commit + 1), crate.revision) || name == crate.revision)
            references.insert(replace_all(reference, "%2F", "/"));
    }
    return references;
}

// "branch=main" as a line of TOML.
std::string pin_of(const std::string& reference) {
    if (reference.empty()) return "";
    const std::size_t equals = reference.find('=');
    return reference.substr(0, equals) + " = " + toml_quote(reference.substr(equals + 1)) + "\n";
}

Strings locked_git_sources(Step& step) {
    Strings sources;
    for (const char* folder : {"", "../", "../../", "*/", "*/*/"}) {
        for (const std::string& lock : step.glob(step.start_dir(), folder + std::string("Cargo.lock")).value) {
            for (const CargoPackage& package : read_toml<CargoLock>(step, lock).package) {
                if (starts_with(package.source, "git+")) sources.push_back(package.source.substr(4));
            }
        }
    }
    return sources;
}

// Cargo refuses to replace a git source that no lock file pins.
void lock_if_needed(Step& step, const std::vector<Crate>& crates) {
    const std::string manifest(trim(step.output_of("cargo locate-project --workspace --message-format=plain").value));
    if (manifest.empty()) return;
    const std::string lock = parent_path(manifest) + "/Cargo.lock";
    if (step.is_file(lock).value) return;
    std::string text = "version = 3\n";
    for (const Crate& crate : crates) {
        if (!crate.is_git()) continue;
        text +=
            "\n[[package]]\nname = " + toml_quote(crate.name) + "\nversion = " + toml_quote(crate.version) +
            "\nsource = " + toml_quote("git+" + crate.repository + "?rev=" + crate.revision + "#" + crate.revision) +
            "\n";
    }
    step.write(lock, text).because("the source has none, and Cargo needs one for crates from git");
}

}  // namespace

void redirect_git_crates(Step& step) {
    const std::string config = cargo_home(step) + "/config.toml";
    const Answer<std::string> before = step.read_file(config);
    if (!before.known || before.value.empty()) return;
    const std::vector<Crate> crates = crates_of(step);
    std::map<std::string, Repository> repositories;
    for (const Crate& crate : crates) {
        if (crate.is_git())
            repositories.try_emplace(checkout_of(step, crate), Repository{crate, {}})
                .first->second.crates.insert(crate.name);
    }
    if (repositories.empty()) return;

    // A bundle's extensions share the file, and no source may be in it twice.
    std::string text = before.value;
    const auto add_source = [&](const std::string& name, const std::string& lines) {
        const std::string header = "\n[source." + toml_quote(name) + "]\n";
        if (!contains(text, header)) text += header + lines;
    };
    const Strings locked = locked_git_sources(step);
    for (const auto& [checkout, repository] : repositories) {
        const std::string links = join_path(checkout, links_folder), name = base_name(checkout);
        if (!step.is_directory(links).value) link_crates(step, checkout, repository.crates);
        add_source(name, "directory = " + toml_quote(links) + "\n");
        for (const std::string& reference : references_to(repository.first, locked)) {
            add_source(canonical(repository.first.repository) + "?" + reference,
                       "git = " + toml_quote(repository.first.repository) + "\n" + pin_of(reference) +
                           "replace-with = " + toml_quote(name) + "\n");
        }
    }
    step.write(config, text).because("Cargo takes the recipe's verified archives in place of their repositories");
    lock_if_needed(step, crates);
}

}  // namespace blocksmith::rust
