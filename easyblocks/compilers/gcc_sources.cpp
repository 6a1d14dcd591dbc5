#include "gcc.hpp"

using namespace blocksmith;

namespace gcc {
namespace {

void require_source(Step& step, const std::string& name, const std::string& parameter) {
    if (source_folder(step, name)) return;
    step.error("missing-source", parameter + " needs a source named " + name + "-VERSION", parameter);
}

}  // namespace

std::optional<std::string> source_folder(Context& context, const std::string& name) {
    for (const SourceFile& source : context.sources()) {
        if (starts_with(to_lower(source.name), name + "-")) return source.directory;
    }
    return std::nullopt;
}

std::string origin_of(Context& context, const std::string& library) {
    if (context.dependency(library)) return "dependency";
    return source_folder(context, to_lower(library)) ? "source" : "system";
}

void check_sources(Step& step) {
    Strings from_system;
    for (const std::string library : {"GMP", "MPFR", "MPC"}) {
        const std::string origin = origin_of(step, library);
        step.record(library, {origin, origin == "dependency" ? "the recipe depends on it"
                                      : origin == "source" ? "it is among the sources, and is linked into the compiler"
                                                           : "it is neither a source nor a dependency"});
        if (origin == "system") from_system.push_back(library);
    }
    if (!from_system.empty()) {
        step.warning("library-from-system",
                     "the compiler will need the system's " + join(from_system, ", ") +
                         " on each node; add them to the sources to link them in",
                     "sources");
    }
    if (step.flag("withisl") && !step.dependency("ISL")) require_source(step, "isl", "withisl");
    for (const std::string& target : step.decide("offload_targets").texts()) {
        const bool is_nvidia = target == "nvptx-none";
        for (const std::string& name : is_nvidia ? Strings{"newlib", "nvptx-tools"} : Strings{"newlib", "llvm", "lld"})
            require_source(step, name, is_nvidia ? "withnvptx" : "withamdgcn");
    }
}

void add_libraries_to_tree(Step& step) {
    for (const std::string library : {"GMP", "MPFR", "MPC"}) {
        if (origin_of(step, library) != "source") continue;
        const std::string name = to_lower(library);
        step.copy(source_folder(step, name).value_or(""), join_path(step.start_dir(), name));
    }
}

std::string common_options(Context& context) {
    Strings options;
    if (context.flag("languages")) options.push_back("--enable-languages=" + join(context.texts("languages"), ","));
    for (const std::string library : {"GMP", "MPFR", "MPC", "ISL"}) {
        const auto dependency = context.dependency(library);
        if (dependency && (library != "ISL" || context.flag("withisl")))
            options.push_back("--with-" + to_lower(library) + "=" + shell_quote(dependency->root));
    }
    return join_words(options);
}

std::string system_type(Context& context) {
    for (const char* parameter : {"host_type", "build_type"}) {
        if (const Value given = context.parameter(parameter); given.is_text() && given.truthy()) return given.as_text();
    }
    const Answer<std::string> guess = context.output_of("sh " + shell_quote(context.start_dir() + "/config.guess"));
    return guess.known ? std::string(trim(guess.value)) : "<system type>";
}

void configure_in(Step& step, const std::string& folder, const std::string& script_folder, const std::string& options,
                  const std::string& prefix) {
    // GMP's own guess would name the exact processor, and tie the compiler to it.
    const std::string type = system_type(step);
    const Value build_type = step.parameter("build_type");
    Dict parameters{{"configure_cmd", script_folder + "configure"},
                    {"build_type", build_type.is_text() ? build_type : Value(type)},
                    {"host_type", type},
                    {"configopts", join_words({prefix.empty() ? "" : "--prefix=" + shell_quote(prefix), options})}};
    if (!prefix.empty()) parameters.set("configure_without_installdir", true);
    step.change_directory(folder);
    step.parent_step("ConfigureMake", "configure", parameters);
}

void use_compiler(Step& step, const std::string& prefix) {
    step.prepend_variable("PATH", prefix + "/bin").because("what follows is compiled by the GCC that was just built");
    step.prepend_variable("LD_LIBRARY_PATH", prefix + "/lib64:" + prefix + "/lib");
}

}  // namespace gcc
