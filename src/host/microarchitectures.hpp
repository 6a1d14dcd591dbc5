#pragma once

#include "host/host.hpp"
#include "system/lists.hpp"

namespace blocksmith::host {

/// What a processor says about itself.
struct CpuFacts {
    std::string arch;
    std::string vendor;  ///< as /proc/cpuinfo has it
    std::string model;
    Strings features;
    std::string part;             ///< Arm
    std::int64_t generation = 0;  ///< POWER
};

/// An entry of microarchitectures.toml, which explains the fields.
struct Microarchitecture {
    std::string name;
    std::string arch;
    std::string vendor;
    std::string model;
    Strings ancestors;  ///< nearest first
    Strings features;   ///< sorted, with those of the ancestors
    Strings parts;
    std::int64_t generation = 0;
    bool has_own_features = false;
};

class Microarchitectures {
public:
    /// The table of that folder. It is read once, since each rule about a processor consults it.
    static const Microarchitectures& of(const std::string& configs);

    const Microarchitecture* find(std::string_view name) const;
    Strings names() const;
    Strings architectures() const;
    Strings vendors() const;
    /// Our name for a vendor, given /proc/cpuinfo's or ours.
    std::string vendor_name(std::string_view text) const;
    /// Sorted, each once.
    Strings with_aliases(Strings features, const std::string& arch) const;
    /// An unknown processor gets the name of its architecture.
    Cpu identify(const CpuFacts& facts) const;

private:
    explicit Microarchitectures(const std::string& configs);

    std::vector<Microarchitecture> entries_;
    Strings often_hidden_;
    Dict vendors_;
    Dict aliases_;
};

}  // namespace blocksmith::host
