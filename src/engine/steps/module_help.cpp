#include "engine/steps/module_plan.hpp"

#include "recipe/children.hpp"
#include "resolve/naming.hpp"
#include "system/lists.hpp"

#include <blocksmith/text.hpp>

#include <algorithm>

namespace blocksmith::engine {
namespace {

void add_bullets(Strings& lines, const std::string& one, const std::string& several, const Strings& items) {
    if (items.size() == 1 && !one.empty()) {
        lines.push_back(" - " + one + ": " + items.front());
    } else if (!items.empty()) {
        lines.push_back(" - " + several + ":\n    - " + join(items, "\n    - "));
    }
}

std::string more_information(Unit& package) {
    Strings documents, lines;
    for (const std::string& path : package.parameter("docpaths").texts())
        documents.push_back("$EBROOT" + lmod::variable_suffix(package.name) + "/" + path);
    append(documents, package.parameter("docurls").texts());
    add_bullets(lines, "Homepage", "Homepages", package.parameter("homepage").texts());
    add_bullets(lines, "", "Documentation", documents);
    add_bullets(lines, "Upstream contact", "Upstream contacts", package.parameter("upstream_contacts").texts());
    add_bullets(lines, "Site contact", "Site contacts", package.parameter("site_contacts").texts());
    add_bullets(lines, "License", "Licenses", package.parameter("software_license").texts());
    add_bullets(lines, "License text", "License texts", package.parameter("software_license_urls").texts());
    return join(lines, "\n");
}

std::string compatible_modules(const resolve::Package& package) {
    Strings modules;
    for (const resolve::Iteration& round : package.iterations) {
        for (std::size_t index = 0; index < round.multi_count; ++index)
            modules.push_back(round.build_dependencies[index].short_name());
    }
    return join(modules, ", ");
}

}  // namespace

Strings extension_names(const Unit& package, const char* separator) {
    Strings names;
    if (package.session.lacks_extensions) return names;
    for (const recipe::Child& extension : recipe::extensions_of(package.parameters, package.templates))
        names.push_back(extension.version.empty() ? extension.name : extension.name + separator + extension.version);
    return names;
}

void add_module_help(Unit& package, lmod::Module& module) {
    Strings extensions = extension_names(package, "-");
    std::ranges::sort(extensions, {}, to_lower);
    const std::string description = package.parameter("description").text_or();
    const std::string compatible = compatible_modules(package.session.package);

    const auto section = [&](const char* title, const std::string& text) {
        if (!trim(text).empty() || module.help.empty()) module.help.push_back({title, text});
    };
    section("Description", std::string(trim(description)));
    section("Usage", std::string(trim(package.parameter("usage").text_or())));
    section("Examples", std::string(trim(package.parameter("examples").text_or())));
    section("Citing", std::string(trim(package.parameter("citing").text_or())));
    section("More information", more_information(package));
    section("Compatible modules", compatible);
    section("Included extensions", join(extensions, ", "));

    module.extensions = extension_names(package, "/");
    module.whatis = package.parameter("whatis").texts();
    if (!package.parameter("whatis").is_none()) return;
    const std::string homepage = join(package.parameter("homepage").texts(), ", ");
    module.whatis = {"Description: " + description, "Homepage: " + homepage, "URL: " + homepage};
    if (!compatible.empty()) module.whatis.push_back("Compatible modules: " + compatible);
    if (!extensions.empty()) module.whatis.push_back("Extensions: " + join(extensions, ", "));
}

}  // namespace blocksmith::engine
