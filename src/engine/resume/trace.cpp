#include "engine/resume/trace.hpp"

#include "system/lines.hpp"

#include <blocksmith/json.hpp>

#include <fcntl.h>

#include <algorithm>

namespace blocksmith::engine {
namespace {

constexpr int trace_format = 2;

/// After the header.
struct TraceLine {
    std::optional<StepIdentity> begin;
    std::optional<std::string> look;
    Value answer;
    std::optional<std::size_t> index;
    std::optional<Fingerprint> action;
    std::optional<TracedOutcome> outcome;
    bool done = false;
    BLOCKSMITH_FIELDS(sparse(begin), sparse(look), sparse(answer), sparse(index), sparse(action), sparse(outcome),
                      sparse(done))

    std::string text() const { return to_json(encode(*this)) + "\n"; }
};

}  // namespace

std::optional<Trace> read_trace(const std::string& path) {
    Trace trace;
    std::map<std::string, std::size_t> places;
    std::size_t current = 0;
    LineSplitter lines([&](const std::string& text) {
        if (trace.header.format == 0) {
            trace.header = decode<TraceHeader>(parse_json(text));
            if (trace.header.format != trace_format) throw Error::failure("the trace has another format");
            return;
        }
        auto line = decode<TraceLine>(parse_json(text));
        if (line.begin) {
            current = places.emplace(line.begin->key, trace.steps.size()).first->second;
            if (current == trace.steps.size()) trace.steps.emplace_back();
            static_cast<StepIdentity&>(trace.steps[current]) = *line.begin;
            trace.steps[current].done = false;
            return;
        }
        TracedStep& step = trace.steps.at(current);
        if (line.look) step.looks[*line.look] = line.answer;
        if (line.action && line.index) {
            step.actions.resize(std::min(step.actions.size(), *line.index));
            step.actions.push_back({std::move(*line.action)});
        }
        if (line.outcome) step.actions.at(step.actions.size() - 1).outcome = std::move(line.outcome);
        if (line.done) step.done = true;
    });
    const auto damage = catch_error([&] { read_chunks(path, [&](std::string_view chunk) { lines.write(chunk); }); });
    if (damage || trace.header.format == 0) return std::nullopt;
    return trace;
}

TraceWriter::TraceWriter(std::string path, const Trace& start) : path_(std::move(path)) {
    TraceHeader header = start.header;
    header.format = trace_format;
    const std::string draft = path_ + "~";
    remove_tree(draft);
    // A short secret could be guessed from its digest.
    file_ = open_file(draft, O_WRONLY | O_CREAT | O_EXCL | O_APPEND, 0600);
    waiting_ = to_json(encode(header)) + "\n";
    for (const TracedStep& step : start.steps) {
        begin(step);
        for (const auto& [key, answer] : step.looks) add_look(key, answer);
        for (std::size_t index = 0; index < step.actions.size(); ++index) {
            add_action(index, step.actions[index]);
            if (const auto& outcome = step.actions[index].outcome) add_outcome(*outcome);
        }
        if (step.done) end_step();
    }
    flush();
    rename_path(draft, path_);
}

void TraceWriter::begin(const StepIdentity& step) {
    flush(TraceLine{.begin = step}.text());
}

void TraceWriter::add_look(const std::string& key, const Value& answer) {
    waiting_ += TraceLine{.look = key, .answer = answer}.text();
}

void TraceWriter::add_action(std::size_t index, const Fingerprint& action) {
    flush(TraceLine{.index = index, .action = action}.text());
}

void TraceWriter::add_outcome(const TracedOutcome& outcome, const Redactor& redactor) {
    flush(to_json(Dict{{"outcome", redactor.redact(encode(outcome))}}) + "\n");
}

void TraceWriter::end_step() {
    flush(TraceLine{.done = true}.text());
}

void TraceWriter::flush(const std::string& line) {
    write_all(file_.get(), waiting_.append(line), path_);
    waiting_.clear();
}

TracedOutcome TracedOutcome::of(const Outcome& outcome, bool created) {
    TracedOutcome traced{.exit_code = outcome.exit_code,
                         .value = outcome.folder,
                         .failure = outcome.failure,
                         .tests = outcome.tests,
                         .output = outcome.output,
                         .created = created};
    if (!outcome.tests) return traced;
    traced.findings = outcome.tests->findings;
    for (const auto& [test, why, rule] : outcome.tests->matched) traced.matched.push_back({test, why, rule});
    traced.names_known = outcome.tests->names_known;
    return traced;
}

Outcome TracedOutcome::replayed() const {
    Outcome outcome{
        .known = true, .exit_code = exit_code, .output = output, .folder = value, .tests = tests, .failure = failure};
    if (!outcome.tests) return outcome;
    outcome.tests->findings = findings;
    outcome.tests->matched.clear();
    for (const Strings& each : matched) outcome.tests->matched.push_back({each.at(0), each.at(1), each.at(2)});
    outcome.tests->names_known = names_known;
    return outcome;
}

}  // namespace blocksmith::engine
