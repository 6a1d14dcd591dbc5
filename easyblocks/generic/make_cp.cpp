#include <blocksmith/plugin.hpp>

using namespace blocksmith;

namespace {

bool is_pair(const Value& value) {
    return value.is_list() && value.as_list().size() == 2 && value.as_list()[1].is_text();
}

bool is_file_spec(const Value& file) {
    return file.is_text() || (is_pair(file) && file.as_list()[0].is_text());
}

bool is_entry(const Value& entry) {
    if (entry.is_text()) return true;
    if (!is_pair(entry) || !entry.as_list()[0].is_list()) return false;
    bool valid = true;
    for (const Value& file : entry.as_list()[0].as_list()) valid = valid && is_file_spec(file);
    return valid;
}

void copy_file_spec(Step& step, const Value& file, const std::string& target) {
    const std::string& pattern = file.is_text() ? file.as_text() : file.as_list()[0].as_text();
    // With a start_dir, files may also be named from the top of the source.
    std::string folder = step.decide("results_folder").as_text();
    const Answer<Strings> matches = step.glob(folder, pattern);
    if (const auto sources = step.sources(); matches.known && matches.value.empty() && !sources.empty()) {
        if (!step.glob(sources.front().directory, pattern).value.empty()) folder = sources.front().directory;
    }
    Action& copy = step.copy_matches(folder, pattern, target).with("keep_symlinks", step.flag("keepsymlinks"));
    if (!file.is_text()) copy.with("rename", file.as_list()[1]);
}

void install(Step& step) {
    step.change_directory(step.decide("results_folder").as_text());
    const Value entries = step.parameter("files_to_copy");
    for (const Value& entry : entries.items()) {
        if (!is_entry(entry)) {
            step.error("invalid-parameter", "each item of files_to_copy must be a pattern, or [[patterns], folder]",
                       "files_to_copy");
        } else if (entry.is_text()) {
            copy_file_spec(step, entry, step.install_dir());
        } else {
            const std::string target = join_path(step.install_dir(), entry.as_list()[1].as_text());
            step.make_directory(target);
            for (const Value& file : entry.as_list()[0].as_list()) copy_file_spec(step, file, target);
        }
    }
}

Decision in_start_dir(Context& context) {
    return {context.start_dir(), ""};
}

Decision in_working_dir(Context& context) {
    return {context.working_dir(), "CMake builds there"};
}

// The first command of cmds_map whose pattern fits the start of the file's name.
std::string command_for(Step& step, const SourceFile& source) {
    const Value given = step.raw_parameter("cmds_map");
    const List map = given.is_none() ? List{Strings{".*", "$CC $CFLAGS %(source)s -o %(target)s"}} : given.as_list();
    const std::string file = source.name.substr(source.name.rfind('/') + 1);
    for (const Value& entry : map) {
        if (!is_pair(entry) || !entry.as_list()[0].is_text()) return "";
        const std::string pattern = "^(?:" + step.expand(entry.as_list()[0].as_text()) + ")";
        if (!step.ask({{"ask", "matches"}, {"pattern", pattern}, {"text", file}})["value"].truthy()) continue;
        std::string command = entry.as_list()[1].as_text();
        for (const auto& [name, value] :
             {std::pair{"source", source.path}, {"target", file.substr(0, file.rfind('.'))}}) {
            const std::string field = std::string("%(") + name + ")s";
            const std::string escaped = "%" + field;
            command = replace_all(replace_all(command, escaped, field), field, shell_quote(value));
        }
        return step.expand(command);
    }
    return "";
}

void run_for_each_source(Step& step) {
    for (const SourceFile& source : step.sources()) {
        if (const std::string command = command_for(step, source); !command.empty()) {
            step.run(command).in(step.start_dir());
        } else {
            step.error("invalid-parameter", "cmds_map has no [pattern, command] for " + source.name, "cmds_map");
        }
    }
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.generic_easyblock("MakeCp", "make, then copy the results into the prefix")
        .extends("ConfigureMake")
        .required_parameter("files_to_copy", "list",
                            "Patterns to copy to the prefix, or [[patterns], folder]; [file, new name] renames")
        .parameter("with_configure", "bool", false, "Run configure first")
        .step("configure",
              [](Step& step) {
                  if (step.flag("with_configure")) step.parent();
              })
        .decision("results_folder", in_start_dir)
        .step("install", install);

    plugin.generic_easyblock("CMakeMakeCp", "cmake, make, then copy the results into the prefix")
        .extends("CMakeMake")
        .extends("MakeCp")
        .decision("results_folder", in_working_dir);

    plugin.generic_easyblock("CmdCp", "Run a command for each source, then copy the results into the prefix")
        .extends("MakeCp")
        .parameter("cmds_map", "list", {},
                   "[pattern of a file name, command with %(source)s and %(target)s]; by default $CC compiles each")
        .step("build", run_for_each_source);
}
