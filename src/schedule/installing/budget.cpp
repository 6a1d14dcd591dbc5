#include "schedule/installing/budget.hpp"

#include <algorithm>
#include <tuple>

namespace blocksmith::schedule {
namespace {

using engine::Claim;

constexpr double seconds_between_looks = 0.01;

double patience_with(const Claim& claim) {
    return claim.joins == Claim::Joins::looking ? 0.5 : seconds_between_looks;
}

double rest_for(const Claim& claim) {
    return claim.joins == Claim::Joins::looking ? 2 : 0.2;
}

}  // namespace

Budget::Budget(int tokens, std::int64_t memory_mib, std::string folder)
    : tokens_(std::max(tokens, 1)), memory_mib_(memory_mib), folder_(std::move(folder)) {}

void Budget::claim(std::size_t package, Claim claim) {
    // What asks for more than there is gets all there is.
    claim.most = std::clamp(claim.most, 1, tokens_);
    claim.least = std::clamp(claim.least, 1, claim.most);
    claim.memory_per_job_mib = std::clamp<std::int64_t>(claim.memory_per_job_mib, 0, memory_mib_ / claim.least);
    Account& account = accounts_.at(package);
    const bool is_early = account.is_early && claim.least == 1 && claim.joins == Claim::Joins::never;
    account = {.rank = account.rank, .claim = claim, .held = 0, .is_early = is_early, .since = ++clock_};
    waiting_.insert(is_early ? waiting_.begin() : waiting_.end(), package);
}

void Budget::release(std::size_t package) {
    Account& account = accounts_.at(package);
    account = {.rank = account.rank, .is_early = account.is_early, .since = account.since};
}

void Budget::finish(std::size_t package) {
    accounts_.erase(package);
    waiting_.remove(package);
}

int Budget::room_for(const Claim& claim, const std::function<int(const Account&)>& counted) const {
    std::int64_t tokens = tokens_, memory = memory_mib_;
    for (const auto& [package, account] : accounts_) {
        const int count = counted(account);
        tokens -= count;
        memory -= count * account.claim.memory_per_job_mib;
    }
    return static_cast<int>(claim.memory_per_job_mib > 0 ? std::min(tokens, memory / claim.memory_per_job_mib)
                                                         : tokens);
}

int Budget::in_use() const {
    return tokens_ - room_for({}, [](const Account& each) { return each.held + each.lent - each.untaken; });
}

bool Budget::gpus_are_taken() const {
    return std::ranges::any_of(accounts_,
                               [](const auto& entry) { return entry.second.claim.gpus && entry.second.held > 0; });
}

std::string Budget::awaited_by(std::size_t package) const {
    const Account& account = accounts_.at(package);
    const Claim& claim = account.claim;
    if (account.held > 0) return "";
    if (claim.gpus && gpus_are_taken()) return "the GPUs";
    if (room_for({}) >= claim.least && room_for(claim) < claim.least)
        return std::to_string(claim.least * claim.memory_per_job_mib) + " MiB of memory";
    return claim.least == 1 ? "a core" : std::to_string(claim.least) + " cores";
}

void Budget::observe(Account& account) {
    // A client may write tokens that it never took.
    const int returned = std::min(account.jobserver->collect(), account.lent);
    account.lent -= returned;
    account.jobserver->withdraw(account.jobserver->untaken() - account.lent);
    const int untaken = std::min(account.jobserver->untaken(), account.lent);
    if (returned > 0 || untaken != account.untaken) {
        account.rest = Deadline::in(0);
        account.patience = Deadline::in(patience_with(account.claim));
    } else if (untaken > 0 && account.patience.has_passed()) {
        account.rest = Deadline::in(rest_for(account.claim));
    }
    account.untaken = untaken;
}

void Budget::withdraw_offers(const std::function<bool(const Account&)>& from) {
    for (auto& [package, account] : accounts_) {
        if (account.untaken == 0 || !from(account)) continue;
        account.lent -= account.jobserver->withdraw(account.untaken);
        account.untaken = 0;
    }
}

Budget::Grant Budget::grant(std::size_t package, int room) {
    Account& account = accounts_.at(package);
    const Claim& claim = account.claim;
    const int rivals = static_cast<int>(accounts_.size() + queue_.size());
    int most = claim.most;
    if (claim.more == Claim::More::fair) most = std::min(most, tokens_ / rivals);
    if ((claim.more == Claim::More::alone && rivals > 1) || claim.joins != Claim::Joins::never) most = claim.least;
    account.held = std::max(claim.least, std::min(most, room));
    account.since = ++clock_;
    if (claim.joins == Claim::Joins::never) return {package, account.held, ""};
    account.jobserver = std::make_unique<Jobserver>(join_path(folder_, "jobs-" + std::to_string(clock_)));
    return {package, account.held, account.jobserver->path()};
}

// Later claims may pass one that still waits for commands older than itself, or cores would idle for as long as those
// last. After that nothing passes it, so it cannot starve.
Budget::Restraint Budget::serve_claims(Decisions& decisions) {
    if (!waiting_.empty()) withdraw_offers([](const Account&) { return true; });
    for (auto next = waiting_.begin(); next != waiting_.end();) {
        const Account& account = accounts_.at(*next);
        const Claim& claim = account.claim;
        const auto fits = [&](const std::function<int(const Account&)>& counted) {
            return room_for(claim, counted) >= claim.least;
        };
        if ((claim.gpus && gpus_are_taken()) ||
            !fits([&](const Account& each) { return each.since < account.since ? each.held : 0; })) {
            ++next;
        } else if (const int room = room_for(claim); room >= claim.least) {
            decisions.grants.push_back(grant(*next, room));
            next = waiting_.erase(next);
        } else {
            return {.no_starts = true, .no_loans = fits([](const Account& each) { return each.held; })};
        }
    }
    return {};
}

void Budget::start_first(Decisions& decisions) {
    const auto [key, rank] = *queue_.begin();
    const bool is_early = accounts_.size() >= static_cast<std::size_t>(tokens_);
    accounts_[key.second] = {.rank = rank, .is_early = is_early, .since = ++clock_};
    decisions.starts.push_back(key.second);
    queue_.erase(queue_.begin());
}

// The last few packages of a run would configure while the other cores idle. A parallel build can use those cores
// later, so it lets them configure first, unless it is expected to take much longer than they do.
bool Budget::should_start_early() const {
    const auto tokens = static_cast<std::size_t>(tokens_);
    if (queue_.empty() || accounts_.size() < tokens || accounts_.size() + queue_.size() >= 2 * tokens) return false;
    const auto is_awaited = [](const Rank& rank) { return rank.from_end > 0; };
    const auto can_catch_up = [&](std::size_t package) {
        const Account& account = accounts_.at(package);
        return account.claim.joins != Claim::Joins::never &&
               account.rank.from_start <= 2 * queue_.begin()->second.from_start;
    };
    return !waiting_.empty() && room_for({}) > 0 && std::ranges::all_of(waiting_, can_catch_up) &&
           std::ranges::none_of(queue_, [&](const auto& entry) { return is_awaited(entry.second); }) &&
           std::ranges::none_of(accounts_, [&](const auto& entry) { return is_awaited(entry.second.rank); });
}

void Budget::start_packages(Decisions& decisions) {
    while (!queue_.empty() && accounts_.size() < static_cast<std::size_t>(tokens_)) {
        // A build that more is waiting for than this whole chain gets the token, if it can use it.
        const auto is_urgent = [chain = queue_.begin()->second.from_start](const Account& each) {
            return each.rank.from_end > chain && !each.is_sated();
        };
        if (room_for({}) < 1) withdraw_offers([&](const Account& each) { return !is_urgent(each); });
        lend(is_urgent);
        if (room_for({}) < 1) return;
        start_first(decisions);
    }
}

void Budget::lend(const std::function<bool(const Account&)>& to) {
    while (true) {
        Account* first = nullptr;
        std::tuple<bool, double, int> first_order;
        for (auto& [package, account] : accounts_) {
            const std::tuple order(account.is_sated(), -account.rank.from_end, account.lent);
            if (!account.can_borrow() || !to(account) || (first && first_order <= order)) continue;
            if (room_for(account.claim) < 1) continue;
            first = &account;
            first_order = order;
        }
        if (!first || first->jobserver->offer(1) == 0) return;
        ++first->lent;
        ++first->untaken;
        if (first->patience.has_passed() && !first->is_sated())
            first->patience = Deadline::in(patience_with(first->claim));
    }
}

Budget::Decisions Budget::settle() {
    bool is_anyone_hungry = false;
    for (auto& [package, account] : accounts_) {
        if (account.jobserver) observe(account);
        is_anyone_hungry = is_anyone_hungry || (account.can_borrow() && account.untaken == 0 && !account.is_sated());
    }
    if (is_anyone_hungry) withdraw_offers([](const Account& each) { return each.is_sated(); });
    Decisions decisions;
    while (should_start_early()) start_first(decisions);
    const Restraint restraint = serve_claims(decisions);
    if (!restraint.no_starts) start_packages(decisions);
    if (!restraint.no_loans) lend([](const Account&) { return true; });
    return decisions;
}

std::vector<int> Budget::descriptors() const {
    std::vector<int> all;
    for (const auto& [package, account] : accounts_) {
        if (!account.jobserver) continue;
        all.push_back(account.jobserver->returns_descriptor());
        // Ninja returns a token to where it took it from.
        if (account.untaken == 0) all.push_back(account.jobserver->offers_descriptor());
    }
    return all;
}

Deadline Budget::next_look() const {
    const bool lends =
        std::ranges::any_of(accounts_, [](const auto& entry) { return entry.second.jobserver != nullptr; });
    return lends && accounts_.size() + queue_.size() > 1 ? Deadline::in(seconds_between_looks) : Deadline::never();
}

}  // namespace blocksmith::schedule
