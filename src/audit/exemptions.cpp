#include "audit/exemptions.hpp"

#include "document/field.hpp"
#include "document/toml.hpp"
#include "system/pattern.hpp"

#include <algorithm>

namespace blocksmith::audit {

bool Exemption::covers(const Notice& notice, const std::string& module) const {
    if (id != notice.id && !contains(notice.aliases, id)) return false;
    // In a hierarchy, a level stands before the name.
    return modules.empty() || std::ranges::any_of(modules, [&](const std::string& pattern) {
               return matches_wildcard(pattern, module) || matches_wildcard("*/" + pattern, module);
           });
}

std::vector<Exemption> read_exemptions(const std::string& path) {
    static const Pattern day(R"(\A\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])\z)");
    const Document document = read_toml(path);
    const Field root(document);
    root.allow_keys({"advisory"});
    std::vector<Exemption> exemptions;
    const std::optional<Field> entries = root.find("advisory");
    if (!entries) return exemptions;
    for (const Field& entry : entries->items()) {
        entry.allow_keys({"id", "why", "modules", "until"});
        const Exemption& exemption = exemptions.emplace_back(
            Exemption{entry.require("id").text(), entry.require("why").text(), entry.texts_at("modules"),
                      entry.text_or("until"), entry.require("id").position()});
        if (trim(exemption.why).empty()) throw entry.require("why").error("must give a reason");
        if (entry.find("modules") && exemption.modules.empty())
            throw entry.require("modules").error("must name a module; leave it out for all");
        if (entry.find("until") && !day.found_in(exemption.until))
            throw entry.require("until").error("must be a day, such as \"2027-03-31\"");
    }
    return exemptions;
}

}  // namespace blocksmith::audit
