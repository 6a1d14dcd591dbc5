// Rules that name each failure as known, on just the hardware that it was seen on.

#include "report/escaping.hpp"
#include "report/matrix_formats.hpp"
#include "report/rule_text.hpp"
#include "system/lists.hpp"
#include "system/pattern.hpp"

#include <blocksmith/json.hpp>

#include <algorithm>
#include <map>
#include <set>

namespace blocksmith::report {
namespace {

/// Empty if the report does not say what the processor is.
Strings conditions_on_hardware(const host::Host& host) {
    const host::Cpu& cpu = host.cpu;
    Strings when;
    if (is_literal(cpu.microarchitecture)) {
        when.push_back("cpu.microarchitecture = " + to_json(cpu.microarchitecture));
    } else if (is_literal(cpu.model)) {
        when.push_back("cpu.model = " + to_json(cpu.model));
    } else {
        return {};
    }
    Strings gpus;
    for (const host::Gpu& gpu : host.gpus) {
        add_once(gpus,
                 is_literal(gpu.name) ? "gpu.name = " + to_json(gpu.name) : "gpu.vendor = " + to_json(gpu.vendor));
    }
    when.push_back(gpus.empty()       ? "gpu = false"
                   : gpus.size() == 1 ? gpus.front()
                                      : "all = [{ " + join(gpus, " }, { ") + " }]");
    return when;
}

/// The reverse of host::hardware_line(), as far as a rule needs it.
host::Host host_of(const suites::Site& site) {
    static const Pattern gpu(R"(\A\d+ x (.+)\z)"), unnamed(R"(\A([A-Z]+) GPU\z)"), both(R"(\A(.+) \((\w+)\)\z)");
    host::Host found{.name = site.node};
    const Strings parts = split(site.hardware, ',');
    for (std::size_t index = 1; index < parts.size(); ++index) {
        const std::string part(trim(parts[index]));
        if (const auto model = gpu.search(part)) {
            const std::string name = (*model)[1];
            const auto vendor = unnamed.search(name);
            found.gpus.push_back(vendor ? host::Gpu{.vendor = to_lower((*vendor)[1])} : host::Gpu{.name = name});
        } else if (const auto cpu = both.search(part)) {
            found.cpu.microarchitecture = (*cpu)[2];
        } else if (index == 1) {
            (part.find(' ') == std::string::npos ? found.cpu.microarchitecture : found.cpu.model) = part;
        }
    }
    return found;
}

/// The tests by where they have failed; null stands for the hardware of the report's own host. A profile stands
/// for every node, as it does when rules are applied.
std::map<const suites::Site*, Strings> by_site(const Strings& tests, const suites::Results& results,
                                               const host::Host& own) {
    std::map<const suites::Site*, Strings> sites;
    const std::string own_hardware = host::hardware_line(own);
    for (const suites::FailedTest& failed : results.failed) {
        if (!contains(tests, failed.test)) continue;
        const suites::Site* site = nullptr;
        for (const suites::SuiteResult& suite : results.suites) {
            for (const suites::RanOn& ran : suite.ran_on) {
                const bool is_other = own.origin == host::Origin::detected && ran.site.hardware != own_hardware;
                if (is_other && suite.name == failed.suite && contains(ran.tests, failed.test)) site = &ran.site;
            }
        }
        sites[site].push_back(failed.test);
    }
    return sites;
}

Strings conditions_on_software(const BuildResult& build) {
    const auto [name, version] = software_of(build);
    if (!is_literal(name) || version.empty()) return {};
    Strings when{"name = " + to_json(name), "version = " + to_json("==" + version)};
    if (!is_literal(build.toolchain)) return when;
    when.push_back("toolchain = " + to_json(build.toolchain));
    if (build.versionsuffix.empty() || is_literal(build.versionsuffix))
        when.push_back("versionsuffix = " + to_json(build.versionsuffix));
    return when;
}

struct KnownOnHardware {
    std::set<std::string> tests, hosts, unsteady;
    std::string label;
};

bool passes_on_twin(const Strings& hardware, const Failure& failure, const Matrix& matrix) {
    return std::ranges::any_of(failure.passing, [&](std::size_t column) {
        return conditions_on_hardware(matrix.columns[column].report->host) == hardware;
    });
}

/// Adds what tells this host from one with the same hardware on which the tests pass. False if nothing does.
bool set_apart(Strings& when, const Failure& failure, const Matrix& matrix) {
    if (!passes_on_twin(when, failure, matrix)) return true;
    const std::size_t before = when.size();
    for (const std::string& condition : failure.separation.conditions.value_or(Strings())) {
        const std::string key = condition.substr(0, condition.find('=') + 1);
        if (std::ranges::none_of(when, [&](const std::string& other) { return other.starts_with(key); }))
            when.push_back(condition);
    }
    return when.size() > before;
}

/// To pytest and PyTorch, the name of a file or class that has failed as a whole would stand for all the tests in it.
std::set<std::string> failed_groups(const suites::Results& results) {
    std::set<std::string> groups;
    for (const suites::FailedTest& failed : results.failed) {
        const auto suite = std::ranges::find(results.suites, failed.suite, &suites::SuiteResult::name);
        if (suite == results.suites.end()) continue;
        const std::size_t first = failed.test.find("::");
        if ((suite->runner == "pytest" && first == std::string::npos) ||
            (suite->runner == "pytorch" && first == failed.test.rfind("::")))
            groups.insert(failed.test);
    }
    return groups;
}

std::string comment(const std::string& text) {
    return "# " + printable(replace_all(text, "\n", " ")) + "\n";
}

}  // namespace

std::string to_known_failures(const Matrix& matrix) {
    std::map<std::pair<std::string, Strings>, KnownOnHardware> rules;  // by module and conditions
    std::set<std::string> left_out;
    for (const Failure& failure : matrix.failures) {
        for (const std::size_t column : failure.tests.empty() ? Separator::Hosts() : failure.failing) {
            const BuildResult& build = *matrix.rows[failure.row].cells[column].build;
            const host::Host& own = matrix.columns[column].report->host;
            for (const auto& [site, tests] : by_site(failure.tests, build.tests, own)) {
                const host::Host host = site ? host_of(*site) : own;
                Strings when = conditions_on_software(build), hardware = conditions_on_hardware(host);
                if (when.empty() || hardware.empty()) {
                    left_out.insert(comment(join_words({"No rule for", build.module, "on", host.name + ":",
                                                        "the report does not name the software or the processor"})));
                    continue;
                }
                const bool is_steady =
                    site ? !passes_on_twin(hardware, failure, matrix) : set_apart(hardware, failure, matrix);
                append(when, hardware);
                const std::set<std::string> groups = failed_groups(build.tests);
                for (const std::string& test : tests) {
                    if (!is_literal(test) || groups.contains(test)) {
                        left_out.insert(comment(join_words({"No rule can name only", test, "of", build.module})));
                        continue;
                    }
                    KnownOnHardware& known = rules[{build.module, when}];
                    known.tests.insert(test);
                    known.hosts.insert(host.name);
                    if (!is_steady) known.unsteady.insert(test);
                    known.label = join_words({software_of(build).first, "known", host.cpu.microarchitecture,
                                              host.gpus.empty() ? "" : short_name(host.gpus.front())});
                }
            }
        }
    }
    Strings parts;
    if (!left_out.empty()) parts.push_back(join({left_out.begin(), left_out.end()}, ""));
    for (const auto& [key, known] : rules) {
        std::string text;
        for (const std::string& test : known.unsteady) text += comment(test + " has also passed on such hardware");
        parts.push_back(text + rule_text(known.label, key.first,
                                         "Failed on " + join({known.hosts.begin(), known.hosts.end()}, ", "),
                                         key.second, "known_failures", {known.tests.begin(), known.tests.end()}));
    }
    return join(parts, "\n");
}

}  // namespace blocksmith::report
