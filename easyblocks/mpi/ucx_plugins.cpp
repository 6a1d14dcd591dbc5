#include <blocksmith/options.hpp>
#include <blocksmith/plugin.hpp>

using namespace blocksmith;

namespace {

// "cuda", "rocm"
Strings platforms(Context& context) {
    Strings names;
    for (const char* software : {"CUDA", "ROCm"}) {
        if (context.dependency(software)) names.push_back(to_lower(software));
    }
    return names;
}

// For each part of UCX that loads plugins, those that are built here.
Dict plugins(Context& context) {
    Dict parts;
    for (const char* part : {"ucm", "uct", "ucx_perftest"}) parts.set(part, platforms(context));
    if (context.dependency("CUDA") && context.dependency("GDRCopy")) parts.set("uct_cuda", Strings{"gdrcopy"});
    return parts;
}

Strings folder_options(Context& context) {
    Strings options;
    for (const std::string& platform : platforms(context)) {
        for (const char* part : {"-C src/uct/", "-C src/ucm/", "-C src/tools/perf/"})
            options.push_back(part + platform);
    }
    return options;
}

void check(Step& step) {
    step.parent();
    if (!step.dependency("UCX")) step.error("missing-dependency", "plugins need UCX as a dependency", "dependencies");
    if (platforms(step).empty())
        step.error("missing-dependency", "there is no plugin to build without CUDA or ROCm", "dependencies");
}

void configure(Step& step) {
    Options options(step, "configopts");
    for (const char* option : {"--enable-optimizations", "--disable-logging", "--disable-debug", "--disable-assertions",
                               "--disable-params-check"})
        options.add(option, "plugins must be configured like the release build of UCX that loads them");
    for (const char* option : {"--without-java", "--disable-doxygen-doc"})
        options.add(option, "only plugins are built");
    options.set("--libdir", step.install_dir(), "the plugins go to ucx/, so that no linker finds them");
    for (const std::string software : {"CUDA", "GDRCopy", "ROCm"}) {
        if (const auto dependency = step.dependency(software))
            options.set("--with-" + to_lower(software), dependency->root, software + " is a dependency");
    }
    step.parent({{"preconfigopts", join_words({step.text("preconfigopts"), "autoreconf -i &&"})},
                 {"configopts", options.text()}});
}

void build(Step& step) {
    step.parent(
        {{"build_cmd_targets", folder_options(step)}, {"buildopts", join_words({"V=1", step.text("buildopts")})}});
}

void install(Step& step) {
    for (const std::string& folder : folder_options(step)) {
        step.parent({{"install_cmd", "make " + folder + " install"}});
        step.actions().back().id("install " + folder);
    }
}

// EasyBuild's UCX is patched to take its lists of plugins from these variables, so each repeats the list of UCX itself.
void module(Step& step) {
    step.parent();
    step.module_path("UCX_MODULE_DIR", "ucx").because("UCX looks for plugins there");
    const auto ucx = step.dependency("UCX");
    if (!ucx) return;
    const Answer<std::string> built = step.output_of(shell_quote(ucx->root + "/bin/ucx_info") + " -b");
    for (const auto& [part, added] : plugins(step)) {
        std::optional<std::string> own;
        if (!built.known) own = ":<those of UCX>";
        for (const std::string& line : split(built.value, '\n')) {
            const Strings words = split_words(line);
            if (words.size() == 3 && words[1] == part + "_MODULES") own = replace_all(words[2], "\"", "");
        }
        if (!own)
            return step.error("unknown-ucx-plugins",
                              "`ucx_info -b` of " + ucx->module + " has no " + part + "_MODULES");
        step.module_variable("EB_UCX_" + part + "_MODULES", *own + ":" + join(added.texts(), ":"))
            .because("UCX loads only the plugins that it is told of");
    }
}

void sanitycheck(Step& step) {
    for (const auto& [part, added] : plugins(step)) {
        for (const std::string& name : added.texts()) step.expect_file({"ucx/lib" + join({part, name}, "_") + ".so"});
    }
    step.run("ucx_info -d");
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.easyblock("UCX_Plugins", "The CUDA and ROCm plugins for an installed UCX")
        .alias("EB_UCX_Plugins")
        .extends("ConfigureMake")
        .step("check", check)
        .step("configure", configure)
        .step("build", build)
        .step("install", install)
        .step("module", module)
        .step("sanitycheck", sanitycheck);
}
