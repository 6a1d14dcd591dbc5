#include "cli/templates/starters.hpp"

#include "cli/templates/filling.hpp"
#include "forge/api.hpp"
#include "system/files.hpp"
#include "system/pattern.hpp"
#include "toolchain/definitions.hpp"
#include "workflow/resolving.hpp"

#include <blocksmith/json.hpp>

#include <fmt/core.h>
#include <algorithm>

namespace blocksmith::cli {
namespace {

constexpr const char* usual_easyblock = "ConfigureMake";

/// Such a word is the same in a file's name, TOML, C++ and a comment.
std::string plain_word(const std::string& word, const std::string& what) {
    static const Pattern plain(R"(\A[A-Za-z0-9][A-Za-z0-9._+-]*\z)");
    if (plain.found_in(word)) return word;
    throw Error::input("'" + word + "' cannot be " + what)
        .with_suggestion("start with a letter or digit, and go on with those and . _ + -");
}

std::string toml_text(const std::string& text) {
    const std::string json = to_json(text);
    if (!json.starts_with('"')) throw Error::input("'" + text + "' is not UTF-8, which TOML must be");
    return replace_all(json, "\x7f", "\\u007f");
}

std::string schema_url(const Invocation& invocation, const std::string& kind) {
    const std::string path = invocation.installation.data("schemas/" + kind + ".json");
    return "file://" + replace_all(forge::url_encoded(path), "%2F", "/");
}

std::string in_folder(const Options& options, const std::string& name) {
    const std::string folder = options.text(option::folder);
    if (folder.empty()) return name;
    return join_path(folder.starts_with('-') ? "./" + folder : folder, name);
}

/// With those of the typed settings that the new file depends on.
std::string command_line(const Options& options, const Strings& words) {
    std::string line = "blocksmith";
    for (const std::string& word : words) line.append(" ").append(shell_quote(word));
    for (const SettingKey key : std::initializer_list<SettingKey>{setting::host, setting::include_easyblocks,
                                                                  setting::toolchain_paths, setting::robot_paths}) {
        for (const std::string& text : options.all(key)) line += fmt::format(" --{} {}", key->name, shell_quote(text));
    }
    return line;
}

/// As NAME/VERSION or "system".
std::string checked_toolchain(const Invocation& invocation, const Options& options) {
    std::string toolchain = options.text(option::toolchain, "system");
    const Strings parts = split(toolchain, '/');
    if (toolchain == "system") return toolchain;
    if (parts.size() != 2) throw Error::input("--toolchain takes system or NAME/VERSION, not '" + toolchain + "'");
    const resolve::Options site = options_without_rules(invocation, {});
    toolchain::Definitions::load(site.toolchain_paths, site.python_toolchains)
        .require(plain_word(parts[0], "a toolchain's name"));
    plain_word(parts[1], "a toolchain's version");
    return parts[0] == "system" ? parts[0] : toolchain;
}

std::string source_lines(const Options& options, const std::string& recipe_file) {
    const auto literal = [](const std::string& text) { return toml_text(replace_all(text, "%(", "%%(")); };
    if (!options.has(option::source))
        return "# source_urls = [\"https://example.org/releases\"]\nsources = [\"%(name)s-%(version)s.tar.gz\"]";
    const std::string source = options.text(option::source);
    if (contains(source, "://")) {
        const std::size_t slash = source.rfind('/');
        if (slash + 1 == source.size() || slash < source.find("://") + 3)
            throw Error::input("--source needs the URL of a file, not '" + source + "'");
        if (contains(source, "?")) return "sources = [" + literal(source) + "]";
        return fmt::format("source_urls = [{}]\nsources = [{}]", literal(source.substr(0, slash)),
                           literal(source.substr(slash + 1)));
    }
    if (!is_file(source)) throw Error::input("--source names " + source + ", which is neither a URL nor a file");
    const bool is_beside = parent_path(absolute_path(source)) == parent_path(absolute_path(recipe_file));
    return "sources = [" + literal(is_beside ? base_name(source) : absolute_path(source)) + "]";
}

/// What tells the nodes of --host from others.
std::string hardware_conditions(const Invocation& invocation) {
    if (!invocation.settings.has(setting::host)) return "# cpu.microarchitecture = \"zen2\"\n# gpu.name = \"*A100*\"";
    const host::Host host = target_host(invocation);
    std::string lines = host.cpu.microarchitecture.empty()
                            ? "cpu.arch = " + toml_text(host.cpu.arch)
                            : "cpu.microarchitecture = " + toml_text(host.cpu.microarchitecture);
    if (host.gpus.empty()) return lines + "\ngpu = false";
    const host::Gpu& gpu = host.gpus.front();
    return lines +
           (gpu.name.empty() ? "\ngpu.vendor = " + toml_text(gpu.vendor) : "\ngpu.name = " + toml_text(gpu.name));
}

}  // namespace

Starter start_recipe(const Invocation& invocation, const Options& options) {
    Strings words(invocation.operands.begin() + 1, invocation.operands.end());
    if (words.size() == 1 && split(words.front(), '/').size() == 2) words = split(words.front(), '/');
    const std::string name = plain_word(words.front(), "the software's name");
    const std::string version = plain_word(words.size() > 1 ? words[1] : "1.0", "a version");
    const std::string toolchain = checked_toolchain(invocation, options);
    const std::string suffix = toolchain == "system" ? "" : "-" + replace_all(toolchain, "/", "-");
    const std::string file = in_folder(options, name + "-" + version + suffix + ".toml");

    const plugins::Catalog catalog = easyblock_catalog(invocation);
    const plugins::Block* own = options.has(option::easyblock) ? nullptr : catalog.for_software(name, version);
    const plugins::Block& easyblock =
        own ? *own : catalog.named(options.text(option::easyblock, usual_easyblock), version);
    return {file,
            filled_template(invocation.installation, "recipe.toml",
                            {{"SCHEMA", schema_url(invocation, "recipe")},
                             {"NAME", name},
                             {"VERSION", version},
                             {"EASYBLOCK", toml_text(easyblock.name)},
                             {"TOOLCHAIN", toolchain},
                             {"SOURCES", source_lines(options, file)}}),
            options.has(option::source) ? "Describe the software" : "Name its source, and describe it",
            {command_line(options, {"inject-checksums", file}), command_line(options, {"check", file}),
             command_line(options, {"install", file})}};
}

Starter start_rule(const Invocation& invocation, const Options& options) {
    const std::string id = plain_word(invocation.operands.at(1), "a rule's id");
    if (id == "recipe") throw Error::input("'recipe' cannot be a rule's id: reports use it for the recipe itself");
    const std::string file = in_folder(options, id + ".toml");
    return {file,
            filled_template(invocation.installation, "rule.toml",
                            {{"SCHEMA", schema_url(invocation, "rules")},
                             {"ID", id},
                             {"SOFTWARE", toml_text(options.text(option::software, "*"))},
                             {"HARDWARE", hardware_conditions(invocation)}}),
            "Say when it applies, what it changes and why",
            {command_line(options, {"explain", "RECIPE", "--hooks", file, "--why-not"})}};
}

Starter start_easyblock(const Invocation& invocation, const Options& options) {
    const std::string name = plain_word(invocation.operands.at(1), "an easyblock's name");
    const plugins::Catalog catalog = easyblock_catalog(invocation);
    const Strings names = workflow::easyblock_names(catalog);
    const bool is_generic =
        std::ranges::any_of(catalog.blocks(), [&](const auto& each) { return each.name == name && each.generic; });
    const std::string parent = options.text(option::extends, contains(names, name) ? name : usual_easyblock);
    if (!contains(names, parent))
        throw Error::input("there is no easyblock " + parent).with_suggestion(did_you_mean(parent, names));
    const std::string file = in_folder(options, name + ".cpp");
    return {file,
            filled_template(invocation.installation, "easyblock.cpp",
                            {{"KIND", is_generic ? "generic_easyblock" : "easyblock"},
                             {"NAME", name},
                             {"PARENT", plain_word(parent, "an easyblock's name")}}),
            "Replace the example with your own decisions",
            {command_line(options, {"easyblocks", name, "--include-easyblocks", file}),
             command_line(options, {"explain", "RECIPE", "--include-easyblocks", file})}};
}

}  // namespace blocksmith::cli
