#pragma once

#include <blocksmith/step.hpp>

namespace blocksmith::numerics {

/// Puts a folder of the install on the module's search path for headers, whichever variables the recipe uses for it.
inline void add_header_folder(Step& step, const char* folder) {
    const bool uses_cpath = step.parameter("module_search_path_headers").text_or("cpath") == "cpath";
    for (const std::string& variable :
         uses_cpath ? Strings{"CPATH"} : Strings{"C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "OBJC_INCLUDE_PATH"})
        step.module_path(variable, folder).because("programs include cblas.h without a folder");
}

}  // namespace blocksmith::numerics
