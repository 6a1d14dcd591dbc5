#pragma once

#include "audit/versions.hpp"

// The OSV format, as far as an audit needs it: https://ossf.github.io/osv-schema/

namespace blocksmith::audit {

struct Advisory {
    struct Event {
        std::optional<std::string> introduced, fixed, last_affected, limit;
        BLOCKSMITH_FIELDS(introduced, fixed, last_affected, limit)
    };
    struct Range {
        std::string type;
        std::vector<Event> events;
        BLOCKSMITH_FIELDS(required(type), required(events))
    };
    struct Name {
        std::string ecosystem, name, purl;
        BLOCKSMITH_FIELDS(ecosystem, name, purl)
    };
    struct Affected {
        Name package;
        std::vector<Range> ranges;
        Strings versions;
        BLOCKSMITH_FIELDS(package, ranges, versions)
    };

    std::string id, modified, withdrawn, summary, details;
    Strings aliases;
    std::vector<Affected> affected;
    BLOCKSMITH_FIELDS(required(id), modified, withdrawn, summary, details, aliases, affected)
};

/// For OSV's name of one, such as "PyPI". None for those that we do not look for.
Ecosystem ecosystem_named(std::string_view name);

/// Fills in from the package URL what the entry lacks of ecosystem, name and versions. The ecosystem stays empty for a
/// type that we do not look for. Throws an input error if the URL is needed and malformed.
void complete_from_purl(Advisory::Affected& affected);

struct Verdict {
    bool is_affected = false;
    std::string fixed;  ///< the next version that is not; empty if there is none
    std::string doubt;  ///< if it is not known to be affected, why it may be
};

/// The versions that an advisory names for one package, prepared for many questions.
class AffectedVersions {
public:
    explicit AffectedVersions(const Advisory::Affected& affected);

    /// `key` is the version_key() of `version`.
    Verdict judge(const std::string& version, const std::optional<std::string>& key) const;

private:
    /// In the order that they take effect at one version.
    enum class Change { fixed, introduced, last_affected };
    struct Point {
        std::string key;
        Change change;
        std::string version;
    };
    struct Timeline {
        std::vector<Point> points;
        std::optional<std::string> limit;
    };

    void add_range(Ecosystem ecosystem, const Advisory::Range& range);

    std::vector<Timeline> timelines_;
    std::set<std::string> listed_keys_, listed_texts_;
    std::string doubt_;
};

}  // namespace blocksmith::audit
