#include "store/record.hpp"

#include "store/manifest.hpp"
#include "system/files.hpp"
#include "system/linked_libraries.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <set>

namespace blocksmith::store {
namespace {

std::string interpreter_of_script(const std::string& path) {
    const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    std::array<char, 512> start{};
    if (!file || read(file.get(), start.data(), start.size() - 1) < 2 || start[0] != '#' || start[1] != '!') return {};
    const std::string text(&start[2]);
    const Strings words = split_words(text.substr(0, text.find('\n')));
    return words.empty() ? "" : words.front();
}

// The RPATH alone says nothing: it has the folders of all build dependencies, needed or not.
std::set<std::string> needed_paths(const std::string& install_dir) {
    const Loader loader(Environment{{"PATH", "/usr/bin:/bin"}});
    std::set<std::string> paths;
    describe_files(install_dir, [&](const ManifestEntry& entry) {
        const std::string path = join_path(install_dir, entry.path);
        if (entry.type == FileType::link)
            paths.insert(entry.target.starts_with('/') ? entry.target : parent_path(path) + "/" + entry.target);
        if (entry.type != FileType::file) return;
        const bool runs = (entry.mode & 0111) != 0;
        if (!runs && !contains(base_name(path), ".so")) return;
        const std::optional<ElfFile> elf = read_elf(path);
        paths.insert(elf ? elf->interpreter : runs ? interpreter_of_script(path) : "");
        if (!elf || (!elf->has_rpath && !elf->has_runpath)) return;
        const Linking linking = loader.linking_of(path).value_or(Linking());
        for (const LinkedLibrary& library : linking.libraries) paths.insert(library.path);
    });
    return paths;
}

}  // namespace

Strings linked_installs(const Place& place) {
    const Strings tops{place.software_path, real_path(place.software_path)};
    std::set<std::string> installs;
    for (const std::string& needed : needed_paths(place.install_dir)) {
        if (!needed.starts_with('/')) continue;
        for (const std::string& path : {absolute_path(needed), real_path(needed)}) {
            for (const std::string& top : tops) {
                const Strings names = is_within(path, top) ? split(path.substr(top.size()), '/') : Strings();
                if (names.size() > 2) installs.insert(join_path(names[1], names[2]));
            }
        }
    }
    std::erase_if(installs, [&](const std::string& install) {
        return real_path(join_path(place.software_path, install)) == real_path(place.install_dir);
    });
    return {installs.begin(), installs.end()};
}

}  // namespace blocksmith::store
