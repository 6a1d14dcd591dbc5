#pragma once

#include "recipe/children.hpp"
#include "resolve/filter.hpp"
#include "rules/rules.hpp"

#include <map>
#include <mutex>

namespace blocksmith::rules {

/// What is the same for every recipe. What is costly is asked for once, and only if a condition gets that far.
/// Threads may share it.
class SiteFacts {
public:
    explicit SiteFacts(Context context)
        : context_(std::move(context)), filter_(context_.settings[setting::filter_deps]) {}

    const Context& context() const { return context_; }
    const resolve::Filter& filter() const { return filter_; }
    /// With the keys host, cpu and gpu, in the words of conditions.
    const Value& hardware() const;
    Strings easyblocks(const std::string& easyblock, const std::string& software, const std::string& version) const;

private:
    Context context_;
    resolve::Filter filter_;
    mutable std::mutex mutex_;
    mutable Value hardware_;
    mutable std::map<Strings, Strings> easyblocks_;
};

struct WrittenDependency {
    std::string name, version;
    bool build_only = false, external = false;
};
/// Of every list and round.
std::vector<WrittenDependency> written_dependencies(const Dict& parameters);

/// An item of `exts_list`, or of a bundle's `components`.
struct Part {
    const Value* item = nullptr;  ///< null for the package itself
    bool is_extension = false;

    /// As conditions and effects call it.
    const char* kind() const { return is_extension ? "extension" : "component"; }
    const char* list() const { return is_extension ? "exts_list" : "components"; }
};

/// What one rule sees of one recipe, with templates expanded.
class Facts {
public:
    Facts(const SiteFacts& site, const Dict& parameters, const resolve::Dependencies& components)
        : site_(site), parameters_(parameters), components_(components) {}

    /// Turns to a part, or back to the package. With `in_place_of_package`, its name, version, easyblock and
    /// parameters stand for the package's.
    void choose(Part part, bool in_place_of_package) {
        part_ = part;
        in_place_of_package_ = part.item && in_place_of_package;
    }

    /// The value of a condition's key; `detail` names the parameter, variable or setting.
    Value get(const std::string& key, const std::string& detail = {}) const;
    /// The easyblock that the recipe names, or none.
    Value written_easyblock() const;
    std::string expanded(const Value& text) const;
    /// What the chosen part is built from.
    Dict part_parameters() const;

private:
    const recipe::Templates& templates() const;
    Value parameter(const std::string& name) const;
    List dependencies() const;
    Strings easyblocks() const;

    const SiteFacts& site_;
    const Dict& parameters_;
    const resolve::Dependencies& components_;
    Part part_;
    bool in_place_of_package_ = false;
    mutable std::optional<recipe::Templates> templates_;
};

}  // namespace blocksmith::rules
