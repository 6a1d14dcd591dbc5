#include "build/record_keeping.hpp"

#include "build/changes.hpp"
#include "recipe/children.hpp"
#include "recipe/parameters.hpp"
#include "store/record.hpp"
#include "system/files.hpp"

#include <blocksmith/json.hpp>

#include <array>
#include <ctime>

namespace blocksmith::build {
namespace {

std::string utc_now() {
    const std::time_t now = std::time(nullptr);
    std::tm parts{};
    std::array<char, 32> text{};
    return {text.data(), std::strftime(text.data(), text.size(), "%FT%TZ", gmtime_r(&now, &parts))};
}

List names_and_versions(const std::vector<recipe::Child>& children) {
    List all;
    for (const recipe::Child& child : children)
        all.emplace_back(Dict{{"name", child.name}, {"version", child.version}});
    return all;
}

Dict record_of(const Builder& builder, double seconds) {
    const Job& job = builder.session().job;
    const resolve::Package& package = job.package;
    const Dict& parameters = package.recipe.parameters;
    const Journal& journal = builder.session().journal;
    Strings run_dependencies = resolve::modules_of(package.dependencies);
    if (package.toolchain_module) run_dependencies.insert(run_dependencies.begin(), package.toolchain_module->module);
    const Strings homepages = recipe::expand(parameters["homepage"], package.templates).texts();
    return {{"module", package.module},
            {"name", package.name},
            {"version", package.version},
            {"toolchain", package.toolchain.text()},
            {"moduleclass", recipe::value_or_default(parameters, "moduleclass")},
            {"homepage", homepages.empty() ? "" : homepages.front()},
            {"blocksmith", Installation::version()},
            {"installed", utc_now()},
            {"seconds", seconds},
            {"recipe", Dict{{"file", absolute_path(package.recipe.file)}, {"parameters", parameters}}},
            {"inputs", inputs_of(package)},
            {"sources", journal.sources},
            {"easyblocks", builder.easyblocks()},
            {"components", names_and_versions(recipe::components_of(parameters, package.templates))},
            {"extensions", names_and_versions(recipe::extensions_of(parameters, package.templates))},
            {"dependencies", run_dependencies},
            {"builddependencies", resolve::modules_of(package.build_dependencies)},
            {"host", to_value(job.host)},
            {"decisions", journal.decisions()},
            {"findings", journal.findings()},
            {"tests", to_value(journal.tests)},
            {"probes", journal.probes}};
}

// With this, `verify` needs neither the recipe nor the easyblocks and rules of the day.
Value sanity_check_of(const Session& session) {
    List actions;
    for (const Value& step : session.journal.steps()) {
        if (step["name"] != "sanitycheck") continue;
        for (const Value& action : step["actions"].items()) {
            const bool is_trial_module = action["kind"] == "write" && action["by"] == "engine";
            if (!is_trial_module) actions.push_back(action);
        }
    }
    const Layout& layout = session.layout;
    return Dict{{"format", store::record_format},
                {"work_dir", layout.work_dir},
                {"build_dir", layout.build_dir == layout.place.install_dir ? Value() : Value(layout.build_dir)},
                {"data_dir", session.resources.installation().data("configs")},
                {"actions", actions}};
}

}  // namespace

void keep_record(const Builder& builder, const Redactor& redactor, double seconds) {
    const Session& session = builder.session();
    const std::string& recipe = session.job.package.recipe.file;
    const std::string folder = session.layout.place.record_dir();
    remove_tree(folder);
    store::write_record(session.layout.place, redactor.redact(Value(record_of(builder, seconds))).as_dict());
    write_file(join_path(folder, "sanity-check.json"), to_pretty_json(redactor.redact(sanity_check_of(session))));
    store::compress_file(session.layout.log(), join_path(folder, "build.log.gz"));
    write_file(join_path(folder, base_name(recipe)), redactor.redact(read_file(recipe)));
    for (const Value& file : session.journal.sources) {
        if (file["role"] == "patch")
            write_file(join_path(folder, "patches/" + file["name"].as_text()), read_file(file["path"].as_text()));
    }
}

}  // namespace blocksmith::build
