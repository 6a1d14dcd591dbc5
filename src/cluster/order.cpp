#include "cluster/order.hpp"

#include "cluster/options.hpp"
#include "settings/overrides.hpp"
#include "system/error.hpp"
#include "system/files.hpp"
#include "system/secrets.hpp"

#include <blocksmith/json.hpp>

#include <algorithm>

namespace blocksmith::cluster {
namespace {

constexpr const char* secrets_variable = "_BLOCKSMITH_JOB_SECRETS";

}  // namespace

Settings settings_in_job(Settings settings) {
    // Where Slurm confines no job, only the number that was asked for keeps it within its share.
    const int cores = cores_of_job(settings);
    if (cores > 0 && (!settings.flag("parallel") || settings.count("parallel") > cores))
        settings.assign("parallel", std::to_string(cores), "cores of the job");
    if (const std::string host = settings.text("host"); is_file(host))
        settings.assign("host", absolute_path(host), settings.origin("host"));
    for (const std::string& name : settings_in_group("Slurm")) settings.reset(name);
    for (const char* name : {"json", "report", "easystack", "from-pr", "from-commit", "include-easyblocks-from-pr",
                             "upload-test-report", "preview"})
        settings.reset(name);
    return settings;
}

void pack_settings(const Settings& settings, Dict& order, Environment& environment) {
    const Redactor redactor(environment);
    Value whole = settings.to_value();
    Dict plain, secret;
    for (const auto& [name, value] : whole["values"].as_dict()) {
        const bool is_secret =
            value.truthy() && (name == "http-header-fields-urlpat" || redactor.redact(value) != value);
        (is_secret ? secret : plain).append(name, value);
    }
    whole.set("values", std::move(plain));
    order.set("settings", std::move(whole));
    order.set("has_secrets", !secret.empty());
    if (!secret.empty()) environment[secrets_variable] = to_json(std::move(secret));
}

Settings unpack_settings(const Value& order, Environment& environment) {
    // The program may have gained settings while the job waited.
    Value whole = order["settings"];
    Dict values = Settings(whole["home"].text_or()).to_value()["values"].as_dict();
    values.update(whole["values"].as_dict());
    if (order["has_secrets"].truthy()) {
        if (!environment.contains(secrets_variable))
            throw Error::failure("the job has lost the environment that it was submitted with");
        values.update(parse_json(environment[secrets_variable]).as_dict());
    }
    environment.erase(secrets_variable);
    whole.set("values", std::move(values));
    return Settings::from_value(whole);
}

}  // namespace blocksmith::cluster
