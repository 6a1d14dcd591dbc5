#include "tree/file_comparison.hpp"

#include "store/additions.hpp"
#include "store/manifest.hpp"
#include "system/digest.hpp"
#include "system/error.hpp"
#include "system/files.hpp"

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <mutex>

namespace blocksmith::tree {

FileComparison compare_files(const store::Place& place, int threads) {
    store::Manifest expected = store::read_manifest(place);
    FileComparison result{.checked = expected.size()};
    std::vector<std::pair<std::string, std::string>> digests;
    store::describe_files(place.install_dir, [&](const store::ManifestEntry& entry) {
        const std::string& path = entry.path;
        const auto found = expected.extract(path);
        if (found.empty()) {
            if (!store::is_cache(path)) result.added.push_back(path);
            return;
        }
        const store::ManifestEntry& noted = found.mapped();
        const bool is_file = entry.type == store::FileType::file && noted.type == entry.type;
        if (is_file) result.present.push_back(path);
        if (!entry.looks_like(noted) || entry.mode != noted.mode) {
            result.changed.push_back(path);
        } else if (is_file && threads > 0) {
            digests.emplace_back(path, noted.sha256);
        }
    });
    std::mutex mutex;
    const auto compare_content = [&](std::size_t index) {
        const auto& [path, sha256] = digests[index];
        if (digest_of_file(join_path(place.install_dir, path)) == sha256) return;
        const std::lock_guard lock(mutex);
        result.changed.push_back(path);
    };
    if (threads > 0) {
        tbb::task_arena(std::min(threads, tbb::this_task_arena::max_concurrency())).execute([&] {
            tbb::parallel_for(std::size_t{0}, digests.size(), compare_content);
        });
    }
    std::ranges::sort(result.changed);
    for (const auto& [path, entry] : expected) result.missing.push_back(path);
    return result;
}

}  // namespace blocksmith::tree
