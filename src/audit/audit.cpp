#include "audit/audit.hpp"

#include "audit/holdings.hpp"
#include "system/files.hpp"
#include "system/wording.hpp"
#include "tree/load_graph.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>

namespace blocksmith::audit {
namespace {

using tree::LoadGraph;

struct Subject {
    std::string module;
    store::Place place;
    Holdings holdings;
};

// Jobs can still run those of EasyBuild's installs that have lost their module, and the inventory leaves them out.
void add_installs_without_module(const tree::Inventory& inventory, const Settings& settings,
                                 std::vector<Subject>& subjects) {
    const std::string software = settings.software_path();
    std::set<std::string> known;
    for (const tree::Install& install : inventory.installs()) known.insert(install.place.install_dir);
    for (const std::string& name : list_directory(software)) {
        if (name.starts_with('.')) continue;
        for (const std::string& version : list_directory(join_path(software, name))) {
            const std::string directory = join_path(name, version), path = join_path(software, directory);
            if (!known.contains(path) && !is_symlink(path) && store::is_install(path))
                subjects.push_back({directory, store::place_of(settings, directory, directory)});
        }
    }
}

std::vector<Subject> subjects_of(const tree::Inventory& inventory, const Settings& settings, const LoadGraph& graph,
                                 const Strings& operands) {
    Strings named;
    for (const tree::Install* install : inventory.select(operands)) named.push_back(install->module);
    const Strings loaded = graph.loaded_by(named);
    std::set<std::string> chosen(named.begin(), named.end());
    chosen.insert(loaded.begin(), loaded.end());
    std::vector<Subject> subjects;
    for (const tree::Install& install : inventory.installs()) {
        if (install.alias_of.empty() && (operands.empty() || chosen.contains(install.module)))
            subjects.push_back({install.module, install.place});
    }
    if (operands.empty()) add_installs_without_module(inventory, settings, subjects);
    if (subjects.empty()) throw Error::input("there is nothing to audit in " + settings.all_modules_path());
    return subjects;
}

// A named module stands for all that it loads, and a part of that may come from another prefix.
void add_loads_from_elsewhere(const tree::Inventory& inventory, std::vector<Subject>& subjects) {
    // A load may leave out the level before the name, and the version after it.
    std::set<std::string> spellings;
    for (const tree::Install& install : inventory.installs()) {
        for (Strings parts = split(install.module, '/'); !parts.empty(); parts.erase(parts.begin())) {
            spellings.insert(join(parts, "/"));
            spellings.insert(parts.front());
        }
    }
    const auto& files = inventory.graph().files();
    for (Subject& subject : subjects) {
        const auto file = files.find(subject.place.module_file);
        if (file == files.end()) continue;
        for (const std::string& load : file->second.loads) {
            if (!spellings.contains(load))
                subject.holdings.gaps.push_back(join({"it loads ", load, ", which is not in this prefix"}, ""));
        }
    }
}

Verdict verdict_on(const Notice& notice, const std::string& version, const std::optional<std::string>& key) {
    Verdict verdict;
    for (const AffectedVersions& versions : notice.versions) {
        Verdict next = versions.judge(version, key);
        if (next.is_affected ? verdict.fixed.empty() : !verdict.is_affected && !next.doubt.empty())
            verdict = std::move(next);
    }
    return verdict;
}

class Judge {
public:
    Judge(const Database& database, const Request& request) : database_(database), request_(request) {}

    AuditedInstall judge(const Subject& subject) {
        AuditedInstall install{subject.module, subject.place.install_dir};
        for (const std::string& gap : subject.holdings.gaps) install.not_judged.push_back({.detail = gap});
        for (const Package& package : subject.holdings.packages) {
            if (package.ecosystem == Ecosystem::none) {
                install.not_judged.push_back({Cause::no_ecosystem, package});
            } else if (!database_.coverage.contains(package.ecosystem)) {
                install.not_judged.push_back({Cause::no_advisories, package});
            } else {
                judge(package, install);
            }
        }
        return install;
    }

    void add_notes(Strings& notes) const {
        for (const Exemption& exemption : request_.exemptions) {
            if (has_expired(exemption)) {
                notes.push_back(join_words(
                    {exemption.position.text() + ":", exemption.id, "was set aside only until", exemption.until}));
            } else if (request_.operands.empty() && !used_.contains(&exemption)) {
                notes.push_back(
                    join_words({exemption.position.text() + ":", exemption.id, "is set aside, but matches nothing"}));
            }
        }
    }

private:
    bool has_expired(const Exemption& exemption) const {
        return !exemption.until.empty() && exemption.until < request_.today;
    }

    std::optional<std::string> excuse_for(const Notice& notice, const std::string& module) {
        for (const Exemption& exemption : request_.exemptions) {
            if (has_expired(exemption) || !exemption.covers(notice, module)) continue;
            used_.insert(&exemption);
            return exemption.why;
        }
        return std::nullopt;
    }

    void judge(const Package& package, AuditedInstall& install) {
        const auto notices = database_.notices.find(name_of(package));
        const std::size_t doubts = install.not_judged.size();
        if (notices != database_.notices.end()) {
            const std::optional<std::string> key = version_key(package.ecosystem, package.version);
            for (const Notice& notice : notices->second) {
                Verdict verdict = verdict_on(notice, package.version, key);
                if (package.ecosystem == Ecosystem::python && package.version == "0.0.0")
                    verdict.doubt = "a build that cannot work out its version says 0.0.0";
                if (!verdict.is_affected && verdict.doubt.empty()) continue;
                const std::optional<std::string> why = excuse_for(notice, install.module);
                if (!verdict.is_affected && !why) {
                    install.not_judged.push_back(
                        {Cause::unclear_version, package, join({notice.id, verdict.doubt}, ": ")});
                    continue;
                }
                (why ? install.set_aside : install.findings)
                    .push_back({package, contents::package_url(package), notice.id, notice.aliases, notice.summary,
                                verdict.fixed.empty() ? std::nullopt : std::optional(verdict.fixed), why});
            }
        }
        if (install.not_judged.size() == doubts) ++install.judged;
    }

    const Database& database_;
    const Request& request_;
    std::set<const Exemption*> used_;
};

}  // namespace

Audit audit_tree(const tree::Inventory& inventory, const Settings& settings, const Request& request) {
    const LoadGraph graph(inventory);
    std::vector<Subject> subjects = subjects_of(inventory, settings, graph, request.operands);
    tbb::parallel_for(std::size_t{0}, subjects.size(), [&](std::size_t index) {
        subjects[index].holdings = holdings_of(subjects[index].place, request.read);
    });
    if (!request.operands.empty()) add_loads_from_elsewhere(inventory, subjects);
    std::set<PackageName> wanted;
    for (const Subject& subject : subjects) {
        for (const Package& package : subject.holdings.packages) wanted.insert(name_of(package));
    }
    const Database database = read_database(request.advisories, wanted);

    Audit audit{.unreadable = database.unreadable};
    for (const auto& [ecosystem, coverage] : database.coverage) audit.ecosystems[enum_name(ecosystem)] = coverage;
    Judge judge(database, request);
    for (const Subject& subject : subjects) {
        AuditedInstall& install = audit.modules.emplace_back(judge.judge(subject));
        if (!install.findings.empty()) install.loaded_by = graph.loaders_of(install.module);
    }
    judge.add_notes(audit.notes);
    if (!database.other_files.empty())
        audit.notes.push_back("not in the OSV format, and ignored: " + first_few(database.other_files, 3));
    if (!database.of_no_ecosystem.empty()) {
        audit.notes.push_back(
            "not judged, since they name software that is not a Python package, crate, R package or Go module: " +
            first_few(database.of_no_ecosystem, 3));
    }
    return audit;
}

}  // namespace blocksmith::audit
