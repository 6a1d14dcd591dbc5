// The plugin's side of the C ABI.

#include <blocksmith/json.hpp>
#include <blocksmith/plugin.hpp>

namespace blocksmith {
namespace {

const Declaration* last_declaration = nullptr;

void declare_all(const Declaration* declaration, Plugin& plugin) {
    if (!declaration) return;
    declare_all(declaration->next, plugin);
    declaration->declare(plugin);
}

const Plugin& this_plugin() {
    static const Plugin plugin = [] {
        Plugin declared;
        declare_all(last_declaration, declared);
        return declared;
    }();
    return plugin;
}

void call(const blocksmith_engine* engine, const char* message, std::size_t length, blocksmith_receive receive,
          void* receiver) noexcept {
    std::string reply;
    try {
        reply = to_json(this_plugin().answer(*engine, parse_json({message, length})));
    } catch (const UnknownKey& error) {
        reply = to_json(Dict{{"error", error.what()}, {"unknown_key", error.key}, {"known_keys", error.known}});
    } catch (const std::exception& error) {
        reply = to_json(Dict{{"error", error.what()}});
    } catch (...) {
        reply = to_json(Dict{{"error", "it threw something that is no std::exception"}});
    }
    receive(receiver, reply.data(), reply.size());
}

}  // namespace

Declaration::Declaration(void (*declare)(Plugin&)) noexcept : declare(declare), next(last_declaration) {
    last_declaration = this;
}

}  // namespace blocksmith

const blocksmith_plugin* blocksmith_plugin_entry() {
    static const blocksmith_plugin table{sizeof(blocksmith_plugin), blocksmith::call};
    return &table;
}
