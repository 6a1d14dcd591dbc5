#include "engine/steps/shell_templates.hpp"
#include "fuzz/targets.hpp"
#include "sources/shell_words.hpp"
#include "suites/shell_call.hpp"
#include "system/secrets.hpp"

#include <blocksmith/shell.hpp>

namespace blocksmith::fuzz {
namespace {

bool check_quoting(const std::string& input) {
    using blocksmith::sources::shell_words;
    require(scan_shell(input).bare.size() == input.size(), "each character is scanned once");
    require(scan_shell(shell_quote(input)).open.empty(), "a quoted word leaves nothing open");
    require(shell_words(shell_quote(input)) == Strings{input}, "a quoted word reads back");
    const suites::ShellCall quoted("run " + shell_quote(input));
    require(quoted.words().size() == 2 && quoted.words()[1].text == input, "a quoted word is one word of a call");
    return accepts([&] { shell_words(input); });
}

void check_call(const std::string& input) {
    suites::ShellCall call(input, {"ctest", "pytest"});
    for (const suites::Word& word : call.words()) require(contains(input, word.raw), "a word is a piece of the text");
    call.find_program({"ctest"});
    call.extend_variable("PYTHONPATH", ":", "/a b");
    call.add({"--added"});
    require(contains(call.text(), " --added"), "an added argument is in the text");
}

void check_templates(const std::string& input) {
    const recipe::Templates templates{{"name", "zlib"}, {"installdir", "/it's a \"$place\""}, {"builddir", "/b"}};
    Strings unresolved;
    const std::string expanded = recipe::expand_text(input, templates, &unresolved);
    require(expanded == input || (unresolved.empty() && contains(input, "%(")),
            "text is expanded wholly or not at all");
    const std::string quoted = engine::with_quoted_paths(input, templates).as_text();
    require(quoted == input || contains(input, "%(install"), "only a path that needs it is quoted");
}

void check_secrets(const std::string& input) {
    const std::string secret = "hunter22";
    const Redactor redactor({{"SITE_TOKEN", secret}});
    const std::size_t middle = input.size() / 2;
    const std::string text = input.substr(0, middle) + secret + input.substr(middle);
    const std::string whole = redactor.redact(text);
    require(!contains(whole, secret), "no known secret is left");

    std::string streamed;
    RedactingStream stream(redactor, [&](std::string_view piece) { streamed += piece; });
    const std::size_t step = 1 + input.size() % 13;
    for (std::size_t at = 0; at < text.size(); at += step) stream.write(std::string_view(text).substr(at, step));
    stream.flush();
    require(streamed == whole, "where a stream is cut makes no difference");

    if (contains(input, secret)) return;
    const std::string url = input + " https://me:" + secret + "@example.org/";
    require(!contains(Redactor().redact(url), secret), "no password is left in a URL, whatever comes before");
    Redactor({{"https_proxy", input}, {input, input}}).redact(input);
}

}  // namespace

bool commands(const std::string& input) {
    check_call(input);
    check_templates(input);
    check_secrets(input);
    return check_quoting(input);
}

}  // namespace blocksmith::fuzz
