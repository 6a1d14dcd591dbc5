#pragma once

#include "engine/job/events.hpp"
#include "system/clock.hpp"
#include "system/jobserver.hpp"

#include <list>
#include <map>
#include <memory>

namespace blocksmith::schedule {

/// The cores, memory and GPUs of a run, and who has them. A running package holds one token, or what its command was
/// granted; a command that joins a jobserver borrows more. One that waits holds nothing, so there is no deadlock.
/// Packages are known by a number. All calls come from one thread.
class Budget {
public:
    /// Expected seconds from a package to the end of the longest chain that needs it.
    struct Rank {
        double from_start = 0;
        double from_end = 0;
    };
    struct Grant {
        std::size_t package = 0;
        int tokens = 0;
        std::string jobserver;
    };
    struct Decisions {
        std::vector<std::size_t> starts;
        std::vector<Grant> grants;
    };

    /// `memory_mib` is 0 if unknown. The jobservers are made in `folder`.
    Budget(int tokens, std::int64_t memory_mib, std::string folder);

    /// The package may start.
    void queue(std::size_t package, Rank rank) { queue_.emplace(std::pair(-rank.from_start, package), rank); }
    void clear_queue() { queue_.clear(); }
    void claim(std::size_t package, engine::Claim claim);
    /// Its command has ended.
    void release(std::size_t package);
    /// All that it had comes back, however it ended.
    void finish(std::size_t package);

    /// Hands out what can be. Call it after each change, and after waiting as the next two say.
    Decisions settle();
    /// One of these becomes readable when a token comes back.
    std::vector<int> descriptors() const;
    /// Nothing tells that an offered token was left lying, so we look while someone else could use it.
    Deadline next_look() const;

    int total() const { return tokens_; }
    int in_use() const;
    /// What keeps its claim waiting, such as "8 cores"; empty if it is not waiting.
    std::string awaited_by(std::size_t package) const;

private:
    struct Account {
        Rank rank;
        engine::Claim claim;  ///< the default between commands
        int held = 1;
        bool is_early = false;    ///< it was started ahead of a parallel build, and has not come to its own
        std::uint64_t since = 0;  ///< when it began to hold, or to wait
        std::unique_ptr<Jobserver> jobserver;
        int lent = 0;                         ///< through the jobserver, be they taken or not
        int untaken = 0;                      ///< of those, as last seen
        Deadline patience = Deadline::in(0);  ///< for it to take them
        Deadline rest = Deadline::in(0);      ///< it left an offer lying, so until then others come first

        bool is_sated() const { return !rest.has_passed(); }
        bool can_borrow() const { return jobserver && held + lent < claim.most; }
    };
    /// What a claim could have if only the tokens that `counted` gives for each account were gone.
    int room_for(const engine::Claim& claim, const std::function<int(const Account&)>& counted) const;
    int room_for(const engine::Claim& claim) const {
        return room_for(claim, [](const Account& each) { return each.held + each.lent; });
    }
    bool gpus_are_taken() const;

    struct Restraint {
        bool no_starts = false;
        bool no_loans = false;
    };
    static void observe(Account& account);
    void withdraw_offers(const std::function<bool(const Account&)>& from);
    Restraint serve_claims(Decisions& decisions);
    Grant grant(std::size_t package, int room);
    void start_first(Decisions& decisions);
    bool should_start_early() const;
    void start_packages(Decisions& decisions);
    void lend(const std::function<bool(const Account&)>& to);

    int tokens_;
    std::int64_t memory_mib_;
    std::string folder_;
    std::uint64_t clock_ = 0;
    std::map<std::pair<double, std::size_t>, Rank> queue_;  ///< by the negated chain, then the number
    std::map<std::size_t, Account> accounts_;
    std::list<std::size_t> waiting_;  ///< the oldest claim first
};

}  // namespace blocksmith::schedule
