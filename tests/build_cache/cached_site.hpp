#pragma once

#include "support/site.hpp"
#include "system/lists.hpp"

namespace blocksmith::testing {

/// A site with a key, whose commands use the cache in cache/.
class CachedSite : public Site {
public:
    CachedSite() {
        succeed({"cache", "keygen", "site.key"});
        environment["BLOCKSMITH_BUILD_CACHE"] = path("cache");
        environment["BLOCKSMITH_CACHE_TRUSTED_KEYS"] = path("site.key.pub");
    }

    /// Its build notes its name in the file `built`.
    std::string package(const std::string& name, const std::string& more = {},
                        const std::string& command = "true") const {
        return recipe(name + "/1", "easyblock = 'Bundle'\npostinstallcmds = ['''echo " + name + " >> " + path("built") +
                                       " && cd %(installdir)s && echo $PWD > where && " + command + "''']\n" + more);
    }
    /// What was built since the last call.
    std::string built() const {
        const std::string text = try_read_file(path("built")).value_or("");
        remove_tree(path("built"));
        return join(split_words(text), " ");
    }

    /// Installs and pushes, and then removes the tree.
    void publish(Strings arguments) const {
        append(arguments, {"--robot", "--cache-signing-key=site.key"});
        arguments.insert(arguments.begin(), "install");
        CHECK_THAT(succeed(arguments).errors, !has("not pushed"));
        empty_tree();
    }
    void empty_tree() const {
        remove_tree(prefix());
        built();
    }

    /// What `plan` says about the last module: "restored", or else why not.
    std::string outlook(Strings arguments) const {
        arguments.insert(arguments.begin(), {"plan", "--json"});
        const Value plan = succeed(arguments).json();
        const Value& cache = plan["modules"].items().back()["cache"];
        return cache["restored_from"].truthy() ? "restored" : join(cache["why_not"].texts(), "; ");
    }

    std::string in_cache(const std::string& pattern) const {
        const Strings found = glob_paths(path("cache"), pattern);
        REQUIRE(found.size() == 1);
        return found.front();
    }
    Value record(const std::string& module) const {
        return parse_json(read_file(installed(module + "/.blocksmith/record.json")));
    }
    std::string manifest(const std::string& module) const {
        return read_file(installed(module + "/.blocksmith/manifest.jsonl"));
    }
};

}  // namespace blocksmith::testing
