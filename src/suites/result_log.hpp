#pragma once

#include "suites/driver.hpp"

#include <map>

// The results of one suite of one build, stored as they come. Each part of a suite has its own files, so that parts on
// several nodes need no lock:
//
//   whole.jsonl, part-2.jsonl   results, each after a line that says where it ran; a later one replaces an earlier
//   whole.run/, part-2.run/     the runner's own files, until they have been read; even if empty, it tells of a
//                               run that was cut off

namespace blocksmith::suites {

class ResultLog {
public:
    struct Entry {
        Case test;
        std::size_t site = 0;  ///< among sites()
        std::string file;      ///< "whole", "part-2"
    };
    using Entries = std::map<std::string, Entry>;
    /// Reads a runner's files, and stores what they say.
    using Salvage = std::function<void(const std::string& folder, const std::function<void(const Case&)>& store)>;

    /// Reads all that is stored, after it has salvaged what a kill left unread. `part` is 0 for the whole suite.
    /// Without a directory, results are kept only in memory.
    ResultLog(Keeping keeping, int part, const Salvage& salvage);

    const Entries& entries() const { return entries_; }
    /// The first is this run's.
    const std::vector<Site>& sites() const { return sites_; }
    /// Why the results of parts are not the whole story.
    const Strings& problems() const { return problems_; }
    /// Whether this run has the entry in its file, now or from an earlier try.
    bool is_own(const Entry& entry) const { return entry.file == own_; }
    /// Whether it comes from a run of the whole suite, so that all parts see it.
    static bool is_settled(const Entry& entry);
    /// Whether an earlier run was cut off before its runner's end.
    bool was_cut_off() const { return !cut_off_.empty(); }
    /// For the runner's files. Empty if nothing is stored.
    std::string run_folder() const;

    void add(const Case& test);
    /// Makes sure, about once a second, that what was added outlives this node. Throws what add() could not write.
    void sync();
    void forget(const std::string& test) { entries_.erase(test); }
    void forget(const std::function<bool(const Case&)>& is_void);
    void forget_cut_off();
    /// Writes this run's file anew, with what is not forgotten. That of a whole suite takes in those of its parts.
    /// A part keeps the problems of its earlier tries, as it does their failures.
    void settle(const std::string& problem = {});

private:
    std::string path_of(const std::string& file) const { return join_path(keeping_.directory, file + ".jsonl"); }
    std::string line_of(const Case& test) const;
    void read(const std::string& file);

    Keeping keeping_;
    std::string own_;
    std::vector<Site> sites_;
    Entries entries_;
    Strings problems_, own_problems_;
    Names cut_off_;  ///< files
    Descriptor file_;
    std::optional<Error> unwritten_;
    bool needs_sync_ = false;
    double synced_at_ = 0;
};

}  // namespace blocksmith::suites
