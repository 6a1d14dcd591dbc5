#include "engine/resume/trace.hpp"

#include "engine/actions/actions.hpp"
#include "system/lines.hpp"

#include <blocksmith/json.hpp>

#include <fcntl.h>

#include <algorithm>

namespace blocksmith::engine {
namespace {

constexpr int trace_format = 2;

std::string line_of(const Dict& fields) {
    return to_json(fields) + "\n";
}

class TraceReader {
public:
    void take(const Value& line) {
        if (trace.header.is_none()) {
            if (line["format"] != trace_format) throw Error::failure("the trace has another format");
            trace.header = line;
            return;
        }
        if (line["begin"].is_dict()) return begin(line["begin"]);
        TracedStep& step = trace.steps.at(current_);
        if (line["look"].is_text()) step.looks[line["look"].as_text()] = line["answer"];
        if (line["action"].is_dict()) {
            step.actions.resize(std::min(step.actions.size(), static_cast<std::size_t>(line["index"].as_integer())));
            step.actions.push_back({line["action"], {}});
        }
        if (line["outcome"].is_dict()) step.actions.at(step.actions.size() - 1).outcome = line["outcome"];
        if (line["done"].truthy()) step.done = true;
    }

    Trace trace;

private:
    void begin(const Value& step) {
        current_ = places_.emplace(step["key"].as_text(), trace.steps.size()).first->second;
        if (current_ == trace.steps.size()) trace.steps.emplace_back();
        trace.steps[current_].step = step;
        trace.steps[current_].done = false;
    }

    std::map<std::string, std::size_t> places_;
    std::size_t current_ = 0;
};

}  // namespace

std::string TracedStep::label() const {
    return step_label(step);
}

std::optional<Trace> read_trace(const std::string& path) {
    TraceReader reader;
    LineSplitter lines([&](const std::string& line) { reader.take(parse_json(line)); });
    const auto damage = catch_error([&] { read_chunks(path, [&](std::string_view chunk) { lines.write(chunk); }); });
    if (damage || reader.trace.header.is_none()) return std::nullopt;
    return std::move(reader.trace);
}

TraceWriter::TraceWriter(std::string path, const Trace& start) : path_(std::move(path)) {
    Dict header = start.header.as_dict();
    header.set("format", trace_format);
    const std::string draft = path_ + "~";
    remove_tree(draft);
    // A short secret could be guessed from its digest.
    file_ = open_file(draft, O_WRONLY | O_CREAT | O_EXCL | O_APPEND, 0600);
    waiting_ = line_of(header);
    for (const TracedStep& step : start.steps) {
        begin(step.step);
        for (const auto& [key, answer] : step.looks) add_look(key, answer);
        for (std::size_t index = 0; index < step.actions.size(); ++index) {
            add_action(index, step.actions[index].action);
            if (!step.actions[index].outcome.is_none()) add_outcome(step.actions[index].outcome);
        }
        if (step.done) end_step();
    }
    flush();
    rename_path(draft, path_);
}

void TraceWriter::begin(const Value& step) {
    waiting_ += line_of({{"begin", step}});
    flush();
}

void TraceWriter::add_look(const std::string& key, const Value& answer) {
    waiting_ += line_of({{"look", key}, {"answer", answer}});
}

void TraceWriter::add_action(std::size_t index, const Value& action) {
    waiting_ += line_of({{"index", index}, {"action", action}});
    flush();
}

void TraceWriter::add_outcome(const Value& outcome) {
    waiting_ += line_of({{"outcome", outcome}});
    flush();
}

void TraceWriter::end_step() {
    waiting_ += line_of({{"done", true}});
    flush();
}

void TraceWriter::flush() {
    write_all(file_.get(), waiting_, path_);
    waiting_.clear();
}

Value to_value(const Outcome& outcome) {
    Dict value{{"exit_code", outcome.exit_code}, {"value", outcome.value}};
    if (outcome.failure) value.set("failure", to_value(*outcome.failure));
    if (!outcome.tests) return value;
    List findings, matched;
    for (const Finding& finding : outcome.tests->findings) findings.push_back(to_value(finding));
    for (const auto& [test, why, rule] : outcome.tests->matched) matched.emplace_back(Strings{test, why, rule});
    value.update({{"tests", to_value(*outcome.tests)},
                  {"findings", findings},
                  {"matched", matched},
                  {"names_known", outcome.tests->names_known}});
    return value;
}

Outcome outcome_from_value(const Value& value) {
    Outcome outcome{.known = true,
                    .exit_code = static_cast<int>(value["exit_code"].integer_or(0)),
                    .output = value["output"].text_or(),
                    .value = value["value"]};
    if (!value["failure"].is_none()) outcome.failure = error_from_value(value["failure"]);
    if (value["tests"].is_none()) return outcome;
    suites::Results& tests = outcome.tests.emplace(suites::results_from_value(value["tests"]));
    for (const Value& finding : value["findings"].items()) tests.findings.push_back(finding_from_value(finding));
    for (const Value& item : value["matched"].items()) {
        const Strings fields = item.texts();
        tests.matched.push_back({fields.at(0), fields.at(1), fields.at(2)});
    }
    tests.names_known = value["names_known"].truthy();
    return outcome;
}

}  // namespace blocksmith::engine
