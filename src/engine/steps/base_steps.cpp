#include "engine/steps/base_steps.hpp"

#include "engine/steps/module_plan.hpp"
#include "recipe/sources.hpp"
#include "sources/checksum.hpp"
#include "sources/extract.hpp"
#include "sources/patch.hpp"
#include "system/files.hpp"
#include "system/lists.hpp"
#include "system/pattern.hpp"

namespace blocksmith::engine {
namespace {

std::string first_source_dir(const Unit& unit) {
    return unit.sources.empty() || unit.sources.front().directory.empty() ? unpack_dir(unit)
                                                                          : unit.sources.front().directory;
}

Actions fetch(Unit& unit) {
    const Dict parameters =
        unit.expanded({"sources", "data_sources", "source_urls", "patches", "postinstallpatches", "checksums"});
    const Dict json_checksums = recipe::read_checksums_json(unit.session.package.recipe.file);
    Actions actions;
    static const Dict given{{"name", {}},     {"role", {}},         {"urls", List()},
                            {"checksum", {}}, {"alt_location", ""}, {"extension", false}};
    const auto add = [&](action::Role role, const auto& file) -> Action& {
        sources::parse_checksum(file.checksum, base_name(file.filename));
        action::Fetch fetch{
            file.filename, role, file.source_urls, file.checksum, file.alt_location, unit.kind == UnitKind::extension};
        return actions.emplace_back(Action{.kind = std::move(fetch), .given = given});
    };
    for (const recipe::Source& source : recipe::sources_of(parameters, json_checksums)) {
        Action& added = add(action::Role::source, source);
        added.given.update({{"download_filename", ""}, {"git_config", {}}, {"instructions", {}}});
        auto& fetch = std::get<action::Fetch>(added.kind);
        fetch.download_filename = source.download_filename;
        fetch.git_config = source.git_config;
        decode_into(unit.parameter("download_instructions"), fetch.instructions);
    }
    for (const recipe::Patch& patch : recipe::patches_of(parameters, json_checksums)) {
        const Value& urls = recipe::core::source_urls(parameters);
        add(action::Role::patch, patch).given.set("urls", urls.is_none() ? Value() : List());
    }
    return actions;
}

// Nothing for options that only tar itself understands.
std::optional<int> components_to_strip(const std::string& options) {
    if (options.empty()) return 0;
    if (const auto match = Pattern(R"(\A--strip(?:-components)?[= ]+(\d{1,3})\z)").search(options))
        return std::stoi((*match)[1]);
    return std::nullopt;
}

Actions extract(Unit& unit) {
    const std::vector<recipe::Source> sources = recipe::sources_of(unit.expanded({"sources", "data_sources"}));
    Actions actions;
    for (std::size_t index = 0; index < std::min(sources.size(), unit.sources.size()); ++index) {
        const std::string& path = unit.sources[index].path;
        action::Extract extract{path, unpack_dir(unit)};
        const std::string options(trim(unit.parameter("unpack_options").text_or()));
        const std::optional<int> strip = components_to_strip(options);
        std::string command = sources[index].extract_cmd;
        if (command.empty() && !strip && sources::is_archive_name(path))
            command = path.ends_with(".zip") ? "unzip -qq %s" : "tar -xf %s";
        if (!command.empty()) {
            extract.shell = {join_words({replace_all(command, "%s", shell_quote(path)), options}), unpack_dir(unit)};
        } else if (strip > 0) {
            extract.strip_components = strip;
        }
        actions.push_back({std::move(extract)});
    }
    return actions;
}

Actions apply_patches(Unit& unit, bool after_install) {
    const std::vector<recipe::Patch> patches = recipe::patches_of(unit.expanded({"patches", "postinstallpatches"}));
    const std::string top = after_install                      ? unit.session.install_dir
                            : unit.kind == UnitKind::component ? unit.start_dir
                                                               : first_source_dir(unit);
    Actions actions;
    for (std::size_t index = 0; index < std::min(patches.size(), unit.patches.size()); ++index) {
        const recipe::Patch& patch = patches[index];
        const std::string& path = unit.patches[index].path;
        if (patch.after_install != after_install) continue;
        const std::string folder = sources::patch_folder(top, patch.copy.value_or(patch.sourcepath));
        if (patch.copy) {
            actions.push_back({action::Copy{.from = path, .to = folder, .into_directory = true, ._is_patch = true}});
        } else {
            actions.push_back({.kind = action::Patch{path, folder, patch.level, patch.opts},
                               .given = {{"path", {}}, {"to", {}}, {"level", {}}, {"options", ""}}});
        }
    }
    return actions;
}

std::string shebang_starter(const Unit& unit) {
    std::string starter(trim(unit.session.settings[setting::env_for_shebang]));
    const std::string sysroot = unit.session.settings[setting::sysroot];
    if (!sysroot.empty() && starter.starts_with('/') && !is_within(starter, sysroot))
        starter = join_path(sysroot, starter.substr(1));
    const std::string program = starter.substr(0, starter.find(' '));
    if (!program.starts_with('/') || !is_executable(program))
        unit.error("invalid-setting", "--env-for-shebang: " + program + " is not a program's path");
    return starter;
}

Actions default_sanity_check(const Unit& unit) {
    if (unit.kind == UnitKind::extension) return {};
    const char* why = "the recipe has no sanity_check_paths";
    return {{.kind = action::ExpectDirectory{{{"bin"}}}, .why = why},
            {.kind = action::ExpectDirectory{{Strings{"lib", "lib64"}}}, .why = why}};
}

}  // namespace

Actions base_actions(Unit& unit, StepName step) {
    if (step == StepName::fetch) return fetch(unit);
    if (step == StepName::extract) return extract(unit);
    if (step == StepName::patch) return apply_patches(unit, false);
    if (step == StepName::module) return base_module_actions(unit);
    if (step == StepName::sanitycheck) return default_sanity_check(unit);
    return {};
}

Actions post_install_actions(Unit& unit) {
    Actions actions;
    // A component inherits these from its bundle, which applies them itself.
    for (const std::string& command : unit.own("postinstallcmds").texts())
        actions.push_back({.kind = action::Run{{command}}, .by = "recipe"});
    append(actions, apply_patches(unit, true));
    for (const std::string& text : unit.own("postinstallmsgs").texts())
        actions.push_back({.kind = action::Say{text}, .by = "recipe"});
    for (const std::string language : {"bash", "perl", "python"}) {
        for (const std::string& pattern : unit.own("fix_" + language + "_shebang_for").texts())
            actions.push_back({action::FixShebang{unit.session.install_dir, pattern, language, shebang_starter(unit)}});
    }
    return actions;
}

std::string unpack_dir(const Unit& unit) {
    const std::string& build_dir = unit.session.layout.build_dir;
    if (unit.kind != UnitKind::extension) return build_dir;
    std::string folder = unit.name;
    std::erase_if(folder, [](char c) { return !is_variable_name(std::string("_") + c); });
    return join_path(build_dir, folder.empty() ? "extension" : folder);
}

std::string find_start_dir(Unit& unit) {
    const std::string given = unit.parameter("start_dir").text_or();
    const bool has_no_source = unit.kind == UnitKind::extension && unit.sources.empty();
    // As in EasyBuild, a component starts from the build folder, where all components are unpacked.
    std::string top = unit.kind == UnitKind::component ? unpack_dir(unit)
                      : has_no_source                  ? unit.parent->start_dir
                                                       : first_source_dir(unit);
    if (given.empty()) return top;
    std::string folder = absolute_path(join_path(top, given));
    const std::optional<look::PathType> type = unit.session.executor.ask(look::FileType{{folder}});
    if (!type || type == look::PathType::directory) return folder;
    // An archive that holds one chain of folders has been followed to its end already.
    if (absolute_path(top).ends_with(absolute_path("/" + given))) return top;
    unit.error("missing-start-dir", "the start_dir " + folder + " does not exist", "start_dir");
    return folder;
}

}  // namespace blocksmith::engine
