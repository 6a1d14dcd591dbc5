#include "support/testing.hpp"

#include "recipe/parameters.hpp"
#include "recipe/python/easyconfig.hpp"

using namespace blocksmith;
using namespace blocksmith::recipe;
using namespace blocksmith::testing;

namespace {

Value evaluate(const std::string& code) {
    Findings findings;
    return to_value(python::evaluate_easyconfig(code, "a.eb", {}, is_surely_parameter, findings).document.root);
}

/// Python's repr() of the last line.
std::string shown(const std::string& code) {
    const std::size_t last = code.rfind('\n') + 1;
    return evaluate(code.substr(0, last) + "usage = repr((" + code.substr(last) + "))")["usage"].as_text();
}

std::string refusal(const std::string& code) {
    const Error error = error_of([&] { evaluate(code); });
    CHECK(error.status == ExitStatus::bad_input);
    return error.render();
}

std::string repeated(const std::string& text, int count) {
    std::string result;
    while (count-- > 0) result += text;
    return result;
}

}  // namespace

TEST_CASE("literals are read as Python reads them") {
    CHECK(shown(R"('a' "b" r'\d\'' '\d\x41\101\u00e9\t')") == R"("ab\\d\\'\\dAAé\t")");
    CHECK(shown("x = '''a\\\nb\n'c' ''' \\\n  'd'  # note\nx") == R"("ab\n'c' d")");
    CHECK(shown("0x1f, 0o17, 1_000, .5, 1e16, 2.30, (1), (1,), {}, {1}") ==
          "(31, 15, 1000, 0.5, 1e+16, 2.3, 1, (1,), {}, {1})");
}

TEST_CASE("operators have Python's precedence and rounding") {
    CHECK(shown("-7.5 // 2, 1e16 // 3") == "(-4.0, 3333333333333333.0)");
    CHECK(shown("-2 ** 2, 2 ** 3 ** 2, 1 + 2 * 3 - 4, -7 // 2, -7 % 2, 1 / 2, 1 | 2 << 1") ==
          "(-4, 512, 3, -4, 1, 0.5, 5)");
    CHECK(shown("1 < 3 < 2, not 1 in [2], '' or 0 or 'x', 1 if None else 2, (1, 'b') > (1, 'a')") ==
          "(False, True, 'x', 2, True)");
    CHECK(shown("'éabc'[::-1], 'éabc'[1:-1], [1, 2, 3][-9:2], 'ab' * 2, {'a': 1} | {'b': 2}") ==
          "('cbaé', 'ab', [1, 2], 'abab', {'a': 1, 'b': 2})");
}

TEST_CASE("text is formatted in all three ways") {
    CHECK(shown("'%s|%-3s|%03d|%.1f|%#x|%r|%%(name)s' % ([1], 'a', -7, 2.25, 255, 'q')") ==
          R"("[1]|a  |-07|2.2|0xff|'q'|%(name)s")");
    CHECK(shown("'{1}{0[k]}{w:>{n}}{{}}'.format({'k': 1}, 2, w='x', n=3)") == "'21  x{}'");
    CHECK(shown(R"(f'{1234.5:+,.2f} {"a"!r:*^{2 + 3}} {5:04b} {1 + 1=} {{')") == R"("+1,234.50 *'a'* 0101 1 + 1=2 {")");
    CHECK(shown("f'{0.0:.0} {0.0:.2} {100.0:.3} {12.0:.3}'") == "'0e+00 0.0 1e+02 12.0'");
    CHECK(shown(R"(f"{ {"k": 1}["k"] }")") == "'1'");
    CHECK(shown("v = 1\n'%(v)s.%(SHLIB_EXT)s' % locals() + '{v}'.format(**globals())") == "'1.so1'");
}

TEST_CASE("the usual methods and functions exist") {
    CHECK(shown("' a  b '.split(), 'a.b.c'.rsplit('.', 1), 'a-b'.partition('-')[2], 'xax'.strip('x').upper()") ==
          "(['a', 'b'], ['a.b', 'c'], 'b', 'A')");
    CHECK(shown("'1.2.3'.replace('.', '_', 1), '-5'.zfill(4), 'éab'.find('b'), 'ab'.endswith(('x', 'b'))") ==
          "('1_2.3', '-005', 2, True)");
    CHECK(shown("sorted(['1.9', '1.10'], key=lambda v: [int(p) for p in v.split('.')], reverse=True)") ==
          "['1.10', '1.9']");
    CHECK(shown("dict(zip('ab', range(1, 9))), list(enumerate('a', 1)), max(map(len, ['a', 'bc']))") ==
          "({'a': 1, 'b': 2}, [(1, 'a')], 2)");
    CHECK(shown("d = {i: i for i in range(50)}\nfor i in range(48): d.pop(i)\nd.setdefault(0, []).append(d[49])\nd") ==
          "{48: 48, 49: 49, 0: [49]}");
    CHECK(shown("list({3, 1, 2} - {1}), 'a' in {'a': 1}.keys(), isinstance('a', (int, str))") ==
          "([3, 2], True, True)");
}

TEST_CASE("names share lists and dicts") {
    CHECK(shown("a = b = [1]\nb += [2]\nc = a + [3]\nd = a[:]\nd.clear()\na, c") == "([1, 2], [1, 2, 3])");
    CHECK(shown("a = b = (1,)\nb += (2,)\na") == "(1,)");
    CHECK(shown("a = [{}] * 2\na[0]['k'] = 1\na") == "[{'k': 1}, {'k': 1}]");
    CHECK(shown("SYSTEM['name'] = 'changed'\nSYSTEM['name']") == "'changed'");
    CHECK(shown("SYSTEM['name']") == "'system'");
}

TEST_CASE("statements branch and loop and unpack") {
    CHECK(shown("r = []\nfor i in range(9):\n\tif i == 1: continue\n\telif i > 3:\n\t\tbreak\n\tr += [i]\nelse:\n\tr = "
                "0\nr") == "[0, 2, 3]");
    CHECK(shown("a, (b, *c) = 1, 'xyz'; del c[0]\na, b, c") == "(1, 'x', ['z'])");
    CHECK(shown("x = 1\n[x * y for x in (2, 3) for y in 'ab' if y != 'a'], x") == "(['bb', 'bbb'], 1)");
    CHECK(shown("def url(v, end='.gz'):\n    return v + end\nurl('1'), url('2', end='')") == "('1.gz', '2')");
}

TEST_CASE("what is not pure is refused with its place") {
    CHECK_THAT(refusal("a = 1\nopen('x', 'w')"), has("a.eb:2:1: error: 'open' is not supported"));
    CHECK_THAT(refusal("if False:\n    import re"), has("a.eb:2:12: error: the module 're' is not supported"));
    CHECK_THAT(refusal("while True: pass"), has("a.eb:1:1: error: 'while' is not supported"));
    CHECK_THAT(refusal("a = ''.__class__"), has("1:8") && has("no method '__class__'"));
    CHECK_THAT(refusal("a = 'É'.lower()"), has("only supported for ASCII"));
}

TEST_CASE("mistakes are explained") {
    CHECK_THAT(refusal("a = [\n  ('x', '1')\n  ('y', '2'),\n]"), has("3:3") && has("comma missing"));
    CHECK_THAT(refusal("a = [1,\nb = 2"), has("1:5") && has("never closed"));
    CHECK_THAT(refusal("a = 'é' + 'b\nc = 1"), has("1:11") && has("no closing quote"));
    CHECK_THAT(refusal("version = 1.2.3"), has("1:11") && has("quote the version"));
    CHECK_THAT(refusal("a = SOURCE_TARGZ"), has("SOURCE_TAR_GZ"));
    CHECK_THAT(refusal("a = '%(version)s-%s' % 'x'"), has("1:22") && has("%%(version)s"));
    CHECK_THAT(refusal("a = “x”"), has("U+201C"));
    CHECK_THAT(refusal("if 1:\n\ta = 1\n        b = 2"), has("3:9") && has("tabs"));
    CHECK_THAT(refusal("a = '1'.split('.')[1]"), has("index 1 is outside a list of length 1"));
    CHECK_THAT(refusal("assert ARCH == 'aarch64', 'Arm only'"), has("assertion fails: Arm only"));
    CHECK_THAT(refusal("a = HOME"), has("HOME is not known"));
}

TEST_CASE("every limit holds") {
    CHECK_THAT(refusal("a = 'a' * 10**10"), has("a.eb:1:9") && has("64 MiB"));
    CHECK_THAT(refusal("a = range(10**12)"), has("64 MiB"));
    CHECK_THAT(refusal("a = '%999999999999d' % 1"), has("64 MiB"));
    CHECK_THAT(refusal("a = 'a'\nfor i in range(99): a += a"), has("64 MiB"));
    CHECK_THAT(refusal("tests = []\nfor i in range(60): tests = [tests, tests]"), has("64 MiB"));
    CHECK_THAT(refusal("r = range(9999)\nfor i in r:\n  for j in r: pass"), has("steps"));
    CHECK_THAT(refusal("a = 2 ** 64"), has("64 bits"));
    CHECK_THAT(refusal("tests = []\ntests.append(tests)"), has("nested deeper"));
    CHECK_THAT(refusal("f = lambda: f()\nf()"), has("nested deeper"));
    for (const char* opening : {"-", "not ", "lambda: ", "1 if 1 else ", "2 ** "}) {
        CHECK_THAT(refusal("a = " + repeated(opening, 9999) + "1"), has("nested deeper"));
    }
    CHECK_THAT(refusal("a = " + repeated("[", 9999) + repeated("]", 9999)), has("nested deeper"));
    CHECK_THAT(refusal(repeated("1;", 260'000)), has("words and signs"));
    CHECK_THAT(refusal(std::string(5 << 20, '#')), has("4 MiB"));
    CHECK(shown(repeated("1 + ", 50'000) + "1") == "50001");
}
