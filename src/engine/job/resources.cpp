#include "engine/job/resources.hpp"

#include "bridge/site_classes.hpp"
#include "document/toml.hpp"
#include "plugins/missing_easyblock.hpp"
#include "system/files.hpp"

namespace blocksmith::engine {

Strings hook_plugins(const Settings& settings) {
    Strings files;
    for (const std::string& place : settings[setting::hooks]) {
        for (const std::string& file : is_directory(place) ? glob_paths(place, "*") : Strings{place}) {
            if (plugins::is_plugin_file(file)) files.push_back(file);
        }
    }
    return files;
}

plugins::Registry load_plugins(const Settings& settings, const Installation& installation,
                               const Environment& environment, const Notify& notify) {
    plugins::Registry registry;
    const plugins::CompileOptions compile{installation.data("sdk"), environment,
                                          [&](const std::string& text) { notify(event::Say{text}); }};
    for (const std::string& file : glob_paths(installation.plugins(), "*.so")) {
        if (!registry.add_outline(file)) registry.load(file, false, compile);
    }
    Strings site = settings[setting::include_easyblocks];
    registry.python_easyblocks = plugins::python_easyblocks(site);
    for (const std::string& file : hook_plugins(settings)) site.push_back(file);
    for (const std::string& file : plugins::find_plugins(site)) {
        notify(event::At{"loading the plugin " + file});
        registry.load(file, true, compile);
    }
    return registry;
}

Resources::Resources(const Settings& settings, const Installation& installation, const Environment& environment,
                     const Notify& notify)
    : installation(installation),
      environment(environment),
      registry(load_plugins(settings, installation, environment, notify)) {
    Strings folders = settings[setting::toolchain_paths];
    folders.push_back(installation.data("configs/toolchains"));
    const auto target = [&] {
        const std::string profile = settings[setting::host], configs = installation.data("configs");
        return profile.empty() ? host::detect({environment, configs}) : host::load_profile(profile, configs);
    };
    definitions = toolchain::Definitions::load(
        folders, bridge::python_toolchains(folders, settings, installation, environment, target));
    parts = toolchain::Parts::load(folders, definitions);
}

std::shared_ptr<bridge::Interpreter> Resources::python(const Job& job, bool dry, const bridge::Answerer& answer) const {
    const std::string file = bridge::hooks_file(job.settings);
    if (file.empty()) return nullptr;
    // A file may look at the host as it is loaded.
    const std::string key = join({file, job.hook_memory, job.settings[setting::host], job.host.name}, "\n");
    if (!dry || key != dry_python_key_) dry_python_.reset();
    if (dry_python_) return dry_python_;
    auto started = std::make_shared<bridge::Interpreter>(bridge::Load{file, job.hook_memory, dry}, installation,
                                                         environment, answer);
    dry_python_key_ = key;
    return dry ? dry_python_ = started : started;
}

const Value& Resources::data(const std::string& name) const {
    if (!data_.contains(name)) data_[name] = to_value(read_toml(join_path(installation.data("configs"), name)).root);
    return data_[name];
}

}  // namespace blocksmith::engine
