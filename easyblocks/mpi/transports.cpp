#include "transports.hpp"

#include <blocksmith/text.hpp>
#include <blocksmith/version.hpp>

namespace blocksmith::mpi {
namespace {

// configs/mpi.toml
struct Transport {
    std::string software, component;
    BLOCKSMITH_FIELDS(required(software), required(component))
};
struct Networks {
    std::map<std::string, Strings> fabrics;  ///< the transports of each, the best first
    std::map<std::string, Transport> transports;
    BLOCKSMITH_FIELDS(required(fabrics), required(transports))
};
struct Facts {
    Networks openmpi;
    BLOCKSMITH_FIELDS(required(openmpi))
};

bool is_on(const Options& options, const std::string& transport) {
    std::string value = options.value("--with-" + transport);
    if (value.empty() && transport == "ofi") value = options.value("--with-libfabric");
    return !value.empty() && value != "no";
}

// The first fabric of the host that this transport can serve; empty if there is none.
std::string fabric_for(Context& context, const char* transport) {
    auto fabrics = context.data<Facts>("mpi.toml").openmpi.fabrics;
    for (const std::string& fabric : context.host().fabrics) {
        if (contains(fabrics[fabric], transport)) return fabric;
    }
    return "";
}

void add_verbs(Context& context, Options& options) {
    const std::string fabric = fabric_for(context, "verbs");
    const bool has_headers = context.is_file("/usr/include/infiniband/verbs.h").value_or(false);
    if (is_on(options, "ucx") && version_in(context.version(), ">=4")) {
        options.add("--without-verbs", "UCX drives InfiniBand, and with verbs beside it each run prints a warning");
    } else if (has_headers) {
        options.add("--with-verbs", fabric.empty() ? "the system has libibverbs, so other nodes may have InfiniBand"
                                                   : "the host has " + fabric + ", and UCX is not used");
    } else {
        options.add("--without-verbs", "the system lacks the headers of libibverbs");
    }
}

}  // namespace

void add_transports(Context& context, Options& options) {
    if (version_in(context.version(), "<5")) add_verbs(context, options);
    if (fabric_for(context, "psm2").empty()) return;
    if (const auto psm2 = context.dependency("PSM2")) options.set("--with-psm2", psm2->root, "the host has Omni-Path");
}

Strings review_transports(Context& context, const Options& options) {
    Networks facts = context.data<Facts>("mpi.toml").openmpi;
    const host::Host& host = context.host();
    const std::string& name = host.name;
    if (host.fabrics.empty())
        context.record("transport", {"as the dependencies give", "no fabric is known on " + name, ""});
    Strings components;
    for (const std::string& fabric : host.fabrics) {
        Strings software;
        const Transport* chosen = nullptr;
        for (const std::string& transport : facts.fabrics[fabric]) {
            if (transport == "verbs" && version_in(context.version(), ">=5")) continue;
            software.push_back(facts.transports[transport].software);
            if (!chosen && is_on(options, transport)) chosen = &facts.transports[transport];
        }
        if (!chosen) {
            context.warning("fabric-without-transport",
                            join_words({name, "has", fabric + ", but this Open MPI is built without",
                                        join(software, " or ") + ", so it may fall back to TCP"}),
                            "dependencies");
            continue;
        }
        context.record(
            "transport for " + fabric,
            {chosen->software, join_words({name, "has", fabric + ", which takes", join(software, " or ")}), ""});
        if (!contains(components, chosen->component)) components.push_back(chosen->component);
    }
    return components;
}

}  // namespace blocksmith::mpi
