#include "sources/git.hpp"

#include "sources/shell_words.hpp"
#include "system/error.hpp"
#include "system/files.hpp"

namespace blocksmith::sources {
namespace {

std::string text_of(const Value& config, const std::string& key) {
    const Value& value = config[key];
    if (value.is_text()) return value.as_text();
    if (value.truthy()) throw Error::input(key + " in git_config must be text, not " + describe(value.kind()));
    return "";
}

Strings texts_of(const Value& config, const std::string& key) {
    Strings texts;
    if (config[key].truthy() && catch_error([&] { texts = config[key].texts(); })) {
        throw Error::input(key + " in git_config must be a list of texts");
    }
    return texts;
}

void check_keys(const Value& config) {
    if (!config.is_dict())
        throw Error::input(std::string("git_config must be a table, not ") + describe(config.kind()));
    const Strings known{"url",          "repo_name",  "tag",
                        "commit",       "recursive",  "recurse_submodules",
                        "keep_git_dir", "clone_into", "extra_config_params"};
    for (const std::string& key : config.as_dict().keys()) {
        if (contains(known, key)) continue;
        throw Error::input("unknown key '" + key + "' in git_config").with_suggestion(did_you_mean(key, known));
    }
    for (const std::string key : {"url", "repo_name"}) {
        if (text_of(config, key).empty()) throw Error::input("git_config lacks " + key);
    }
    if (text_of(config, "tag").empty() == text_of(config, "commit").empty()) {
        throw Error::input("git_config needs either a tag or a commit");
    }
}

}  // namespace

GitSource parse_git_config(const Value& config) {
    check_keys(config);
    std::string url = text_of(config, "url");
    while (url.ends_with('/')) url.pop_back();
    const std::string name = text_of(config, "repo_name");
    const std::string tag = text_of(config, "tag");
    const std::string folder = text_of(config, "clone_into");
    GitSource source{.repository = url + "/" + name + ".git",
                     .revision = tag.empty() ? text_of(config, "commit") : "refs/tags/" + tag,
                     .folder = base_name(folder.empty() ? name : folder),
                     .recursive = config["recursive"].truthy(),
                     .submodules = texts_of(config, "recurse_submodules"),
                     .keep_git_dir = config["keep_git_dir"].truthy()};
    if (source.revision.starts_with('-')) throw Error::input("'" + source.revision + "' in git_config is not a commit");
    if (contains(Strings{"", ".", ".."}, source.folder)) {
        throw Error::input("git_config cannot clone into '" + source.folder + "'");
    }
    // Easyconfigs quote these for a shell.
    for (const std::string& setting : texts_of(config, "extra_config_params")) {
        source.settings.push_back(join(shell_words(setting), " "));
    }
    return source;
}

}  // namespace blocksmith::sources
