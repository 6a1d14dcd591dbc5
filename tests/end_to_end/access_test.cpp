#include "support/site.hpp"
#include "support/skipping.hpp"

#include <unistd.h>

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

std::string bundle(const Site& site, const std::string& command, const std::string& more = "") {
    return site.recipe(
        "a/1", "easyblock = 'Bundle'\npostinstallcmds = [" + to_json("cd %(installdir)s && " + command) + "]\n" + more);
}

bool can_change_users() {
    if (geteuid() != 0) skip("this needs root");
    return geteuid() == 0;
}

/// Its program is run by nobody, who is also in the group daemon. It is a copy, since the build may lie under /root.
class UserSite : public Site {
public:
    UserSite() {
        REQUIRE(shell("mkdir copy prefix && cp -rL " + shell_quote(build_path("")) +
                      "/{bin,lib,share} copy && chmod -R a+rX . && chown nobody prefix home")
                    .status == 0);
        environment.erase("XDG_CACHE_HOME");
    }

    std::string as_user(const Strings& arguments) const {
        return "setpriv --reuid=65534 --regid=65534 --groups=daemon " +
               replace_all(command_line(arguments), build_path("bin"), path("copy/bin"));
    }

    void user_succeeds(const Strings& arguments) const {
        const Ran ran = shell(as_user(arguments));
        INFO(ran.all());
        REQUIRE(ran.status == 0);
    }
};

}  // namespace

TEST_CASE("a rebuild keeps the access that the umask gave") {
    const Site site;
    const std::string recipe = bundle(site, "mkdir d && touch d/f");
    const auto modes_after = [&](const std::string& mask, const std::string& options) {
        return site
            .shell("umask " + mask + "; " + site.command_line({"install", "--rebuild", recipe}) + " " + options +
                   " >log 2>&1 || cat log; cd prefix/software/a/1 && stat -c %a . d d/f | xargs")
            .all();
    };
    CHECK(modes_after("022", "") == "755 755 644\n");
    CHECK(modes_after("027", "") == "755 755 644\n");
    CHECK(modes_after("077", "--module-only") == "755 755 644\n");
    CHECK(site.shell("stat -c %a prefix/modules/all/a/1.lua prefix/software/a/1/.blocksmith/record.json").all() ==
          "644\n644\n");
    CHECK(modes_after("022", "--umask=027") == "750 750 640\n");
    CHECK(modes_after("022", "") == "750 750 640\n");
    CHECK(modes_after("022", "--umask=002 --group-writable-installdir") == "775 775 664\n");
    CHECK(modes_after("022", "") == "775 775 664\n");
}

TEST_CASE("a rebuild keeps the group unless it is asked not to") {
    if (!can_change_users()) return;
    const UserSite site;
    const std::string recipe = bundle(site, "touch f");
    const auto access = [&] { return site.shell("stat -c '%a %G' prefix/software/a/1{,/f} | xargs").all(); };
    site.succeed({"install", recipe, "--group=daemon"});
    for (const char* option : {"--private-rebuild", "--umask=022", "--module-only"}) {
        site.succeed({"install", recipe, "--rebuild", option});
        CHECK(access() == "750 daemon 640 daemon\n");
        CHECK_THAT(read_file(site.module_file("a/1")), has("userInGroup(\"daemon\")"));
    }
    site.succeed({"install", recipe, "--rebuild", "--group="});
    CHECK(access() == "755 root 644 root\n");

    // What was set by hand, and cannot be set again.
    REQUIRE(
        site.shell(
                "chown -R nobody:daemon prefix/software/a/1 && chown -R nobody prefix && chmod 750 prefix/software/a/1")
            .status == 0);
    const std::string rebuild = site.as_user({"install", recipe, "--rebuild"});
    CHECK_THAT(site.shell(rebuild).errors, has("newgrp daemon") && has("[access-not-kept]"));
    CHECK_THAT(site.shell("chgrp 65534 prefix/software/a/1 && setfacl -m g:daemon:rx prefix/software/a/1 && " + rebuild)
                   .errors,
               has("has an ACL") && has("[access-not-kept]"));
}

TEST_CASE("what the site has closed inside an install stays closed") {
    const Site site;
    const std::string recipe = bundle(site, "mkdir etc bin && touch bin/open bin/closed");
    const auto modes_after = [&](const std::string& options) {
        return site
            .shell("umask 022; " + site.command_line({"install", recipe}) + " " + options +
                   " >log 2>&1 || cat log; cd prefix/software/a/1 && stat -c %a etc bin/* | xargs")
            .all();
    };
    CHECK(modes_after("") == "755 644 644\n");
    REQUIRE(site.shell("cd prefix/software/a/1 && touch etc/key && chmod 700 etc && chmod 640 bin/closed").status == 0);
    for (const char* options : {"--rebuild", "--skip", "--rebuild --disable-private-rebuild"})
        CHECK(modes_after(options) == "700 640 644\n");
    if (!can_change_users()) return;
    REQUIRE(site.shell("chgrp daemon prefix/software/a/1/bin/closed").status == 0);
    CHECK_THAT(modes_after("--rebuild"), has("bin/closed is open only to a group") && has("[access-not-kept]"));
    CHECK(modes_after("--rebuild --waive=access-not-kept") == "700 600 644\n");
    CHECK(modes_after("--rebuild --umask=022") == "755 644 644\n");
}

TEST_CASE("a failed rebuild leaves nothing open that the directory above the install closes") {
    if (!can_change_users()) return;
    const Site site;
    site.succeed({"install", bundle(site, "touch licensed")});
    REQUIRE(site.shell("chmod 755 . && chmod 750 prefix/software/a && umask 022 && " +
                       site.command_line({"install", "--rebuild", bundle(site, "touch licensed && false")}))
                .status == 1);
    const std::string find = "find prefix -name licensed 2>/dev/null | wc -l";
    CHECK(site.shell(find).output == "2\n");
    CHECK(site.shell("setpriv --reuid=65534 --regid=65534 --clear-groups " + find).output == "0\n");
}

TEST_CASE("a password is blanked in each spelling of its option") {
    const Site site;
    site.succeed(
        {"install",
         bundle(site,
                "true -DDB_PASSWORD:STRING=hunter21 --with-secret-key=hunter22 --db-pass=hunter23 -Rpass=inline")});
    const std::string kept = site.shell("zcat -f prefix/software/a/1/.blocksmith/*").output;
    CHECK_THAT(kept, has("-Rpass=inline") && !has("hunter2"));
}

TEST_CASE("what EasyBuild writes of a build that has a secret is kept from others") {
    if (!can_change_users()) return;
    const Site site;
    // A stand-in for EasyBuild, which copies the easyconfig to three places. The last of an option counts.
    site.write("eb", R"(#!/bin/bash
        archive=$HOME/archive
        for option; do
            case $option in
                --installpath-software=*) install=${option#*=}/a/1 ;;
                --installpath-modules=*) modules=${option#*=}/all/a ;;
                --buildpath=*) build=${option#*=}/a/1/system-system ;;
                --repositorypath=*) archive=${option#*=} ;;
            esac
        done
        mkdir -p $install/easybuild $modules $build $archive && echo > $modules/1.lua
        tee $install/easybuild/a-1.eb $build/config.log $archive/a-1.eb < $1
        if grep -q leaks $1; then cp $1 $install/options; fi)");
    const auto install = [&](const std::string& word) {
        site.write("a-1.eb", "name = 'a'\nversion = '1'\nhomepage = 'x'\ndescription = '" + word +
                                 "'\ntoolchain = SYSTEM\nconfigopts = '--with-password=hunter21'\n");
        return site.shell("chmod 755 . home && umask 022 && " +
                          site.command_line({"install", "a-1.eb", "--rebuild", "--fallback-to-easybuild",
                                             "--easybuild-command=./eb", "--disable-cleanup-builddir"}));
    };
    const std::string search = "grep -rls hunter21 prefix home | wc -l";
    CHECK(install("tight").status == 0);
    CHECK(site.shell(search).output == "3\n");
    CHECK(site.shell("setpriv --reuid=65534 --regid=65534 --clear-groups " + search).output == "0\n");
    CHECK_THAT(install("leaks").errors, has("options: a secret") && has("[secret-in-install]"));
    CHECK(is_file(site.module_file("a/1")));
    CHECK_FALSE(path_exists(site.installed("a/1/options")));
}

TEST_CASE("a build for a group is closed to others from its start") {
    if (!can_change_users()) return;
    const Site site;
    const std::string seen = "stat -c '%a %G' . %(builddir)s | xargs > " + site.path("seen");
    site.recipe("a/1",
                "easyblock = 'Bundle'\ngroup = 'daemon'\npostinstallcmds = ['cp /bin/true %(installdir)s/licensed', " +
                    to_json("cd %(installdir)s && " + seen + " && cp licensed %(builddir)s && chmod 755 . && false") +
                    "]");
    REQUIRE(site.shell("chmod 755 . && umask 022 && " + site.command_line({"install", "a-1.toml"})).status == 1);
    CHECK(read_file(site.path("seen")) == "750 daemon 750 daemon\n");
    const std::string find = "find prefix -name licensed -o -name build.log 2>/dev/null | wc -l";
    CHECK(site.shell(find).output == "3\n");
    CHECK(site.shell("setpriv --reuid=65534 --regid=65534 --clear-groups " + find).output == "0\n");
}

TEST_CASE("a rebuild that cannot be private is refused until its outage is allowed") {
    if (!can_change_users()) return;
    const Site site;
    const std::string recipe = bundle(site, "echo $RANDOM$RANDOM > file");
    site.succeed({"install", recipe});
    const auto rebuild = [&](const std::string& option) {
        // The limit holds only inside this user namespace.
        site.write("script",
                   "echo 0 > /proc/sys/user/max_mnt_namespaces && " + site.command_line({"install", recipe, option}));
        return site.shell("unshare -r bash script");
    };
    const std::string first = read_file(site.installed("a/1/file"));
    for (const char* option : {"--rebuild", "--skip"}) CHECK_THAT(rebuild(option).errors, has("[rebuild-outage]"));
    CHECK(read_file(site.installed("a/1/file")) == first);
    CHECK(rebuild("--module-only").status == 0);
    site.write("etc/blocksmith/config.toml", "waive = ['rebuild-outage']\n");
    CHECK(rebuild("--rebuild").status == 0);
    CHECK(read_file(site.installed("a/1/file")) != first);
}

TEST_CASE("a user's rebuild can copy ACLs and give files to a further group") {
    if (!can_change_users()) return;
    const UserSite site;
    REQUIRE(site.shell("setfacl -d -m g:daemon:rx prefix").status == 0);
    const std::string build =
        "touch %(builddir)s/f g && cp -p %(builddir)s/f f && cp -a %(builddir)s copy && ln -s $PWD/g link && ";
    site.user_succeeds({"install", bundle(site, build + "true")});
    site.user_succeeds(
        {"install", "--rebuild", bundle(site, build + "chgrp daemon link && ! chgrp root f && setfacl -m g:bin:r f")});
    CHECK(site.shell("cd prefix/software/a/1 && stat -c %G g && getfacl -cE f | grep -c 'group:[bd]'").all() ==
          "daemon\n2\n");
}

TEST_CASE("a user's rebuild on an old kernel says why chgrp fails, and what helps") {
    if (!can_change_users()) return;
    const UserSite site;
    // A stand-in for a kernel before 5.6, which lacks openat2.
    site.write("old.c", R"(#include <errno.h>
        #include <linux/filter.h>
        #include <linux/seccomp.h>
        #include <sys/prctl.h>
        #include <sys/syscall.h>
        #include <unistd.h>
        int main(int count, char** words) {
            struct sock_filter code[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0), BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_openat2, 0, 1),
                BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | ENOSYS), BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)};
            struct sock_fprog program = {4, code};
            return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) || execvp(words[1], words + 1);
        })");
    REQUIRE(site.shell("gcc old.c -o old").status == 0);
    const std::string recipe = bundle(site, "touch f && chgrp daemon f");
    site.user_succeeds({"install", recipe});
    const std::string rebuild = "./old " + site.as_user({"install", recipe, "--rebuild"});
    CHECK_THAT(site.shell(rebuild).errors,
               has("need Linux 5.6 in a private rebuild without root; --disable-private-rebuild"));
    CHECK(is_file(site.installed("a/1/f")));
    CHECK(site.shell(rebuild + " --disable-private-rebuild").status == 0);
}

TEST_CASE("a user can add to a read-only install without a namespace") {
    if (!can_change_users()) return;
    const UserSite site;
    const std::string recipe = bundle(site, "mkdir -p etc && touch etc/f");
    site.user_succeeds({"install", recipe, "--read-only-installdir"});
    REQUIRE(site.shell("install -o nobody -m 400 /dev/null prefix/software/a/1/etc/key").status == 0);
    for (const char* option : {"--skip", "--rebuild"}) {
        site.user_succeeds({"install", recipe, option, "--read-only-installdir", "--disable-private-rebuild"});
        CHECK(site.shell("cd prefix/software/a/1 && find . -perm /222 && ls etc").all() == "f\nkey\n");
    }
}

TEST_CASE("no module is written that the record cannot tell of") {
    if (!can_change_users()) return;
    const UserSite site;
    const std::string recipe = bundle(site, "touch f");
    site.user_succeeds({"install", recipe});
    REQUIRE(site.shell("chown -R root prefix/software/a/1").status == 0);
    Strings second{"install", recipe, "--module-only", "--subdir-modules=second"};
    CHECK_THAT(site.shell(site.as_user(second)).errors, has("[record-not-updated]"));
    CHECK_FALSE(path_exists(site.prefix() + "/second"));
    second.emplace_back("--waive=record-not-updated");
    site.user_succeeds(second);
}

TEST_CASE("uninstall frees a full disk") {
    const Site site;
    if (site.shell("unshare -rm mount -t tmpfs tmpfs home").status != 0) {
        skip("no mount namespaces here");
        return;
    }
    const std::string install = site.command_line({"install", bundle(site, "touch f"), "--buildpath=build"});
    for (const std::string fill : {"cat /dev/zero > prefix/ballast", "touch prefix/ballast{1..100}"}) {
        site.write("story", join({"mkdir -p prefix; mount -t tmpfs -o size=1m,nr_inodes=80 tmpfs prefix;", install,
                                  ">&2;", fill, ";", site.command_line({"uninstall", "a/1"}),
                                  ">&2 && find prefix ! -type d ! -name 'ballast*'"},
                                 " "));
        const Ran ran = site.shell("unshare -rm bash story");
        INFO(ran.errors);
        CHECK(ran.status == 0);
        CHECK(ran.output.empty());
    }
}
