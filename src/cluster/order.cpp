#include "cluster/order.hpp"

#include "cluster/options.hpp"
#include "system/error.hpp"
#include "system/files.hpp"
#include "system/secrets.hpp"
#include "system/variants.hpp"

#include <blocksmith/json.hpp>
#include <utility>

namespace blocksmith::cluster {
namespace {

constexpr const char* secrets_variable = "_BLOCKSMITH_JOB_SECRETS";

struct StoredRevision {
    std::string repo;
    std::int64_t pr = 0;
    std::string commit, base_commit;
    forge::Tree head, base;
    Strings changed;
    BLOCKSMITH_FIELDS(repo, pr, commit, base_commit, head, base, changed)
};

}  // namespace

Value to_value(const TestOrder& order) {
    Strings operands = order.recipes;
    operands.insert(operands.begin(), order.number);
    Dict options;
    if (order.options.compare_base) options.set("compare-base", true);
    if (order.options.scratch) options.set("scratch", *order.options.scratch);
    if (order.options.keep_scratch) options.set("keep-scratch", true);
    List revisions;
    for (const auto& [change, head, base, changed] : order.revisions)
        revisions.push_back(
            encode(StoredRevision{change.repo, change.pr, change.commit, change.base, head, base, changed}));
    return Dict{{"operands", operands}, {"options", options}, {"revisions", revisions}};
}

void from_value(const Value& value, TestOrder& order) {
    const Strings operands = value["operands"].texts();
    const Value& options = value["options"];
    if (operands.empty() || !value["revisions"].truthy()) throw TypeError("it names no pull request");
    order = {operands.front(),
             {operands.begin() + 1, operands.end()},
             {options["compare-base"].truthy(), decode<std::optional<std::string>>(options["scratch"]),
              options["keep-scratch"].truthy()}};
    for (const auto& each : decode<std::vector<StoredRevision>>(value["revisions"]))
        order.revisions.push_back(
            {{each.repo, each.pr, each.commit, each.base_commit}, each.head, each.base, each.changed});
}

Value to_value(const OrderKind& kind) {
    Dict fields{{"kind", tag_of(kind)}};
    std::visit([&](const auto& each) { fields.update(encode(each).as_dict()); }, kind);
    return fields;
}

void from_value(const Value& value, OrderKind& kind) {
    kind = value["kind"] == InstallOrder::tag ? OrderKind(decode<InstallOrder>(value)) : decode<TestOrder>(value);
}

Settings settings_in_job(Settings settings) {
    // Where Slurm confines no job, only the number that was asked for keeps it within its share.
    const int cores = cores_of_job(settings);
    if (cores > 0 && (!settings.has(setting::parallel) || settings[setting::parallel] > cores))
        settings.assign(setting::parallel, std::to_string(cores), "cores of the job");
    if (const std::string host = settings[setting::host]; is_file(host))
        settings.assign(setting::host, absolute_path(host), settings.origin(setting::host));
    settings.reset_all(Trait::not_to_jobs);
    return settings;
}

void pack_settings(const Settings& settings, Order& order, Environment& environment) {
    const Redactor redactor(environment);
    order.settings = decode<PackedSettings>(encode(settings));
    Dict secret;
    for (const auto& [name, value] : std::exchange(order.settings.values, {})) {
        const bool is_secret =
            value.truthy() && (name == setting::http_header_fields_urlpat->name || redactor.redact(value) != value);
        (is_secret ? secret : order.settings.values).append(name, value);
    }
    order.has_secrets = !secret.empty();
    if (order.has_secrets) environment[secrets_variable] = to_json(std::move(secret));
}

Settings unpack_settings(const Order& order, Environment& environment) {
    PackedSettings whole = order.settings;
    if (order.has_secrets) {
        if (!environment.contains(secrets_variable))
            throw Error::failure("the job has lost the environment that it was submitted with");
        whole.values.update(parse_json(environment[secrets_variable]).as_dict());
    }
    environment.erase(secrets_variable);
    return decode<Settings>(encode(whole));
}

}  // namespace blocksmith::cluster
