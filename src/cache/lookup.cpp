#include "cache/lookup.hpp"

#include "cache/relocation.hpp"
#include "cache/signature.hpp"
#include "sources/extract.hpp"
#include "store/manifest.hpp"
#include "store/permissions.hpp"
#include "system/digest.hpp"
#include "system/lists.hpp"
#include "system/pattern.hpp"
#include "system/signals.hpp"
#include "system/wording.hpp"

#include <algorithm>

namespace blocksmith::cache {
namespace {

constexpr std::size_t most_compared = 64;

Strings lacking_in(const Strings& held, Strings needed) {
    std::erase_if(needed, [&](const std::string& each) { return contains(held, each); });
    return needed;
}

/// Empty if it serves.
Strings obstacles_to(const Entry& entry, const Wanted& wanted) {
    Strings obstacles = differences(entry.facts, wanted.facts);
    if (obstacles.empty() && (entry.key != wanted.key || entry.folder != wanted.folder))
        obstacles.emplace_back("it has another key");
    if (entry.tree != wanted.tree && (!entry.tied.empty() || !is_plain(wanted.tree))) {
        const bool is_elsewhere = entry.tree.software_path != wanted.tree.software_path;
        obstacles.push_back("it was built for " + (is_elsewhere ? entry.tree.software_path : entry.tree.modules_path) +
                            ", and " + (entry.tied.empty() ? "this path has special characters" : entry.tied));
    }
    if (entry.key != wanted.key) return obstacles;
    if (const Strings lacking = lacking_in(wanted.features.value_or(entry.features), entry.features); !lacking.empty())
        obstacles.push_back("its code may use " + first_few(lacking, 3) + ", which this processor lacks");
    if (const Strings given = lacking_in(wanted.options, entry.options); !given.empty())
        obstacles.push_back("it was built with " + join(given, " "));
    return obstacles;
}

class Search {
public:
    Search(const Wanted& wanted, Strings trusted) : wanted_(wanted), trusted_(std::move(trusted)) {}

    /// False if the cache itself has failed.
    bool try_exact(const Location& location) {
        for (const auto& tree : {std::optional(wanted_.tree), std::optional<Tree>()}) {
            const std::string file = entry_file(wanted_.folder, wanted_.key, tree);
            std::optional<std::string> text;
            auto failure = catch_unless_interrupted([&] { text = location.read(file); });
            const bool is_reached = !failure;
            if (text) failure = catch_error([&] { consider(location, *text, true); });
            if (failure) result.refusals.push_back(location.name_of(file) + " is not used: " + failure->message);
            if (!is_reached) return false;
        }
        return true;
    }

    // Nothing depends on these, so one that cannot be trusted is only passed over.
    void try_others(const Location& location) {
        static const Pattern entry_name(R"(\A[0-9a-f]{32}-\w+\.entry\z)");
        Strings names;
        catch_unless_interrupted([&] { names = split(location.read(index_file(wanted_.folder)).value_or(""), '\n'); });
        std::erase_if(names, [](const std::string& name) { return !entry_name.found_in(name); });
        names.resize(std::min(names.size(), most_compared));
        for (const std::string& name : names) {
            catch_unless_interrupted(
                [&] { consider(location, location.read(join_path(wanted_.folder, name)).value_or(""), false); });
        }
    }

    Lookup result;

private:
    void consider(const Location& location, const std::string& text, bool may_serve) {
        const Signed checked = check_signature(text, trusted_);
        Entry entry = parse_entry(checked.text);
        Strings obstacles = obstacles_to(entry, wanted_);
        if (obstacles.empty()) {
            if (may_serve) result.hits.push_back({std::move(entry), checked.signer, location});
        } else if (result.near_miss.empty() || obstacles.size() < result.near_miss.size()) {
            result.near_miss = std::move(obstacles);
        }
    }

    const Wanted& wanted_;
    Strings trusted_;
};

}  // namespace

Lookup look_up(const Wanted& wanted, const Settings& settings, const Environment& environment, bool explains) {
    Search search(wanted, read_trusted_keys(settings[setting::cache_trusted_keys]));
    std::vector<Location> reached;
    for (const Location& location : locations_of(settings, environment)) {
        if (search.try_exact(location)) reached.push_back(location);
    }
    if (!search.result.hits.empty()) search.result.near_miss.clear();
    if (!search.result.hits.empty() || !explains) return search.result;
    for (const Location& location : reached) search.try_others(location);
    return search.result;
}

void fetch_archive(const Found& found, const std::string& file) {
    const Entry& entry = found.entry;
    if (!found.location.copy(entry.archive(), file, static_cast<std::uint64_t>(entry.size)))
        throw Error::failure("it is missing");
    if (digest_of_file(file) != entry.sha256) throw Error::failure("it is damaged: its digest is not the signed one");
}

void unpack_archive(const Entry& entry, const std::string& file, const store::Place& place) {
    sources::extract(file, place.install_dir);
    rewrite_prefix(entry, place.install_dir);
    const mode_t closed = store::current_umask() & 0077;
    for (const auto& [name, noted] : store::read_manifest(place)) {
        if (noted.type == store::FileType::link) continue;
        const std::string path = join_path(place.install_dir, name);
        const mode_t now = store::own_status_of(path).st_mode;
        if (S_ISLNK(now)) throw Error::failure(name + " does not match its manifest");
        // Whether directories pass their group on is this tree's matter.
        const mode_t own = S_ISDIR(now) ? S_ISGID : 0, mode = (noted.mode & ~closed & ~own) | (now & own);
        if (mode != (now & 07777)) store::set_mode(path, mode);
    }
}

}  // namespace blocksmith::cache
