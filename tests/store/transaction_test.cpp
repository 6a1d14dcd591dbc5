#include "store/transaction.hpp"

#include "store/unfinished.hpp"
#include "support/testing.hpp"

using namespace blocksmith;
using namespace blocksmith::store;
using namespace blocksmith::testing;

namespace {

using Start = Transaction::Start;

struct Tree {
    Tree() {
        Settings settings;
        settings.assign("prefix", root.path(), "test");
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
    write_journal(tree.place, "removing", {{"spared", Strings{"etc/theirs"}}});
    CHECK(recover_all(tree.place.software_path) == Strings{tree.place.install_dir});
    CHECK_FALSE(path_exists(tree.place.module_file));
    CHECK(list_directory(tree.place.install_dir) == Strings{"etc"});
    CHECK(list_directory(tree.file("etc")) == Strings{"theirs"});
}
