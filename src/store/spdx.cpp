#include "store/record.hpp"
#include "system/files.hpp"
#include "system/utf8.hpp"

#include <blocksmith/json.hpp>

namespace blocksmith::store {
namespace {

constexpr const char* unknown = "NOASSERTION";
constexpr const char* install_id = "SPDXRef-Install";

// SPDX wants a well-formed URL or nothing.
std::string url_or_unknown(const std::string& text) {
    const bool is_url = text.starts_with("http://") || text.starts_with("https://") || text.starts_with("ftp://");
    return is_url && text.find_first_of(" *\"<>\n") == std::string::npos ? text : unknown;
}

class Inventory {
public:
    Dict& add(const std::string& id, const std::string& name, const std::string& version) {
        Dict package{{"SPDXID", id}, {"name", as_utf8(name)}};
        if (!version.empty()) package.set("versionInfo", as_utf8(version));
        package.update({{"downloadLocation", unknown}, {"filesAnalyzed", false}});
        return packages.emplace_back(std::move(package)).as_dict();
    }

    /// Ids are numbered, since they admit few of the characters that names have.
    Dict& add_related(const char* kind, const std::string& name, const std::string& version, const char* relation,
                      bool install_is_subject) {
        const std::string id = std::string("SPDXRef-") + kind + "-" + std::to_string(packages.size());
        install_is_subject ? relate(install_id, relation, id) : relate(id, relation, install_id);
        return add(id, name, version);
    }

    void relate(const std::string& subject, const char* relation, const std::string& object) {
        relationships.emplace_back(
            Dict{{"spdxElementId", subject}, {"relationshipType", relation}, {"relatedSpdxElement", object}});
    }

    List packages;
    List relationships;
};

void add_install(const Record& record, Inventory& inventory) {
    Dict& install = inventory.add(install_id, record.name, record.version);
    install.update({{"homepage", url_or_unknown(record.homepage)},
                    {"builtDate", record.installed},
                    {"licenseConcluded", unknown},
                    {"licenseDeclared", unknown},
                    {"comment", "The module " + record.module}});
    // Recipes do not use SPDX's identifiers, and a guessed licence is worse than none.
    if (const Value& licence = record.recipe.parameters["software_license"]; licence.is_text())
        install.set("licenseComments", "The recipe says: " + licence.as_text());
    inventory.relate("SPDXRef-DOCUMENT", "DESCRIBES", install_id);
}

void add_source(const RecordedSource& file, Inventory& inventory) {
    Dict& source = file.is_patch() ? inventory.add_related("Patch", file.name, "", "PATCH_APPLIED", false)
                                   : inventory.add_related("Source", file.name, "", "GENERATED_FROM", true);
    source.update({{"packageFileName", as_utf8(file.name)},
                   {"downloadLocation", url_or_unknown(file.url)},
                   {"primaryPackagePurpose", "SOURCE"}});
    if (!file.sha256.empty())
        source.set("checksums", List{Dict{{"algorithm", "SHA256"}, {"checksumValue", file.sha256}}});
}

void add_module(const std::string& module, bool is_for_building, Inventory& inventory) {
    const bool has_version = contains(module, "/");
    inventory
        .add_related("Module", has_version ? base_name(parent_path(module)) : module,
                     has_version ? base_name(module) : "", is_for_building ? "BUILD_DEPENDENCY_OF" : "DEPENDS_ON",
                     !is_for_building)
        .set("comment", "The module " + module);
}

void add_needs(const needs::Needs& needs, Inventory& inventory) {
    for (const needs::SystemLibrary& library : needs.libraries) {
        const std::string version = library.name == "libc.so.6" ? needs.glibc : "";
        inventory.add_related("SystemLibrary", library.name, "", "DYNAMIC_LINK", true)
            .update({{"primaryPackagePurpose", "LIBRARY"},
                     {"comment",
                      "From the operating system" + (version.empty() ? "" : ": glibc " + version + " or later")}});
    }
    const std::string summary = needs::summary_line(needs);
    if (summary.empty()) return;
    inventory.packages.front().as_dict().set("description", "It needs from a node: " + as_utf8(summary));
}

}  // namespace

Value spdx_document(const Record& record) {
    Inventory inventory;
    add_install(record, inventory);
    for (const Record::Part& part : record.components)
        inventory.add_related("Component", part.name, part.version, "CONTAINS", true);
    for (const Record::Part& part : record.extensions)
        inventory.add_related("Extension", part.name, part.version, "CONTAINS", true);
    for (const RecordedSource& file : record.sources) add_source(file, inventory);
    for (const std::string& module : record.dependencies) add_module(module, false, inventory);
    for (const std::string& module : record.builddependencies) add_module(module, true, inventory);
    if (record.needs) add_needs(*record.needs, inventory);

    return Dict{
        {"spdxVersion", "SPDX-2.3"},
        {"dataLicense", "CC0-1.0"},
        {"SPDXID", "SPDXRef-DOCUMENT"},
        {"name", record.module},
        // SPDX offers this address to those who publish their documents nowhere.
        {"documentNamespace", "https://spdx.org/spdxdocs/blocksmith-" + sha256_of_text(to_json(encode(record)))},
        {"creationInfo",
         Dict{{"created", record.installed}, {"creators", Strings{"Tool: Blocksmith-" + record.blocksmith}}}},
        {"packages", inventory.packages},
        {"relationships", inventory.relationships}};
}

}  // namespace blocksmith::store
