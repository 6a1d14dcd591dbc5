#include "engine/executors/recording_executor.hpp"

#include "engine/actions/fetching.hpp"
#include "engine/actions/queries.hpp"
#include "sources/extract.hpp"
#include "system/files.hpp"

namespace blocksmith::engine {

// The main process needs a name in case a plugin crashes, but not every step of thousands of recipes.
void RecordingExecutor::begin_step(const Value& step) {
    if (announced_ == step["easyblock"]) return;
    announced_ = step["easyblock"];
    notify_(event::At{"planning with the easyblock " + announced_.as_text() + " (" + step["plugin"].as_text() + ")"});
}

Outcome RecordingExecutor::perform(const Value& action, const Environment& /*environment*/) {
    Outcome outcome;
    if (action["kind"] == "fetch") {
        const sources::Source source = source_of(action);
        if (!locator_) locator_.emplace(places_of(job_));
        const std::optional<std::string> path = locator_->find(source);
        outcome.value = Dict{{"path", path ? *path : sources::download_path(source, locator_->places())}};
    } else if (action["kind"] == "extract") {
        const std::string name = base_name(action["path"].as_text());
        const bool has_own_folder = sources::is_archive_name(name) && action["strip_components"].is_none();
        outcome.value = join_path(action["to"].as_text(), has_own_folder ? "<unpacked " + name + ">" : "");
    }
    return outcome;
}

bool RecordingExecutor::is_settled(const std::string& path) const {
    for (const std::string& folder : {layout_.build_dir, layout_.work_dir, layout_.place.install_dir}) {
        if (is_within(path, folder) || (is_within(folder, path) && !is_directory(path))) return false;
    }
    if (contains(path, "<")) return false;
    // A dependency that is not installed yet may bring any file.
    const std::string& tree = layout_.place.software_path;
    if (!is_within(path, tree)) return true;
    const Strings parts = split(path.substr(tree.size()), '/');
    return parts.size() > 2 && is_directory(join({tree, parts[1], parts[2]}, "/"));
}

std::optional<Value> RecordingExecutor::look(const Value& query, const Environment& environment) {
    if (!query["path"].is_text() || !is_settled(query["path"].as_text())) return std::nullopt;
    return look_at_system(query, environment);
}

}  // namespace blocksmith::engine
