#include <blocksmith/paths.hpp>
#include <blocksmith/plugin.hpp>
#include <blocksmith/version_tables.hpp>

using namespace blocksmith;

namespace {

bool is_tagged(Context& context) {
    return context.flag("tagged_layout") || !context.parameter("boost_multi_thread").is_none();
}

Decision toolset(Context& context) {
    if (context.flag("toolset")) return {context.text("toolset"), "the recipe's toolset", ""};
    const Dict toolsets{
        {"GCC", "gcc"}, {"SYSTEM", "gcc"}, {"LLVM", "clang"}, {"ROCm", "clang"}, {"Intel", "intel-linux"}};
    const std::string family = context.toolchain().families.compiler;
    if (!toolsets.contains(family)) context.error("unknown-compiler", "set toolset for " + family, "toolchain");
    return {toolsets[family].text_or(), "the toolchain's compilers are " + family, ""};
}

// bootstrap.sh and b2 have different names for Intel's.
std::string build_toolset(Context& context) {
    if (context.flag("build_toolset")) return context.text("build_toolset");
    return replace_all(context.decide("toolset").as_text(), "-linux", "");
}

void check(Step& step) {
    step.parent();
    if (step.flag("boost_mpi") && !step.toolchain().options.usempi)
        step.error("conflicting-parameters", "boost_mpi needs the toolchain option usempi", "boost_mpi");
    if (step.flag("single_threaded") && !is_tagged(step))
        step.error("conflicting-parameters", "single_threaded needs tagged_layout", "tagged_layout");
}

void configure(Step& step) {
    const std::string bootstrap = step.decide("toolset").as_text(), compiler = step.variable("CXX").value;
    step.run(join_words({step.text("preconfigopts"), "./bootstrap.sh --with-toolset=" + bootstrap,
                         "--prefix=" + shell_quote(step.install_dir()), step.text("configopts")}))
        .id("configure");
    std::string settings;
    if (!compiler.empty()) {
        step.edit("project-config.jam", "using " + bootstrap + " ;", "").may_fail().because("user-config.jam has it");
        settings = "using " + build_toolset(step) + " : : \"" + step.which(compiler).value + "\" ;\n";
    }
    if (step.flag("boost_mpi")) {
        settings += join_words({"using mpi :", step.variable("MPICXX").value,
                                step.flag("mpi_launcher") ? ": : " + step.text("mpi_launcher") : "", ";\n"});
    }
    step.write("user-config.jam", settings).append().because("b2 does not read CXX");
}

// b2 forgets the libraries that bootstrap.sh chose as soon as it is given any of its own.
std::string chosen_libraries(Step& step) {
    for (const std::string& line : split(step.read_file("project-config.jam").value_or(""), '\n')) {
        if (starts_with(line, "libraries = ")) return line.substr(12, line.rfind(';') - 12);
    }
    return "";
}

// The same for building and installing, or else it would build again.
std::string b2(Step& step) {
    Strings words{"./b2 --prefix=" + shell_quote(step.install_dir()), "--user-config=user-config.jam"};
    if (!contains(step.text("buildopts"), "toolset=")) words.push_back("toolset=" + build_toolset(step));
    std::string flags = step.variable("CXXFLAGS").value;
    if (const Value abi = step.parameter("use_glibcxx11_abi"); !abi.is_none())
        flags += abi.truthy() ? " -D_GLIBCXX_USE_CXX11_ABI=1" : " -D_GLIBCXX_USE_CXX11_ABI=0";
    if (!flags.empty()) words.push_back("cxxflags=" + shell_quote(flags));
    if (flags = step.variable("LDFLAGS").value; !flags.empty()) words.push_back("linkflags=" + shell_quote(flags));
    for (const char* software : {"bzip2", "zlib"}) {
        const auto library = step.dependency(software);
        if (!library) continue;
        words.push_back("-s" + to_upper(software) + "_INCLUDE=" + shell_quote(library->root + "/include"));
        words.push_back("-s" + to_upper(software) + "_LIBPATH=" + shell_quote(library->root + "/lib"));
    }
    const bool only_python = step.flag("only_python_bindings");
    const std::string libraries = join_words({chosen_libraries(step), only_python ? "--with-python" : ""});
    // b2 refuses --without beside --with.
    const bool are_listed = contains(join_words({libraries, step.text("buildopts")}), "--with-");
    words.insert(words.end(), {libraries, step.flag("single_threaded") ? "threading=single,multi" : "threading=multi",
                               is_tagged(step) ? "--layout=tagged" : "--layout=system",
                               are_listed || step.flag("boost_mpi") ? "" : "--without-mpi",
                               "-j " + std::to_string(step.parallel())});
    return join_words(words);
}

void build(Step& step) {
    step.run(join_words({step.text("prebuildopts"), b2(step), step.text("buildopts")}))
        .id("build")
        .jobs(step.parallel());
}

// libboost_thread-mt-x64.so gets the name libboost_thread.so too.
void link_plain_names(Step& step) {
    const std::string folder = join_path(step.install_dir(), "lib");
    const Answer<Strings> libraries = step.glob(folder, "lib*-mt*.*");
    step.record("plain library names", {"links to the -mt libraries", "builds link -lboost_thread, without tags", ""});
    for (const std::string& path : libraries.value_or({})) {
        const std::string name = base_name(path);
        step.symlink(name, join_path(folder, name.substr(0, name.find('-')) + name.substr(name.find('.'))));
    }
}

void install(Step& step) {
    if (step.round() > 0) return link_plain_names(step);
    step.run(join_words({step.text("preinstallopts"), b2(step), "install", step.text("installopts")}))
        .id("install")
        .jobs(step.parallel());
    if (is_tagged(step)) step.again();
}

void module(Step& step) {
    step.parent();
    if (!step.flag("only_python_bindings"))
        step.module_variable("BOOST_ROOT", step.install_dir()).because("CMake looks for Boost there");
}

void sanitycheck(Step& step) {
    step.expect_directory({"include/boost"});
    if (!step.flag("only_python_bindings")) {
        step.expect_file({"lib/libboost_thread.so"});
        if (step.flag("boost_mpi")) step.expect_file({"lib/libboost_mpi.so"});
    } else if (const auto python = step.dependency("Python")) {
        step.expect_file({"lib/libboost_python" + replace_all(short_version(python->version), ".", "") + ".so"});
    }
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.easyblock("Boost", "Boost's libraries, or only those for MPI or Python")
        .versions(">=1.71")
        .parameter("boost_mpi", "bool", false, "Build Boost.MPI")
        .parameter("only_python_bindings", "bool", false, "Build Boost.Python alone")
        .parameter("tagged_layout", "bool", true, "Name the libraries with tags such as -mt, and link the plain names")
        .parameter("boost_multi_thread", "bool", {}, "The old way to ask for tagged_layout")
        .parameter("single_threaded", "bool", true, "Build libraries without threads too; needs tagged_layout")
        .parameter("toolset", "text", {}, "For bootstrap.sh; by default it follows the toolchain")
        .parameter("build_toolset", "text", {}, "For b2, in place of toolset")
        .parameter("mpi_launcher", "text", {}, "What b2 starts MPI programs with")
        .parameter("use_glibcxx11_abi", "bool", {}, "Which of libstdc++'s two ABIs to use; by default the compiler's")
        .decision("toolset", toolset)
        .step("check", check)
        .step("configure", configure)
        .step("build", build)
        .step("install", install)
        .step("module", module)
        .step("sanitycheck", sanitycheck);
}
