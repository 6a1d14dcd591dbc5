#include "source_directory.hpp"

#include "sources/extract.hpp"
#include "sources/patch.hpp"

using namespace blocksmith;
using namespace blocksmith::sources;
using namespace blocksmith::testing;

namespace {

std::string refusal(const SourceDirectory& here, const std::string& archive, const ExtractOptions& options = {}) {
    return error_of([&] { extract(here / archive, here / "build", options); }).message;
}

/// Names, kinds, modes, times and content of the files under a folder.
std::string state_of(const SourceDirectory& here, const std::string& folder) {
    return here.shell("cd " + folder +
                      "; find . -type f -printf '%p %m %Ts ' -exec cksum {} ';' -o -printf '%p %y %l\\n' | sort");
}

/// The folder "tree", and a patch for it.
struct Patchwork : SourceDirectory {
    Patchwork() { shell("mkdir -p tree/src; seq 30 >tree/src/a.c; seq 5 >tree/Makefile; touch -d 2020-01-01 tree/M*"); }

    Patched apply(const std::string& text, PatchOptions patch_options = {}) const {
        write_file(*this / "fix.patch", text);
        patch_options.environment = environment;
        return apply_patch(*this / "fix.patch", *this / "tree", patch_options);
    }
    std::string rejection(const std::string& text, const PatchOptions& patch_options = {}) const {
        return error_of([&] { apply(text, patch_options); }).render();
    }
};

std::string change(const std::string& name, const std::string& from = "2", const std::string& to = "two") {
    return "--- " + name + ".orig\t2020\n+++ " + name + "\t2020\n@@ -1,3 +1,3 @@\n 1\n-" + from + "\n+" + to + "\n 3\n";
}

std::string addition(const std::string& name) {
    return "--- /dev/null\n+++ " + name + "\n@@ -0,0 +1 @@\n+new\n";
}

}  // namespace

TEST_CASE("each format gives the same tree") {
    const SourceDirectory here;
    here.shell(R"(mkdir -p x-1/sub x-1/void; cd x-1; echo run >configure; chmod 700 configure; seq 9999 >sub/a
        chmod 600 sub/a; ln -s sub/a link; touch -d 2001-02-03 configure sub/a; cd ..
        tar cf a.tar x-1; tar czf a.TGZ x-1; tar cjf a.tar.bz2 x-1; tar cJf a.tar.xz x-1; zip -qry a.zip x-1
        cp a.tar plain.tar.gz; cmake -E tar cf a.7z --format=7zip x-1; cmake -E tar cf a.tar.zst --zstd x-1)");
    for (const std::string name :
         {"a.tar", "a.TGZ", "a.tar.bz2", "a.tar.xz", "a.zip", "plain.tar.gz", "a.7z", "a.tar.zst"}) {
        if (name != "a.TGZ") remove_tree(here / "build");  // that one lands on the one before
        INFO(name);
        CHECK(extract(here / name, here / "build") == here / "build/x-1");
        CHECK(state_of(here, "build/x-1") == state_of(here, "x-1"));
    }
}

TEST_CASE("single files are decompressed or copied") {
    const SourceDirectory here;
    here.shell("seq 9 >a; gzip -k a; xz <a >b.xz; bzip2 <a >c.bz2; gzip </dev/null >d.gz; cp a e.sh; chmod +x e.sh");
    for (const char* name : {"a.gz", "b.xz", "c.bz2", "d.gz", "e.sh"}) {
        CHECK(extract(here / name, here / "build", {.strip_components = 1}) == here / "build");
    }
    for (const char* name : {"build/a", "build/b", "build/c", "build/e.sh"}) {
        CHECK(read_file(here / name) == read_file(here / "a"));
    }
    CHECK(read_file(here / "build/d").empty());
    CHECK(is_executable(here / "build/e.sh"));
}

TEST_CASE("links and holes survive stripping but set-id bits do not") {
    const SourceDirectory here;
    here.shell(R"(mkdir -p x/lib; echo a >x/a; ln x/a x/b; chmod 6755 x/a; ln -s lib x/lib64
        truncate -s 1M x/holes; echo end >>x/holes; truncate -s 2M x/holes; chmod 555 x/lib; tar cSf one.tar x
        mkdir -p y/lib64; echo so >y/lib64/z.so; tar cf two.tar y)");
    extract(here / "one.tar", here / "build", {.strip_components = 1});
    extract(here / "two.tar", here / "build", {.strip_components = 1});
    CHECK(here.shell("cmp x/holes build/holes; test ! -u build/a -a ! -g build/a; stat -c %h build/b") == "2\n");
    CHECK(read_file(here / "build/lib/z.so") == "so\n");
}

TEST_CASE("the top directory is the deepest lone directory") {
    const SourceDirectory here;
    here.shell("mkdir -p b/x/y/z b/easybuild b/.git loop; touch b/x/y/z/only; ln -s . loop/self");
    CHECK(top_folder(here / "b") == here / "b/x/y/z");
    CHECK(top_folder(here / "loop") == here / "loop");
    make_directories(here / "b/second");
    CHECK(top_folder(here / "b") == here / "b");
}

TEST_CASE("names keep their bytes") {
    const SourceDirectory here;
    here.shell(R"(export LC_ALL=C.UTF-8; mkdir x; touch x/$'\xe6\x97\xa5' x/$'caf\xc3\xa9' x/$'latin\xe9'
        zip -qr a.zip x; cp -r x zipped; cmake -E tar cf b.zip --format=zip x/$'\xe6\x97\xa5'
        touch x/$'e\xcc\x81'; tar cf gnu.tar x; tar cf pax.tar --format=pax x)");
    CHECK(list_directory(extract(here / "a.zip", here / "1")) == list_directory(here / "zipped"));
    CHECK(list_directory(extract(here / "b.zip", here / "2")) == Strings{"\xe6\x97\xa5"});
    CHECK(list_directory(extract(here / "gnu.tar", here / "3")) == list_directory(here / "x"));
    CHECK(list_directory(extract(here / "pax.tar", here / "4")) == list_directory(here / "x"));
}

TEST_CASE("each archive in a shared directory is told its own") {
    const SourceDirectory here;
    here.shell("mkdir a b c; touch a/1 b/1 c/1; tar cf a.tar a; tar cf b.tar b; tar cf mixed.tar c a.tar");
    CHECK(extract(here / "a.tar", here / "build") == here / "build/a");
    CHECK(extract(here / "b.tar", here / "build") == here / "build/b");
    CHECK(extract(here / "mixed.tar", here / "build") == here / "build");
}

TEST_CASE("a damaged archive is named with the cause") {
    const SourceDirectory here;
    here.shell(R"(seq 50000 >f; tar cf a.tar f; gzip -k a.tar f; xz -k a.tar; zip -q a.zip f
        truncate -s 9000 a.tar a.tar.gz a.tar.xz a.zip f.gz; echo '<html>' >page.tgz; cp f text.gz; touch none.tar)");
    for (const std::string name : {"a.tar", "a.tar.gz", "a.tar.xz", "a.zip", "f.gz", "page.tgz"}) {
        CHECK_THAT(refusal(here, name), has(name + ": it is damaged or cut short"));
    }
    CHECK_THAT(refusal(here, "text.gz"), has("not compressed"));
    CHECK_THAT(refusal(here, "none.tar"), has("it is empty"));
}

TEST_CASE("nothing is written outside the build directory") {
    const SourceDirectory here;
    here.shell(R"(mkdir outside in; echo safe >outside/victim; cd in; echo evil >x; ln x hard
        named() { tar cPf "../$1.tar" --transform "s,^x,$2," x; }
        named up ../outside/x; named absolute "$HOME/outside/x"; named through out/x; named onto victim
        named dangling gone/x
        ln -s "$HOME/outside" out; ln -s ../outside/victim victim; ln -s ../outside/new gone
        tar cf ../links.tar out victim gone
        tar cPf ../hard.tar --transform 's,^x,out/victim,RS' x hard)");
    const std::string before = state_of(here, "outside");
    extract(here / "links.tar", here / "build");
    for (const char* name : {"up.tar", "absolute.tar", "through.tar", "hard.tar"}) {
        CHECK_THAT(refusal(here, name), has("outside the build directory"));
    }
    CHECK_THAT(refusal(here, "dangling.tar"), has("gone/x"));
    extract(here / "onto.tar", here / "build");
    CHECK(read_file(here / "build/victim") == "evil\n");
    CHECK(state_of(here, "outside") == before);
}

TEST_CASE("an archive past the limits is refused") {
    const SourceDirectory here;
    here.shell("head -c 3000000 /dev/zero >zeros; touch a b; tar czf a.tgz zeros a b");
    CHECK_THAT(refusal(here, "a.tgz", {.free_bytes = 1000}), has("expands to more than"));
    CHECK_THAT(refusal(here, "a.tgz", {.most_bytes = 1000}), has("more than 1000 bytes"));
    CHECK_THAT(refusal(here, "a.tgz", {.most_members = 2}), has("more than 2 members"));
}

TEST_CASE("the patch level is guessed or given") {
    const Patchwork here;
    CHECK(here.apply(change("src/a.c", "2", "a")).level == 0);
    CHECK(here.apply(change("x-1.0/src/a.c", "a", "b")).level == 1);
    CHECK(here.apply(change("/tmp/x-1.0/src/a.c", "b", "c")).level == 3);
    CHECK(here.apply(change("b/a.c", "c", "d"), {.subfolder = "tree/src"}).level == 1);
    CHECK(here.apply(change("b/src/a.c", "e", "d"), {.level = 1, .options = "--reverse '-l'"}).level == 1);
    CHECK(here.apply(change("b/src/a.c", "e", "f"), {.options = "-p 1"}).level == 1);
    CHECK(here.shell("sed -n 2p tree/src/a.c; ls tree/src") == "f\na.c\n");
    CHECK(patch_folder("/build/x-1.0", "..") == "/build");
    CHECK(patch_folder("/build/libsrc", "src") == "/build/libsrc/src");
}

TEST_CASE("a patch that only adds or removes a file applies") {
    const Patchwork here;
    here.apply(addition("b/docs/Makefile"));
    here.apply(addition("src/b.c"));
    here.apply(addition("x-1.0/src/c.c"));
    here.apply(addition("x-1.0/README"));
    here.apply("--- a/Makefile\n+++ /dev/null\n@@ -1,5 +0,0 @@\n-1\n-2\n-3\n-4\n-5\n");
    CHECK(here.shell("cd tree; echo * */*") == "README docs src docs/Makefile src/a.c src/b.c src/c.c\n");
}

TEST_CASE("a patch may be compressed and change one file twice") {
    const Patchwork here;
    write_file(here / "fix.patch", change("b/Makefile") + change("b/Makefile", "two", "deux"));
    here.shell("xz fix.patch");
    apply_patch(here / "fix.patch.xz", here / "tree", {.environment = here.environment});
    CHECK(read_file(here / "tree/Makefile") == "1\ndeux\n3\n4\n5\n");
}

TEST_CASE("a patch for another revision changes nothing") {
    const Patchwork here;
    here.shell("cd tree; mkdir lone; touch empty; seq 3 >lone/old; seq 3 >'a b'; seq 3 >$'caf\\xc3\\xa9'");
    const std::string before = state_of(here, "tree");
    const std::string error =
        here.rejection(change("b/Makefile") + change("b/a b") + addition("b/new/deep/file") + addition("b/empty") +
                       "--- \"a/caf\\303\\251\"\n+++ \"b/caf\\303\\251\"\n@@ -1,3 +1,3 @@\n 1\n-2\n+two\n 3\n" +
                       change("b/src/a.c") + "@@ -20,3 +20,3 @@\n 20\n-other\n+x\n 22\n" + change("b/missing.c") +
                       "diff --git a/lone/old b/moved\nsimilarity index 100%\nrename from lone/old\nrename to moved\n");
    CHECK_THAT(error, has("cannot apply fix.patch: src/a.c: Hunk #2 FAILED at 20"));
    CHECK_THAT(error, has("missing.c: No file to patch"));
    CHECK(state_of(here, "tree") == before);
}

TEST_CASE("a patch that cannot apply says why") {
    const Patchwork here;
    here.apply(change("b/Makefile"));
    CHECK_THAT(here.rejection(change("b/Makefile")), has("Makefile: Reversed (or previously applied)"));
    CHECK_THAT(here.rejection(change("b/other.c")), has("none of its files, such as b/other.c"));
    CHECK_THAT(here.rejection("<html>"), has("not a patch"));
    CHECK_THAT(here.rejection(change("a.c"), {.subfolder = "lib"}), has("there is no directory"));
    CHECK_THAT(here.rejection(change("a.c"), {.options = "-d src"}), has("sourcepath"));

    here.shell("mkdir outside; ln -s ../outside tree/out");
    CHECK_THAT(here.rejection(addition("b/x"), {.subfolder = "out", .confined_to = here / "tree"}), has("leads out"));
    here.rejection(addition("b/out/x"));
    here.rejection(addition("b/../outside/x"));
    CHECK(list_directory(here / "outside").empty());
}
