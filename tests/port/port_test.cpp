#include "support/site.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

std::string easyconfig(const std::string& name, const std::string& version, const std::string& toolchain,
                       const std::string& rest) {
    const Strings parts = split(toolchain, '/');
    return "easyblock = 'Bundle'\nname = '" + name + "'\nversion = '" + version +
           "'\nhomepage = 'https://example.org'\ndescription = 'A test'\ntoolchain = " +
           (toolchain.empty() ? "SYSTEM" : "{'name': '" + parts[0] + "', 'version': '" + parts[1] + "'}") + "\n" + rest;
}

/// GCC/1 on GCCcore/1, and GCC/2 on GCCcore/2.
struct TwoGenerations : Site {
    TwoGenerations() {
        environment["BLOCKSMITH_ROBOT_PATHS"] = path("ecs");
        for (const std::string version : {"1", "2"}) {
            add("GCCcore", version, "");
            add("GCC", version, "", "dependencies = [('GCCcore', version)]\n");
        }
    }

    /// Returns the file's name. `suffix` is only for that.
    std::string add(const std::string& name, const std::string& version, const std::string& toolchain,
                    const std::string& rest = "", const std::string& suffix = "") const {
        const std::string middle = toolchain.empty() ? "" : "-" + replace_all(toolchain, "/", "-");
        std::string file = name + "-" + version + middle + suffix + ".eb";
        write("ecs/" + file, easyconfig(name, version, toolchain, rest));
        return file;
    }
    Ran port(const std::string& recipe, const Strings& options = {}) const {
        Strings arguments{"port", recipe, "--to", "GCC/2", "--output", "out"};
        arguments.insert(arguments.end(), options.begin(), options.end());
        return blocksmith(arguments);
    }
    /// "VERSION: why" for the first dependency of a recipe with this text.
    std::string choice_for(const std::string& rest) const {
        const Ran ran = port(add("app", "1", "GCC/1", rest), {"--preview", "--json"});
        INFO(ran.all());
        REQUIRE(ran.status == 0);
        const Value choice = ran.json()["recipes"].items().back()["dependencies"].items().at(0);
        return choice["to"]["version"].as_text() + ": " + choice["why"].as_text();
    }
    std::string written(const std::string& name) const { return read_file(path("out/" + name)); }
};

}  // namespace

TEST_CASE("a port changes versions and suffixes, and no other byte") {
    const TwoGenerations site;
    site.add("CUDA", "12.6", "");
    site.add("Python", "3.12.3", "GCCcore/2");
    site.add("zlib", "1.3", "GCCcore/2");
    site.add("make", "4.4", "GCCcore/2");
    site.add("bind", "7", "GCC/2", "versionsuffix = '-Python-3.12.3'\n", "-Python-3.12.3");
    site.add("nccl", "2.2", "GCCcore/2",
             "versionsuffix = '-CUDA-12.6'\ndependencies = [('CUDA', '12.6', '', SYSTEM)]\n", "-CUDA-12.6");
    const auto saved = [](const std::string& toolchain, const Strings& versions) {
        std::string text = easyconfig("app", "1.2", toolchain, R"(versionsuffix = '-CUDA-%(cudaver)s'
# zlib 1.2 was the first that worked
local_python = "<0>"
builddependencies = [('make', '<1>', '', ('GCCcore', '<2>'))]
dependencies = [
    ('nccl', '<3>', versionsuffix),   # it's needed
    ('CUDA', '<4>', '', SYSTEM),
    # ('zlib', '1.2'),
    ('zlib',
     '<5>'),
    ('bind', '<6>', '-Python-<0>'),
    ('Python', local_python),
]
)");
        for (std::size_t index = 0; index < versions.size(); ++index)
            text = replace_all(text, "<" + std::to_string(index) + ">", versions[index]);
        return "\xEF\xBB\xBF" + replace_all(text, "\n", "\r\n");
    };
    site.write("app.eb", saved("GCC/1", {"3.11.3", "4.3", "1", "2.1", "12.1", "1.2", "6"}));
    const Ran ran = site.port("app.eb");
    INFO(ran.all());
    REQUIRE(ran.status == 0);
    CHECK(site.written("app-1.2-GCC-2-CUDA-12.6.eb") ==
          saved("GCC/2", {"3.12.3", "4.4", "2", "2.2", "12.6", "1.3", "7"}));
    CHECK_THAT(ran.output, has("-> 1.3 (GCCcore/2)") && has("the generation's only version"));
    site.succeed({"check", "out", "--robot"});
}

TEST_CASE("a TOML recipe is ported as TOML") {
    const TwoGenerations site;
    site.add("zlib", "1.3", "GCCcore/2");
    site.add("xz", "5.4", "GCCcore/2");
    const std::string head = "name = 'app'\nversion = '1'\neasyblock = 'Bundle'\nhomepage = 'h'\ndescription = 'd'\n";
    site.write("app.toml", head +
                               "toolchain = 'GCCcore/1' # low\n"
                               "dependencies = ['zlib/1.2', { name = 'xz', version = '1.2' }]\n");
    REQUIRE(site.port("app.toml").status == 0);
    CHECK(site.written("app-1-GCCcore-2.toml") ==
          head + "toolchain = 'GCCcore/2' # low\ndependencies = ['zlib/1.3', { name = 'xz', version = '5.4' }]\n");
}

TEST_CASE("of several versions a port takes the one that fits") {
    const TwoGenerations site;
    for (const char* version : {"2.7", "3.1", "3.2", "3.3"}) site.add("lib", version, "GCCcore/2");
    CHECK_THAT(site.choice_for("dependencies = [('lib', '3.0')]"), has("3.3: the generation's newest"));
    for (const char* name : {"a", "b"}) site.add(name, "1", "GCC/2", "dependencies = [('lib', '3.1')]");
    site.add("c", "1", "GCC/2", "dependencies = [('lib', '3.2')]");
    site.add("d", "1", "GCC/2", "dependencies = [('c', '1')]");
    CHECK_THAT(site.choice_for("dependencies = [('lib', '3.0')]"), has("3.1: 2 of the generation's 3 uses"));
    CHECK_THAT(site.choice_for("dependencies = [('lib', '3.1.5')]"), has("3.2: ") && has("ones are older"));
    CHECK(site.choice_for("dependencies = [('lib', '3.0'), ('d', '1')]") == "3.2: d loads this version");
    site.add("lib", "3.0", "GCCcore/1");
    site.add("a", "1", "GCC/1", "dependencies = [('lib', '3.0')]");
    site.add("b", "1", "GCC/1", "dependencies = [('lib', '3.0')]");
    CHECK(site.choice_for("dependencies = [('lib', '2.7')]") == "2.7: the recipe held it back from 3.0 before");
    site.add("lib", "1", "GCCcore/2");
    CHECK(site.choice_for("dependencies = [('lib', version)]") == "1: the recipe ties it to its own version");
    site.add("tool", "5", "");
    CHECK_THAT(site.choice_for("dependencies = [('tool', '5', '', SYSTEM)]"), has("5: it needs no toolchain"));
}

TEST_CASE("a shared variable is split, and a hidden dependency stays hidden") {
    const TwoGenerations site;
    for (const char* name : {"a", "c"}) site.add(name, "6", "GCCcore/2");
    site.add("b", "7", "GCCcore/2");
    const std::string app = site.add("app", "1", "GCC/1",
                                     "local_v = '5'\ndependencies = [('a', local_v), ('b', local_v), ('c', '4')]\n"
                                     "hiddendependencies = [('c', '4')]\n");
    REQUIRE(site.port(app).status == 0);
    CHECK_THAT(site.written("app-1-GCC-2.eb"),
               has("local_v = '6'\ndependencies = [('a', local_v), ('b', '7'), ('c', '6')]\n"
                   "hiddendependencies = [('c', '6')]\n"));
}

TEST_CASE("a port keeps the checksums fitting, or says that they may not") {
    const TwoGenerations site;
    site.add("lib", "6", "GCCcore/2");
    site.write("ecs/checksums.json", "{}");
    const std::string extensions = "exts_defaultclass = 'PythonPackage'\nexts_list = [('pylib', local_v)]\n";
    const std::string uses = "local_v = '5'\ndependencies = [('lib', local_v)]\n";
    REQUIRE(site.port(site.add("app", "1", "GCC/1", uses + extensions)).status == 0);
    CHECK_THAT(site.written("app-1-GCC-2.eb"), has("local_v = '5'\ndependencies = [('lib', '6')]\n" + extensions));
    CHECK(site.written("checksums.json") == "{}");
    const Ran ran =
        site.port(site.add("tool", "1", "GCC/1", uses + "source_urls = ['https://example.org/' + local_v]"));
    CHECK_THAT(ran.output, has("its source_urls have changed"));
}

TEST_CASE("what the generation lacks is ported too, with its patches") {
    const TwoGenerations site;
    site.add("high", "2", "GCC/2");
    site.add("low", "1", "GCCcore/1");
    site.add("mid", "1", "GCCcore/1", "dependencies = [('low', '1'), ('high', '1')]\npatches = ['%(name)s.patch']\n");
    site.write("ecs/mid.patch", "a patch");
    make_directories(site.path("out/m"));
    const Ran ran = site.port(site.add("app", "1", "GCCcore/1", "dependencies = [('mid', '1')]"), {"--json"});
    REQUIRE(ran.status == 0);
    Strings results;
    const Value recipes = ran.json()["recipes"];
    for (const Value& each : recipes.items())
        results.push_back(join({each["file"].as_text(), each["needed_by"].as_text(), each["why"].as_text()}, "|"));
    CHECK(results == Strings{"out/low-1-GCCcore-2.eb|mid|the lowest below GCC/2 with the same capabilities",
                             "out/m/mid/mid-1-GCC-2.eb|app|the generation has high only with GCC/2",
                             "out/app-1-GCC-2.eb||the generation has mid only with GCC/2"});
    CHECK(site.written("m/mid/mid.patch") == "a patch");
    CHECK_THAT(site.succeed({"plan", "out/app-1-GCC-2.eb", "--robot"}).output, has("low/1-GCCcore-2"));
}

TEST_CASE("a named recipe is ported in place of its namesake on the robot path") {
    const TwoGenerations site;
    site.add("lib", "1", "GCC/1");
    site.add("lib", "2", "GCC/2", "versionsuffix = '-bare'\n", "-bare");
    site.write("own/app-1-GCC-1.eb", easyconfig("app", "1", "GCC/1", "dependencies = [('lib', '1')]"));
    site.write("own/lib-1-GCC-1.eb", easyconfig("lib", "1", "GCC/1", "# ours"));
    const Ran ran = site.port("own");
    CHECK(ran.status == 0);
    CHECK_THAT(ran.output, has("the generation has only 2-bare, so it is ported too") && !has(", for app"));
    CHECK_THAT(site.written("lib-1-GCC-2.eb"), has("# ours"));
}

TEST_CASE("a port says what is left to do by hand") {
    const TwoGenerations site;
    site.add("lib", "2", "GCCcore/2");
    site.add("loop", "1", "GCC/1", "dependencies = [('app', '1')]");
    const Ran ran = site.port(site.add("app", "1", "GCC/1",
                                       "local_lib = '1.5'\nsources = ['for-%s.zip' % local_lib]\n"
                                       "dependencies = [('lib', local_lib), ('gone', '1'), ('loop', '1')]\n"));
    CHECK(ran.status == 1);
    CHECK_THAT(ran.output, has("cannot port gone/1-GCC-1: it has no recipe") && has("for-2.zip is a new name") &&
                               has("cannot port app/1-GCC-1: it needs itself"));
    CHECK(is_file(site.path("out/app-1-GCC-2.eb")));
}

TEST_CASE("a port names the rules that stop matching, and leaves their edits out") {
    const TwoGenerations site;
    site.write("rules.toml",
               "[[rule]]\nid = 'old'\nwhy = 'A test'\nwhen = { name = 'app', toolchain = 'GCC/1' }\n"
               "then.set.configopts = '--old'\n"
               "[[rule]]\nid = 'new'\nwhy = 'A test'\nwhen = { name = 'app', toolchain = 'GCC/2' }\n"
               "then.set.configopts = '--new'\n"
               "[[rule]]\nid = 'both'\nwhy = 'A test'\nwhen.name = 'app'\nthen.set.buildopts = '-k'\n");
    const Ran ran = site.port(site.add("app", "1", "GCC/1"), {"--hooks", "rules.toml"});
    CHECK_THAT(ran.all(), has("the rule old stops matching: ") && has("the rule new starts to match") && !has("both"));
    CHECK(site.written("app-1-GCC-2.eb") == easyconfig("app", "1", "GCC/2", ""));
}

TEST_CASE("a port overwrites nothing unasked, and a preview writes nothing") {
    const TwoGenerations site;
    site.add("lib", "1", "GCC/1");
    const std::string app = site.add("app", "1", "GCC/1", "dependencies = [('lib', '1')]");
    CHECK_THAT(site.port(app, {"--preview"}).output, has("would write out/lib-1-GCC-2.eb, for app"));
    CHECK_FALSE(path_exists(site.path("out")));
    site.write("out/app-1-GCC-2.eb", "edited");
    const Ran refused = site.port(app);
    CHECK(refused.status == 2);
    CHECK_THAT(refused.errors, has("exists, with other content"));
    CHECK(list_directory(site.path("out")) == Strings{"app-1-GCC-2.eb"});
    CHECK(site.written("app-1-GCC-2.eb") == "edited");
    CHECK(site.port(app, {"--overwrite"}).status == 0);
    CHECK(site.port(app).status == 0);
}

TEST_CASE("a port refuses a target that cannot be meant") {
    const TwoGenerations site;
    const std::string app = site.add("app", "1", "GCC/1");
    const auto refusal = [&](const std::string& target) {
        const Ran ran = site.blocksmith({"port", app, "--to", target, "--preview"});
        CHECK(ran.status == 2);
        return ran.errors;
    };
    CHECK_THAT(refusal("GCC"), has("--to NAME/VERSION"));
    CHECK_THAT(refusal("GCC/3"), has("GCC/3 has neither a recipe nor a module"));
    CHECK_THAT(refusal("GCCcore/2"), has("GCCcore/2 lacks parts that GCC/1 has"));
    CHECK_THAT(site.blocksmith({"port", app, "--to", "GCC/2"}).errors, has("needs --output"));
    CHECK_THAT(site.port(site.add("tool", "1", "")).errors, has("tool-1.eb is left out"));
}

TEST_CASE("eb --try-update-deps tries a port") {
    const TwoGenerations site;
    site.add("lib", "1", "GCCcore/1");
    site.add("lib", "2", "GCCcore/2");
    site.add("own", "1", "GCCcore/1");
    const std::string app = site.add("app", "1", "GCC/1", "dependencies = [('lib', '1'), ('own', '1')]");
    const Ran ran = site.succeed({"eb", app, "--try-toolchain=GCC,2", "--try-update-deps", "--try-software-version=5",
                                  "--robot-paths", site.path("ecs"), "-M", "--terse"});
    CHECK_THAT(ran.output,
               has("app-5-GCC-2.eb") && has("lib-2-GCCcore-2.eb") && has("own-1-GCCcore-2.eb") && !has("lib-1"));
    CHECK_THAT(ran.errors, has("lib 1 -> 2: the generation's only version"));
    CHECK_THAT(site.blocksmith({"eb", app, "--try-update-deps", "--inject-checksums"}).errors, has("blocksmith port"));
    site.write("stack.yml", "easyconfigs:\n  - " + app + ":\n      options:\n        try-update-deps: true\n");
    CHECK_THAT(site.blocksmith({"plan", "stack.yml"}).errors, has("is for a whole call of `eb`"));
}
