#include <blocksmith/facts.hpp>

namespace blocksmith {

ToolchainOptions::ToolchainOptions(Dict options)
    : all(std::move(options)),
      debug(all["debug"].truthy()),
      i8(all["i8"].truthy()),
      lowopt(all["lowopt"].truthy()),
      noopt(all["noopt"].truthy()),
      openmp(all["openmp"].truthy()),
      opt(all["opt"].truthy()),
      pic(all["pic"].truthy()),
      usempi(all["usempi"].truthy()),
      rpath(all["rpath"] != false) {}

Value to_value(const ToolchainOptions& options) {
    return options.all;
}

void from_value(const Value& value, ToolchainOptions& options) {
    options = ToolchainOptions(value.as_dict());
}

}  // namespace blocksmith
