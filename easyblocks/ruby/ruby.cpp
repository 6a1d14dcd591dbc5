#include <blocksmith/options.hpp>
#include <blocksmith/paths.hpp>
#include <blocksmith/plugin.hpp>
#include <blocksmith/version_tables.hpp>

using namespace blocksmith;

namespace {

void configure_ruby(Step& step) {
    Options options(step, "configopts");
    options.add("--disable-install-doc", "the manuals are thousands of files");
    options.add("--enable-shared", "programs that embed Ruby link to it");
    step.parent({{"configopts", options.text()}});
}

void check_ruby(Step& step) {
    for (const std::string name : {"erb", "gem", "irb", "rake", "rdoc", "ri", "ruby"})
        step.expect_file({"bin/" + name});
    step.expect_file({"lib/libruby.so"});
    const std::string abi = short_version(step.version()) + ".0";
    for (const std::string& directory :
         Strings{"include/ruby-" + abi, "lib/ruby/" + abi, "lib/ruby/gems", "lib/pkgconfig"})
        step.expect_directory({directory});
}

bool is_part_of_ruby(Context& context) {
    return context.unit().package == "Ruby";
}

bool source_is_gem(Context& context) {
    const std::vector<SourceFile> sources = context.sources();
    return !sources.empty() && ends_with(sources.front().name, ".gem");
}

/// What `build` found or made.
struct Gem {
    std::string file;
    BLOCKSMITH_FIELDS(file)
};

void check_gem(Step& step) {
    step.parent();
    // Until the modules are loaded, one that comes through another is not known.
    if (!is_part_of_ruby(step) && step.dependencies().empty())
        step.error("missing-dependency", "Ruby must be a dependency", "dependencies");
    if (!step.version().empty() && step.raw_parameter("sources").items().size() != 1)
        step.error("invalid-parameter", "a gem has one source", "sources");
}

void extract_gem(Step& step) {
    if (!source_is_gem(step)) return step.parent();
    const SourceFile source = step.sources().front();
    if (!step.is_extension()) step.copy(source.path, join_path(step.build_dir(), base_name(source.name)));
}

void build_gem(Step& step) {
    if (source_is_gem(step)) {
        const SourceFile source = step.sources().front();
        const std::string copy = step.flag("gem_file") ? step.text("gem_file") : base_name(source.name);
        return step.remember(Gem{step.is_extension() ? source.path : copy});
    }
    if (step.flag("gem_file")) return step.remember(Gem{step.text("gem_file")});
    const Strings names{step.name(), to_lower(step.name())};
    for (const std::string& name : names) {
        if (step.is_file(name + ".gem").value_or(false)) return step.remember(Gem{name + ".gem"});
    }
    for (const std::string& name : names) {
        if (!step.is_file(name + ".gemspec").value_or(name == names.back())) continue;
        step.run(join_words({step.text("prebuildopts"), "gem build", shell_quote(name + ".gemspec"), "-o",
                             shell_quote(name + ".gem"), step.text("buildopts")}))
            .id("build");
        return step.remember(Gem{name + ".gem"});
    }
    step.error("missing-parameter", "the source has no " + names.back() + ".gem or .gemspec; set gem_file", "sources");
}

void install_gem(Step& step) {
    if (const auto root = step.variable("EBROOTRUBY"); !is_part_of_ruby(step) && root.known && root.value.empty())
        step.error("missing-dependency", "no dependency loads Ruby", "dependencies");
    std::string file = step.state<Gem>().file;
    if (file.empty()) file = step.flag("gem_file") ? step.text("gem_file") : to_lower(step.name()) + ".gem";
    Action& command = step.run(
        join_words({step.text("preinstallopts"), "gem install --bindir", shell_quote(step.install_dir() + "/bin"),
                    "--local", shell_quote(file), step.text("installopts")}));
    command.id("install");
    if (!is_part_of_ruby(step)) command.env("GEM_HOME", step.install_dir());
}

void gem_module(Step& step) {
    step.parent();
    if (!is_part_of_ruby(step)) step.module_path("GEM_PATH", "");
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.easyblock("Ruby", "The Ruby interpreter, with gems as its extensions")
        .extends("ConfigureMake")
        .parameter("exts_defaultclass", "text|texts", "RubyGem", "The easyblock of extensions that name none")
        .step("configure", configure_ruby)
        .step("sanitycheck", check_ruby);

    plugin.generic_easyblock("RubyGem", "Install a gem from its file, or from a source with a gemspec")
        .parameter("gem_file", "text", {}, "The gem to install, in the unpacked source")
        .parameter("options", "table", {}, "EasyBuild reads modulename from here")
        .parameter("exts_filter", "list", Strings{"gem list '^%(ext_name)s$' -i", ""},
                   "[command, input] that succeeds if an extension is installed")
        .step("check", check_gem)
        .step("extract", extract_gem)
        .step("build", build_gem)
        .step("install", install_gem)
        .step("module", gem_module)
        .step("sanitycheck", [](Step& step) {
            if (!step.is_extension()) step.expect_directory({"gems"});
        });
}
