#include <blocksmith/plugin.hpp>
#include <blocksmith/toolchain.hpp>

using namespace blocksmith;

namespace {

struct State {
    bool is_new_module = false;
    BLOCKSMITH_FIELDS(is_new_module)
};

std::string x86_level_of_flags(const std::string& flags) {
    if (ends_with(flags, "V4") || contains(flags, "AVX512")) return "v4";
    if (ends_with(flags, "V3") || contains(flags, "AVX2")) return "v3";
    if (ends_with(flags, "V2") || contains(flags, "AVX") || contains(flags, "SSE4")) return "v2";
    return ends_with(flags, "V1") || flags == "GENERIC" || contains(flags, "SSE") ? "v1" : "";
}

/// The variable that names the instruction set, with its value; empty for Go's default, which runs everywhere.
Decision instruction_set(Context& context) {
    const host::Cpu& cpu = context.host().cpu;
    // GCC's entry is the last resort, since most Go programs have the system toolchain.
    const std::string family = context.toolchain().families.compiler;
    const std::string flags = to_upper(optarch_for(context, {"Go", family, "GCC"}));
    if (cpu.arch == "aarch64") {
        const bool is_level = starts_with(flags, "V8.") || starts_with(flags, "V9.");
        return {Dict{{"GOARM64", is_level ? to_lower(flags) : "v8.0"}},
                is_level ? "--optarch names it" : "Go detects later extensions when the program runs"};
    }
    if (cpu.arch != "x86_64") return {Dict(), ""};
    if (flags.empty()) {
        if (contains(cpu.features, "avx2")) return {Dict{{"GOAMD64", "v3"}}, "the host has AVX2"};
        return {Dict{{"GOAMD64", contains(cpu.features, "sse4_2") ? "v2" : "v1"}}, "the host lacks AVX2"};
    }
    if (const std::string level = x86_level_of_flags(flags); !level.empty())
        return {Dict{{"GOAMD64", level}}, "it follows --optarch"};
    context.warning("unused-optarch",
                    "Go has no equivalent of this --optarch, so it builds for any x86-64 processor; "
                    "name a level, as in --optarch='GCC:...;Go:v3'");
    return {Dict(), ""};
}

void prepare(Step& step) {
    step.parent();
    if (const auto go = step.which("go"); go.known && go.value.empty())
        return step.error("missing-dependency", "there is no program go; add Go to the builddependencies");
    step.set_variable("GOPATH", step.build_dir()).because("Go would fill ~/go");
    step.set_variable("GOCACHE", join_path(step.unit().work_dir, "go-cache"));
    step.set_variable("GOENV", "off").because("the user's own Go settings must not change the result");
    step.set_variable("GO111MODULE", "on");
    step.set_variable("GOTOOLCHAIN", "local").because("Go would download a newer compiler that go.mod asks for");
    step.set_variable("GOBIN", join_path(step.install_dir(), "bin"));
    step.set_variable("GOMAXPROCS", std::to_string(step.parallel())).because("Go would use every core");
    if (const auto go = step.dependency("Go"); !go || version_in(go->version, ">=1.14"))
        step.set_variable("GOFLAGS", "-modcacherw").because("read-only modules could not be removed with the build");
    if (step.flag("offline")) step.set_variable("GOPROXY", "off").because("offline is set");
    const Value variables = step.decide("instruction_set");
    for (const auto& [name, value] : variables.entries()) step.set_variable(name, value.as_text());
}

void warn_of_downloads(Step& step, const std::string& what) {
    if (step.flag("offline")) return;
    step.warning("downloads-modules", "Go may download " + what + "; vendor them, or set offline to forbid that");
}

// A source from before Go modules becomes one.
void create_module(Step& step) {
    const std::string name = step.text("modulename");
    if (name.empty()) return step.error("missing-parameter", "the source has no go.mod, so modulename must name it");
    warn_of_downloads(step, "the newest modules that the source imports, since it has no go.mod");
    step.run("go mod init " + shell_quote(name)).id("init");
    const Value forced = step.parameter("forced_deps");
    for (const Value& dependency : forced.items()) step.run("go get " + shell_quote(join(dependency.texts(), "@")));
    step.run("go mod tidy").id("tidy");
    step.run("go build ./...").id("build").jobs(step.parallel());
    step.run("cat go.mod; ! test -e go.sum || cat go.sum").because("a patch that adds these fixes the versions");
    step.remember(State{true});
}

void build(Step& step) {
    if (!step.is_file("go.mod").value_or(!step.flag("modulename"))) return create_module(step);
    const Answer<std::string> module = step.read_file("go.mod");
    if (!module.known) {
        if (!step.flag("offline"))
            step.note("downloads-modules", "Go downloads the modules of go.sum, unless the source has them in vendor/");
        return;
    }
    if (!contains("\n" + module.value, "\nrequire") || step.is_file("vendor/modules.txt").value) return;
    if (!step.is_file("go.sum").value)
        return step.error("unlocked-modules", "go.mod requires modules, but there is no go.sum to verify them with");
    warn_of_downloads(step, "the modules that go.sum lists and verifies");
}

void test(Step& step) {
    const Value given = step.parameter("runtest");
    if (!given.truthy() && !(given.is_none() && step.state<State>().is_new_module)) return;
    const std::string command = given.is_text() ? given.as_text() : "go test ./...";
    const bool is_go = starts_with(command, "go test") && command.find_first_of(";|&") == std::string::npos;
    step.test(step.name(), is_go ? "go" : "plain",
              join_words({step.text("pretestopts"), command, step.text("testopts")}))
        .id("test")
        .jobs(step.parallel());
}

void install(Step& step) {
    step.run(join_words({step.text("preinstallopts"), "go install -x", step.text("installopts")}))
        .id("install")
        .jobs(step.parallel());
}

void sanitycheck(Step& step) {
    const std::string program = to_lower(step.name());
    step.expect_file({"bin/" + program});
    step.run(shell_quote(program) + " --help");
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.generic_easyblock("GoPackage", "Install a Go program with go install")
        .parameter("modulename", "text", {}, "The module's path, for a source without go.mod")
        .parameter("forced_deps", "list", {}, "[module, version] pairs to use, for a source without go.mod")
        .parameter("offline", "bool", false, "Fail rather than download a module")
        .shell_parameter("runtest", "bool|text", {}, "The command that tests; true runs go test ./...")
        .decision("rpath_check",
                  [](Context&) {
                      return Decision{"libraries", "Go's own linker writes no RPATH"};
                  })
        .decision("instruction_set", instruction_set)
        .step("prepare", prepare)
        .step("build", build)
        .step("test", test)
        .step("install", install)
        .step("sanitycheck", sanitycheck);
}
