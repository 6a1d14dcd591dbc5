#include "store/spdx.hpp"

#include "system/digest.hpp"
#include "system/files.hpp"
#include "system/utf8.hpp"

#include <blocksmith/json.hpp>

namespace blocksmith::store {
namespace {

constexpr const char* unknown = "NOASSERTION";
constexpr const char* install_id = "SPDXRef-Install";

// SPDX wants a well-formed URL or nothing.
std::string url_or_unknown(const Value& url) {
    const std::string text = url.is_text() ? url.as_text() : "";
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

void add_install(const Value& record, Inventory& inventory) {
    Dict& install = inventory.add(install_id, record["name"].as_text(), record["version"].as_text());
    install.update({{"homepage", url_or_unknown(record["homepage"])},
                    {"builtDate", record["installed"]},
                    {"licenseConcluded", unknown},
                    {"licenseDeclared", unknown},
                    {"comment", "The module " + record["module"].as_text()}});
    // Recipes do not use SPDX's identifiers, and a guessed licence is worse than none.
    if (const Value& licence = record["recipe"]["parameters"]["software_license"]; licence.is_text())
        install.set("licenseComments", "The recipe says: " + licence.as_text());
    inventory.relate("SPDXRef-DOCUMENT", "DESCRIBES", install_id);
}

void add_source(const Value& file, Inventory& inventory) {
    const std::string& name = file["name"].as_text();
    Dict& source = file["role"] == "patch" ? inventory.add_related("Patch", name, "", "PATCH_APPLIED", false)
                                           : inventory.add_related("Source", name, "", "GENERATED_FROM", true);
    source.update({{"packageFileName", source["name"]},
                   {"downloadLocation", url_or_unknown(file["url"])},
                   {"primaryPackagePurpose", "SOURCE"}});
    if (file["sha256"].truthy())
        source.set("checksums", List{Dict{{"algorithm", "SHA256"}, {"checksumValue", file["sha256"]}}});
}

void add_module(const std::string& module, bool is_for_building, Inventory& inventory) {
    const bool has_version = contains(module, "/");
    inventory
        .add_related("Module", has_version ? base_name(parent_path(module)) : module,
                     has_version ? base_name(module) : "", is_for_building ? "BUILD_DEPENDENCY_OF" : "DEPENDS_ON",
                     !is_for_building)
        .set("comment", "The module " + module);
}

}  // namespace

Value spdx_document(const Value& record) {
    Inventory inventory;
    add_install(record, inventory);
    for (const auto& [field, kind] : {std::pair{"components", "Component"}, {"extensions", "Extension"}}) {
        for (const Value& part : record[field].items())
            inventory.add_related(kind, part["name"].as_text(), part["version"].text_or(), "CONTAINS", true);
    }
    for (const Value& file : record["sources"].items()) add_source(file, inventory);
    for (const std::string& module : record["dependencies"].texts()) add_module(module, false, inventory);
    for (const std::string& module : record["builddependencies"].texts()) add_module(module, true, inventory);

    return Dict{{"spdxVersion", "SPDX-2.3"},
                {"dataLicense", "CC0-1.0"},
                {"SPDXID", "SPDXRef-DOCUMENT"},
                {"name", record["module"]},
                // SPDX offers this address to those who publish their documents nowhere.
                {"documentNamespace", "https://spdx.org/spdxdocs/blocksmith-" + sha256_of_text(to_json(record))},
                {"creationInfo", Dict{{"created", record["installed"]},
                                      {"creators", Strings{"Tool: Blocksmith-" + record["blocksmith"].as_text()}}}},
                {"packages", inventory.packages},
                {"relationships", inventory.relationships}};
}

}  // namespace blocksmith::store
