#pragma once

#include <blocksmith/plugin.hpp>

namespace blocksmith::rust {

struct Crate {
    std::string name;
    std::string version;
    std::string repository;  ///< empty for one from crates.io
    std::string revision;

    bool is_git() const { return !repository.empty(); }
    /// In the source path.
    std::string file_name() const;
    /// As an item of `sources`.
    Value source() const;
};

/// Those of the parameter `crates`. Reports an item that is none, and leaves it out.
std::vector<Crate> crates_of(Context& context);

/// In `extract`, with the actions of the parent: unpacks the crates where Cargo is told to look for them.
void vendor_crates(Step& step);
/// Once the sources are patched: leads Cargo from each git dependency to its unpacked repository.
void redirect_git_crates(Step& step);

std::string cargo_home(Context& context);
/// Where the repository of a git crate is unpacked.
std::string checkout_of(Context& context, const Crate& crate);
/// Without a last slash and ".git".
std::string plain_url(std::string repository);
/// As a string of TOML.
std::string toml_quote(std::string_view text);

}  // namespace blocksmith::rust
