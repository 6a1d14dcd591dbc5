// Where no variable holds an answer, `configure` asks, and without a terminal it silently takes its own default. So it
// is given one empty line to read, and has asked if that line is gone.

#include "tensorflow.hpp"

#include <algorithm>

namespace blocksmith::tensorflow {
namespace {

constexpr const char* has_asked = "configure has read an answer";

Strings questions_in(const std::string& output) {
    Strings questions;
    for (const std::string& line : split(output, '\n')) {
        std::size_t start = std::string::npos;
        for (const char* opening : {"Please specify", "Please input", "Do you w", "Would you like"})
            start = std::min(start, line.find(opening));
        if (start != std::string::npos) questions.emplace_back(trim(line.substr(start)));
    }
    return questions;
}

}  // namespace

void watch_for_questions(Step& step) {
    if (!step.flag("configure_cmd")) return;
    Action& action = step.action("configure");
    action.command("( " + action.command() + " ) && { read -r || echo " + has_asked + "; }").input("\n");
    step.decide("empty_answers");
    step.again();
}

void refuse_questions(Step& step) {
    const Answer<CommandResult> result = step.result("configure");
    if (!result.known || !contains(result.value.output, has_asked)) return;
    Strings questions = questions_in(result.value.output);
    if (questions.empty()) questions = {"see the log"};
    const Strings expected = step.decide("empty_answers").texts();
    for (const std::string& question : questions) {
        if (std::any_of(expected.begin(), expected.end(), [&](const auto& one) { return contains(question, one); }))
            continue;
        step.error("tensorflow-unanswered-question",
                   "configure asked a question that no variable answers, and took its own default (" + question +
                       "); set the variable in preconfigopts, or waive this to accept the default");
    }
}

}  // namespace blocksmith::tensorflow
