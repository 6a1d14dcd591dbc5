#include "sources/origin.hpp"

#include "sources/git.hpp"
#include "system/digest.hpp"
#include "system/error.hpp"
#include "system/files.hpp"
#include "system/lists.hpp"
#include "system/secrets.hpp"

#include <blocksmith/json.hpp>

namespace blocksmith::sources {
namespace {

struct Note {
    std::string sha256;
    Origin origin;
};

std::string short_digest(std::string_view text) {
    return sha256_of_text(text).substr(0, 16);
}

std::string in_origins(const std::string& path, const std::string& name) {
    return join_path(join_path(parent_path(path), ".origins"), name);
}

std::optional<Note> note_on(const std::string& path) {
    const Strings words = split_words(try_read_file(in_origins(path, base_name(path))).value_or(""));
    if (words.size() < 2) return std::nullopt;
    return Note{words[0], {words[1], words.size() > 2 ? words[2] : ""}};
}

std::string revision_of(const Source& source) {
    if (!source.git_config.truthy()) return "";
    const GitSource git = parse_git_config(source.git_config);
    return short_digest(to_json(List{git.revision, git.folder, git.recursive, git.submodules, git.keep_git_dir}));
}

}  // namespace

std::vector<Origin> origins_of(const Source& source, const Places& places) {
    std::vector<Origin> origins;
    // A new password leads to the same file.
    for (const std::string& url : download_urls(source, {.software = places.software}))
        origins.push_back({short_digest(Redactor().redact(url)), revision_of(source)});
    return origins;
}

void note_origin(const std::string& path, const Origin& origin, const std::string& sha256) {
    const std::string file = in_origins(path, base_name(path));
    make_directories(parent_path(file));
    write_file_atomically(file, join_words({sha256, origin.url, origin.revision}) + "\n");
}

std::optional<Origin> noted_origin(const std::string& path) {
    const std::optional<Note> note = note_on(path);
    return note && note->sha256 == digest_of_file(path) ? std::optional(note->origin) : std::nullopt;
}

bool may_be_other(const std::string& path, const std::vector<Origin>& origins) {
    const std::optional<Note> note = note_on(path);
    return note && !contains(origins, note->origin);
}

std::string path_beside(const std::string& path, const Origin& origin) {
    return in_origins(path, join_path(origin.url + origin.revision, base_name(path)));
}

}  // namespace blocksmith::sources
