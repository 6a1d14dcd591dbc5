#include "cpython.hpp"

namespace blocksmith::cpython {
namespace {

Action& run_python(Step& step, const std::string& code) {
    return step.run("python -c " + shell_quote(code));
}

void expect_files(Step& step, const std::string& version) {
    const std::string name = "python" + version;
    for (const std::string& program : {name, name + "-config", std::string("python"), std::string("python-config")})
        step.expect_file({"bin/" + program});
    // The letters of its ABI: m before 3.8, t without the global lock, d for debugging.
    Strings libraries, headers;
    for (const char* letter : {"", "m", "t", "d"}) {
        libraries.push_back("lib/lib" + name + letter + ".so");
        headers.push_back("include/" + name + letter);
    }
    step.expect_file(libraries);
    step.expect_directory(headers);
    step.expect_directory({"lib/" + name + "/lib-dynload"});
    if (!step.flag("install_pip")) return;
    for (const std::string& suffix : {std::string(), version.substr(0, 1), version})
        step.expect_file({"bin/pip" + suffix});
}

void check_prefixes(Step& step, const std::string& version) {
    const std::string prefix = join_path(step.unit().work_dir, "prefix");
    const std::string packages = "/" + site_packages_of(version);
    step.make_directory(prefix + packages);
    step.run(join_words({"python -c 'import sys; assert sys.path.index(sys.argv[1]) < sys.path.index(sys.argv[2])'",
                         shell_quote(prefix + packages), shell_quote(step.install_dir() + packages)}))
        .env("EBPYTHONPREFIXES", prefix)
        .always()
        .because("a module's packages must come before those of Python itself");
}

}  // namespace

void sanitycheck(Step& step) {
    isolate_python(step);
    const std::string version = short_version(step.version());
    expect_files(step, version);
    step.run("python --version");
    step.run("python-config --help");
    Strings modules{"_ctypes", "_ssl", "readline"};
    if (step.dependency("Tk")) modules.emplace_back(version_in(version, "<3") ? "Tkinter" : "tkinter");
    if (step.flag("install_pip")) modules.emplace_back("pip");
    if (step.flag("install_pip") && version_in(version, "<3.12")) modules.emplace_back("setuptools");
    for (const std::string& name : modules) run_python(step, "import " + name);
    run_python(step, R"(import hashlib; [getattr(hashlib, name)() for name in ("sha1", "sha256", "sha512")])")
        .always()
        .because("without a digest, importing hashlib only prints an error");
    if (step.flag("ebpythonprefixes")) check_prefixes(step, version);
    if (needs_ctypes_patch(step) && version_in(version, ">=3")) {
        run_python(step, R"(import ctypes, ctypes.util, sys; name = "libpython3.so"; )"
                         R"(assert ctypes.util.find_library(name).startswith(sys.prefix); )"
                         R"(assert ctypes.CDLL(name)._name.startswith(sys.prefix))")
            .always()
            .because("ctypes must find libraries without LD_LIBRARY_PATH; see patch_ctypes_ld_library_path");
    }
    // The extensions ask for it under the same id.
    if (step.flag("install_pip")) step.run("python -m pip check").id("pip check").always().once();
}

}  // namespace blocksmith::cpython
