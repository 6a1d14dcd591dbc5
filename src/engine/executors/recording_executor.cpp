#include "engine/executors/recording_executor.hpp"

#include "engine/actions/fetching.hpp"
#include "sources/extract.hpp"
#include "system/files.hpp"

namespace blocksmith::engine {

// The main process needs a name in case a plugin crashes, but not every step of thousands of recipes.
void RecordingExecutor::begin_step(const StepStart& step) {
    if (announced_ == step.easyblock) return;
    announced_ = step.easyblock;
    notify_(event::At{"planning with the easyblock " + announced_ + " (" + step.plugin + ")"});
}

Outcome RecordingExecutor::perform(const Action& action, const Environment& /*environment*/) {
    Outcome outcome;
    if (const auto* fetch = action.as<action::Fetch>()) {
        const sources::Source source = source_of(*fetch);
        if (!locator_) locator_.emplace(places_of(job_), listings_);
        const std::optional<std::string> path = locator_->find(source);
        outcome.file.path = path ? *path : sources::download_path(source, locator_->places());
    } else if (const auto* extract = action.as<action::Extract>()) {
        const std::string name = base_name(extract->path);
        const bool has_own_folder = sources::is_archive_name(name) && !extract->strip_components;
        outcome.folder = join_path(extract->to, has_own_folder ? "<unpacked " + name + ">" : "");
    }
    return outcome;
}

bool RecordingExecutor::is_settled(const std::string& path) {
    for (const std::string_view folder :
         std::initializer_list<std::string_view>{layout_.build_dir, layout_.work_dir, layout_.place.install_dir}) {
        if (is_within(path, folder) || (is_within(folder, path) && !is_directory(path))) return false;
    }
    if (contains(path, "<")) return false;
    // A dependency that is not installed yet may bring any file.
    const std::string& tree = layout_.place.software_path;
    if (!is_within(path, tree)) return true;
    const std::size_t after_name = path.find('/', tree.size() + 1);
    if (after_name == std::string::npos) return false;
    const auto [known, is_new] = is_installed_.try_emplace(path.substr(0, path.find('/', after_name + 1)));
    if (is_new) known->second = is_directory(known->first);
    return known->second;
}

std::optional<Value> RecordingExecutor::look(const Look& look, const Environment& environment) {
    const auto can_tell = [&](const auto& question) {
        if constexpr (requires { question.path; }) return is_settled(question.path);
        return false;
    };
    return std::visit(can_tell, look.question) ? std::optional(look_at_system(look, environment)) : std::nullopt;
}

}  // namespace blocksmith::engine
