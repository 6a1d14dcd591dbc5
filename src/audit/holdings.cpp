#include "audit/holdings.hpp"

#include "audit/database.hpp"
#include "audit/go_program.hpp"
#include "contents/declared.hpp"
#include "recipe/recipe.hpp"
#include "store/adoption.hpp"
#include "system/files.hpp"
#include "system/lists.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <tuple>

namespace blocksmith::audit {
namespace {

using contents::Evidence;

// Python's METADATA and R's DESCRIPTION both start with lines of "Key: value".
std::string header_in(const std::string& text, const std::string& key) {
    const std::string lines = "\n" + text, start = "\n" + key + ":";
    const std::size_t found = lines.find(start);
    if (found == std::string::npos) return "";
    const std::string_view rest = std::string_view(lines).substr(found + start.size());
    return std::string(trim(rest.substr(0, rest.find('\n'))));
}

Strings easyconfigs_in(const std::string& directory) {
    Strings files;
    for (const std::string& name : list_directory(directory)) {
        if (name.ends_with(".eb")) files.push_back(join_path(directory, name));
    }
    return files;
}

class PackageScanner {
public:
    PackageScanner(const store::Place& place, const recipe::ReadOptions& options) : place_(place), options_(options) {}

    Holdings take() {
        attempt([&] { read_recipe(); });
        attempt([&] { search_files(); });
        merge();
        return std::move(holdings_);
    }

private:
    void attempt(const std::function<void()>& work) {
        if (const auto error = catch_error(work)) {
            const std::string place = error->position.file.empty() ? "" : error->position.text() + ": ";
            holdings_.gaps.push_back(place + error->message);
        }
    }

    void read_recipe() {
        if (const auto record = store::read_record(place_); record && store::knows_recipe(place_, *record))
            return declare(record->recipe.parameters);
        // The copy in reprod/ has what the site's hooks changed, and needs no Python.
        const std::string kept = join_path(place_.install_dir, "easybuild");
        const Strings dumped = easyconfigs_in(join_path(kept, "reprod"));
        if (!dumped.empty() && !catch_error([&] { declare_all(dumped); })) return;
        const Strings given = easyconfigs_in(kept);
        if (given.empty()) throw Error::failure("it has no record and no easyconfig, so only its files were searched");
        declare_all(given);
    }

    void declare_all(const Strings& easyconfigs) {
        for (const std::string& file : easyconfigs) declare(recipe::read_recipe(file, options_).parameters);
    }

    void declare(const Dict& parameters) {
        contents::Declared declared = contents::declared_in(parameters);
        if (!declared.is_only_bundle) declared_.push_back(declared.own);
        // A bundle that only lists commands to run has put something there that we cannot name.
        if (declared.is_only_bundle && declared.components.empty() && declared.extensions.empty() &&
            (path_exists(join_path(place_.install_dir, "bin")) || path_exists(join_path(place_.install_dir, "lib"))))
            declared_.push_back(declared.own);
        append(declared_, std::move(declared.components));
        append(declared_, std::move(declared.extensions));
        append(declared_, std::move(declared.crates));
        if (declared.has_unlisted_crates) holdings_.gaps.emplace_back("its recipe does not list its crates");
    }

    void search_files() {
        for (const std::string& name : list_directory(place_.install_dir)) {
            const std::string path = join_path(place_.install_dir, name);
            attempt([&] {
                if (name == "bin" || name == "sbin") {
                    search_programs(path);
                } else if (name == "lib" || name == "lib64") {
                    // Mostly one is a link to the other.
                    if (!is_symlink(path) || !contains(Strings{"lib", "lib64"}, read_link(path)))
                        search_libraries(path);
                } else if (name != "easybuild" && !name.starts_with('.')) {
                    add_r_package(path);
                }
            });
        }
    }

    void search_programs(const std::string& directory) {
        for (const std::string& name : list_directory(directory)) {
            const std::string path = join_path(directory, name);
            if (is_file(path)) attempt([&] { append(holdings_.packages, modules_in_go_program(path)); });
        }
    }

    void search_libraries(const std::string& directory) {
        for (const std::string& name : list_directory(directory)) {
            const std::string path = join_path(directory, name);
            if (name == "R") {
                const std::string library = join_path(path, "library");
                for (const std::string& package : list_directory(library)) add_r_package(join_path(library, package));
            } else if (name.starts_with("python") || name.starts_with("pypy")) {
                const std::string packages = join_path(path, "site-packages");
                if (access(packages.c_str(), R_OK) != 0 && errno == EACCES)
                    throw Error::from_errno("read " + packages, EACCES);
                for (const std::string& entry : list_directory(packages))
                    attempt([&] { add_python_package(packages, entry); });
            }
        }
    }

    void add_r_package(const std::string& directory) {
        const std::string file = join_path(directory, "DESCRIPTION");
        if (!is_file(file)) return;
        const std::string text = read_file(file), name = header_in(text, "Package");
        if (!name.empty())
            holdings_.packages.push_back({Ecosystem::r, name, header_in(text, "Version"), Evidence::files});
    }

    void add_python_package(const std::string& directory, const std::string& entry) {
        const bool is_wheel = entry.ends_with(".dist-info"), is_egg = entry.ends_with(".egg");
        if (!is_wheel && !is_egg && !entry.ends_with(".egg-info")) return;
        // NAME-VERSION or NAME-VERSION-py3.9 mostly says it all, and a shared filesystem is slow to open files.
        Strings parts = split(entry.substr(0, entry.rfind('.')), '-');
        const bool is_plain = parts.size() == 2 || (parts.size() > 2 && parts[2].starts_with("py"));
        if (!is_plain || !version_key(Ecosystem::python, parts[1])) {
            const std::string path = join_path(directory, entry);
            const char* inside = is_wheel ? "METADATA" : is_egg ? "EGG-INFO/PKG-INFO" : "PKG-INFO";
            const std::string text = read_file(is_directory(path) ? join_path(path, inside) : path);
            parts = {header_in(text, "Name"), header_in(text, "Version")};
            if (parts[0].empty()) throw Error::failure(path + " names no package");
        }
        holdings_.packages.push_back({Ecosystem::python, parts[0], parts[1], Evidence::files});
    }

    void merge() {
        std::vector<Package>& packages = holdings_.packages;
        // A build that could not work out its version says 0.0.0, and then the recipe knows better.
        std::erase_if(packages, [&](const Package& found) {
            return found.version == "0.0.0" && std::ranges::any_of(declared_, [&](const Package& declared) {
                       return name_of(declared) == name_of(found);
                   });
        });
        std::set<PackageName> found;
        for (const Package& package : packages) found.insert(name_of(package));
        for (Package& package : declared_) {
            // An easyblock such as TensorFlow's does not tell by its name what it installs.
            const bool is_found = found.contains(name_of(package)) ||
                                  (package.ecosystem == Ecosystem::none && is_found_as_python(package));
            if (!is_found) packages.push_back(std::move(package));
        }
        std::ranges::sort(packages, {}, [](const Package& each) {
            return std::tie(each.ecosystem, each.name, each.version, each.evidence);
        });
        packages.erase(std::unique(packages.begin(), packages.end()), packages.end());
    }

    bool is_found_as_python(const Package& declared) const {
        const PackageName name = name_of({Ecosystem::python, declared.name});
        return std::ranges::any_of(holdings_.packages, [&](const Package& each) {
            return each.version == declared.version && name_of(each) == name;
        });
    }

    const store::Place& place_;
    const recipe::ReadOptions& options_;
    std::vector<Package> declared_;
    Holdings holdings_;
};

}  // namespace

Holdings holdings_of(const store::Place& place, const recipe::ReadOptions& options) {
    if (place.install_dir.empty()) return {.gaps = {"its modulefile does not say where the software is"}};
    if (access(place.install_dir.c_str(), R_OK | X_OK) != 0) {
        const int cause = errno;
        return {.gaps = {Error::from_errno("read " + place.install_dir, cause).message}};
    }
    return PackageScanner(place, options).take();
}

}  // namespace blocksmith::audit
