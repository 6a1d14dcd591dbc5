#include "cli/commands.hpp"
#include "cli/output.hpp"

#include <blocksmith/json.hpp>
#include <blocksmith/text.hpp>

namespace blocksmith::cli {
namespace {

ExitStatus run(const Invocation& invocation) {
    const Settings& settings = invocation.settings;
    List entries;
    std::vector<Strings> rows;
    for (const SettingSpec& spec : setting_specs()) {
        const Value& value = settings.get(spec.name);
        const std::string origin = settings.origin(spec.name);
        entries.emplace_back(Dict{{"name", spec.name}, {"value", value}, {"origin", origin}});
        rows.push_back({spec.name,
                        value.is_none()   ? ""
                        : value.is_list() ? join(value.texts(), ",")
                                          : to_display(value),
                        origin});
    }
    if (settings.flag("json")) {
        print_json(Dict{{"settings", entries}});
    } else {
        print_table(rows);
    }
    return ExitStatus::done;
}

}  // namespace

CommandSpec config_command() {
    return {"config", "", "List each setting and where it came from", "", {}, run};
}

}  // namespace blocksmith::cli
