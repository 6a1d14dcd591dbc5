#include "engine/steps/base_steps.hpp"

#include "engine/actions/actions.hpp"
#include "engine/steps/module_plan.hpp"
#include "recipe/sources.hpp"
#include "sources/checksum.hpp"
#include "sources/extract.hpp"
#include "sources/patch.hpp"
#include "system/files.hpp"
#include "system/pattern.hpp"

namespace blocksmith::engine {
namespace {

Dict file_parameters(Unit& unit) {
    return unit.expanded({"sources", "data_sources", "source_urls", "patches", "postinstallpatches", "checksums"});
}

std::string first_source_dir(const Unit& unit) {
    return unit.sources.empty() || unit.sources.front().directory.empty() ? unpack_dir(unit)
                                                                          : unit.sources.front().directory;
}

List fetch(Unit& unit) {
    const Dict parameters = file_parameters(unit);
    const Dict json_checksums = recipe::read_checksums_json(unit.session.job.package.recipe.file);
    List actions;
    const auto add = [&](const char* role, const auto& file) -> Value& {
        sources::validate_checksum(file.checksum, base_name(file.filename));
        return actions.emplace_back(make_action("fetch", {{"name", file.filename},
                                                          {"role", role},
                                                          {"urls", file.urls},
                                                          {"checksum", file.checksum},
                                                          {"alt_location", file.alt_location},
                                                          {"extension", unit.kind == Unit::Kind::extension}}));
    };
    for (const recipe::Source& source : recipe::sources_of(parameters, json_checksums)) {
        add("source", source)
            .as_dict()
            .update({{"urls", source.source_urls},
                     {"download_filename", source.download_filename},
                     {"git_config", source.git_config},
                     {"instructions", unit.parameter("download_instructions")}});
    }
    for (const recipe::Patch& patch : recipe::patches_of(parameters, json_checksums))
        add("patch", patch).set("urls", parameters["source_urls"]);
    return actions;
}

// Nothing for options that only tar itself understands.
std::optional<std::int64_t> components_to_strip(const std::string& options) {
    if (options.empty()) return 0;
    if (const auto match = Pattern(R"(\A--strip(?:-components)?[= ]+(\d{1,3})\z)").search(options))
        return *parse_integer((*match)[1]);
    return std::nullopt;
}

List extract(Unit& unit) {
    const std::vector<recipe::Source> sources = recipe::sources_of(unit.expanded({"sources", "data_sources"}));
    List actions;
    for (std::size_t index = 0; index < std::min(sources.size(), unit.sources.size()); ++index) {
        const std::string& path = unit.sources[index].path;
        Value& action = actions.emplace_back(make_action("extract", {{"path", path}, {"to", unpack_dir(unit)}}));
        const std::string options(trim(unit.parameter("unpack_options").text_or()));
        const std::optional<std::int64_t> strip = components_to_strip(options);
        std::string command = sources[index].extract_cmd;
        if (command.empty() && !strip && sources::is_archive_name(path))
            command = path.ends_with(".zip") ? "unzip -qq %s" : "tar -xf %s";
        if (!command.empty()) {
            action.set("command", join_words({replace_all(command, "%s", shell_quote(path)), options}));
            action.set("directory", unpack_dir(unit));
        } else if (strip > 0) {
            action.set("strip_components", *strip);
        }
    }
    return actions;
}

List apply_patches(Unit& unit, bool after_install) {
    const std::vector<recipe::Patch> patches = recipe::patches_of(unit.expanded({"patches", "postinstallpatches"}));
    const std::string top = after_install                        ? unit.session.layout.place.install_dir
                            : unit.kind == Unit::Kind::component ? unit.start_dir
                                                                 : first_source_dir(unit);
    List actions;
    for (std::size_t index = 0; index < std::min(patches.size(), unit.patches.size()); ++index) {
        const recipe::Patch& patch = patches[index];
        const std::string& path = unit.patches[index].path;
        if (patch.after_install != after_install) continue;
        const std::string folder = sources::patch_folder(top, patch.copy.value_or(patch.sourcepath));
        if (patch.copy) {
            actions.push_back(
                make_action("copy", {{"from", path}, {"to", folder}, {"into_directory", true}, {"_is_patch", true}}));
        } else {
            actions.push_back(make_action("patch", {{"path", path},
                                                    {"to", folder},
                                                    {"level", patch.level ? Value(*patch.level) : Value()},
                                                    {"options", patch.opts}}));
        }
    }
    return actions;
}

std::string shebang_starter(const Unit& unit) {
    std::string starter(trim(unit.session.job.settings.text("env-for-shebang")));
    const std::string program = starter.substr(0, starter.find(' '));
    if (!program.starts_with('/') || !is_executable(program))
        unit.report(Severity::error, "invalid-setting", "--env-for-shebang: " + program + " is not a program's path");
    return starter;
}

List default_sanity_check(const Unit& unit) {
    if (unit.kind == Unit::Kind::extension) return {};
    const char* why = "the recipe has no sanity_check_paths";
    return {make_action("expect_directory", {{"any", Strings{"bin"}}, {"why", why}}),
            make_action("expect_directory", {{"any", Strings{"lib", "lib64"}}, {"why", why}})};
}

}  // namespace

List base_actions(Unit& unit, const std::string& step) {
    if (step == "fetch") return fetch(unit);
    if (step == "extract") return extract(unit);
    if (step == "patch") return apply_patches(unit, false);
    if (step == "module") return base_module_actions(unit);
    if (step == "sanitycheck") return default_sanity_check(unit);
    return {};
}

List post_install_actions(Unit& unit) {
    List actions;
    // A component inherits these from its bundle, which applies them itself.
    const auto own = [&](const std::string& name) {
        return unit.is_own(name) ? unit.parameter(name).texts() : Strings();
    };
    for (const std::string& command : own("postinstallcmds"))
        actions.push_back(make_action("run", {{"command", command}, {"by", "recipe"}}));
    for (Value& patch : apply_patches(unit, true)) actions.push_back(std::move(patch));
    for (const std::string& text : own("postinstallmsgs"))
        actions.push_back(make_action("say", {{"text", text}, {"by", "recipe"}}));
    for (const std::string language : {"bash", "perl", "python"}) {
        for (const std::string& pattern : own("fix_" + language + "_shebang_for")) {
            actions.push_back(make_action("fix_shebang", {{"path", unit.session.layout.place.install_dir},
                                                          {"pattern", pattern},
                                                          {"language", language},
                                                          {"starter", shebang_starter(unit)}}));
        }
    }
    return actions;
}

Strings source_names(Unit& unit) {
    Strings names;
    const Value sources = unit.parameter("sources");
    for (const Value& source : sources.items()) names.push_back(recipe::file_name_of(source));
    return names;
}

std::string unpack_dir(const Unit& unit) {
    const std::string& build_dir = unit.session.layout.build_dir;
    if (unit.kind != Unit::Kind::extension) return build_dir;
    std::string folder = unit.name;
    std::erase_if(folder, [](char c) { return !is_variable_name(std::string("_") + c); });
    return join_path(build_dir, folder.empty() ? "extension" : folder);
}

std::string find_start_dir(Unit& unit) {
    const std::string given = unit.parameter("start_dir").text_or();
    const bool has_no_source = unit.kind == Unit::Kind::extension && unit.sources.empty();
    // As in EasyBuild, a component starts from the build folder, where all components are unpacked.
    std::string top = unit.kind == Unit::Kind::component ? unpack_dir(unit)
                      : has_no_source                    ? unit.parent->start_dir
                                                         : first_source_dir(unit);
    if (given.empty()) return top;
    std::string folder = absolute_path(join_path(top, given));
    const std::optional<Value> type = unit.session.executor.look(Dict{{"ask", "file_type"}, {"path", folder}}, {});
    if (!type || *type == "directory") return folder;
    // An archive that holds one chain of folders has been followed to its end already.
    if (absolute_path(top).ends_with(absolute_path("/" + given))) return top;
    unit.report(Severity::error, "missing-start-dir", "the start_dir " + folder + " does not exist", "start_dir");
    return folder;
}

}  // namespace blocksmith::engine
