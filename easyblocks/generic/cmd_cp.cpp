#include <blocksmith/paths.hpp>
#include <blocksmith/plugin.hpp>

using namespace blocksmith;

namespace {

bool is_pair_of_texts(const Value& value) {
    return value.is_list() && value.items().size() == 2 && value.items()[0].is_text() && value.items()[1].is_text();
}

// The first command of cmds_map whose pattern fits the start of the file's name.
std::string command_for(Step& step, const SourceFile& source) {
    const Value given = step.raw_parameter("cmds_map");
    const List map = given.is_none() ? List{Strings{".*", "$CC $CFLAGS %(source)s -o %(target)s"}} : given.as_list();
    const std::string file = base_name(source.name);
    for (const Value& entry : map) {
        if (!is_pair_of_texts(entry)) return "";
        const std::string pattern = "^(?:" + step.expand(entry.as_list()[0].as_text()) + ")";
        if (!step.matches(pattern, file)) continue;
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
    plugin.generic_easyblock("CmdCp", "Run a command for each source, then copy the results into the prefix")
        .extends("MakeCp")
        .parameter("cmds_map", "list", {},
                   "[pattern of a file name, command with %(source)s and %(target)s]; by default $CC compiles each")
        .step("build", run_for_each_source);
}
