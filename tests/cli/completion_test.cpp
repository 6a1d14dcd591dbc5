#include "support/site.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

/// Types each line and a tab into a real shell on a terminal. There, blocksmith is a function that notes its words.
void check_completion(const std::string& shell, const std::string& setup) {
    const Dict lines{{"uninst", "uninstall"},
                     {"--vers", "--version"},
                     {"help expl", "help explain"},
                     {"jobs canc", "jobs cancel"},
                     {"new --folder sub easy", "new --folder sub easyblock"},
                     {"new easyblock a --extends MesonN", "new easyblock a --extends MesonNinja"},
                     {"plan --graphv", "plan --graphviz"},
                     {"show --graphv", "show --graphv"},
                     {"install --disable-rp", "install --disable-rpath"},
                     {"install --cuda-c", "install --cuda-compute-capabilities"},
                     {"install --color nev", "install --color never"},
                     {"install --color=nev", "install --color=never"},
                     {"install -s confi", "install -s configure"},
                     {"explain --host broadw", "explain --host broadwell-k80"},
                     {"report show --format jun", "report show --format junit"},
                     {"config sourcep", "config sourcepath"},
                     {"install --robot hel", "install --robot hello 1.toml"},
                     {"install --color=never hel", "install --color=never hello 1.toml"},
                     {"install --parallel hel", "install --parallel hel"},
                     {"install --hooks=x:sub/r", "install --hooks=x:sub/r.txt"},
                     {"report matrix hello.", "report matrix hello.json"},
                     {"uninstall hel", "uninstall hel"}};
    const Site site;
    for (const char* file : {"hello 1.toml", "hello.json", "sub/r.txt"}) site.write(file, "");
    std::string keys = setup + "\nblocksmith() { echo \"$*\" >>completed; }\n";
    std::string expected;
    for (const auto& [typed, completed] : lines) {
        keys.append("blocksmith ").append(typed).append("\t\n");
        expected.append(completed.as_text()).append("\n");
    }
    site.write("keys", keys + "exit\n");
    const Ran ran = site.shell("TERM=xterm timeout 300 script -qec " + shell_quote(shell) + " /dev/null <keys");
    INFO(ran.all());
    CHECK(read_file(site.path("completed")) == expected);
}

}  // namespace

TEST_CASE("bash completes commands, options, values and files") {
    check_completion("bash --norc -i", ". " + shell_quote(build_path("share/bash-completion/completions/blocksmith")));
}

TEST_CASE("zsh completes commands, options, values and files") {
    check_completion("zsh -f -i", "fpath=(" + shell_quote(build_path("share/zsh/site-functions")) +
                                      " $fpath); autoload -U compinit; compinit -u -D");
}
