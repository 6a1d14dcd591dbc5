#include "schedule/workers/worker_client.hpp"

#include "system/signals.hpp"

#include <blocksmith/json.hpp>

namespace blocksmith::schedule {

Value Worker::catalog(const Listener& listen) {
    return exchange(Dict{{"request", "catalog"}, {"settings", worker_setup_.settings.to_value()}}, listen);
}

Value Worker::request(const char* kind, const engine::Job& job, const Listener& listen) {
    // A process loads its plugins once, and the entries of a stack file may differ in theirs.
    const Settings& settings = job.settings;
    const Value plugins = List{settings.value(setting::include_easyblocks), settings.value(setting::hooks),
                               settings.value(setting::toolchain_paths)};
    if (!plugins_.is_none() && plugins != plugins_) dismiss();
    plugins_ = plugins;
    Dict request{{"request", kind}, {"run_folder", run_folder_}};
    request.append("job", to_value(job));
    return exchange(std::move(request), listen);
}

void Worker::answer(const Value& value) {
    const std::lock_guard lock(mutex_);
    if (peer_) peer_->send(to_json(value));
}

std::unique_ptr<Peer> Worker::take_peer() {
    const std::lock_guard lock(mutex_);
    return std::move(peer_);
}

void Worker::dismiss() {
    take_peer();
}

Value Worker::exchange(const Value& request, const Listener& listen) {
    if (!peer_) {
        Command command{{worker_setup_.installation.program(), "worker"}, worker_setup_.environment};
        // A worker runs what recipes and plugins say.
        for (const char* token : {"GITHUB_TOKEN", "GITLAB_TOKEN"}) command.environment.erase(token);
        const std::lock_guard lock(mutex_);
        peer_ = std::make_unique<Peer>(command);
    }
    std::string place = "starting";
    step_.clear();
    peer_->send(to_json(request));
    while (const auto line = peer_->receive([&] { listen(Dict{{"event", "idle"}}); })) {
        Value event = parse_json(*line);
        if (event["event"] == "at") {
            place = event["place"].as_text();
            step_ = event["step"].text_or();
        } else if (event["event"] != "reply") {
            listen(event);
        } else if (Value* value = event.as_dict().find("value")) {
            return std::move(*value);
        } else {
            throw error_from_value(event["error"]);
        }
    }
    const Exit exit = take_peer()->finish();
    throw_if_interrupted();
    throw Error::failure("the worker " + exit.describe() + " " + (place.starts_with("in ") ? "" : "while ") + place);
}

}  // namespace blocksmith::schedule
