#include "audit/database.hpp"

#include "document/text_file.hpp"
#include "document/yaml.hpp"
#include "sources/archive_reader.hpp"
#include "system/utf8.hpp"

#include <blocksmith/json.hpp>

#include <tbb/parallel_for_each.h>

#include <algorithm>

namespace blocksmith::audit {
namespace {

constexpr std::size_t batch_bytes = std::size_t{32} << 20;
constexpr std::size_t longest_summary = 100;

bool is_document(std::string_view name) {
    return name.ends_with(".json") || name.ends_with(".yaml") || name.ends_with(".yml");
}

// Such as a.json.gz, or the all.zip.1 that wget makes of a second download.
bool hides_advisories(std::string_view name) {
    const std::size_t dot = name.rfind('.');
    if (dot == std::string_view::npos) return false;
    const std::string_view stem = name.substr(0, dot);
    const bool is_numbered = name.find_first_not_of("0123456789", dot + 1) == std::string_view::npos;
    return (is_document(stem) || stem.ends_with(".zip")) &&
           (is_numbered || sources::packing_of(name) == sources::Packing::compressed_file);
}

// It goes to a terminal, so it keeps no control character.
std::string one_line(std::string text) {
    std::ranges::replace_if(
        text, [](unsigned char c) { return c < ' ' || c == 0x7f; }, ' ');
    text = join(split_words(text), " ");
    if (text.size() > longest_summary)
        text = text.substr(0, std::min(text.rfind(' ', longest_summary), longest_summary)) + " ...";
    return as_utf8(text);
}

/// A file of the copy, and what is kept of it.
struct AdvisoryFile {
    std::string path;
    std::optional<std::string> text;  ///< of an archive's member
    std::string error, id, modified;
    std::set<Ecosystem> ecosystems;
    bool lacks_ecosystem = false;
    std::map<PackageName, Notice> notices;
};

// A package URL may have a Go module's path in lower case.
PackageName as_installed(const PackageName& name, const std::set<PackageName>& wanted) {
    if (name.first != Ecosystem::go || wanted.contains(name)) return name;
    const auto found = std::find_if(
        wanted.lower_bound({Ecosystem::go, ""}), wanted.end(),
        [&](const PackageName& each) { return each.first == Ecosystem::go && to_lower(each.second) == name.second; });
    return found == wanted.end() ? name : *found;
}

void digest(AdvisoryFile& file, const std::set<PackageName>& wanted) {
    const std::string text =
        file.text ? decode_text(*std::exchange(file.text, std::nullopt), file.path) : read_text_file(file.path);
    const Value value = file.path.ends_with(".json") ? parse_json(text) : to_value(parse_yaml(text, file.path).root);
    if (value.is_none()) throw Error::input("it is empty");
    if (!value.is_dict() || !(value.as_dict().contains("id") || value.as_dict().contains("affected"))) return;
    auto advisory = decode<Advisory>(value);
    file.id = one_line(advisory.id);
    file.modified = advisory.modified;
    if (!advisory.withdrawn.empty()) return;
    for (Advisory::Affected& affected : advisory.affected) {
        const bool has_name = !affected.package.name.empty();
        complete_from_purl(affected);
        PackageName name = name_of({ecosystem_named(affected.package.ecosystem), affected.package.name});
        if (!has_name) name = as_installed(name, wanted);
        file.lacks_ecosystem = file.lacks_ecosystem || affected.package.ecosystem.empty();
        if (name.first == Ecosystem::none) continue;
        if (name.second.empty()) throw Error::input("an affected package has no name");
        file.ecosystems.insert(name.first);
        if (!wanted.contains(name)) continue;
        Notice& notice = file.notices[name];
        if (notice.id.empty()) {
            notice = {file.id, {}, one_line(advisory.summary.empty() ? advisory.details : advisory.summary)};
            for (const std::string& alias : advisory.aliases) notice.aliases.push_back(one_line(alias));
        }
        notice.versions.emplace_back(affected);
    }
}

class DatabaseReader {
public:
    explicit DatabaseReader(const std::set<PackageName>& wanted) : wanted_(wanted) {}

    void read(const std::string& path) {
        if (!path_exists(path)) throw Error::input("there are no advisories at " + path + ": it does not exist");
        const std::size_t before = advisories_ + database_.unreadable.size();
        add(path);
        digest_batch();
        if (advisories_ + database_.unreadable.size() == before)
            throw Error::input("there are no advisories in " + path)
                .with_suggestion("give OSV's files in JSON or YAML: a directory of them, or a zip file");
    }

    Database take() {
        for (auto& [id, file] : by_id_) {
            if (file.lacks_ecosystem) database_.of_no_ecosystem.push_back(id);
            for (const Ecosystem ecosystem : file.ecosystems) {
                Coverage& coverage = database_.coverage[ecosystem];
                ++coverage.advisories;
                coverage.newest = std::max(coverage.newest, one_line(file.modified.substr(0, 10)));
            }
            for (auto& [name, notice] : file.notices) database_.notices[name].push_back(std::move(notice));
        }
        return std::move(database_);
    }

private:
    void add(const std::string& path) {
        const auto error = catch_error([&] {
            if (is_directory(path)) {
                if (!directories_.insert(real_path(path)).second) return;  // links may lead in circles
                for (const std::string& name : list_directory(path)) {
                    if (!name.starts_with('.')) add(join_path(path, name));
                }
                directories_.erase(real_path(path));
            } else if (is_document(path)) {
                batch_.push_back({path});
            } else if (const auto packing = sources::packing_of(path);
                       packing == sources::Packing::tar || packing == sources::Packing::other_archive) {
                add_archive(path);
            } else if (hides_advisories(path)) {
                throw Error::input("unpack or rename it, so that its name ends in .json, .yaml or .zip");
            } else if (is_symlink(path) && !is_file(path)) {
                throw Error::input("it is a dangling link");
            }
        });
        if (error) database_.unreadable.push_back(path + ": " + error->message);
    }

    void add_archive(const std::string& path) {
        sources::ArchiveReader archive(path, path);
        while (const std::optional<sources::Member> member = archive.next()) {
            if (member->kind != sources::Member::Kind::file) continue;
            if (contains(replace_all("/" + member->path, "/./", "/"), "/.")) continue;
            if (sources::packing_of(member->path) != sources::Packing::none)
                database_.other_files.push_back(join({path, member->path}, "/"));
            if (!is_document(member->path)) continue;
            std::string text;
            archive.read([&](std::string_view bytes, std::uint64_t) {
                if (text.append(bytes).size() > max_text_file_bytes)
                    throw Error::input(member->path + " is too large for an advisory");
            });
            bytes_ += text.size();
            batch_.push_back({join({path, member->path}, "/"), std::move(text)});
            if (bytes_ > batch_bytes) digest_batch();
        }
    }

    void digest_batch() {
        tbb::parallel_for_each(batch_, [&](AdvisoryFile& file) {
            if (const auto error = catch_error([&] { digest(file, wanted_); }))
                file.error =
                    Position{file.path, error->position.line, error->position.column}.text() + ": " + error->message;
        });
        for (AdvisoryFile& file : batch_) {
            if (!file.error.empty()) {
                database_.unreadable.push_back(file.error);
            } else if (file.id.empty()) {
                database_.other_files.push_back(file.path);
            } else {
                ++advisories_;
                AdvisoryFile& kept = by_id_[file.id];
                if (kept.id.empty() || kept.modified < file.modified) kept = std::move(file);
            }
        }
        batch_.clear();
        bytes_ = 0;
    }

    const std::set<PackageName>& wanted_;
    std::set<std::string> directories_;
    std::vector<AdvisoryFile> batch_;
    std::size_t bytes_ = 0, advisories_ = 0;
    std::map<std::string, AdvisoryFile> by_id_;
    Database database_;
};

}  // namespace

Database read_database(const Strings& paths, const std::set<PackageName>& wanted) {
    DatabaseReader reader(wanted);
    for (const std::string& path : paths) reader.read(path);
    return reader.take();
}

}  // namespace blocksmith::audit
