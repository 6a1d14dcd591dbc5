#include "schedule/installing/budget.hpp"

#include "support/testing.hpp"

#include <poll.h>
#include <unistd.h>

using namespace blocksmith;
using engine::Claim;
using schedule::Budget;

namespace {

/// A budget whose decisions read as text: "start 1, 0 gets 4".
struct Ledger {
    explicit Ledger(int tokens, std::size_t running = 0, std::int64_t memory_mib = 0)
        : budget(tokens, memory_mib, folder.path()) {
        for (std::size_t package = 0; package < running; ++package) budget.queue(package, {1, 0});
        REQUIRE(budget.settle().starts.size() == running);
    }

    std::string settle() {
        const Budget::Decisions decisions = budget.settle();
        Strings said;
        for (const Budget::Grant& grant : decisions.grants) {
            said.push_back(std::to_string(grant.package) + " gets " + std::to_string(grant.tokens));
            if (!grant.jobserver.empty()) clients.insert_or_assign(grant.package, JobserverAccess(grant.jobserver));
        }
        for (const std::size_t package : decisions.starts) said.push_back("start " + std::to_string(package));
        return join(said, ", ");
    }

    std::string claim(std::size_t package, const Claim& claim) {
        budget.claim(package, claim);
        return settle();
    }

    std::string finish(std::size_t package) {
        budget.finish(package);
        return settle();
    }

    /// As make does, when it has enough to do.
    int take_all(std::size_t package) {
        pollfd offers{clients.at(package).descriptors().front(), POLLIN, 0};
        int count = 0;
        for (char token = 0; poll(&offers, 1, 0) == 1 && read(offers.fd, &token, 1) == 1;) ++count;
        return count;
    }

    std::string give_back(std::size_t package, std::size_t count) {
        write_all(clients.at(package).descriptors().back(), std::string(count, '+'), "the jobserver");
        return settle();
    }

    TemporaryDirectory folder;
    Budget budget;
    std::map<std::size_t, JobserverAccess> clients;
};

Claim fixed(int jobs) {
    return {.least = jobs, .most = jobs};
}

Claim joining(int most) {
    return {.most = most, .joins = Claim::Joins::waiting};
}

}  // namespace

TEST_CASE("the longest chain starts first and no more start than there are tokens") {
    Ledger ledger(2);
    for (const auto& [package, seconds] : {std::pair{0, 5.0}, {1, 50.0}, {2, 5.0}, {3, 20.0}})
        ledger.budget.queue(package, {seconds, 0});
    CHECK(ledger.settle() == "start 1, start 3");
    CHECK(ledger.finish(3) == "start 0");
}

TEST_CASE("the last packages configure before a parallel build that can catch up") {
    Ledger ledger(2, 2);
    ledger.budget.queue(2, {1, 0});
    CHECK(ledger.claim(0, fixed(1)) == "0 gets 1");
    CHECK(ledger.claim(1, joining(2)) == "start 2");
    CHECK(ledger.claim(2, fixed(1)) == "2 gets 1");
    ledger.budget.release(2);
    CHECK(ledger.claim(2, joining(2)) == "1 gets 1");
    CHECK(ledger.budget.in_use() == 2);
    CHECK(ledger.finish(0) == "2 gets 1");
}

TEST_CASE("no package starts early if others wait for the build or it is long or the end is far") {
    using Ranks = std::vector<Budget::Rank>;
    for (const Ranks& ranks : {Ranks{{2, 1}, {2, 0}, {2, 0}}, Ranks{{9, 0}, {9, 0}, {1, 0}}, Ranks(4, {1, 0})}) {
        Ledger ledger(2);
        for (std::size_t package = 0; package < ranks.size(); ++package) ledger.budget.queue(package, ranks[package]);
        CHECK(ledger.settle() == "start 0, start 1");
        CHECK(ledger.claim(1, joining(2)) == "1 gets 1");
    }
}

TEST_CASE("two that each want everything take turns") {
    Ledger ledger(4, 2);
    CHECK(ledger.claim(0, fixed(4)).empty());
    CHECK(ledger.budget.awaited_by(0) == "4 cores");
    CHECK(ledger.claim(1, fixed(64)) == "0 gets 4");
    CHECK(ledger.finish(0) == "1 gets 4");
}

TEST_CASE("a large claim is passed only while older commands keep it waiting") {
    Ledger ledger(4, 3);
    CHECK(ledger.claim(0, fixed(4)).empty());
    CHECK(ledger.claim(1, fixed(1)) == "1 gets 1");
    CHECK(ledger.finish(2).empty());
    ledger.budget.queue(3, {100, 0});
    CHECK(ledger.settle().empty());
    ledger.budget.release(1);
    CHECK(ledger.claim(1, fixed(1)) == "0 gets 4");
}

TEST_CASE("a jobserver lends what is free up to the claim's most") {
    Ledger ledger(8, 2);
    ledger.claim(0, joining(3));
    CHECK(ledger.take_all(0) == 2);
    ledger.claim(1, joining(8));
    CHECK(ledger.take_all(1) == 4);
    // It never says what it had.
    ledger.finish(0);
    CHECK(ledger.take_all(1) == 3);
    ledger.give_back(1, 50);
    CHECK(ledger.take_all(1) == 7);
}

TEST_CASE("returned tokens go to a waiting claim and not back to a busy make") {
    Ledger ledger(4, 2);
    ledger.claim(0, joining(4));
    CHECK(ledger.take_all(0) == 2);
    CHECK(ledger.claim(1, fixed(3)).empty());
    CHECK(ledger.give_back(0, 1).empty());
    CHECK(ledger.take_all(0) == 0);
    CHECK(ledger.give_back(0, 1) == "1 gets 3");
}

TEST_CASE("tokens that one make leaves lying go to another") {
    Ledger ledger(6, 2);
    ledger.claim(0, joining(6));
    ledger.claim(1, joining(6));
    int taken = 0;
    for (const Deadline end = Deadline::in(120); taken < 4 && !end.has_passed(); taken += ledger.take_all(1)) {
        poll(nullptr, 0, ledger.budget.next_look().milliseconds());
        ledger.settle();
    }
    CHECK(taken == 4);
}

TEST_CASE("a build that much waits for gets tokens before a small package starts") {
    Ledger ledger(3);
    ledger.budget.queue(0, {1000, 900});
    ledger.settle();
    ledger.claim(0, joining(3));
    CHECK(ledger.take_all(0) == 2);
    ledger.budget.queue(1, {10, 0});
    CHECK(ledger.give_back(0, 1).empty());
    CHECK(ledger.take_all(0) == 1);
    ledger.budget.queue(2, {2000, 0});
    CHECK(ledger.give_back(0, 1) == "start 2");
}

TEST_CASE("memory is one budget for all packages") {
    Ledger ledger(8, 3, 10'000);
    ledger.claim(0, {.most = 8, .joins = Claim::Joins::waiting, .memory_per_job_mib = 3000});
    CHECK(ledger.take_all(0) == 2);
    CHECK(ledger.claim(1, {.memory_per_job_mib = 4000}).empty());
    CHECK(ledger.budget.awaited_by(1) == "4000 MiB of memory");
    CHECK(ledger.give_back(0, 1) == "1 gets 1");
    CHECK(ledger.claim(2, {.memory_per_job_mib = 99'000}).empty());
    ledger.finish(0);
    CHECK(ledger.finish(1) == "2 gets 1");
}

TEST_CASE("one suite at a time has the GPUs and the others go on") {
    Ledger ledger(4, 3);
    CHECK(ledger.claim(0, {.gpus = true}) == "0 gets 1");
    CHECK(ledger.claim(1, {.gpus = true}).empty());
    CHECK(ledger.budget.awaited_by(1) == "the GPUs");
    CHECK(ledger.claim(2, fixed(2)) == "2 gets 2");
    ledger.budget.release(0);
    CHECK(ledger.settle() == "1 gets 1");
}

TEST_CASE("tokens for threads are given only where they keep nobody waiting") {
    Ledger ledger(8, 2);
    CHECK(ledger.claim(0, {.most = 8, .more = Claim::More::alone}) == "0 gets 1");
    CHECK(ledger.claim(1, {.most = 8, .more = Claim::More::fair}) == "1 gets 4");
    ledger.finish(1);
    ledger.budget.release(0);
    CHECK(ledger.claim(0, {.most = 8, .more = Claim::More::alone}) == "0 gets 8");
}
