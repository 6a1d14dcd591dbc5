#include "engine/caching/dependencies.hpp"

#include "engine/job/clean_environment.hpp"
#include "lmod/modulefile.hpp"
#include "lmod/modulerc.hpp"
#include "resolve/module_tree.hpp"
#include "store/additions.hpp"
#include "store/adoption.hpp"
#include "store/deprecation.hpp"
#include "store/manifest.hpp"
#include "store/permissions.hpp"
#include "system/digest.hpp"
#include "system/files.hpp"
#include "system/pattern.hpp"

#include <blocksmith/json.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace blocksmith::engine {
namespace {

constexpr std::size_t most_stamped_files = 500'000;

struct LoadedModule {
    std::string identity;
    Strings loads;
};

// A link counts with what it leads to, which may be a package of the system.
std::string stamp_of(const std::string& path) {
    const store::FileStatus status = store::status_of(path);
    if (S_ISDIR(status.st_mode)) return "directory";
    return fmt::format("{} {}.{}", status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

std::string stamps_below(const std::string& directory) {
    Hasher hasher("sha256");
    std::size_t count = 0;
    store::describe_files(directory, [&](const store::ManifestEntry& file) {
        if (++count > most_stamped_files) throw Error::failure(directory + " has too many files to compare");
        if (store::is_cache(file.path)) return;
        hasher.add(to_json(Strings{file.path, file.target, stamp_of(join_path(directory, file.path))}));
    });
    return hasher.finish();
}

// The operating system has a fact of its own.
bool is_of_system(const std::string& path) {
    static const Pattern system(R"(\A(/[^/]*|/usr/(local/)?(local|s?bin|lib\w*|include|share)|/(proc|sys|dev)/.*)\z)");
    return system.found_in(path);
}

class Identifier {
public:
    Identifier(const Job& job, const Resources& resources)
        : settings_(job.settings),
          memory_(resources.run.folder),
          modules_(split(value_of(clean_environment(resources.environment, settings_), "MODULEPATH"), ':'),
                   lmod::site_aliases(resources.environment)) {}

    LoadedModule identify(const std::string& module) const {
        const std::string file = modules_.file_of(module);
        if (file.empty()) throw Error::failure("no modulefile is named " + module + ", so Lmod may choose any");
        const std::string name = file.ends_with(".lua") ? file.substr(0, file.size() - 4) : file;
        const std::string target = join_path(parent_path(module), base_name(name));
        if (target != module && modules_.file_of(target) == file) return {identity_of_alias, {target}};

        const std::string text = store::without_deprecation(read_file(file)), root = lmod::root_in_modulefile(text);
        const auto record = root.empty() ? std::nullopt : store::read_record({.install_dir = root});
        const bool is_as_built =
            record && record->cache && record->updates.empty() && record->cache->modulefile == text;
        if (is_as_built && !record->cache->key.empty())
            return {identity_by_key(record->cache->key, root, settings_), record->dependencies};
        std::string description = without_local_paths(text, settings_);
        for (const std::string& path : root.empty() ? paths_in(text) : Strings{root}) description += state_of(path);
        return {cache::digest_fact(description), modules_.loads_of(module)};
    }

private:
    /// Those that a module without a root names, but none that lies in another.
    Strings paths_in(const std::string& text) const {
        static const Pattern absolute(R"((?<![\w./])/[\w+@-][\w.+@/-]*)");
        Strings named, paths;
        for (const std::string& line : split(text, '\n')) {
            if (contains(line, "MODULEPATH")) continue;
            for (const Match& match : absolute.search_all(line)) named.push_back(absolute_path(match[0]));
        }
        std::ranges::sort(named);
        for (const std::string& path : named) {
            const bool holds_tree = is_within(settings_.software_path(), path);
            const bool is_covered =
                std::ranges::any_of(paths, [&](const auto& above) { return is_within(path, above); });
            if (!is_of_system(path) && !holds_tree && !is_covered) paths.push_back(path);
        }
        return paths;
    }

    /// What changes when the software there is replaced.
    std::string state_of(const std::string& path) const {
        if (is_of_system(path)) return {};
        if (!is_directory(path)) return stamp_of(path);
        // EasyBuild can add to an install and leave its manifest as it was.
        if (const std::string manifest = join_path(path, ".blocksmith/manifest.jsonl"); is_file(manifest))
            return digest_of_file(manifest) + join(store::easybuild_runs({.install_dir = path}), " ");
        // Each build of EasyBuild's leaves a log of its own.
        if (!glob_paths(path, "easybuild/easybuild-*.log*").empty()) return stamps_below(join_path(path, "easybuild"));
        if (memory_.empty()) return stamps_below(path);
        // The packages of a run ask about the same few.
        const std::string noted = join_path(memory_, "stamps-" + sha256_of_text(path));
        if (!is_file(noted)) write_file_atomically(noted, stamps_below(path));
        return read_file(noted);
    }

    const Settings& settings_;
    std::string memory_;
    resolve::ModuleTree modules_;
};

}  // namespace

std::string without_local_paths(std::string text, const Settings& settings) {
    std::vector<std::pair<std::string, const char*>> paths{{settings.software_path(), "<software>"},
                                                           {settings.all_modules_path(), "<modules>"},
                                                           {settings.build_path(), "<build>"}};
    for (const std::string& path : settings.source_paths()) paths.emplace_back(path, "<sources>");
    std::ranges::stable_sort(paths, std::greater(), [](const auto& each) { return each.first.size(); });
    for (auto& [path, word] : paths) text = replace_all(text, path.append("/"), std::string(word).append("/"));
    return text;
}

std::string identity_by_key(const std::string& key, const std::string& install_dir, const Settings& settings) {
    return cache::digest_fact(key + without_local_paths(install_dir, settings));
}

cache::Facts dependency_facts(Strings modules, const Job& job, const Resources& resources,
                              const CacheOutlooks& planned) {
    cache::Facts facts;
    if (modules.empty()) return facts;
    const Identifier identifier(job, resources);
    for (std::size_t index = 0; index < modules.size(); ++index) {
        const std::string module = modules[index];
        if (facts.contains("dependency " + module)) continue;
        const auto ahead = planned.find(module);
        const LoadedModule found = ahead == planned.end() ? identifier.identify(module)
                                                          : LoadedModule{ahead->second.identity, ahead->second.loads};
        if (found.identity.empty()) throw Error::failure(module + " has to be installed first");
        facts.emplace("dependency " + module, found.identity);
        append(modules, found.loads);
    }
    return facts;
}

}  // namespace blocksmith::engine
