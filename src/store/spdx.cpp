#include "contents/declared.hpp"
#include "store/record.hpp"
#include "system/digest.hpp"
#include "system/error.hpp"
#include "system/files.hpp"
#include "system/utf8.hpp"

#include <blocksmith/json.hpp>

#include <algorithm>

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

// A bundle of R packages may take each from CRAN or Bioconductor, and then only a download tells which.
bool is_from_cran(const std::string& name, const Record& record) {
    for (const RecordedSource& file : record.sources) {
        if (file.name.starts_with(name + "_") && !file.url.empty()) return !contains(file.url, "bioconductor");
    }
    const Dict& parameters = record.recipe.parameters;
    return !contains(to_json(List{parameters["source_urls"], parameters["exts_default_options"]}), "bioconductor");
}

void add_package_url(Dict& entry, contents::Package package, const Record& record) {
    if (package.ecosystem == contents::Ecosystem::r && !is_from_cran(package.name, record))
        package.ecosystem = contents::Ecosystem::none;
    entry.set("externalRefs", List{Dict{{"referenceCategory", "PACKAGE-MANAGER"},
                                        {"referenceType", "purl"},
                                        {"referenceLocator", contents::package_url(package)}}});
}

void add_parts(const char* kind, const std::vector<Record::Part>& parts, const std::vector<contents::Package>& declared,
               const Record& record, Inventory& inventory) {
    for (const Record::Part& part : parts) {
        const auto found = std::ranges::find(declared, part.name, &contents::Package::name);
        add_package_url(
            inventory.add_related(kind, part.name, part.version, "CONTAINS", true),
            {found == declared.end() ? contents::Ecosystem::none : found->ecosystem, part.name, part.version}, record);
    }
}

void add_install(const Record& record, contents::Ecosystem ecosystem, Inventory& inventory) {
    Dict& install = inventory.add(install_id, record.name, record.version);
    add_package_url(install, {ecosystem, record.name, record.version}, record);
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
    // Parameters that cannot be read give generic package URLs, and must not cost an install its record.
    contents::Declared declared;
    catch_error([&] { declared = contents::declared_in(record.recipe.parameters); });
    add_install(record, declared.own.ecosystem, inventory);
    add_parts("Component", record.components, declared.components, record, inventory);
    add_parts("Extension", record.extensions, declared.extensions, record, inventory);
    for (const contents::Package& crate : declared.crates)
        add_package_url(inventory.add_related("Crate", crate.name, crate.version, "STATIC_LINK", true), crate, record);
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
