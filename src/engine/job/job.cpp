#include "engine/job/job.hpp"

namespace blocksmith::engine {

Value to_value(const Job& job) {
    List indirect;
    for (const resolve::Dependency& dependency : job.indirect) {
        indirect.emplace_back(
            Strings{dependency.name, dependency.version, dependency.module, dependency.install_subdir});
    }
    Dict value{{"settings", job.settings.to_value()}, {"host", to_value(job.host)}, {"node", to_value(job.node)},
               {"recipe_paths", job.recipe_paths},    {"indirect", indirect},       {"replace", job.replace}};
    value.append("package", encode(job.package));
    return value;
}

Job job_from_value(const Value& value) {
    Job job{decode<resolve::Package>(value["package"]),
            Settings::from_value(value["settings"]),
            host::host_from_value(value["host"]),
            host::host_from_value(value["node"]),
            value["recipe_paths"].texts(),
            {},
            value["replace"].truthy()};
    for (const Value& item : value["indirect"].items()) {
        const Strings fields = item.texts();
        job.indirect.push_back(
            {.name = fields.at(0), .version = fields.at(1), .module = fields.at(2), .install_subdir = fields.at(3)});
    }
    return job;
}

bool builds_nothing(const Job& job) {
    return job.settings[setting::sanity_check_only] || job.settings[setting::module_only] ||
           recipe::core::module_only(job.package.recipe.parameters).truthy();
}

}  // namespace blocksmith::engine
