#include "plugins/library.hpp"

#include "system/error.hpp"

#include <blocksmith/json.hpp>
#include <blocksmith/text.hpp>

#include <dlfcn.h>

namespace blocksmith::plugins {
namespace {

struct Conversation {
    const Answerer& answer;
    std::optional<Error> refusal;
};

void ask(void* self, const char* query, std::size_t length, blocksmith_receive receive, void* receiver) noexcept {
    auto& conversation = *static_cast<Conversation*>(self);
    std::string reply;
    conversation.refusal = catch_error([&] { reply = conversation.answer(parse_json({query, length})); });
    if (conversation.refusal) reply = to_json(Dict{{"error", conversation.refusal->message}});
    receive(receiver, reply.data(), reply.size());
}

void keep_reply(void* receiver, const char* message, std::size_t length) noexcept {
    static_cast<std::string*>(receiver)->assign(message, length);
}

const blocksmith_plugin* load_table(const std::string& path, const std::string& origin) {
    void* handle = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (!handle) throw Error::input("cannot load this plugin: " + std::string(dlerror()), {origin});
    const auto entry = reinterpret_cast<decltype(&blocksmith_plugin_entry)>(dlsym(handle, "blocksmith_plugin_entry"));
    if (!entry) {
        throw Error::input("this is not a Blocksmith plugin: it does not export blocksmith_plugin_entry", {origin})
            .with_suggestion("declare its easyblocks in BLOCKSMITH_PLUGIN(plugin) { ... }");
    }
    const blocksmith_plugin* table = entry();
    if (!table || table->size < offsetof(blocksmith_plugin, call) + sizeof(void*) || !table->call) {
        throw Error::input("this plugin's table is missing or too short", {origin});
    }
    return table;
}

}  // namespace

Library::Library(const std::string& path, std::string origin)
    : origin_(std::move(origin)), table_(load_table(path, origin_)) {}

Value Library::call(const Value& message, const Answerer& answer, const std::string& caller) const {
    if (!table_) table_ = load_table(origin_, origin_);
    Conversation conversation{answer, {}};
    const blocksmith_engine engine{sizeof(blocksmith_engine), &conversation, ask};
    const std::string bytes = to_json(message);
    std::string received;
    table_->call(&engine, bytes.data(), bytes.size(), keep_reply, &received);

    Value reply;
    if (const auto malformed = catch_error([&] { reply = parse_json(received); })) {
        reply = Dict{{"error", "its reply is " + malformed->message}};
    }
    if (reply["error"].is_none()) return reply;
    const std::string cause = to_display(reply["error"]);
    if (conversation.refusal && conversation.refusal->message == cause) {
        throw std::move(*conversation.refusal).with_context("in " + caller + " (" + origin_ + ")");
    }
    const Strings known = reply["known_keys"].texts();
    const std::string nearest = did_you_mean(reply["unknown_key"].text_or(), known);
    throw Error::failure(caller + " failed: " + cause)
        .with_context("plugin: " + origin_)
        .with_suggestion(nearest.empty() && !known.empty() ? "the keys are " + join(known, ", ") : nearest);
}

}  // namespace blocksmith::plugins
