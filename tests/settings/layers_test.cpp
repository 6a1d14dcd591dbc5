#include "support/testing.hpp"

#include "settings/easybuild_options.hpp"
#include "settings/layers.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

constexpr const char* user_cfg = "home/.config/easybuild/config.cfg";
constexpr const char* user_toml = "home/.config/blocksmith/config.toml";

struct Machine {
    std::string write(const std::string& name, std::string_view text) const {
        write_file(root / name, text);
        return root / name;
    }
    Configuration read(const Dict& typed = {}) const {
        GivenSettings given;
        for (const auto& [name, value] : typed) given.push_back({name, value, "command line", {}});
        return configure(given, Spelling::ours, environment, installation);
    }
    std::string said() const {
        std::string text;
        for (const Finding& finding : read().findings) text += finding.render() + "\n";
        return text;
    }
    std::string refusal(const std::string& name, std::string_view text) const {
        write(name, text);
        return error_of([&] { read(); }).render();
    }

    TemporaryDirectory root;
    Environment environment{{"HOME", root / "home"}, {"XDG_CONFIG_DIRS", root / "first" + ":" + root / "second"}};
    Installation installation{build_path("")};
};

}  // namespace

TEST_CASE("each layer wins over those before it and is named as the origin") {
    Machine machine;
    int cores = 0;
    const auto wins = [&](const std::string& origin, const Dict& typed = {}) {
        const Settings settings = machine.read(typed).settings;
        CHECK(settings[setting::parallel] == cores);
        CHECK(settings.origin(setting::parallel) == origin);
    };
    const auto file = [&](const std::string& name) {
        const std::string first = name.ends_with(".cfg") ? "[config]" : "# ours";
        return "file " + machine.write(name, first + "\nparallel = " + std::to_string(++cores) + "\n") + ":2";
    };
    wins("default");
    for (const char* name :
         {"second/easybuild.d/z.cfg", "first/easybuild.d/a.cfg", "first/easybuild.d/b.cfg", user_cfg})
        wins(file(name));
    machine.environment["EASYBUILD_CONFIGFILES"] = machine.root / "named.cfg";
    wins(file("named.cfg"));
    machine.environment["EASYBUILD_PARALLEL"] = std::to_string(++cores);
    wins("variable EASYBUILD_PARALLEL");
    for (const char* name : {"first/blocksmith/config.toml", "first/blocksmith.d/a.toml", user_toml}) wins(file(name));
    machine.environment["BLOCKSMITH_CONFIGFILES"] = machine.root / "named.toml";
    wins(file("named.toml"));
    wins(file("typed.toml"), {{"configfiles", machine.root / "typed.toml"}});
    machine.environment["BLOCKSMITH_PARALLEL"] = std::to_string(++cores);
    wins("variable BLOCKSMITH_PARALLEL");
    wins("command line", {{"parallel", std::to_string(++cores)}});
}

TEST_CASE("the dialect of config.cfg is read however it was saved") {
    Machine machine;
    machine.environment["PYTHONPATH"] = machine.root / "python";
    machine.write("python/easybuild/easyconfigs/a.eb", "");
    const std::string text =
        "[DEFAULT]\nTOP = /caf\xC3\xA9 apps\n; a remark\n[config]\nprefix: %(TOP)s/eb  \nbuildpath=%(prefix)s/100%%\n"
        "sourcepath = %(HOME)s/s:/t\n[basic]\nrobot-paths = /mine:%(DEFAULT_ROBOT_PATHS)s\nforce = yes\nrobot =\n"
        "[override]\nhide-deps = a,\n    b\nrpath = False\n[job]\ncores = 4";
    for (const std::string& saved : {text, "\xEF\xBB\xBF" + replace_all(text, "\n", "\r\n")}) {
        machine.write(user_cfg, saved);
        const Settings settings = machine.read().settings;
        CHECK(settings.build_path() == "/caf\xC3\xA9 apps/eb/100%");
        CHECK(settings.source_paths() == Strings{machine.root / "home/s", "/t"});
        CHECK(settings.robot_paths() == Strings{"/mine", machine.root / "python/easybuild/easyconfigs"});
        CHECK(settings[setting::hide_deps] == Strings{"a", "b"});
        CHECK((settings[setting::rebuild] && settings[setting::ignore_osdeps] && settings[setting::robot]));
        CHECK_FALSE(settings[setting::rpath]);
        CHECK(settings[setting::job_cores] == 4);
        CHECK(machine.said().empty());
    }
}

TEST_CASE("a mistake in a settings file has its place") {
    const Machine machine;
    CHECK_THAT(machine.refusal(user_cfg, "prefix = /a"), has("config.cfg:1:1: error: a setting must follow a section"));
    CHECK_THAT(machine.refusal(user_cfg, "[config]\nrpath"), has("config.cfg:2:1: error: expected NAME = VALUE"));
    CHECK_THAT(machine.refusal(user_cfg, "[config]\nprefix=/a\nprefix=/b"), has("already set in line 2"));
    CHECK_THAT(machine.refusal(user_cfg, "[config]\nprefix=%(HOEM)s"), has("did you mean 'HOME'"));
    CHECK_THAT(machine.refusal(user_cfg, "[config]\nprefix=%(prefix)s"), has("lead in a circle"));
    CHECK_THAT(machine.refusal(user_cfg, "[config]\nrpath=maybe"), has("config.cfg:2:1: error: --rpath must be true"));
    CHECK_THAT(machine.refusal(user_cfg, "[config]\nsubdir-modules=/m"), has("must be a relative path"));
    machine.write(user_cfg, "[confg]\nprefix=/a\n[config]\nprefx=/b");
    CHECK_THAT(machine.said(),
               has("did you mean 'config'") && has("config.cfg:4:1: error") && has("did you mean 'prefix'"));
    CHECK_THAT(machine.refusal(user_toml, "\nhide_deps = []"),
               has("config.toml:2:1") && has("did you mean 'hide-deps'"));
    CHECK_THAT(machine.refusal(user_toml, "umask = 22"), has("config.toml:1:9"));
    CHECK_THAT(machine.refusal(user_toml, "umask = '999'"), has("config.toml:1:1: error: --umask must be three octal"));
    CHECK_THAT(error_of([&] { Machine().read({{"configfiles", "/no/such.toml"}}); }).message, has("no settings file"));
}

TEST_CASE("an option that we lack is an error unless its value or a stronger layer says otherwise") {
    Machine machine;
    machine.write(user_cfg, "[config]\nmodule-syntax = Tcl\nzip-logs = bzip2\nhooks = /site/hooks.py\ndry-run = false");
    CHECK_THAT(machine.said(), has(":2:1: error: EasyBuild's option 'module-syntax' is not supported") &&
                                   has(":3:1: note: EasyBuild's option 'zip-logs' has no effect"));
    CHECK(machine.read().settings[setting::hooks] == Strings{"/site/hooks.py"});
    CHECK(machine.read({{"easybuild-settings", "false"}}).findings.empty());
    machine.environment["EASYBUILD_MODULE_SYNTAX"] = "Lua";
    machine.write(user_toml, "hooks = ['rules']\nignore-easybuild-options = ['zip-logs']");
    CHECK(machine.said().empty());
    CHECK(machine.read().settings[setting::hooks] == Strings{machine.root / "home/.config/blocksmith/rules"});
    machine.environment["EASYBUILD_DRY_RUN"] = "1";
    CHECK_THAT(machine.said(), has("error: EasyBuild's option 'dry-run' (from the variable EASYBUILD_DRY_RUN)"));
}

TEST_CASE("variables for flags mean what they mean to EasyBuild") {
    Machine machine;
    machine.environment.insert({{"EASYBUILD_RPATH", "0"}, {"EASYBUILD_HIDDEN", ""}, {"BLOCKSMITH_CORES", "2"}});
    CHECK((machine.read().settings[setting::rpath] && machine.read().settings[setting::hidden]));
    CHECK_THAT(machine.said(), has("EASYBUILD_DISABLE_RPATH=1 does") && !has("CORES"));
    machine.environment["EASYBUILD_DISABLE_RPATH"] = "1";
    CHECK_FALSE(machine.read().settings[setting::rpath]);
    machine.environment.insert({{"EASYBUILD_PREFX", "/a"}, {"BLOCKSMITH_ROBOT_PATH", "/a"}});
    CHECK_THAT(machine.said(), has("did you mean 'EASYBUILD_PREFIX'") && has("did you mean 'BLOCKSMITH_ROBOT_PATHS'"));
}

TEST_CASE("the places follow the layout settings and a scratch prefix escapes them") {
    Machine machine;
    machine.environment.insert({{"EASYBUILD_INSTALLPATH_SOFTWARE", "/s"},
                                {"EASYBUILD_SUBDIR_MODULES", "m"},
                                {"EASYBUILD_SUFFIX_MODULES_PATH", ""}});
    Configuration read = machine.read({{"prefix", "/p"}});
    CHECK(read.settings.software_path() == "/s");
    CHECK(read.settings.all_modules_path() == "/p/m");
    CHECK(read.findings.at(0).id == "overridden-prefix");
    read.settings.install_into("/scratch", "test");
    CHECK(read.settings.software_path() == "/scratch/software");
}

TEST_CASE("the table of options and the example file agree with the catalog") {
    const Machine machine;
    const EasyBuildOptions options(machine.installation);
    for (const EasyBuildOption& option : options.all()) {
        INFO(option.name);
        CHECK(options.find(option.name) == &option);
        if (option.kind == EasyBuildOption::Kind::ours) CHECK_FALSE(option.settings.empty());
        for (const std::string& name : option.settings) CHECK(find_setting(name));
        if (option.kind >= EasyBuildOption::Kind::cosmetic) CHECK_FALSE(option.why.empty());
    }
    CHECK(machine.read({{"configfiles", source_path("configs/site.toml")}}).settings[setting::umask] == "002");
}
