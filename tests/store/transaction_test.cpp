#include "store/transaction.hpp"

#include "store/journal.hpp"
#include "store/lock_holder.hpp"
#include "store/moves.hpp"
#include "store/unfinished.hpp"
#include "support/testing.hpp"
#include "system/process.hpp"

using namespace blocksmith;
using namespace blocksmith::store;
using namespace blocksmith::testing;

namespace {

using Start = Transaction::Start;

struct Tree {
    Tree() {
        Settings settings;
        settings.assign(setting::prefix, root.path(), "test");
        place = place_of(settings, "a/1", "a/1", "tools");
    }

    std::string file(const std::string& name) const { return join_path(place.install_dir, name); }

    /// Without a mount namespace, which would change the test's own process.
    void build(Start start, const std::string& name, bool commits) const {
        Transaction transaction(place, {start, false, "id"});
        transaction.clear_install_dir();
        write_file(file(name), name);
        if (commits) transaction.commit("-- " + name);
    }

    TemporaryDirectory root;
    Place place;
};

}  // namespace

TEST_CASE("an unfinished install waits out of sight until it is taken up") {
    const Tree tree;
    tree.build(Start::empty, "old", true);
    tree.build(Start::copy, "first", false);
    CHECK(list_directory(tree.place.install_dir) == Strings{"old"});
    CHECK(list_directory(tree.root / "software/a") == Strings{"1"});
    CHECK(unfinished_install(tree.place, "another").empty());
    tree.build(Start::unfinished, "second", true);
    CHECK(list_directory(tree.place.install_dir) == Strings{"first", "old", "second"});
    CHECK(list_directory(state_dir(tree.place.software_path)).empty());
}

TEST_CASE("a module without its install is out of reach while that is built") {
    const Tree tree;
    write_file(tree.place.module_file, "-- stale");
    {
        Transaction transaction(tree.place, {});
        transaction.clear_install_dir();
        CHECK_FALSE(path_exists(tree.place.module_file));
    }
    CHECK(read_file(tree.place.module_file) == "-- stale");
}

TEST_CASE("a removal takes the install with its module and links") {
    const Tree tree;
    tree.build(Start::empty, "bin/a", true);
    REQUIRE(is_symlink(tree.root / "modules/tools/a/1.lua"));
    remove_install(tree.place);
    CHECK(list_directory(tree.root / "software") == Strings{".blocksmith"});
    CHECK(list_directory(tree.root / "modules") == Strings{"all"});
    CHECK(list_directory(tree.root / "modules/all").empty());
}

TEST_CASE("the next command completes a removal and spares what it should") {
    const Tree tree;
    tree.build(Start::empty, "etc/ours", true);
    write_file(tree.file("etc/theirs"), "");
    write_file(tree.file("bin/a"), "");
    write_journal(tree.place, {.state = Journal::State::removing, .spared = {"etc/theirs"}});
    CHECK(recover_all(tree.place.software_path) ==
          Strings{"cleared up after an unfinished change to " + tree.place.install_dir});
    CHECK_FALSE(path_exists(tree.place.module_file));
    CHECK(list_directory(tree.place.install_dir) == Strings{"etc"});
    CHECK(list_directory(tree.file("etc")) == Strings{"theirs"});
}

TEST_CASE("what EasyBuild has installed since a kill is not cleared away") {
    for (const char* state : {"fresh", "aside", "removing"}) {
        INFO(state);
        const Tree tree;
        write_journal(tree.place, {decode<Journal::State>(state)});
        write_file(previous(tree.place.install_dir) + "/old", "");
        write_file(tree.file("theirs"), "");
        write_file(tree.place.module_file, "-- theirs");
        recover_all(tree.place.software_path);
        CHECK(list_directory(tree.root / "software/a") == Strings{"1"});
        CHECK(is_file(tree.file("theirs")));
        CHECK(is_file(tree.place.module_file));
        CHECK_FALSE(path_exists(journal_of(tree.place)));
    }
}

TEST_CASE("an empty module does not make half an install whole") {
    const Tree tree;
    write_journal(tree.place, {Journal::State::fresh});
    write_file(tree.file("half"), "");
    write_file(tree.place.module_file, "");
    recover_all(tree.place.software_path);
    CHECK_FALSE(path_exists(tree.place.install_dir));
}

TEST_CASE("the journal in a copy of a tree does not reach the original") {
    const Tree tree;
    const TemporaryDirectory elsewhere;
    tree.build(Start::empty, "old", true);
    write_journal(tree.place, {Journal::State::removing});
    const auto recover_copy = [](const std::string& from, const std::string& to, const std::string& software) {
        REQUIRE(capture_command({{"cp", "-a", from, to}, {{"PATH", "/usr/bin:/bin"}}}).exit.ok());
        recover_all(software);
        CHECK_FALSE(path_exists(software + "/a"));
    };
    recover_copy(tree.root.path(), elsewhere / "copy", elsewhere / "copy/software");
    CHECK_FALSE(path_exists(elsewhere / "copy/modules/all/a"));
    recover_copy(tree.place.software_path, tree.root / "backup", tree.root / "backup");
    CHECK(is_file(tree.place.module_file));
    CHECK(is_file(tree.place.class_link));
}

TEST_CASE("a commit between its two renames is completed whatever the inodes are now") {
    const Tree tree;
    write_file(previous(tree.place.install_dir) + "/old", "");
    write_file(staged_install(tree.place) + "/new", "");
    write_journal(tree.place, {.state = Journal::State::committed, .module_text = "-- new", .staged_inode = "1"});
    recover_all(tree.place.software_path);
    CHECK(list_directory(tree.place.install_dir) == Strings{"new"});
}

TEST_CASE("a damaged journal stops only work on its own install") {
    const Tree tree;
    tree.build(Start::empty, "old", true);
    for (const char* text : {"", "[]", R"({"format": 2, "state": "fresh", "install": "a/1"})"}) {
        write_file(journal_of(tree.place), text);
        CHECK_THAT(recover_all(tree.place.software_path).at(0), has("warning") && has(journal_of(tree.place)));
        CHECK_THROWS(tree.build(Start::empty, "new", true));
        CHECK(list_directory(tree.place.install_dir) == Strings{"old"});
    }
}

TEST_CASE("only the ending of a module file tells of its twin in Tcl") {
    CHECK(module_files({.module_file = "/x.lua/a/1"}) == Strings{"/x.lua/a/1"});
    CHECK(module_files({.module_file = "/x.lua/a/1.lua"}) == Strings{"/x.lua/a/1.lua", "/x.lua/a/1"});
}

TEST_CASE("the next command carries added files over after a kill") {
    const Tree tree;
    write_file(previous(tree.place.install_dir) + "/etc/key", "key");
    write_file(tree.file("new"), "");
    write_journal(tree.place, {.state = Journal::State::committed, .module_text = "-- new", .added = {"etc/key"}});
    recover_all(tree.place.software_path);
    CHECK(read_file(tree.file("etc/key")) == "key");
}

TEST_CASE("only a mount with cluster-wide locks proves another node's process dead") {
    const auto shares = [](const std::string& mount) {
        return locks_all_nodes("/my apps/lock",
                               "1 0 8:1 / / rw - nfs4 s:/ rw,local_lock=none\n"
                               "2 1 0:5 / /my\\040apps rw shared:1 - " +
                                   mount + "\n");
    };
    for (const char* mount :
         {"nfs s:/a rw,local_lock=none", "nfs4 s:/a rw,local_lock=flock", "lustre m@tcp:/a rw,flock", "gpfs a rw"})
        CHECK(shares(mount));
    for (const char* mount : {"nfs s:/a rw,nolock,local_lock=all", "nfs4 s:/a rw,local_lock=posix",
                              "lustre m@tcp:/a rw,localflock", "ext4 /dev/a rw"})
        CHECK_FALSE(shares(mount));
}
