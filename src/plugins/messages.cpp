#include "plugins/messages.hpp"

#include "system/error.hpp"
#include "system/variants.hpp"

#include <blocksmith/json.hpp>

namespace blocksmith::plugins {

Value step_call(const Block& block, const std::string& step, std::int64_t round, const Value& state) {
    return Dict{{"message", "step"}, {"index", block.index}, {"easyblock", block.name},
                {"name", step},      {"round", round},       {"state", state}};
}

Value decide_call(const Block& block, const DecideQuery& query) {
    return Dict{{"message", "decide"},
                {"index", block.index},
                {"easyblock", block.name},
                {"name", query.name},
                {"argument", query.argument}};
}

Value hook_call(std::size_t index, const std::string& hook, const std::string& step, List actions) {
    Dict call{{"message", "hook"}, {"index", index}, {"hook", hook}, {"name", step}};
    call.append("actions", std::move(actions));  // a list in braces would be copied
    return call;
}

PluginManifest ask_manifest(const Library& library) {
    const auto refuse = [](const Value&) -> std::string {
        throw Error::failure("a manifest cannot ask the engine anything");
    };
    const Value reply =
        library.call(Dict{{"message", "manifest"}, {"protocol", plugin_protocol}}, refuse, "the manifest");
    if (reply["protocol"].integer_or(plugin_protocol) > plugin_protocol)
        throw Error::input("this plugin needs a newer release of Blocksmith", {library.origin()});
    try {
        return decode<PluginManifest>(reply);
    } catch (const TypeError& error) {
        throw Error::input(std::string("this plugin's manifest is wrong: ") + error.what(), {library.origin()});
    }
}

// By hand, so that the actions are moved.
StepReply step_reply_from(Value reply) {
    List actions = reply["actions"].is_none() ? List() : std::move(reply.as_dict().find("actions")->as_list());
    return {std::move(actions), reply["state"], reply["again"].truthy()};
}

Value to_action(const NextRound& next) {
    Dict action{{"kind", "again"}};
    action.update(encode(next).as_dict());
    return action;
}

void sign(List& actions, const std::string& author) {
    std::map<std::string, int> counts;
    for (Value& action : actions) {
        if (!action["kind"].is_text())
            throw Error::failure(author + " returned an action without a kind: " + to_json(action));
        const int count = ++counts[action["kind"].as_text()];
        if (action["id"].is_none()) action.set("id", action["kind"].as_text() + "-" + std::to_string(count));
        if (action["by"].is_none()) action.set("by", author);
    }
}

std::string reply_with(const Value& value) {
    std::string reply = R"({"value":)";
    append_json(reply, value);
    reply += '}';
    return reply;
}

std::optional<ChainQuery> chain_query_from(const Value& query) {
    ChainQuery found;
    return decode_tagged("ask", query, found) ? std::optional(std::move(found)) : std::nullopt;
}

Value record_query(const std::string& subject, const Value& decision) {
    if (!decision["why"].truthy()) return {};
    Dict query = decision.as_dict();
    query.update({{"ask", "record"}, {"subject", subject}});
    return query;
}

}  // namespace blocksmith::plugins
