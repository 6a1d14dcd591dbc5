#include "installing.hpp"

#include "interpreter.hpp"

#include <blocksmith/paths.hpp>

namespace blocksmith::python {
namespace {

bool has_no_index(Context& context) {
    const Value asked = context.parameter("pip_no_index");
    return asked.is_none() ? !may_download(context) : asked.truthy();
}

// install_src is shell text, such as dist/*.whl. One plain absolute path may come unquoted.
std::string what_to_install(Context& context) {
    const std::string given = context.text("install_src");
    const bool is_plain_path =
        starts_with(given, "/") && given.find_first_of("*?$`'\"\\") == std::string::npos && !contains(given, " /");
    if (!given.empty()) return is_plain_path ? shell_quote(given) : given;
    const std::vector<SourceFile> sources = context.sources();
    return sources.empty() || unpacks_sources(context) ? "." : shell_quote(sources.front().path);
}

Answer<std::string> pip_version(Context& context) {
    return evaluate(context, "import pip; print(pip.__version__)");
}

// pip isolates builds from version 10 on, and every Python from 3.7 on comes with that or a later one.
bool pip_isolates_builds(Context& context) {
    const Answer<std::string> python = interpreter_version(context);
    if (!python.known || version_in(python.value, ">=3.7")) return true;
    const Answer<std::string> pip = pip_version(context);
    return !pip.known || pip.value.empty() || version_in(pip.value, ">=10");
}

bool names_meson(const Value& project) {
    const Value* system = project.is_dict() ? project.as_dict().find("build-system") : nullptr;
    const Value* backend = system && system->is_dict() ? system->as_dict().find("build-backend") : nullptr;
    return backend && *backend == "mesonpy";
}

// meson-python leaves the number of jobs to Ninja, which starts more than the machine has cores.
std::string meson_jobs(Context& context) {
    if (contains(context.text("installopts"), "compile-args") || what_to_install(context) != ".") return "";
    if (!names_meson(context.parse_toml(context.read_file("pyproject.toml").value_or("")))) return "";
    const std::string pip = pip_version(context).value_or("");
    if (pip.empty() || version_in(pip, "<22.1")) return "";  // it cannot pass settings on
    const std::string option = "--config-settings=compile-args=-j" + std::to_string(context.parallel());
    return context.record("jobs of meson-python", {option, "Ninja would use the whole machine", ""}).as_text();
}

std::string pip_arguments(Context& context, const std::string& prefix, const std::string& jobs) {
    const std::string options = context.text("installopts"), extras = context.text("use_pip_extras");
    Strings words{"-m pip install --prefix=" + shell_quote(prefix), options, jobs};
    const auto add = [&](bool wanted, const char* option, const char* why) {
        if (!wanted || contains(split_words(options), option)) return;
        words.emplace_back(option);
        context.record(std::string("pip ") + option, {true, why, ""});
    };
    add(context.flag("pip_verbose"), "--verbose", "pip_verbose is set");
    add(!context.flag("use_pip_for_deps"), "--no-deps", "dependencies come from modules and earlier extensions");
    add(context.flag("pip_ignore_installed"), "--ignore-installed", "pip would remove another module's copy");
    add(context.flag("zipped_egg"), "--egg", "zipped_egg is set");
    add(has_no_index(context), "--no-index", "only the recipe's verified sources are installed");
    add(context.flag("pip_no_build_isolation") && pip_isolates_builds(context), "--no-build-isolation",
        "build tools come from modules; pip would download its own");
    if (context.flag("use_pip_requirement")) words.emplace_back("--requirement");
    if (context.flag("use_pip_editable")) words.emplace_back("--editable");
    words.push_back(what_to_install(context) + (extras.empty() ? "" : shell_quote("[" + extras + "]")));
    return join_words(words);
}

std::string setup_py_arguments(Context& context, const std::string& prefix) {
    const std::string target = context.text("install_target");
    Strings words{"setup.py", target, "--prefix=" + shell_quote(prefix), context.text("installopts")};
    if (target == "install" && uses_system_python(context)) {
        words.emplace_back("--root=/");
        context.record("setup.py --root=/", {true, "it would make an egg, which this Python cannot find", ""});
    }
    if (target == "easy_install")
        words.insert(words.end(),
                     {"--no-deps", context.flag("zipped_egg") ? "--zip-ok" : "", what_to_install(context)});
    return join_words(words);
}

// Debian's Python installs into PREFIX/local/lib/pythonX.Y/dist-packages, where no module looks. Links that exist
// only during the install lead the files to the standard places. Returns those links.
Strings redirect_local_scheme(Step& step, const std::string& prefix, const std::string& site_packages) {
    if (!uses_system_python(step)) return {};
    const std::string folder =
        evaluate(step, R"(import sysconfig; print(sysconfig.get_path("purelib", vars={"base": "/p"})))").value_or("");
    Strings links;
    const auto link = [&](const char* target, const std::string& path) {
        step.symlink(target, links.emplace_back(path)).because("this Python has an install layout of its own");
    };
    if (starts_with(folder, "/p/local/")) link(".", join_path(prefix, "local"));
    if (ends_with(folder, "/dist-packages")) link("site-packages", parent_path(site_packages) + "/dist-packages");
    return links;
}

}  // namespace

bool uses_pip(Context& context) {
    const Value asked = context.parameter("use_pip");
    if (context.flag("use_pip_editable")) return true;
    return asked.is_none() ? context.text("install_target") == "install" : asked.truthy();
}

bool unpacks_sources(Context& context) {
    if (const Value asked = context.parameter("unpack_sources"); !asked.is_none()) return asked.truthy();
    const std::vector<SourceFile> sources = context.sources();
    return !sources.empty() && !ends_with(to_lower(sources.front().name), ".whl");
}

bool may_download(Context& context) {
    if (const Value fails = context.parameter("download_dep_fail"); !fails.is_none()) return !fails.truthy();
    return context.flag("use_pip_for_deps") || context.flag("use_pip_requirement");
}

bool must_watch_downloads(Context& context) {
    return !may_download(context) && !(uses_pip(context) && has_no_index(context));
}

Action& run_offline(Step& step, const std::string& command) {
    Action& action = step.run(command);
    // setuptools starts pip by itself, and a pip.conf can name another target or more places to download from.
    if (has_no_index(step)) action.env("PIP_NO_INDEX", "1").env("PIP_CONFIG_FILE", "/dev/null");
    return action;
}

void install_into(Step& step, const std::string& prefix, std::string_view id) {
    const std::string site_packages = join_path(prefix, step.decide("site_packages").as_text());
    step.make_directory(site_packages);
    step.prepend_variable("PYTHONPATH", site_packages).lasts(Lifetime::step);
    step.prepend_variable("PATH", join_path(prefix, "bin")).lasts(Lifetime::step);
    const Strings links = redirect_local_scheme(step, prefix, site_packages);
    const std::string jobs = uses_pip(step) ? meson_jobs(step) : "";
    const std::string arguments = uses_pip(step) ? pip_arguments(step, prefix, jobs) : setup_py_arguments(step, prefix);
    Action& command = run_offline(step, join_words({step.text("preinstallopts"), python_program(step), arguments}));
    command.id(id);
    if (!jobs.empty()) command.jobs(step.parallel());
    for (const std::string& link : links) step.remove(link);
}

void refuse_downloads(Step& step, std::string_view id) {
    for (const std::string& line : split(step.result(id).value.output, '\n')) {
        const std::string text(trim(line));
        if (starts_with(text, "Collecting ") || (starts_with(text, "Downloading ") && contains(text, "/packages/"))) {
            return step.error("downloaded-dependency", "the build fetched a package by itself (" + text +
                                                           "); add it to the dependencies or extensions");
        }
    }
}

}  // namespace blocksmith::python
