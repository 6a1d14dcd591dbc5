#pragma once

#include "engine/steps/unit.hpp"

namespace blocksmith::engine {

/// The test policy of one package: which tests are excluded where, which are known to fail, and how many others may.
class Testing {
public:
    explicit Testing(Session& session) : session_(session) {}

    /// Takes in what the unit's parameters and rules exclude.
    void add_unit(Unit& unit);
    /// Completes a suite with its exclusions, known failures, limits and GPU. Sets `not_run` if it cannot run.
    void prepare(Unit& unit, action::Test& test);
    void add_results(const Unit& unit, const suites::Results& results);
    /// What can be said only after the last suite: exclusions and known failures that are stale or could not be
    /// applied.
    void finish();

    /// The recipe's come first.
    suites::Exclusions excluded() const;

private:
    struct Entry {
        suites::Exclusion exclusion;
        const Unit* scope = nullptr;  ///< null: every unit
        bool was_applied = false;
        std::optional<std::string> plain_suite;  ///< one that it would have applied to, had that named its tests
    };

    void exclude(Unit& unit, const suites::Exclusion& exclusion, const Unit* scope);
    void assign_gpu(Unit& unit, action::Test& test);
    void allow_failures(Unit& unit, action::Test& test);
    void limit_time(Unit& unit, action::Test& test);
    void review_known_failures();

    Session& session_;
    std::vector<Entry> entries_, known_failures_;
    std::map<const Unit*, std::size_t> failures_;
    bool has_gpu_suite_ = false;
    bool has_suite_ = false;
};

}  // namespace blocksmith::engine
