#include "support/testing.hpp"
#include "tree/leftovers.hpp"
#include "tree/removal.hpp"
#include "tree/verification.hpp"

#include <sys/stat.h>

using namespace blocksmith;
using namespace blocksmith::testing;
using namespace blocksmith::tree;
using suites::ProbeStatus;

namespace {

/// Installs that are written by hand: no build runs, and no Lmod.
struct Prefix {
    Prefix() { settings.assign(setting::prefix, root.path(), "test"); }

    store::Place add_module(const std::string& module, const std::string& more = "") const {
        store::Place place = store::place_of(settings, module, module);
        write_file(join_path(place.install_dir, "bin/tool"), "tool");
        write_file(place.module_file, "local root = \"" + place.install_dir + "\"\n" + more);
        return place;
    }

    store::Place install(const std::string& module, const Strings& dependencies = {}) const {
        store::Place place = add_module(module);
        store::write_record(place, {.module = module, .dependencies = dependencies});
        return place;
    }

    Inventory inventory() const { return {settings, {}}; }

    Verification verify(const std::string& module) const {
        const Inventory all = inventory();
        const Environment user;
        return Verifier{all, settings, user, {}, "", true}.verify(*all.select({module}).at(0));
    }

    Strings removals(const std::string& operand, bool with_dependents) const {
        const Inventory all = inventory();
        Strings modules;
        const IfNeeded if_needed = with_dependents ? IfNeeded::remove_dependents : IfNeeded::refuse;
        for (const Removal& removal : plan_removals(all, select_exactly(all, {operand}), if_needed, settings).removals)
            modules.push_back(removal.install->module);
        return modules;
    }

    TemporaryDirectory root;
    Settings settings;
};

SanityResult replay(const Prefix& prefix, const char* actions) {
    const store::Place place = prefix.install("a/1");
    const store::SanityCheck check{
        .work_dir = "/gone.work", .build_dir = "/gone/a", .data_dir = "/data", .actions = parse_json(actions).items()};
    write_file(store::sanity_check_file(place), to_json(encode(check)));
    return repeat_sanity_check(place, "/data", [](const Strings&) { return Environment(); });
}

}  // namespace

TEST_CASE("the inventory knows whose each install is, and what needs it") {
    const Prefix prefix;
    prefix.install("zlib/1");
    prefix.install("app/1", {"zlib/1"});
    prefix.add_module("theirs/1", "depends_on(\"zlib/1\")\n");
    write_file(prefix.install("broken/1").record_dir() + "/record.json", R"({"format":1,"files":"many"})");
    remove_tree(prefix.install("orphan/1").module_file);

    const Inventory inventory = prefix.inventory();
    const auto only = [&](const char* name) { return *inventory.select({name}).at(0); };
    CHECK(inventory.installs().size() == 5);
    CHECK(only("zlib").dependents == Strings{"app/1", "theirs/1"});
    CHECK(only("zlib").record.value_or(store::RecordSummary()).bytes == 4);
    CHECK_FALSE(only("theirs").is_ours);
    CHECK_THAT(only("broken").damage, has("is damaged: files: expected"));
    CHECK_FALSE(only("orphan").has_module);
    CHECK(error_of([&] { only("zlbi"); }).suggestion == "did you mean 'zlib'?");
}

TEST_CASE("a copy of an install is not taken for a second one") {
    const Prefix prefix;
    const store::Place place = prefix.install("a/1");
    write_file(place.install_dir + ".backup/.blocksmith/record.json", read_file(place.record_dir() + "/record.json"));
    CHECK(prefix.inventory().installs().size() == 1);
}

TEST_CASE("verifying names the files that are missing, changed or added") {
    const Prefix prefix;
    const store::Place place = prefix.add_module("a/1");
    CHECK(prefix.verify("a/1").status == ProbeStatus::not_run);
    for (const char* name : {"/edited", "/gone", "/opened"}) write_file(place.install_dir + name, "old");
    store::write_record(place, {.module = "a/1"});
    CHECK(prefix.verify("a/1").status == ProbeStatus::passed);

    write_file(place.install_dir + "/edited", "new");
    remove_tree(place.install_dir + "/gone");
    chmod((place.install_dir + "/opened").c_str(), 0777);
    write_file(place.install_dir + "/key", "");
    write_file(place.install_dir + "/__pycache__/a.pyc", "");
    const Verification result = prefix.verify("a/1");
    CHECK(result.status == ProbeStatus::failed);
    CHECK(to_json(encode(result.files)) ==
          R"({"checked":5,"missing":["gone"],"changed":["edited","opened"],"added":["key"]})");
}

TEST_CASE("a removal takes dependents first, or is refused") {
    const Prefix prefix;
    prefix.install("zlib/1");
    prefix.install("app/1", {"zlib/1"});
    prefix.install("app/2");
    prefix.add_module("theirs/1");
    CHECK(prefix.removals("zlib", true) == Strings{"app/1", "zlib/1"});
    CHECK(error_of([&] { prefix.removals("zlib", false); }).context == Strings{"zlib/1 is needed by app/1"});
    CHECK_THAT(error_of([&] { prefix.removals("app", false); }).message, has("could mean several"));
    CHECK_THAT(error_of([&] { prefix.removals("theirs", false); }).message, has("Blocksmith did not install"));
}

TEST_CASE("a removal spares the files that no record owns") {
    const Prefix prefix;
    const store::Place place = prefix.install("a/1");
    write_file(place.install_dir + "/key", "");
    const Inventory inventory = prefix.inventory();
    carry_out(plan_removals(inventory, {inventory.find("a/1")}, IfNeeded::refuse, prefix.settings).removals.at(0),
              prefix.settings, {});
    CHECK(list_directory(place.install_dir) == Strings{"key"});
    CHECK_FALSE(path_exists(place.module_file));
}

TEST_CASE("a sanity check is repeated in a directory of its own") {
    const SanityResult result = replay(Prefix(), R"([
        {"kind":"expect_file","any":["bin/tool"]},
        {"kind":"expect_file","any":["bin/other"]},
        {"kind":"write","path":"/gone.work/input","text":"x"},
        {"kind":"run","command":"test -f input && test $A = b","directory":"/gone.work","env":{"A":"b:$A"}},
        {"kind":"run","command":"echo why; exit 3"}])");
    CHECK(result.passed == 2);
    REQUIRE(result.failed.size() == 2);
    CHECK_THAT(result.failed[0], has("bin/other"));
    CHECK_THAT(result.failed[1], has(": why"));
    CHECK(result.not_run.empty());
}

TEST_CASE("what a sanity check cannot repeat is named, with the reason") {
    const Prefix prefix;
    const std::string outside = prefix.root.path() + "/outside";
    const std::string actions = R"([
        {"kind":"run","command":"ls /gone/a"},
        {"kind":"run","command":"login ***"},
        {"kind":"run","command":"false","may_fail":true},
        {"kind":"of_a_later_release"},
        {"kind":"make_directory","path":")" +
                                outside + "\"}]";
    const SanityResult result = replay(prefix, actions.c_str());
    CHECK(result.failed.empty());
    CHECK(result.not_run.size() == 5);
    CHECK_THAT(join(result.not_run, "\n"), has("needs the build directory") && has("contains a secret") &&
                                               has("only its easyblock") && has("of_a_later_release") &&
                                               has("changes no file"));
    CHECK_FALSE(path_exists(outside));
}

TEST_CASE("a recorded probe decides anew on this node") {
    const auto status_of = [](const char* command) {
        return repeat_probe({{"gpu", ProbeStatus::passed}, store::RecordedProbe::Run{command}}, {}).status;
    };
    CHECK(status_of("true") == ProbeStatus::passed);
    CHECK(status_of("exit 77") == ProbeStatus::not_run);
    CHECK(status_of("false") == ProbeStatus::failed);
    CHECK(repeat_probe({{"gpu", ProbeStatus::not_run, "no CUDA"}}, {}).detail == "no CUDA");
}

TEST_CASE("only a build directory with our log beside it is a leftover") {
    const Prefix prefix;
    const std::string top = prefix.settings.build_path();
    for (const char* file : {"/a/1/system/x.o", "/a/1/system.work/build.log", "/b/1/system/x.o"})
        write_file(top + file, "12");
    const std::vector<Leftover> leftovers = find_leftovers(prefix.settings);
    REQUIRE(leftovers.size() == 1);
    CHECK(clear(leftovers[0], false) == 4);
    CHECK(list_directory(top) == Strings{"b"});
}
