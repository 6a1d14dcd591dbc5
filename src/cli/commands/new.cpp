#include "cli/commands/commands.hpp"
#include "cli/templates/starters.hpp"
#include "system/files.hpp"

#include <fcntl.h>

namespace blocksmith::cli {
namespace {

void refuse_foreign_options(const std::string& kind, const Options& options) {
    const std::pair<OptionSpec, std::string> owners[] = {{option::easyblock, "recipe"},
                                                         {option::toolchain, "recipe"},
                                                         {option::source, "recipe"},
                                                         {option::software, "rule"},
                                                         {option::extends, "easyblock"}};
    for (const auto& [option, owner] : owners) {
        if (options.has(option) && owner != kind)
            throw Error::input(std::string("--") + option.name + " is for 'new " + owner + "'");
    }
}

void write_new_file(const std::string& file, const std::string& text) {
    if (path_exists(file)) {
        throw Error::input("this file exists, and stays as it is", {file})
            .with_suggestion("choose another name, or another --folder");
    }
    make_directories(parent_path(absolute_path(file)));
    const Descriptor descriptor = open_file(file, O_WRONLY | O_CREAT | O_EXCL);
    if (const auto error = catch_error([&] { write_all(descriptor.get(), text, file); })) {
        remove_tree(file);
        throw Error(*error);
    }
}

ExitStatus run_new(const Invocation& invocation, const Options& options) {
    const std::string& kind = invocation.operands.front();
    refuse_foreign_options(kind, options);
    const Starter starter = (kind == "recipe" ? start_recipe
                             : kind == "rule" ? start_rule
                                              : start_easyblock)(invocation, options);
    write_new_file(starter.file, starter.text);
    return answer(invocation, Dict{{"kind", kind}, {"file", absolute_path(starter.file)}, {"next", starter.next}},
                  "wrote " + starter.file + "\n" + starter.to_edit + ", then run:\n  " + join(starter.next, "\n  "));
}

}  // namespace

const CommandSpec new_command{
    "new",
    "recipe|rule|easyblock NAME",
    "Start a recipe, a rule or an easyblock from a working template",
    "It writes one file, never overwrites one, and says what to run next. With --host, a rule applies to nodes\n"
    "with that processor and GPU. For a new host profile, see 'blocksmith host --save'.\n\n"
    "  blocksmith new recipe hello 2.12 --source https://example.org/hello-2.12.tar.gz\n"
    "  blocksmith new rule k80-jobs --software TensorFlow --host broadwell-k80 --folder site/hooks\n"
    "  blocksmith new easyblock solver --extends CMakeMake --folder site/easyblocks",
    {option::folder, option::easyblock, option::toolchain, option::source, option::software, option::extends},
    run_new,
    "host,include-easyblocks,toolchain-paths",
    {{"recipe", "NAME [VERSION]", "Write NAME-VERSION.toml, a recipe"},
     {"rule", "ID", "Write ID.toml, a rule for --hooks"},
     {"easyblock", "NAME", "Write NAME.cpp, an easyblock for --include-easyblocks"}}};

}  // namespace blocksmith::cli
