#include "lmod/load_cache.hpp"

#include "lmod/load.hpp"
#include "lmod/relocation.hpp"
#include "system/digest.hpp"
#include "system/error.hpp"
#include "system/files.hpp"
#include "system/pattern.hpp"
#include "system/signals.hpp"

#include <blocksmith/json.hpp>

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

namespace blocksmith::lmod {
namespace {

// Lmod runs out of stack on a chain of about 200 modules. Only a load from the start shows whether users would.
constexpr std::size_t most_modules_under_a_trial = 150;

/// Only the changes, since what the user passes into builds may be secret.
struct KeptLoad {
    Environment set;
    Strings unset;
    std::string stamp;
    std::string unpublished;
    BLOCKSMITH_FIELDS(set, unset, stamp, unpublished)
};

Strings files_in(const Environment& loaded) {
    return split(value_of(loaded, "_LMFILES_"), ':');
}

// The files that Lmod read, and the places where another could appear that it would take instead: a module in an
// earlier tree, a later version, a new default or alias.
std::string stamp_of(const Environment& loaded, bool without_last) {
    Strings files = files_in(loaded), modules = split(value_of(loaded, "LOADEDMODULES"), ':');
    if (without_last && !files.empty() && !modules.empty()) {
        files.pop_back();
        modules.pop_back();
    }
    for (const std::string& tree : split(value_of(loaded, "MODULEPATH"), ':')) {
        for (const std::string& module : modules) files.push_back(join_path(tree, module.substr(0, module.rfind('/'))));
    }
    std::string stamp;
    for (const std::string& file : files) {
        struct stat status {};
        stat(file.c_str(), &status);
        stamp +=
            fmt::format("{} {} {}.{};", status.st_ino, status.st_size, status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
    }
    return sha256_of_text(stamp);
}

// What a module in our own layout loads before it does anything else.
Strings first_loads(const std::string& modulefile) {
    static const Pattern opening(R"re(\nlocal root = ".*"\n\nconflict\(".*"\)\n\n)re"
                                 R"re((?:if convertToCanonical.*\n    extensions\(.*\nend\n\n)?)re"
                                 R"re(((?:depends_on\("[^"\\\n]+"\)\n)+))re");
    static const Pattern name(R"re("(.+)")re");
    const std::vector<Match> openings = opening.search_all(modulefile);
    Strings modules;
    if (!modulefile.starts_with("help(") || openings.size() != 1) return modules;
    for (const Match& match : name.search_all(openings.front()[1])) modules.push_back(match[1]);
    return modules;
}

// A site's own module may quote a name in any way, and put it together from parts.
bool might_name(const std::string& lua, const std::string& module) {
    const std::string family = parent_path(module);
    return std::ranges::any_of(Strings{module, family, family + "/"}, [&](const std::string& name) {
        return contains(lua, '"' + name + '"') || contains(lua, "'" + name + "'") || contains(lua, '[' + name + ']');
    });
}

// `module load` moves a module that is loaded already to the front of the search paths, and depends_on() does not.
bool might_be_loaded_twice(const Strings& modules, const Environment& loaded) {
    for (const std::string& file : modules.empty() ? Strings() : files_in(loaded)) {
        const std::string text = try_read_file(file).value_or("");
        for (const std::string& module : modules) {
            if (file.ends_with("/" + module + ".lua")) continue;
            if (!file.ends_with(".lua") || might_name(text, module)) return true;
        }
    }
    return false;
}

Environment with_tree(Environment environment, const std::string& tree) {
    environment.insert_or_assign("MODULEPATH", tree + ":" + value_of(environment, "MODULEPATH"));
    return environment;
}

}  // namespace

LoadCache::LoadCache(std::string lmod, std::string folder, Environment clean, std::string_view mark,
                     std::string bytecode)
    : lmod_(std::move(lmod)),
      folder_(std::move(folder)),
      clean_(std::move(clean)),
      bytecode_(std::move(bytecode)),
      key_(lmod_) {
    for (const auto& [name, value] : clean_) {
        if (name != mark) key_.append(1, '\0').append(name).append("=").append(value);
    }
}

std::string LoadCache::entry_of(const Strings& modules) const {
    return join_path(folder_, "load-" + sha256_of_text(key_ + '\0' + join(modules, "\n")));
}

std::string LoadCache::file_of(const std::string& module) const {
    for (const std::string& tree : split(value_of(clean_, "MODULEPATH"), ':')) {
        for (const char* ending : {".lua", ""}) {
            if (std::string file = join_path(tree, module + ending); is_file(file)) return file;
        }
    }
    return "";
}

void LoadCache::keep(const Strings& modules, const Environment& loaded, const std::string& unpublished) const {
    if (files_in(loaded).empty()) return;
    KeptLoad kept{loaded, {}, stamp_of(loaded, !unpublished.empty()), unpublished};
    for (const auto& [name, value] : clean_) {
        if (!loaded.contains(name)) {
            kept.unset.push_back(name);
        } else if (loaded.at(name) == value) {
            kept.set.erase(name);
        }
    }
    // Without the entry, the next package only takes longer.
    catch_error([&] {
        const std::string entry = entry_of(modules), draft = entry + "." + std::to_string(getpid());
        write_file(draft, to_json(encode(kept)));
        rename_path(draft, entry);
    });
}

std::optional<Environment> LoadCache::recall(const Strings& modules) const {
    const std::optional<std::string> text = try_read_file(entry_of(modules));
    if (!text) return std::nullopt;
    auto kept = decode<KeptLoad>(parse_json(*text));
    Environment& loaded = kept.set;
    loaded.insert(clean_.begin(), clean_.end());
    for (const std::string& name : kept.unset) loaded.erase(name);
    if (!kept.unpublished.empty()) {
        const std::string file = files_in(loaded).back();
        if (file_of(modules.back()) != file || try_read_file(file) != kept.unpublished) return std::nullopt;
    }
    return kept.stamp == stamp_of(loaded, !kept.unpublished.empty()) ? std::optional(std::move(loaded)) : std::nullopt;
}

std::optional<Environment> LoadCache::recall_ground(Strings before, const std::string& modulefile) const {
    const std::size_t given = before.size();
    Strings later;  // the very first cannot be loaded already
    for (const std::string& module : first_loads(modulefile)) {
        if (contains(before, module)) continue;
        if (!before.empty()) later.push_back(module);
        before.push_back(module);
    }
    if (before.size() == given) return std::nullopt;
    std::optional<Environment> ground = recall(before);
    return ground && !might_be_loaded_twice(later, *ground) ? ground : std::nullopt;
}

std::optional<Environment> LoadCache::try_load(const Strings& modules, const Environment& ground) const {
    std::optional<Environment> loaded;
    catch_unless_interrupted([&] { loaded = lmod::load(lmod_, modules, ground, bytecode_); });
    return loaded;
}

Environment LoadCache::load(const Strings& modules) const {
    std::optional<Environment> loaded;
    for (auto rest = modules.end(); rest != modules.begin(); --rest) {
        std::optional<Environment> ground = recall({modules.begin(), rest});
        if (ground && rest == modules.end()) return *ground;
        const bool lacks_last = !ground;
        const std::string file = lacks_last ? file_of(rest[-1]) : "";
        if (lacks_last) ground = recall_ground({modules.begin(), rest - 1}, try_read_file(file).value_or(""));
        if (!ground) continue;
        loaded = try_load({lacks_last ? rest - 1 : rest, modules.end()}, *ground);
        // In a hierarchy the modules before it may open another of its name, which starts with other loads.
        if (loaded && lacks_last && !contains(files_in(*loaded), file)) loaded.reset();
        break;
    }
    if (!loaded) loaded = lmod::load(lmod_, modules, clean_, bytecode_);
    keep(modules, *loaded);
    return *loaded;
}

Environment LoadCache::load_on_trial(const std::string& module, const std::string& trial,
                                     const std::string& home) const {
    const std::string text = read_file(join_path(trial, module + ".lua"));
    std::optional<Environment> loaded;
    if (const auto ground = recall_ground({}, text); ground && files_in(*ground).size() < most_modules_under_a_trial)
        loaded = try_load({module}, with_tree(*ground, trial));
    if (!loaded) loaded = lmod::load(lmod_, {module}, with_tree(clean_, trial), bytecode_);
    if (contains(text, "myFileName") || contains(text, "hierarchyA")) return *loaded;  // it goes by where it lies
    if (const auto published = relocated(*loaded, trial, home)) keep({module}, *published, text);
    return *loaded;
}

}  // namespace blocksmith::lmod
