#include "tree/file_comparison.hpp"

#include "store/additions.hpp"
#include "store/manifest.hpp"
#include "system/digest.hpp"
#include "system/error.hpp"
#include "system/files.hpp"

#include <blocksmith/json.hpp>

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <map>

namespace blocksmith::tree {
namespace {

struct Content {
    std::string path;
    std::string sha256;
    bool differs = false;
};

void compare_contents(const std::string& install_dir, std::vector<Content>& contents, int threads) {
    tbb::task_arena(std::min(threads, tbb::this_task_arena::max_concurrency())).execute([&] {
        tbb::parallel_for(std::size_t{0}, contents.size(), [&](std::size_t index) {
            Content& content = contents[index];
            content.differs = digest_of_file(join_path(install_dir, content.path)) != content.sha256;
        });
    });
}

}  // namespace

FileComparison compare_files(const store::Place& place, int threads) {
    std::map<std::string, std::string> expected = store::read_manifest(place);
    FileComparison result{.checked = expected.size()};
    std::vector<Content> contents;
    store::describe_files(place.install_dir, [&](const Value& entry) {
        const std::string& path = entry["path"].as_text();
        const auto found = expected.extract(path);
        if (found.empty()) {
            if (!store::is_cache(path)) result.added.push_back(path);
            return;
        }
        const Value noted = parse_json(found.mapped());
        if (entry["type"] == "file" && noted["type"] == "file") result.present.push_back(path);
        const auto differs = [&](const Entry& field) { return noted[field.key] != field.value; };
        if (std::any_of(entry.as_dict().begin(), entry.as_dict().end(), differs)) {
            result.changed.push_back(path);
        } else if (entry["type"] == "file" && threads > 0) {
            contents.push_back({path, noted["sha256"].text_or()});
        }
    });
    if (threads > 0) compare_contents(place.install_dir, contents, threads);
    for (const Content& content : contents) {
        if (content.differs) result.changed.push_back(content.path);
    }
    std::sort(result.changed.begin(), result.changed.end());
    for (const auto& [path, line] : expected) result.missing.push_back(path);
    return result;
}

}  // namespace blocksmith::tree
