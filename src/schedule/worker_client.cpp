#include "schedule/worker_client.hpp"

#include "system/signals.hpp"

#include <blocksmith/json.hpp>

namespace blocksmith::schedule {

Value Worker::catalog(const Listener& listen) {
    return exchange(Dict{{"request", "catalog"}, {"settings", workplace_.settings.to_value()}}, listen);
}

Value Worker::request(const char* kind, const build::Job& job, const Listener& listen) {
    // A process loads its plugins once, and the entries of a stack file may differ in theirs.
    const Settings& settings = job.settings;
    const Value plugins =
        List{settings.get("include-easyblocks"), settings.get("hooks"), settings.get("toolchain-paths")};
    if (peer_ && !plugins_.is_none() && plugins != plugins_) {
        peer_->finish();
        peer_.reset();
    }
    plugins_ = plugins;
    Dict request{{"request", kind}};
    request.append("job", to_value(job));
    return exchange(std::move(request), listen);
}

Value Worker::exchange(const Value& request, const Listener& listen) {
    if (!peer_) {
        Command command{{workplace_.installation.program(), "worker"}, workplace_.environment};
        // A worker runs what recipes and plugins say.
        for (const char* token : {"GITHUB_TOKEN", "GITLAB_TOKEN"}) command.environment.erase(token);
        peer_.emplace(command);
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
    const Exit exit = peer_->finish();
    peer_.reset();
    throw_if_interrupted();
    throw Error::failure("the worker " + exit.describe() + " " + (place.starts_with("in ") ? "" : "while ") + place);
}

}  // namespace blocksmith::schedule
