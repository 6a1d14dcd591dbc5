#include "recipe/convert.hpp"
#include "cli/commands/commands.hpp"
#include "document/text_file.hpp"
#include "workflow/resolving.hpp"

namespace blocksmith::cli {
namespace {

ExitStatus run_convert(const Invocation& invocation, const Options&) {
    const resolve::Resolver resolver(resolve_options(invocation));
    const std::string file = resolver.finder().locate(invocation.operands.at(0));
    if (recipe::is_toml_file(file)) throw Error::input("this recipe is TOML already", {file});
    const recipe::Conversion conversion =
        recipe::convert_easyconfig(read_text_file(file), file, resolver.options().read);
    if (invocation.settings[setting::json]) {
        print_json(Dict{{"file", file}, {"toml", conversion.toml}, {"findings", encode(conversion.findings)}});
    } else {
        print(conversion.toml);
        invocation.tell(conversion.findings);
    }
    return ExitStatus::done;
}

}  // namespace

const CommandSpec convert_command{
    "convert",
    "FILE.eb",
    "Print an easyconfig as a TOML recipe",
    "The TOML reads back as the same recipe, and keeps the comments and templates. Variables and loops are\n"
    "replaced by their results; a warning names each value of this host, such as ARCH, that becomes a constant.\n"
    "\n"
    "  blocksmith convert zlib-1.3.1.eb > zlib-1.3.1.toml",
    {},
    run_convert,
    "robot-paths,host"};

}  // namespace blocksmith::cli
