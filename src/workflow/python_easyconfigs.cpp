#include "workflow/python_easyconfigs.hpp"

#include "bridge/easyconfig_reader.hpp"
#include "bridge/site.hpp"
#include "workflow/resolving.hpp"

namespace blocksmith::workflow {
namespace {

// Easyconfigs seldom ask, so nothing is kept for the next query.
Value answer_easyconfig(const Invocation& invocation, const bridge::Query& query) {
    std::optional<host::Host> host;
    std::optional<plugins::Catalog> catalog;
    std::optional<resolve::Resolver> resolver;
    const auto the_host = [&]() -> const host::Host& { return host ? *host : host.emplace(target_host(invocation)); };
    const auto the_catalog = [&]() -> const plugins::Catalog& {
        return catalog ? *catalog : catalog.emplace(easyblock_catalog(invocation));
    };
    const auto the_resolver = [&]() -> const resolve::Resolver& {
        if (resolver) return *resolver;
        resolve::Options options = options_without_rules(invocation, invocation.operands, the_host().cpu.arch);
        options.read.python = nullptr;  // or a toolchain that asks about itself would never end
        return resolver.emplace(std::move(options));
    };
    return bridge::answer({invocation.settings, invocation.installation, the_host, the_catalog, the_resolver}, query);
}

}  // namespace

resolve::Options with_python_easyconfigs(const Invocation& invocation, resolve::Options options) {
    options.read.environment = std::make_shared<const Environment>(invocation.environment);
    options.read.runs_forge_files = invocation.builds;
    if (!invocation.settings[setting::python_easyconfigs]) return options;
    auto kept = std::make_shared<Invocation>(invocation);
    kept->python.reset();  // which may own these options
    options.read.python = [kept](std::string_view text, const std::string& file, const recipe::ReadOptions& read) {
        return bridge::read_with_python(text, file, read, !kept->builds, kept->installation,
                                        [&](const bridge::Query& query) { return answer_easyconfig(*kept, query); });
    };
    return options;
}

}  // namespace blocksmith::workflow
