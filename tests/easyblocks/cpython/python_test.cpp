#include "easyblocks/fields_in.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

std::string recipe(const std::string& version, const std::string& toolchain = "GCCcore/12.3.0") {
    return "name = 'Python'\nversion = '" + version + "'\ntoolchain = '" + toolchain + "'\n";
}

}  // namespace

TEST_CASE("Python is optimised where its version and the compiler allow") {
    CHECK_THAT(commands_in(plan_of(recipe("3.11.3")), "configure"),
               has("--enable-shared --with-lto --enable-optimizations --with-ensurepip=upgrade"));
    CHECK_THAT(commands_in(plan_of(recipe("2.7.18")), "configure"),
               has("--enable-shared --with-threads --enable-unicode=ucs4 --with-ensurepip=upgrade"));
    CHECK_THAT(commands_in(plan_of(recipe("3.11.3", "GCCcore/7.3.0") + "install_pip = false"), "configure"),
               has("--enable-shared --with-ensurepip=no"));
}

TEST_CASE("Python finds Tk by the means of its version") {
    const std::string tk = "dependencies = ['Tcl/8.6.13', 'Tk/8.6.13']";
    CHECK_THAT(commands_in(plan_of(recipe("3.10.4") + tk), "configure"),
               has("--with-tcltk-libs=") && has("-ltcl8.6 -ltk8.6"));
    CHECK_THAT(first_command(plan_of(recipe("3.11.3") + tk), "configure")["env"]["TCLTK_LIBS"].as_text(),
               has("-ltk8.6"));
    CHECK(contains(findings_in(plan_of(recipe("3.11.3") + "dependencies = ['Tcl/9.0.1', 'Tk/8.6.13']")),
                   "error mismatched-dependencies"));
}

TEST_CASE("Python's extensions replace the bundled pip with the new interpreter") {
    const std::string text = recipe("3.11.3") + "installopts = 'V=1'\n";
    const Value plan = plan_of(text + "exts_list = [{ name = 'pip', version = '23.1' }]");
    const Strings commands = split(commands_in(plan, "install"), '\n');
    REQUIRE(commands.size() == 2);
    CHECK(commands[0] == "make install V=1");
    CHECK_THAT(commands[1], has("/bin/python -m pip install") && !has("--ignore-installed") && !has("V=1"));
    const std::string checks = commands_in(plan, "sanitycheck");
    CHECK(checks.find("pip check") == checks.rfind("pip check"));
    CHECK_THAT(plan["modulefile"].as_text(), !has("PYTHONPATH"));
    CHECK(contains(findings_in(plan_of(text + "exts_list = [{ name = 'pip', version = '23.1', use_pip = false }]")),
                   "error conflicting-parameters"));
}

TEST_CASE("the patch for ctypes is applied only without LD_LIBRARY_PATH") {
    const Site site;
    const std::string sum(64, 'c');
    const std::string file = site.recipe("Python/3.11.5",
                                         "sources = ['Python.tgz']\npatch_ctypes_ld_library_path = 'ctypes.patch'\n"
                                         "checksums = ['" +
                                             std::string(64, 'a') + "', '" + sum + "']");
    const auto fetched = [&](const Strings& options) {
        const Value plan = site.explain(file, options);
        CHECK(findings_in(plan).empty());
        Dict sums;
        for (const Value& step : plan["steps"].items()) {
            for (const Value& action : step["actions"].items()) {
                if (action["kind"] == "fetch") sums.set(action["name"].as_text(), action["checksum"]);
            }
        }
        return sums;
    };
    CHECK(fetched({}).keys() == Strings{"Python.tgz"});
    CHECK_THAT(to_json(fetched({"--filter-env-vars=LD_LIBRARY_PATH"})["ctypes.patch"]), has(sum));
}

TEST_CASE("EBPYTHONPREFIXES comes after a virtual environment and has its pth files read") {
    const Site site;
    site.write("custom/sitecustomize.py", read_file(build_path("share/blocksmith/configs/scripts/sitecustomize.py")));
    const Ran ran = site.shell(R"sh(set -e
python3 -m venv --without-pip venv
packages=$(cd venv && echo lib/python3*/site-packages)
mkdir -p {first,second}/$packages $packages extra
for place in venv first second; do echo "place = '$place'" > $place/$packages/everywhere.py; done
for place in first second; do echo "place = '$place'" | tee $place/$packages/{modules,colorsys}.py > /dev/null; done
echo "$PWD/extra" > second/$packages/more.pth
echo "place = 'pth'" > extra/indirect.py
PYTHONPATH=custom EBPYTHONPREFIXES=$PWD/first::/none:$PWD/second venv/bin/python -c '
import colorsys, everywhere, indirect, modules, os, sys
print(everywhere.place, modules.place, indirect.place, colorsys.place, [p for p in sys.path if p.startswith(os.getcwd() + "/lib")])'
)sh");
    CHECK(ran.all() == "venv first pth first []\n");
}

TEST_CASE("Tkinter keeps two parts of a plain Python") {
    const auto tkinter = [](const std::string& version, const std::string& dependencies) {
        return plan_of(replace_all(recipe(version), "Python", "Tkinter") + "dependencies = [" + dependencies + "]");
    };
    const Value plan = tkinter("3.11.3", "'Python/3.11.3', 'Tcl/8.6.13', 'Tk/8.6.13'");
    CHECK(findings_in(plan).empty());
    CHECK_THAT(commands_in(plan, "configure"),
               has("/python --enable-shared --with-ensurepip=no") && !has("=/p/software"));
    const std::string packages = "/p/software/Tkinter/3.11.3-GCCcore-12.3.0/lib/python3.11/site-packages";
    CHECK(fields_in(plan, "move", "to") == packages + "/tkinter");
    CHECK(fields_in(plan, "copy", "to") == packages);
    CHECK_THAT(commands_in(plan, "sanitycheck"), has("import tkinter") && !has("pip"));
    CHECK_THAT(plan["modulefile"].as_text(), has("PYTHONPATH"));

    CHECK_THAT(commands_in(tkinter("2.7.18", "'Python/2.7.18', 'Tk/8.6.13'"), "sanitycheck"), has("import Tkinter"));
    CHECK(contains(findings_in(tkinter("3.11.3", "'Python/3.11.3'")), "error missing-dependency"));
    CHECK(contains(findings_in(tkinter("3.11.3", "'Python/3.12.3', 'Tk/8.6.13'")), "error mismatched-dependencies"));
}

TEST_CASE("a Tk that a stand-in for Python's configure cannot use stops the build there") {
    const Site site;
    write_file(site.module_file("Tk/8.6.13"), "setenv('EBROOTTK', '/none')\n");
    const std::string source = site.archive(
        "Python-3.11.3", {{"configure", "echo 'checking for stdlib extension module _tkinter... missing'"}});
    const Ran ran = site.blocksmith(
        {"install",
         site.recipe("Python/3.11.3", source + "configure_cmd = 'sh configure'\ndependencies = ['Tk/8.6.13']")});
    CHECK(ran.status == 1);
    CHECK_THAT(ran.all(), has("cannot link with Tcl and Tk"));
}
