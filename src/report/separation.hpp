#pragma once

#include "host/host.hpp"

#include <map>

namespace blocksmith::report {

/// What the hosts on which something fails have, and those on which it passes lack.
struct Separation {
    std::string label;     ///< "AMD only"; empty if the data cannot tell
    std::string evidence;  ///< "fails on 2 of 2 AMD, passes on 3 of 3 Intel", or why it cannot tell
    Strings alternatives;  ///< what fits the data just as well: "zen2", "no GPU"
    /// For a rule's `when`: they hold on every failing host and on no passing one. Nothing if none can.
    std::optional<Strings> conditions;
};

/// Knows the hardware of some hosts, and takes indexes into them.
class Separator {
public:
    using Hosts = std::vector<std::size_t>;

    explicit Separator(const std::vector<const host::Host*>& hosts);
    /// `suspects_gpu` settles ties between a processor and a GPU.
    Separation separate(const Hosts& failing, const Hosts& passing, bool suspects_gpu) const;

private:
    /// One value of one dimension, such as the vendor AMD.
    struct Trait {
        std::size_t dimension;
        std::string label;
        std::string key;    ///< in a rule
        std::string value;  ///< as TOML
    };
    using Traits = std::vector<std::size_t>;

    void add(std::size_t host, const Trait& trait);
    void add_hardware(std::size_t index, const host::Host& host);
    bool has(std::size_t host, std::size_t trait) const;
    bool may_have(std::size_t host, std::size_t trait) const;
    Traits shared_by(const Hosts& hosts) const;
    Strings narrowed(const Traits& chosen, const Traits& shared) const;
    std::string passes_by(std::size_t dimension, const Hosts& passing) const;

    std::optional<Separation> by_one_trait(const Traits& shared, const Hosts& failing, const Hosts& passing) const;
    std::optional<Separation> by_gpu_memory(const Hosts& failing, const Hosts& passing) const;
    std::optional<Separation> by_two_traits(const Traits& shared, const Hosts& failing, const Hosts& passing) const;
    std::optional<Separation> by_several_values(const Hosts& failing, const Hosts& passing) const;

    std::vector<Trait> traits_;
    std::map<std::string, std::size_t> numbers_;  ///< of the traits, by their conditions
    std::vector<std::vector<Traits>> of_host_;    ///< by host, then dimension; none if it is not known
    std::vector<std::int64_t> least_gpu_memory_;  ///< by host; 0 without a GPU, -1 if it is not known
};

/// "AMD" for "amd".
std::string vendor_name(const std::string& vendor);
/// "K80" for "Tesla K80".
std::string short_name(const host::Gpu& gpu);

}  // namespace blocksmith::report
