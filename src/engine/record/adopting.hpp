#pragma once

#include "resolve/package.hpp"
#include "store/additions.hpp"
#include "store/adoption.hpp"
#include "system/secrets.hpp"

namespace blocksmith::engine {

/// The record of an install that EasyBuild built, before it is written. It starts from the names of the install's
/// directory, and each take_...() adds what is known beyond that.
class RecordDraft {
public:
    RecordDraft(store::Place place, const std::string& module);

    void take_recipe_file(const std::string& file, const std::string& text);
    /// What it holds, needs and checks, from the recipe as EasyBuild built it.
    void take_build(const resolve::Package& built);
    /// What `plan` compares later recipes with: that file, as the site's rules and parse_hook leave it today.
    void take_inputs(const resolve::Package& planned);

    /// Reads all the install's files. Returns the record as written. The caller holds the place's lock.
    store::Record write(const store::Additions& additions, const Redactor& redactor) const;

    const store::Place& place() const { return place_; }

    store::Record record;
    store::Record::Adoption adoption;

private:
    void take_patches(const resolve::Package& built);
    void take_checks(const resolve::Package& built);

    store::Place place_;
    store::SanityCheck check_;
    std::string recipe_text_;
};

}  // namespace blocksmith::engine
