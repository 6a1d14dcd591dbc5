#include "support/testing.hpp"

#include <blocksmith/shell.hpp>

using namespace blocksmith;

TEST_CASE("quotes and escapes are taken off as the shell would") {
    for (const auto& [text, unquoted] :
         std::vector<std::pair<std::string, std::string>>{{R"('a "b" \ $(c')", R"(a "b" \ $(c)"},
                                                          {R"("it's \"so\" \$a \` \\ \n")", R"(it's "so" $a ` \ \n)"},
                                                          {R"(a\ b\'\\)", R"(a b'\)"},
                                                          {R"('it'\''s')", "it's"},
                                                          {"a\\\nb\"c\\\nd\"'\\\n'", "abcd\\\n"},
                                                          {R"sh("$(a "b" '\)' \))"c)sh", R"sh($(a "b" '\)' \))c)sh"},
                                                          {R"(`a 'b'`"${c:-"d"}")", R"(`a 'b'`${c:-"d"})"},
                                                          {"a#b '#' $# # c", "a#b # $# "},
                                                          {"''", ""},
                                                          {"a\\", "a\\"}}) {
        CHECK(scan_shell(text).unquoted == unquoted);
    }
}

TEST_CASE("only the shell's own syntax is left bare") {
    CHECK(scan_shell(R"(a ';' "|" \& ; b)").bare == "a ___ ___ __ ; b");
    CHECK(scan_shell("$(a; (b)) `c;` ${d:-;} (e)").bare == "_________ ____ _______ (e)");
    CHECK(scan_shell("a # it's\nb;#c").bare == "a       \nb;  ");
    CHECK(scan_shell("a \\\nb\\\nc").bare == "a   b__c");
    CHECK(scan_shell("$(a)#b").bare == "____#b");
}

TEST_CASE("what is open at the end of shell text is known") {
    CHECK(scan_shell(R"sh(a 'b' "$(c)" `"` # it's)sh").open.empty());
    CHECK(scan_shell(R"(a "it's)").open == "\"");
    CHECK(scan_shell(R"(a '"\)").open == "'");
    CHECK(scan_shell(R"("$(a "${b:-`c)").open == "\")\"}`");
    CHECK(scan_shell("a\\").open == "\\");
}

TEST_CASE("comments and continued lines are no words") {
    CHECK(split_command("a \\\n b # it's c\nd") == Strings{"a", "b", "d"});
    CHECK(split_command("A=${B:-c d} e") == Strings{"A=${B:-c d}", "e"});
    CHECK(program_of(last_command("ctest # a; b")) == "ctest");
}

TEST_CASE("a command is split where the shell would split it, and its words stay as they are") {
    for (const std::string word : {R"(CC="$CC -m64")", R"(A='x " \')", R"(B="it's \" so")", R"(a\ b)", "C=`which a`",
                                   R"sh(D="$(dirname "$(which a) b")")sh", "E=$((1 + (2) * 3))", "''"}) {
        CHECK(split_command(" a\t" + word + "\n b ") == Strings{"a", word, "b"});
    }
    CHECK(split_command(" ").empty());
    CHECK(split_command("a 'left open") == Strings{"a", "'left open"});
    CHECK(split_command("a\\") == Strings{"a\\"});
}

TEST_CASE("the last program of a command is found") {
    const auto last = [](const char* text) { return program_of(last_command(text)); };
    CHECK(last("cd x && A='1 2' /bin/ctest -V") == "ctest");
    CHECK(last("make; python -m pytest 2>&1") == "pytest");
    CHECK(last("pytest || true") == "true");
    CHECK(last("a && ").empty());
}
