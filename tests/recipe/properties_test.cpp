#include "support/testing.hpp"

#include "document/toml.hpp"
#include "document/toml_writer.hpp"
#include "recipe/convert.hpp"
#include "recipe/templates.hpp"

#include <blocksmith/version.hpp>

#include <rapidcheck.h>
#include <rapidcheck/detail/TestListenerAdapter.h>

#include <sstream>

using namespace blocksmith;
using namespace blocksmith::recipe;

namespace {

/// With a fixed seed, so that a run can fail only because the code changed.
void holds(const std::function<void()>& property) {
    rc::detail::TestParams parameters;
    parameters.seed = 20260101;
    parameters.maxSuccess = 500;
    rc::detail::TestListenerAdapter quiet;
    const auto result = rc::detail::checkTestable([&] { property(); }, rc::detail::TestMetadata(), parameters, quiet);
    std::ostringstream message;
    rc::detail::printResultMessage(result, message);
    INFO(message.str());
    CHECK(result.is<rc::detail::SuccessResult>());
}

int below(std::size_t limit) {
    return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0, static_cast<int>(limit)));
}

std::string made_of(const Strings& pieces, std::size_t most) {
    std::string text;
    for (int count = below(most + 1); count > 0; --count) text += pieces[below(pieces.size())];
    return text;
}

std::string any_version() {
    return made_of({"0", "1", "9", "10", ".", ".", "-", "+", "a", "b", "rc", "dev", "v", "_"}, 6);
}

std::string awkward_text() {
    return made_of({"a", " ", "\"", "'", "\\", "\n", "\r", "\t", "\x01", "\x7f", "é", "#", "]", ".", "%",
                    "a long run of words that fills the line"},
                   8);
}

Value any_value(int depth) {
    const int kind = below(depth > 0 ? 7 : 4);
    if (kind == 0) return below(2) == 0;
    if (kind == 1) return *rc::gen::arbitrary<std::int64_t>();
    if (kind == 2) return *rc::gen::arbitrary<double>();
    if (kind == 3) return awkward_text();
    Value container = kind == 4 ? Value(List()) : Value(Dict());
    for (int count = below(4); count > 0; --count) {
        if (kind == 4) {
            container.push(any_value(depth - 1));
        } else {
            const std::string key = awkward_text();
            container.set(key, any_value(depth - 1));
        }
    }
    return container;
}

}  // namespace

TEST_CASE("versions have a total order") {
    holds([] {
        const std::string a = any_version(), b = any_version(), c = any_version();
        RC_ASSERT((compare_versions(a, b) == 0) == (a == b));
        RC_ASSERT((compare_versions(a, b) < 0) == (compare_versions(b, a) > 0));
        if (compare_versions(a, b) < 0 && compare_versions(b, c) < 0) RC_ASSERT(compare_versions(a, c) < 0);
    });
}

TEST_CASE("the parts of a version compare as numbers and a pre-release comes first") {
    holds([] {
        const int minor = below(200), other = below(200);
        const std::string version = "2." + std::to_string(minor);
        RC_ASSERT((compare_versions(version, "2." + std::to_string(other)) < 0) == (minor < other));
        RC_ASSERT(compare_versions(version + "rc1", version) < 0);
        RC_ASSERT(version_in(version + ".0-rc1", ">=" + version));
    });
}

TEST_CASE("templates expand once and leave other text alone") {
    holds([] {
        const std::string value = made_of({"%(name)s", "%", "x"}, 3);
        std::string text, expected;
        for (int count = below(5); count > 0; --count) {
            const std::string plain = made_of({"%", "%s", "(", ")s", "%(x)d", " "}, 3) + "-";
            const int signs = 1 + below(4);
            text += plain + std::string(signs, '%') + "(name)s";
            expected += plain + std::string(signs / 2, '%') + (signs % 2 == 1 ? value : "(name)s");
        }
        RC_ASSERT(expand_text(text, {{"name", value}}) == expected);
        RC_ASSERT(expand_text(text + "%(other)s", {{"name", value}}) == text + "%(other)s");
    });
}

TEST_CASE("written TOML reads back as the same values") {
    holds([] {
        const Value table = Dict{{"first", any_value(3)}, {"second key", any_value(3)}};
        const std::string toml = write_toml(to_node(table));
        RC_LOG() << toml;
        RC_ASSERT(to_value(parse_toml(toml, "a.toml").root) == table);
    });
}

TEST_CASE("a converted easyconfig reads back as the same recipe") {
    holds([] {
        const std::string text = awkward_text();
        std::string source = "name, version, toolchain = 'a', '1', SYSTEM\n";
        source += "description = " + to_json(text) + "\n";  // JSON's escapes are Python's too
        source += "dependencies = [" +
                  made_of({"('a', '1'),", "('a/b', '1'),", "('b', '2', description, True),",
                           "('m/1', EXTERNAL_MODULE),  # c\n"},
                          5) +
                  "]\n";
        source += "checksums = [" +
                  made_of({"None,", "'1',", "('1', '2'),", "['1', ['2', '3']],", "{description: ('md5', '4')},"}, 5) +
                  "]\n";
        source += "exts_list = [" +
                  made_of({"'a',", "('b', '1'),", "('c', '2', {'checksums': checksums, 'x': description}),"}, 3) +
                  "]\n";
        RC_LOG() << source;
        const Dict converted = parse_recipe(convert_easyconfig(source, "a.eb").toml, "a.toml").parameters;
        RC_ASSERT(converted["description"].as_text() == text);
        RC_ASSERT(Value(converted) == Value(parse_recipe(source, "a.eb").parameters));
    });
}
