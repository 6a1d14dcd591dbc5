#include "cache/location.hpp"
#include "cache/pushing.hpp"
#include "cli/commands/commands.hpp"
#include "cli/commands/inventory.hpp"
#include "system/signals.hpp"

namespace blocksmith::cli {
namespace {

enum class PushStatus { pushed, present, failed };
BLOCKSMITH_ENUM(PushStatus, pushed, present, failed)

struct PushResult {
    std::string module;
    PushStatus status = PushStatus::failed;
    std::string why;
    std::string key, entry;
    bool serves_any_prefix = false;
    std::int64_t bytes = 0;
    BLOCKSMITH_FIELDS(module, status, why, key, entry, serves_any_prefix, bytes)
};

PushResult push_install(const tree::Install& install, const std::string& directory, const cache::SigningKey& key) {
    PushResult result{install.module};
    const auto failure = catch_unless_interrupted([&] {
        if (!install.damage.empty()) throw Error::failure(install.damage);
        const cache::Pushed pushed = cache::push(install.place, directory, key);
        const cache::Entry& entry = pushed.entry;
        result = {install.module,
                  pushed.was_there ? PushStatus::present : PushStatus::pushed,
                  entry.tied.empty() ? "for any prefix" : "for this prefix only, since " + entry.tied,
                  entry.key,
                  join_path(directory, entry.file()),
                  entry.tied.empty(),
                  entry.size};
    });
    if (failure) result.why = failure->message + (failure->suggestion.empty() ? "" : "; " + failure->suggestion);
    return result;
}

ExitStatus push_modules(const Invocation& invocation, const Strings& modules) {
    const Settings& settings = invocation.settings;
    const std::string directory = cache::directory_to_push_to(settings, invocation.environment);
    if (!settings.has(setting::cache_signing_key)) {
        throw Error::input("'cache push' needs --cache-signing-key")
            .with_suggestion("'blocksmith cache keygen FILE' makes a key");
    }
    const cache::SigningKey key(settings[setting::cache_signing_key]);
    const tree::Inventory inventory = take_inventory(invocation);
    catch_interruptions();
    std::vector<PushResult> results;
    ExitStatus status = ExitStatus::done;
    for (const tree::Install* install : inventory.select(modules)) {
        const PushResult& result = results.emplace_back(push_install(*install, directory, key));
        if (result.status == PushStatus::failed) status = ExitStatus::failed;
        if (!settings[setting::json])
            print_line(join_words({painted_state(enum_name(result.status)), result.module, "(" + result.why + ")"}));
    }
    if (settings[setting::json]) print_json(Dict{{"cache", directory}, {"modules", encode(results)}});
    return status;
}

ExitStatus run_cache(const Invocation& invocation, const Options&) {
    const Strings& operands = invocation.operands;
    if (operands.front() == "push") return push_modules(invocation, {operands.begin() + 1, operands.end()});
    const std::string& file = operands[1];
    const std::string name = cache::generate_key(file);
    return answer(invocation, Dict{{"private", file}, {"public", file + ".pub"}, {"key", name}},
                  "wrote " + file + " for --cache-signing-key, and " + file + ".pub for --cache-trusted-keys");
}

}  // namespace

const CommandSpec cache_command{
    "cache",
    "push|keygen ARGUMENT...",
    "Publish installs in a build cache, or make a key to sign them with",
    "A MODULE is NAME/VERSION, NAME, or a pattern with *. The exit status is 1 if one cannot be pushed.\n\n"
    "  blocksmith cache keygen site.key\n"
    "  blocksmith cache push zlib --build-cache /shared/cache --cache-signing-key site.key\n"
    "  blocksmith install zlib-1.3.1.eb --build-cache /shared/cache --cache-trusted-keys site.key.pub",
    {},
    run_cache,
    "build-cache,cache-signing-key,prefix,installpath,installpath-software,installpath-modules",
    {{"push", "MODULE...", "Sign installs and put them into the first directory of --build-cache"},
     {"keygen", "FILE", "Write a private key to FILE, and its public half to FILE.pub"}}};

}  // namespace blocksmith::cli
