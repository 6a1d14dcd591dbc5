#include <blocksmith/modules.hpp>

namespace blocksmith {
namespace {

struct ExtensionOptions {
    Value modulename;
    BLOCKSMITH_FIELDS(modulename)
};

}  // namespace

void add_header_folder(Step& step, std::string_view folder, std::string_view why) {
    const std::string own = step.text("module_search_path_headers");
    const bool uses_cpath =
        (own.empty() ? step.setting("module-search-path-headers").text_or("cpath") : own) == "cpath";
    const Strings variables =
        uses_cpath ? Strings{"CPATH"} : Strings{"C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "OBJC_INCLUDE_PATH"};
    for (const std::string& variable : variables) step.module_path(variable, folder).because(why);
}

Strings names_to_load(Context& context, const std::string& fallback) {
    const auto options = decode_if_table<ExtensionOptions>(context.parameter("options"));
    for (const Value& given : {context.parameter("modulename"), options.modulename}) {
        if (given == false) return {};
        if (!given.is_none() && given != true) return given.texts();
    }
    return {fallback};
}

}  // namespace blocksmith
