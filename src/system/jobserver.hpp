#pragma once

#include "system/files.hpp"

namespace blocksmith {

/// The lending end of a GNU make jobserver for one command. Its clients take tokens from a FIFO. Those that use
/// descriptors return them through a second one, so that the lender decides who gets a returned token.
class Jobserver {
public:
    /// Creates the FIFOs. `path` must hold no white space, which MAKEFLAGS cannot carry.
    explicit Jobserver(std::string path);
    Jobserver(const Jobserver&) = delete;
    Jobserver& operator=(const Jobserver&) = delete;
    ~Jobserver();

    const std::string& path() const { return path_; }
    /// Returns how many the FIFO took.
    int offer(int count);
    /// How many tokens lie in the FIFO.
    int untaken() const;
    /// Takes up to `most` of those away, and returns how many.
    int withdraw(int most);
    /// How many have come back since the last call.
    int collect();

    // For poll().
    int offers_descriptor() const { return offers_.get(); }
    int returns_descriptor() const { return returns_.get(); }

private:
    std::string path_;
    Descriptor offers_;
    Descriptor returns_;
};

/// What a command needs to join the Jobserver at `path`.
class JobserverAccess {
public:
    explicit JobserverAccess(std::string path);

    /// For Command::descriptors.
    std::vector<int> descriptors() const { return {offers_.get(), returns_.get()}; }
    /// The value of MAKEFLAGS.
    std::string makeflags() const;

private:
    std::string path_;
    Descriptor offers_;
    Descriptor returns_;
};

}  // namespace blocksmith
