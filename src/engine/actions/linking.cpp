#include "engine/actions/file_actions.hpp"

#include "store/manifest.hpp"
#include "system/files.hpp"
#include "system/linked_libraries.hpp"
#include "system/wording.hpp"

#include <algorithm>
#include <tuple>

namespace blocksmith::engine {
namespace {

constexpr std::size_t shown_files = 5;

/// `wanted` is a path, a file name or a bare name such as "z". A version may follow each.
bool links(const Linking& linking, const std::string& wanted) {
    const std::string start = wanted.starts_with("lib") ? wanted : "lib" + wanted + ".so";
    return std::ranges::any_of(linking.libraries, [&](const LinkedLibrary& library) {
        if (!wanted.starts_with('/')) return base_name(library.name).starts_with(start);
        return !library.path.empty() &&
               (library.path.starts_with(wanted) || real_path(library.path).starts_with(real_path(wanted)));
    });
}

bool is_in_any(const std::string& real, const Strings& directories) {
    return std::ranges::any_of(directories, [&](const std::string& directory) { return is_within(real, directory); });
}

Strings real_paths(Strings paths) {
    for (std::string& path : paths) path = real_path(path);
    return paths;
}

/// "libz" for libz.so.1.2 and libz.a; empty for other files.
std::string library_stem(const std::string& file) {
    if (file.ends_with(".a")) return file.substr(0, file.size() - 2);
    const std::size_t suffix = (file + ".").find(".so.");
    return suffix == std::string::npos ? "" : file.substr(0, suffix);
}

Environment without_library_path(Environment environment) {
    environment.erase("LD_LIBRARY_PATH");
    return environment;
}

class LinkingCheck {
public:
    LinkingCheck(const action::ExpectLibraries& demands, const std::string& install_dir, const Environment& environment)
        : demands_(demands),
          install_dir_(install_dir),
          root_(real_path(install_dir)),
          temporary_(real_paths(demands._temporary)),
          library_path_(demands.strict ? Strings() : split(value_of(environment, "LD_LIBRARY_PATH"), ':')),
          loader_(environment),
          strict_loader_(without_library_path(environment)),
          provided_(real_paths(demands._overrides)) {
        provided_.push_back(root_);
        for (const auto& [name, root] : environment) {
            // The root of a module that only wraps the system's software would excuse all of the system.
            if (name.starts_with("EBROOT") && root.starts_with('/') && root != "/" && root != "/usr")
                provided_.push_back(real_path(root));
        }
        for (const auto& [name, root] : demands._dependencies) note_libraries_of(name, root);
    }

    Findings run(bool whole_install) {
        std::map<std::string, Role> files;
        if (is_directory(root_)) {
            store::describe_files(root_, [&](const store::ManifestEntry& entry) {
                own_names_.insert(base_name(entry.path));
                if (whole_install && entry.type == store::FileType::file) files[entry.path] = Role::inner;
            });
        }
        add_public_files(files);
        for (const std::string& file : demands_._expected) expected_.insert(real_path(join_path(root_, file)));
        for (const auto& [file, role] : files) check(file, role);

        Findings findings;
        for (const auto& [kind, faults] : faults_) {
            Strings lines;
            for (const auto& [what, where] : faults) lines.push_back(first_few(where, shown_files) + ": " + what);
            findings.push_back({kind.first, kind.second, join(abridged(lines, 20), "\n"), {}});
        }
        return findings;
    }

private:
    /// Directly in one of the demands' directories, linked to from there, or elsewhere.
    enum class Role { inner, linked, direct };

    struct Provider {
        std::string name;
        Strings files;  ///< real paths: a wrapper's lead to the system's
    };

    void fail(const std::string& file, const char* id, const std::string& what) {
        faults_[{Severity::error, id}][what].push_back(file);
    }

    void note_libraries_of(const std::string& dependency, const std::string& root) {
        if (!root.starts_with('/') || root == "/" || root == "/usr") return;
        for (const std::string& file : glob_paths(root, "lib*/lib*")) {
            const std::string stem = library_stem(base_name(file)), directory = base_name(parent_path(file));
            if (stem.empty() || (directory != "lib" && directory != "lib64")) continue;
            providers_[stem].name = dependency;
            providers_[stem].files.push_back(real_path(file));
        }
    }

    /// Each file once, although lib64 is a link to lib. Links that lead out of the install are not followed.
    void add_public_files(std::map<std::string, Role>& files) {
        std::set<std::string> directories;
        for (const std::string& name : demands_.folders) directories.insert(real_path(join_path(root_, name)));
        for (const std::string& directory : directories) {
            for (const std::string& name : is_within(directory, root_) ? list_directory(directory) : Strings()) {
                const std::string path = join_path(directory, name), real = real_path(path);
                if (real != root_ && is_within(real, root_)) {
                    Role& role = files[real.substr(root_.size() + 1)];
                    role = std::max(role, real == path ? Role::direct : Role::linked);
                } else if (is_in_any(real, temporary_)) {
                    fail(path.substr(root_.size() + 1), "needs-build-directory",
                         "it is a link into the build directory");
                }
            }
        }
    }

    void check(const std::string& file, Role role) {
        const bool is_strict = demands_.strict && role == Role::direct;
        const std::optional<Linking> linking =
            (is_strict ? strict_loader_ : loader_).linking_of(join_path(install_dir_, file));
        if (!linking) return;
        const ElfFile& elf = linking->elf;
        const bool is_program = !elf.interpreter.empty() && library_stem(base_name(file)).empty();
        // Wheels and vendors' archives hold plugins for libraries that a node need not have.
        const bool is_built_here = demands_.found && (role != Role::inner || has_wrappers_rpath(elf));
        const bool must_load = is_built_here || (is_program && expected_.contains(join_path(root_, file)));
        const bool may_be_plugin =
            !demands_.found || role == Role::inner || (!is_program && (role == Role::linked || !elf.has_rpath));

        for (const std::string& name : linking->missing()) {
            if (contains(demands_.ignored, name) || (may_be_plugin && has_library(own_names_, name))) continue;
            const std::string what = name + " is not found" + (is_strict ? " without LD_LIBRARY_PATH" : "");
            if (must_load) fail(file, "missing-library", what);
            if (!must_load) faults_[{Severity::warning, "prebuilt-lacks-library"}][what].push_back(file);
        }
        for (const LinkedLibrary& library : linking->libraries) {
            if (!library.path.empty()) check_origin(file, library, is_built_here && contains(elf.needed, library.name));
        }
        if (!linking->problem.empty())
            faults_[{Severity::warning, "libraries-not-checked"}][linking->problem].push_back(file);
        if (role == Role::direct) check_demands(file, *linking);
    }

    bool has_wrappers_rpath(const ElfFile& elf) const { return contains(elf.search_path, install_dir_ + "/lib"); }

    void check_origin(const std::string& file, const LinkedLibrary& library, bool was_linked_here) {
        const std::string real = real_path(library.path);
        if (is_in_any(real, temporary_)) {
            const auto has_it = [&](const std::string& path) { return is_file(join_path(path, library.name)); };
            if (std::ranges::none_of(library_path_, has_it))
                fail(file, "needs-build-directory", library.name + " is found only in the build directory");
            return;
        }
        const auto provider = providers_.find(library_stem(library.name));
        if (!was_linked_here || provider == providers_.end() || contains(demands_.ignored, library.name)) return;
        if (contains(provider->second.files, real) || is_in_any(real, provided_)) return;
        fail(file, "dependency-not-linked",
             library.path + " is linked in place of the library of the dependency " + provider->second.name);
    }

    void check_demands(const std::string& file, const Linking& linking) {
        if (demands_.rpath && !linking.elf.has_rpath) {
            fail(file, "missing-rpath",
                 std::string(linking.elf.has_runpath ? "there is a RUNPATH but no RPATH" : "there is no RPATH") +
                     " (check_readelf_rpath = false accepts that)");
        }
        if (!linking.problem.empty()) return;
        for (const std::string& name : demands_.banned) {
            if (links(linking, name)) fail(file, "banned-library", "the banned library " + name + " is linked");
        }
        for (const std::string& name : demands_.required_) {
            if (!links(linking, name))
                fail(file, "required-library", "the required library " + name + " is not linked");
        }
    }

    const action::ExpectLibraries& demands_;
    const std::string& install_dir_;
    std::string root_;
    Strings temporary_;
    Strings library_path_;
    Loader loader_;
    Loader strict_loader_;
    Strings provided_;                           ///< directories of the install, of modules and of the site's overrides
    std::map<std::string, Provider> providers_;  ///< by the library's stem
    std::set<std::string> own_names_;
    std::set<std::string> expected_;
    /// The files that have each fault, by its severity and id, and then by its wording.
    std::map<std::pair<Severity, std::string>, std::map<std::string, Strings>> faults_;
};

}  // namespace

Findings check_linking(const action::ExpectLibraries& demands, const std::string& install_dir,
                       const Environment& environment, bool whole_install) {
    return LinkingCheck(demands, install_dir, environment).run(whole_install);
}

}  // namespace blocksmith::engine
