#include "schedule/workers/worker_client.hpp"

#include "system/signals.hpp"

#include <blocksmith/json.hpp>

#include <utility>

namespace blocksmith::schedule {

void Worker::grant(const engine::Grant& grant) {
    const std::lock_guard lock(mutex_);
    if (peer_) peer_->send(to_json(encode(grant)));
}

std::unique_ptr<Peer> Worker::take_peer() {
    const std::lock_guard lock(mutex_);
    return std::move(peer_);
}

void Worker::start_for(const Settings& settings) {
    // A process loads its plugins once, and the entries of a stack file may differ in theirs.
    std::vector plugins{settings[setting::include_easyblocks], settings[setting::hooks],
                        settings[setting::toolchain_paths], settings[setting::include_toolchains]};
    if (plugins != plugins_) dismiss();
    plugins_ = std::move(plugins);
    if (peer_) return;
    Command command{{worker_setup_.installation.program(), "worker"}, worker_setup_.environment};
    // A worker runs what recipes and plugins say.
    for (const char* token : {"GITHUB_TOKEN", "GITLAB_TOKEN"}) command.environment.erase(token);
    is_preparing_ = false;
    const std::lock_guard lock(mutex_);
    peer_ = std::make_unique<Peer>(command);
}

void Worker::prepare(const Settings& settings) {
    if (peer_ || catch_error([&] { start_for(settings); })) return;
    peer_->send(engine::request_line(engine::request::Prepare(), {.settings = settings}));
    is_preparing_ = true;
}

Value Worker::exchange(const engine::Request& request, const engine::Job& job, const Listener& listen) {
    start_for(job.settings);
    std::string place = "starting", steps_json;
    step_.clear();
    peer_->send(engine::request_line(request, job));
    while (auto line = peer_->receive([&] { listen(engine::event::Idle()); })) {
        if (line->starts_with('[')) {
            steps_json = std::move(*line);
            continue;
        }
        engine::WorkerMessage message = engine::read_message(*line);
        if (!std::holds_alternative<engine::Event>(message) && std::exchange(is_preparing_, false)) continue;
        if (Value* reply = std::get_if<Value>(&message)) {
            if (!steps_json.empty()) reply->set("steps_json", std::move(steps_json));
            return std::move(*reply);
        }
        if (const Error* error = std::get_if<Error>(&message)) throw Error(*error);
        const auto& event = std::get<engine::Event>(message);
        if (const auto* at = std::get_if<engine::event::At>(&event)) {
            place = at->place;
            step_ = at->step;
        } else {
            listen(event);
        }
    }
    const Exit exit = take_peer()->finish();
    throw_if_interrupted();
    throw Error::failure("the worker " + exit.describe() + " " + (place.starts_with("in ") ? "" : "while ") + place);
}

}  // namespace blocksmith::schedule
