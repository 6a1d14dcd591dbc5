#include "crates.hpp"

#include <blocksmith/toolchain.hpp>

#include <algorithm>

using namespace blocksmith;
using namespace blocksmith::rust;

namespace {

struct State {
    bool has_git_crates = false;
    BLOCKSMITH_FIELDS(has_git_crates)
};

struct Extension {
    Value crates;
    BLOCKSMITH_FIELDS(crates)
};

constexpr const char* crates_of_extension =
    "an extension cannot have crates; give them to the package, with Cargo or CargoPythonBundle as its easyblock";

// Crates follow the sources, as their checksums do. An extension uses those of its parent.
void amend(Step& step) {
    step.parent();
    if (step.is_extension()) return;
    const std::vector<Crate> crates = crates_of(step);
    if (crates.empty()) return;
    List sources = step.raw_parameter("sources").items();
    for (const Crate& crate : crates) sources.push_back(crate.source());
    step.set_parameter("sources", std::move(sources)).because("each crate is fetched and verified like any source");
    const auto is_git = [](const Crate& crate) { return crate.is_git(); };
    step.remember(State{std::any_of(crates.begin(), crates.end(), is_git)});
}

void check(Step& step) {
    step.parent();
    if (!step.flag("offline") && !step.is_extension())
        step.warning("downloads-crates", "Cargo downloads what it needs by itself, since offline is false", "offline");
    if (const Value lto = step.parameter("lto");
        lto.is_text() && !contains(Strings{"fat", "thin", "off"}, lto.as_text()))
        step.error("invalid-parameter", "lto must be fat, thin or off", "lto");
    if (step.is_extension()) return;
    const Value extensions = step.raw_parameter("exts_list");
    for (const Value& extension : extensions.items()) {
        if (decode_if_table<Extension>(extension).crates.truthy())
            step.error("invalid-parameter", crates_of_extension, "exts_list");
    }
}

void extract(Step& step) {
    step.parent();
    if (!step.is_extension()) vendor_crates(step);
}

Decision target_cpu(Context& context) {
    const std::string flags = optarch_for(context, {"rustc", context.toolchain().families.compiler, "GCC"});
    const char* generic = context.host().cpu.arch == "x86_64" ? "-C target-cpu=x86-64" : "-C target-cpu=generic";
    if (flags == "GENERIC") return {generic, "--optarch is GENERIC"};
    if (flags.empty() || flags == "xHost" || flags == "-xHost")
        return {"-C target-cpu=native", "the build is for the processor that it runs on"};
    if (contains(context.setting("optarch").text_or(), "rustc:"))
        return {(flags[0] == '-' ? "" : "-") + flags, "--optarch names it"};
    // rustc shares GCC's names of processors, but not those of Arm's architectures, nor its lists of features.
    for (const std::string& word : split_words(flags)) {
        const Strings sides = split(word.substr(word[0] == '-' ? 1 : 0), '=');
        if (sides.size() == 2 && (sides[0] == "march" || sides[0] == "mcpu") && !starts_with(sides[1], "armv") &&
            !contains(flags, "+no") && !contains(flags, "-mno-"))
            return {"-C target-cpu=" + sides[1].substr(0, sides[1].find('+')), "it follows --optarch"};
    }
    context.warning("unused-optarch",
                    "rustc has no equivalent of this --optarch, so it builds for any processor; "
                    "add an entry such as 'rustc:-C target-cpu=x86-64-v3'");
    return {generic, "rustc has no equivalent of --optarch"};
}

std::string profile(Step& step) {
    // The recipe's own, so that --keep-debug-symbols does not turn optimisation off.
    return ToolchainOptions(step.parameter("toolchainopts").entries()).debug ? "dev" : "release";
}

std::string lto_mode(const Value& given) {
    if (given.is_text()) return given.as_text();
    return given.truthy() ? "fat" : "off";
}

// Variables, not options: they also reach the Cargo that pip or a makefile starts.
void prepare(Step& step) {
    step.parent();
    const std::string home = cargo_home(step), jobs = std::to_string(step.parallel());
    const auto set = [&](const std::string& name, const std::string& value) -> Action& {
        return step.set_variable(name, value).lasts(step.is_extension() ? Lifetime::unit : Lifetime::package);
    };
    if (!step.is_extension() || step.variable("CARGO_HOME").value != home) {
        if (step.is_extension() && step.flag("crates")) step.error("invalid-parameter", crates_of_extension, "crates");
        set("CARGO_HOME", home).because("the user's own Cargo settings and downloads stay out of the build");
        set("RUSTC", "rustc");
        set("RUSTDOC", "rustdoc");
        set("RUSTFMT", "rustfmt");
        set("RUSTFLAGS", step.decide("target_cpu").as_text() + " -C linker=gcc")
            .because("gcc's wrapper adds the RPATH");
        set("RUST_BACKTRACE", "1");
    }
    set("CARGO_BUILD_JOBS", jobs).because("Cargo would use every core");
    set("CARGO_NET_OFFLINE", step.flag("offline") ? "true" : "false");
    if (const Value lto = step.parameter("lto"); !lto.is_none())
        set("CARGO_PROFILE_" + to_upper(profile(step)) + "_LTO", lto_mode(lto));
    if (!step.is_extension()) redirect_git_crates(step);
}

// An extension's lock file is there only now.
void configure(Step& step) {
    if (step.is_extension()) redirect_git_crates(step);
}

void build(Step& step) {
    const int jobs = step.parallel();
    step.run("rustc --print cfg").id("features").because("the log shows which instructions the compiler may use");
    step.run(join_words({step.text("prebuildopts"), "cargo build --profile=" + profile(step),
                         step.flag("enable_tests") ? "--tests" : "", jobs > 1 ? "-j " + std::to_string(jobs) : "",
                         step.text("buildopts")}))
        .id("build")
        .shares_jobs(jobs);
}

void test(Step& step) {
    if (!step.flag("enable_tests")) return;
    step.test(step.name(), "cargo",
              join_words({step.text("pretestopts"), "cargo test --profile=" + profile(step), step.text("testopts")}))
        .id("test")
        .env("RUST_TEST_THREADS", std::to_string(step.parallel()))
        .jobs(step.parallel());
}

void install(Step& step) {
    const std::string options = step.text("installopts");
    // Without it, cargo install passes over the lock file, which a replaced git source needs.
    const bool locked = step.state<State>().has_git_crates && step.flag("offline") && !contains(options, "--locked");
    step.run(join_words({step.text("preinstallopts"), "cargo install --profile=" + profile(step),
                         "--root=" + shell_quote(step.install_dir()), "--path=.", locked ? "--locked" : "", options}))
        .id("install")
        .jobs(step.parallel());
}

void sanitycheck(Step& step) {
    if (!step.is_extension()) step.expect_directory({"bin"});
}

// PythonPackage unpacks nothing if the first source is a wheel.
void extract_for_python(Step& step) {
    step.is_extension() ? step.parent() : step.parent_step("Cargo", "extract");
}

// Somewhere below pip, Cargo runs as many jobs as the budget has.
void with_cargo_jobs(Step& step) {
    step.parent();
    for (Action& action : step.actions()) {
        if (action.is(ActionKind::run)) action.jobs(step.parallel());
    }
}

void configure_for_meson(Step& step) {
    configure(step);
    step.parent();
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.generic_easyblock("Cargo", "cargo build, test and install, with the crates that the recipe lists")
        .parameter("crates", "list", {}, "[name, version] from crates.io, or [name, version, repository, commit]")
        .parameter("offline", "bool", true, "Build with the recipe's crates alone")
        .parameter("enable_tests", "bool", true, "Build and run the tests")
        .parameter("lto", "text|bool", {}, "Link-time optimisation: fat, thin or off; by default Cargo.toml decides")
        .parameter("options", "table", {}, "Where an easyconfig sets modulename")
        .decision("target_cpu", target_cpu)
        .step("amend", amend)
        .step("check", check)
        .step("extract", extract)
        .step("prepare", prepare)
        .step("configure", configure)
        .step("build", build)
        .step("test", test)
        .step("install", install)
        .step("sanitycheck", sanitycheck);

    plugin.generic_easyblock("CargoPythonPackage", "A Python package with Rust code, and the crates that it needs")
        .extends("PythonPackage")
        .extends("Cargo")
        .step("extract", extract_for_python)
        .step("build", with_cargo_jobs)
        .step("install", with_cargo_jobs);

    plugin
        .generic_easyblock("CargoPythonBundle", "Python packages in one prefix, with the crates that any of them needs")
        .extends("PythonBundle")
        .extends("Cargo")
        .parameter("exts_defaultclass", "text|texts", "CargoPythonPackage",
                   "The easyblock of extensions that name none")
        .parameter("default_easyblock", "text", "CargoPythonPackage",
                   "For components that name none and have none of their own")
        .decision("takes_sources",
                  [](Context&) {
                      return Decision{true, ""};
                  })
        .step("extract", extract_for_python);

    plugin.generic_easyblock("CargoMesonNinja", "MesonNinja for software with Rust code, and the crates that it needs")
        .extends("MesonNinja")
        .extends("Cargo")
        .step("configure", configure_for_meson);
}
