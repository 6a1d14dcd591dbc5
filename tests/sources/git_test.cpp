#include "source_directory.hpp"

using namespace blocksmith;
using namespace blocksmith::sources;
using namespace blocksmith::testing;

namespace {

// Long names, names that sort around the slash, an accent, links, and a submodule.
constexpr const char* make_repositories = R"(
export GIT_AUTHOR_DATE='1700000000 +0000' GIT_COMMITTER_DATE='1700000000 +0000'
git() { command git -c user.name=test -c user.email=test@example.org -c protocol.file.allow=always "$@"; }
git init -q part.git; cd part.git; echo part >file; git add .; git commit -qm part; cd ..
git init -q tool.git; cd tool.git
long=$(printf 'd%.0s' {1..94})
mkdir a "$long" "${long}e"; touch empty a.b a-b "$long/x" "${long}e/x" $'caf\xc3\xa9' .hidden
seq 100000 >a/numbers; echo 'echo run' >run; chmod +x run; ln -s a short; ln -s "$long/../$long/x" far
git submodule -q add ../part.git part
git add .; git commit -qm one; git tag v1
echo two >later; git add .; git commit -qm two
)";

Source from_git(const SourceDirectory& here, const std::string& filename, const Dict& keys) {
    Dict config{{"url", here.path() + "/"}, {"repo_name", "tool"}};
    config.update(keys);
    return {.filename = filename, .git_config = config};
}

}  // namespace

TEST_CASE("a git source has the bytes that EasyBuild gives it") {
    const SourceDirectory here;
    here.shell(make_repositories);
    // EasyBuild 5.2.1 made this digest of the same repository.
    CHECK(here.get(from_git(here, "t.tar", {{"tag", "v1"}})).sha256 ==
          "7528963fb3975672202cd37f12cf1a23edfb95b30a518728d31492f550308449");
    CHECK(here.get(from_git(here, "t", {{"tag", "v1"}})).path == here / "sources/t/Tool/t.tar.xz");
    here.shell("cd sources/t/Tool; xz -6 -T1 <t.tar | cmp - t.tar.xz");
}

TEST_CASE("git_config chooses the commit and submodules and directory") {
    const SourceDirectory here;
    here.shell(make_repositories);
    const auto listing = [&](const std::string& name, Dict keys) {
        keys.set("extra_config_params", Strings{"protocol.\"file\".allow=always"});
        return here.shell("TZ=UTC tar tvf " + shell_quote(here.get(from_git(here, name, keys)).path));
    };
    const std::string head(trim(here.shell("git -C tool.git rev-parse --short HEAD")));
    const std::string plain = listing("a.tar.gz", {{"commit", head}, {"clone_into", "tool-2"}});
    CHECK_THAT(plain, has("2023-11-14 22:13 tool-2/later"));
    CHECK_THAT(plain, !has("part/file") && !has(".git/"));
    CHECK_THAT(listing("b.tar.bz2", {{"tag", "v1"}, {"recursive", true}}), has("tool/part/file") && !has("later"));
    CHECK_THAT(listing("c.tgz", {{"tag", "v1"}, {"recurse_submodules", Strings{"!part"}}}), !has("part/file"));
    CHECK_THAT(listing("d.tgz", {{"tag", "v1"}, {"keep_git_dir", true}}), has("tool/.git/HEAD"));
    CHECK(here.get(from_git(here, "e.tgz", {{"tag", "v1"}})).sha256 ==
          here.get(from_git(here, "f.tgz", {{"tag", "v1"}})).sha256);
}

TEST_CASE("a wrong git_config says what is wrong and keeps nothing") {
    const SourceDirectory here;
    here.shell(make_repositories);
    CHECK_THAT(here.failure(from_git(here, "t.tgz", {{"tag", "v9"}})), has("git checkout") && has("v9"));
    CHECK_THAT(here.failure(from_git(here, "t.tgz", {{"tag", "v1"}, {"repo_name", "gone"}})), has("git clone"));
    CHECK_THAT(here.failure(from_git(here, "t.tgz", {{"comit", "a"}})), has("did you mean 'commit'"));
    CHECK_THAT(here.failure(from_git(here, "t.tgz", {})), has("either a tag or a commit"));
    CHECK_THAT(here.failure(from_git(here, "t.tgz", {{"commit", "--orphan=x"}})), has("is not a commit"));
    CHECK_THAT(here.failure(from_git(here, "t.zip", {{"tag", "v1"}})), has("cannot be packed as t.zip"));
    CHECK(here.kept().empty());
}
