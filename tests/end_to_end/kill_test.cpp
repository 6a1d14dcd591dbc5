#include "support/site.hpp"
#include "system/clock.hpp"

#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <random>
#include <set>

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

constexpr int files_in_install = 40;

Strings status_of(const std::string& pid) {
    const std::string status = try_read_file("/proc/" + pid + "/stat").value_or("");
    return split_words(status.substr(status.rfind(')') + 1, 32));
}

bool is_running(pid_t pid) {
    const Strings status = status_of(std::to_string(pid));
    return !status.empty() && status[0] != "Z";
}

std::vector<pid_t> children_of(pid_t parent) {
    std::vector<pid_t> children;
    for (const std::string& name : list_directory("/proc")) {
        const auto pid = parse_integer(name);
        const Strings status = pid ? status_of(name) : Strings();
        if (status.size() > 1 && status[1] == std::to_string(parent)) children.push_back(static_cast<pid_t>(*pid));
    }
    return children;
}

/// Each generation of the package writes its number into all its files and its module.
class Generations : public Site {
public:
    Generations() {
        write("fill", fmt::format("#!/bin/bash\n: > {}\nfor n in {{1..{}}}; do echo -n $2 > $1/f$n; sleep 0; done\n"
                                  "exit 0\n",
                                  path("installing"), files_in_install));
    }

    std::string package(int generation) const {
        return recipe("app/1.0", fmt::format("easyblock = 'Bundle'\nmodextravars = {{ GENERATION = 'g{0}g' }}\n"
                                             "postinstallcmds = ['{1} %(installdir)s {0} && true']\n"
                                             "sanity_check_paths = {{ files = ['f1'], dirs = [] }}\n"
                                             "sanity_check_commands = [': > {2}']",
                                             generation, path("fill"), path("checking")));
    }

    pid_t start(const Strings& arguments) const {
        for (const char* sign : {"installing", "checking"}) remove_tree(path(sign));
        Strings words{"/bin/bash", "-c", "cd " + path("") + " && exec " + command_line(arguments) + " >log 2>&1"},
            entries;
        for (const auto& [name, value] : environment) entries.push_back(join({name, value}, "="));
        const auto pointers = [](Strings& texts) {
            std::vector<char*> all;
            for (std::string& text : texts) all.push_back(text.data());
            all.push_back(nullptr);
            return all;
        };
        pid_t pid = 0;
        REQUIRE(posix_spawn(&pid, "/bin/bash", nullptr, nullptr, pointers(words).data(), pointers(entries).data()) ==
                0);
        return pid;
    }

    std::string journal() const { return try_read_file(installed(".blocksmith/app@1.0.journal")).value_or(""); }
    bool has_module() const { return path_exists(module_file("app/1.0")); }

    /// The test fails unless the install is whole, and of one generation.
    int generation() const {
        std::set<std::string> contents;
        for (int number = 1; number <= files_in_install; ++number)
            contents.insert(try_read_file(installed("app/1.0/f" + std::to_string(number))).value_or("missing"));
        REQUIRE(contents.size() == 1);
        REQUIRE(parse_json(read_file(installed("app/1.0/.blocksmith/record.json")))["module"] == "app/1.0");
        return std::stoi(*contents.begin());
    }
};

/// Most of a run's time passes where nothing can go wrong, so a moment is an event and a random time after it.
void await_moment(const Generations& site, pid_t main, std::mt19937& random) {
    const std::array<std::pair<std::function<bool()>, unsigned>, 5> moments{
        {{[] { return true; }, 100'000},
         {[&] { return !site.journal().empty(); }, 20'000},
         {[&] { return path_exists(site.path("installing")); }, 60'000},
         {[&] { return path_exists(site.path("checking")); }, 30'000},
         {[&] { return contains(site.journal(), "committed"); }, 2'000}}};
    const auto& [has_come, microseconds] = moments.at(random() % moments.size());
    while (!has_come() && is_running(main)) usleep(500);
    usleep(static_cast<useconds_t>(random() % microseconds));
}

void kill_and_wait(pid_t main, bool kills_main, bool kills_worker) {
    // While it is stopped it starts no worker and reaps none, so the numbers stay theirs.
    kill(main, SIGSTOP);
    const std::vector<pid_t> workers = children_of(main);
    for (const pid_t worker : kills_worker ? workers : std::vector<pid_t>()) kill(worker, SIGKILL);
    kill(main, kills_main ? SIGKILL : SIGCONT);
    waitpid(main, nullptr, 0);
    const Deadline end = Deadline::in(120);
    for (const pid_t worker : workers) {
        while (is_running(worker) && !end.has_passed()) usleep(2000);
    }
    REQUIRE_FALSE(end.has_passed());
}

void check_after_recovery(const Generations& site) {
    REQUIRE(site.journal().empty());
    const bool is_installed = site.has_module();
    REQUIRE(list_directory(site.installed("app")) == (is_installed ? Strings{"1.0"} : Strings()));
    for (const char* folder : {"/modules/all/app", "/modules/base/app"})
        REQUIRE(list_directory(site.prefix() + folder) == (is_installed ? Strings{"1.0.lua"} : Strings()));
    if (is_installed)
        REQUIRE_THAT(read_file(site.module_file("app/1.0")), has("g" + std::to_string(site.generation()) + "g"));
}

}  // namespace

TEST_CASE("a kill at any of 100 moments leaves the old state or the new one") {
    const char* given = getenv("BLOCKSMITH_KILL_SEED");  // NOLINT(concurrency-mt-unsafe)
    const auto seed = static_cast<unsigned>(parse_integer(given ? given : "").value_or(1));
    std::mt19937 random(seed);
    const Generations site;
    int old = 0;
    std::set<std::string> states;
    for (int round = 1; round <= 100; ++round) {
        // The first third are new installs.
        if (round <= 33) {
            for (const std::string& folder : {site.installed("app"), site.prefix() + "/modules"}) remove_tree(folder);
        } else if (!site.has_module()) {
            REQUIRE(old == 0);
            site.succeed({"install", site.package(1000)});
        }
        old = site.has_module() ? site.generation() : 0;
        const bool is_private = round % 2 == 0, kills_main = round % 3 != 0, kills_worker = round % 3 != 1;
        const pid_t main = site.start({"install", site.package(round), "--rebuild",
                                       is_private ? "--private-rebuild" : "--disable-private-rebuild",
                                       random() % 2 == 0 ? "--resume" : "--disable-resume"});
        await_moment(site, main, random);
        kill_and_wait(main, kills_main, kills_worker);
        const std::string log = read_file(site.path("log")), journal = site.journal();
        INFO("seed " << seed << ", round " << round << "\n" << log << journal);
        if (!journal.empty()) states.insert(parse_json(journal)["state"].as_text());

        // Before anything is cleared up.
        if (site.has_module()) site.generation();
        if (old != 0 && is_private && !contains(log, "will be unavailable")) REQUIRE(site.has_module());
        site.succeed({"clean"});
        check_after_recovery(site);
        const int now = site.has_module() ? site.generation() : 0;
        REQUIRE((now == old || now == round));
    }
    INFO("the kills left these states: " << join({states.begin(), states.end()}, ", "));
    CHECK(states.size() >= 2);
    site.succeed({"install", "--rebuild", site.package(101)});
    site.succeed({"verify"});
    CHECK(site.shell("module load app/1.0 && echo $GENERATION").all() == "g101g\n");
    CHECK(list_directory(site.prefix() + "/software") == Strings{"app"});
}
