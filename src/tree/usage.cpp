#include "tree/usage.hpp"

#include "lmod/modulefile.hpp"
#include "system/error.hpp"
#include "system/files.hpp"
#include "system/lists.hpp"
#include "system/wording.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace blocksmith::tree {
namespace {

/// A long weekend is no gap, but a lost file of a weekly rotation is.
constexpr Day shortest_gap = 5;

/// Which modules a line of the log may mean. Where that is in doubt, it means them all.
class LogMatcher {
public:
    explicit LogMatcher(const Inventory& inventory) {
        for (const Install& install : inventory.installs()) {
            if (!install.place.install_dir.empty()) by_root_[install.place.install_dir].push_back(install.module);
            if (!install.has_module) continue;
            by_file_[install.place.module_file].push_back(install.module);
            for (Strings parts = split(install.module, '/'); !parts.empty(); parts.erase(parts.begin()))
                by_name_[join(parts, "/")].push_back(install.module);
        }
    }

    Strings modules_for(const LoggedModule& logged) const {
        if (const auto found = by_file_.find(logged.path); found != by_file_.end()) return found->second;
        // Other nodes may mount the tree elsewhere, and users may reach it through a link.
        Strings modules = all_in(by_name_, logged.name), of_its_level = modules;
        std::erase_if(of_its_level, [&](const std::string& module) {
            return !logged.path.ends_with(join({"/", module, ".lua"}, "")) && !logged.path.ends_with("/" + module);
        });
        if (!of_its_level.empty()) modules = std::move(of_its_level);
        if (!is_file(logged.path)) return modules;
        // A module under another name, or of another tree, for one of these installs.
        append(modules, all_in(by_file_, real_path(logged.path)));
        if (logged.path.ends_with(".lua") || logged.path.ends_with("/" + logged.name))
            append(modules, all_in(by_root_, lmod::root_in_modulefile(try_read_file(logged.path).value_or(""))));
        return modules;
    }

private:
    using Index = std::map<std::string, Strings>;

    static Strings all_in(const Index& index, const std::string& key) {
        const auto found = index.find(key);
        return found == index.end() ? Strings() : found->second;
    }

    Index by_file_, by_name_, by_root_;
};

void require_coverage(const UsageLog& log, Day since) {
    if (log.days.empty()) {
        Error error = Error::input("the usage log has no load that can be read, so nothing can be called unused");
        if (log.damaged_lines > 0) error.context.push_back(log.first_damaged + " lacks the module or the time");
        throw std::move(error).with_suggestion("Lmod's hook writes: user=U module=M path=P host=H time=SECONDS");
    }
    const Day first = *log.days.begin(), last = *log.days.rbegin();
    if (first > since) {
        throw Error::input(fmt::format("the usage log starts on {}, so it cannot tell what was loaded since {}",
                                       day_text(first), day_text(since)))
            .with_suggestion("add the older logs, or give --since " + day_text(first));
    }
    if (last < since) {
        throw Error::input(fmt::format("the usage log ends on {}, so it cannot tell what was loaded since {}",
                                       day_text(last), day_text(since)))
            .with_suggestion("add the newer logs");
    }
}

Strings gaps_in(const UsageLog& log, Day since, Day today) {
    Strings gaps;
    std::vector<Day> days(log.days.lower_bound(since), log.days.upper_bound(today));
    days.push_back(today + 1);
    Day next = since;
    for (const Day day : days) {
        if (day - next >= shortest_gap)
            gaps.push_back(fmt::format("the usage log has no load from {} to {}", day_text(next), day_text(day - 1)));
        next = day + 1;
    }
    for (const std::string& file : log.files_without_loads) gaps.push_back(file + " has no load that can be read");
    return gaps;
}

}  // namespace

Usage usage_of(const Inventory& inventory, const UsageLog& log, Day since, Day today) {
    if (since > today) throw Error::input("--since " + day_text(since) + " is in the future");
    require_coverage(log, since);
    const LogMatcher matcher(inventory);
    Usage usage{.since = since, .gaps = gaps_in(log, since, today)};
    bool is_of_this_prefix = false;
    for (const auto& [logged, day] : log.last_loads) {
        for (const std::string& module : matcher.modules_for(logged)) {
            usage.last_loads[module] = std::max(usage.last_loads[module], day);
            is_of_this_prefix = is_of_this_prefix || day >= since;
        }
    }
    if (!is_of_this_prefix) {
        throw Error::input("the usage log has no load of any module of this prefix since " + day_text(since) +
                           ", so it may be that of another")
            .with_suggestion("check --prefix, and that the hook runs where these modules are loaded");
    }
    for (const LoggedModule& logged : log.undated) {
        for (std::string& module : matcher.modules_for(logged)) usage.undated.insert(std::move(module));
    }
    usage.notes.push_back(fmt::format("the usage log has {} from {} to {}", counted(log.loads, "load"),
                                      day_text(*log.days.begin()), day_text(*log.days.rbegin())));
    if (log.damaged_lines > 0) {
        usage.notes.push_back(fmt::format("the usage log has {} without a module or a time, such as {}",
                                          counted(log.damaged_lines, "line"), log.first_damaged));
    }
    return usage;
}

}  // namespace blocksmith::tree
