#include "engine/install/protocol.hpp"

#include <blocksmith/json.hpp>

#include <utility>

namespace blocksmith::engine {

std::string request_line(const Request& request, const Job& job) {
    Dict line = encode_tagged("request", request);
    line.append("job", encode(job));
    // There may be hundreds, of which a plan needs only this much.
    List indirect;
    for (const resolve::Dependency& each : job.indirect)
        indirect.emplace_back(List{each.name, each.version, each.module, each.install_subdir, each.level});
    line.append("indirect", std::move(indirect));
    return to_json(std::move(line));
}

std::pair<Request, Job> read_request(std::string_view line) {
    const Value value = parse_json(line);
    Request request;
    if (!decode_tagged("request", value, request)) throw Error::failure("the worker knows no such request");
    Job job;
    decode_into(value["job"], job);
    job.indirect.reserve(value["indirect"].items().size());
    for (const Value& item : value["indirect"].items()) {
        const auto part = [&](std::size_t index) { return item.as_list().at(index).as_text(); };
        job.indirect.push_back(
            {.name = part(0), .version = part(1), .module = part(2), .install_subdir = part(3), .level = part(4)});
    }
    return {std::move(request), std::move(job)};
}

std::string message_line(WorkerMessage message, const Redactor& redactor) {
    const auto under = [&](std::string_view key, Value value) {
        redactor.redact_in_place(value);
        Dict line;
        line.append(key, std::move(value));
        return to_json(std::move(line));
    };
    if (Value* reply = std::get_if<Value>(&message)) return under("reply", std::move(*reply));
    if (const Error* error = std::get_if<Error>(&message)) return under("error", encode(*error));
    const Event& event = std::get<Event>(message);
    Value line = encode_tagged("event", event);
    // A claim holds only words of the protocol, and a password may well be one of them.
    if (!std::holds_alternative<Claim>(event)) redactor.redact_in_place(line);
    return to_json(line);
}

std::string steps_line(std::vector<PlannedStep> steps, const Redactor& redactor) {
    std::string line = "[";
    for (PlannedStep& step : steps) {
        List actions;
        for (Action& action : std::exchange(step.actions, {})) actions.push_back(into_value(std::move(action)));
        Value value = encode(step);
        value.set("actions", std::move(actions));
        redactor.redact_in_place(value);
        append_json(line.append(line.size() > 1 ? "," : ""), value);
    }
    line += ']';
    return line;
}

WorkerMessage read_message(std::string_view line) {
    Value value = parse_json(line);
    if (Value* reply = value.as_dict().find("reply")) return std::move(*reply);
    if (Event event; decode_tagged("event", value, event)) return event;
    return decode<Error>(value["error"]);
}

}  // namespace blocksmith::engine
