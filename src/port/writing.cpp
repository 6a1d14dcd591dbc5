#include "port/porting.hpp"
#include "system/digest.hpp"
#include "system/errors.hpp"
#include "system/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <map>

namespace blocksmith::port {
namespace {

std::string beside(const std::string& file, const std::string& name) {
    return join_path(parent_path(file), name);
}

/// With its mode, which a script needs.
void copy_atomically(const std::string& origin, const std::string& copy) {
    make_directories(parent_path(copy));
    const TemporaryDirectory drafts(parent_path(copy));
    const std::string draft = drafts / "draft";
    struct stat status {};
    if (stat(origin.c_str(), &status) != 0) throw Error::from_errno("read " + origin, errno);
    const Descriptor file = open_file(draft, O_WRONLY | O_CREAT | O_EXCL, status.st_mode & ACCESSPERMS);
    read_chunks(origin, [&](std::string_view chunk) { write_all(file.get(), chunk, copy); });
    if (fsync(file.get()) != 0 && errno != EINVAL) throw Error::from_errno("write " + copy, errno);
    rename_path(draft, copy);
}

}  // namespace

void place_in(const std::string& directory, Port& port) {
    for (Ported& ported : port.recipes) {
        const std::string first = to_lower(ported.name.substr(0, 1));
        const std::string letter = join_path(directory, first >= "a" && first <= "z" ? first : "0");
        const std::string own = join_path(directory, ported.name);
        const std::string place = is_directory(letter) ? join_path(letter, ported.name)
                                  : is_directory(own)  ? own
                                                       : directory;
        ported.file = join_path(place, ported.file);
    }
}

void check_places(const Port& port, bool overwrite) {
    Errors errors;
    std::map<std::string, std::pair<std::string, std::string>> planned;  // the digest and origin of each path
    const auto claim = [&](const std::string& path, const std::string& digest, const std::string& origin) {
        const auto& [first_digest, first_origin] = planned.try_emplace(path, digest, origin).first->second;
        if (first_digest != digest) {
            errors.add(Error::input(first_origin + " and " + origin + " would both become " + path)
                           .with_suggestion("port only one of them"));
        } else if (path_exists(path) && digest_of_file(path) != digest) {
            if (real_path(path) == real_path(origin)) {
                errors.add(Error::input(path + " is the original").with_suggestion("give --output another directory"));
            } else if (!overwrite) {
                errors.add(
                    Error::input(path + " exists, with other content").with_suggestion("--overwrite replaces it"));
            }
        }
    };
    for (const Ported& ported : port.recipes) {
        claim(ported.file, sha256_of_text(ported.text), ported.original);
        for (const std::string& name : ported.companions) {
            const std::string origin = beside(ported.original, name);
            claim(beside(ported.file, name), digest_of_file(origin), origin);
        }
    }
    errors.throw_if_any();
}

void write_files(const Port& port) {
    for (const Ported& ported : port.recipes) {
        // The recipe comes last, so that it is never there without its patches.
        for (const std::string& name : ported.companions) {
            const std::string origin = beside(ported.original, name), copy = beside(ported.file, name);
            if (!is_file(copy) || digest_of_file(copy) != digest_of_file(origin)) copy_atomically(origin, copy);
        }
        if (try_read_file(ported.file) != ported.text) write_file_atomically(ported.file, ported.text);
    }
}

}  // namespace blocksmith::port
