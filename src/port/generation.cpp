#include "port/generation.hpp"

#include "system/files.hpp"
#include "system/lists.hpp"
#include "system/signals.hpp"

#include <blocksmith/version.hpp>

#include <algorithm>

namespace blocksmith::port {
namespace {

/// Only as deep as the finder's layouts go: a root may be a home directory in which a named recipe lies.
void list_recipes(const std::string& directory, int depth, Strings& files) {
    Strings names;
    catch_error([&] { names = list_directory(directory); });
    for (const std::string& name : names) {
        if (recipe::is_recipe_file(name)) {
            files.push_back(join_path(directory, name));
        } else if (depth > 0 && !name.starts_with('.') && name != "__archive__") {
            list_recipes(join_path(directory, name), name.size() == 1 ? depth - 1 : 0, files);
        }
    }
}

}  // namespace

Generation::Generation(const resolve::Resolver& resolver, const ToolchainName& top)
    : resolver_(resolver), levels_(resolver.hierarchy(top)) {
    std::erase_if(levels_, [](const ToolchainName& level) { return level.is_system(); });
    Strings marks, files;
    for (const ToolchainName& level : levels_) marks.push_back(join({"", level.name, level.version}, "-"));
    for (const std::string& root : resolver.finder().roots()) list_recipes(root, 2, files);
    std::erase_if(files, [&](const std::string& file) {
        const std::string name = base_name(file);
        return std::ranges::none_of(marks, [&](const std::string& mark) { return contains(name, mark); });
    });
    // One root may lie within another.
    std::ranges::sort(files);
    files.erase(std::unique(files.begin(), files.end()), files.end());
    for (const std::string& file : files) resolver.announce({.file = file});
    for (const std::string& file : files) {
        throw_if_interrupted();
        if (const auto error = catch_error([&] { add(*resolver.kept(file, false)); }))
            unreadable_.push_back(join({file, error->message}, ": "));
    }
}

Offer& Generation::entry(const std::string& name, const Offer& offer) {
    std::vector<Offer>& known = offers_[name];
    const auto same = std::ranges::find_if(known, [&](const Offer& other) {
        return other.version == offer.version && other.versionsuffix == offer.versionsuffix &&
               other.toolchain.text() == offer.toolchain.text();
    });
    return same == known.end() ? known.emplace_back(offer) : *same;
}

void Generation::add(const resolve::Package& package) {
    const auto is_ours = [&](const ToolchainName& toolchain) { return sees(resolver_, levels_.front(), toolchain); };
    // No dependency could find a file that is misnamed, or that an earlier root hides.
    const std::string& file = package.recipe.file;
    if (!is_ours(package.toolchain) || resolver_.finder().find(package.name, base_name(package.install_subdir)) != file)
        return;
    entry(package.name, {package.version, package.versionsuffix, package.toolchain, file});
    for (const resolve::Dependencies* list : {&package.dependencies, &package.build_dependencies}) {
        for (const resolve::Dependency& used : *list) {
            if (used.external || !(used.toolchain.is_system() || is_ours(used.toolchain))) continue;
            if (used.file.empty() && !used.filtered && !resolver_.modules().exists(used.module)) continue;
            ++entry(used.name, {used.version, used.versionsuffix, used.toolchain, used.file}).uses;
        }
    }
}

std::vector<Offer> Generation::offers(const std::string& name, const std::string& versionsuffix, bool of_system) const {
    const auto known = offers_.find(name);
    std::vector<Offer> found = known == offers_.end() ? std::vector<Offer>() : known->second;
    std::erase_if(found, [&](const Offer& offer) {
        return offer.versionsuffix != versionsuffix || offer.toolchain.is_system() != of_system;
    });
    std::ranges::sort(found, [](const Offer& left, const Offer& right) {
        if (left.uses != right.uses) return left.uses > right.uses;
        const int order = compare_versions(left.version, right.version);
        return order != 0 ? order > 0 : left.toolchain.name < right.toolchain.name;
    });
    return found;
}

Strings Generation::versions_of(const std::string& name) const {
    Strings versions;
    if (const auto known = offers_.find(name); known != offers_.end()) {
        for (const Offer& offer : known->second) add_once(versions, offer.version + offer.versionsuffix);
    }
    return versions;
}

bool sees(const resolve::Resolver& resolver, const ToolchainName& toolchain, const ToolchainName& other) {
    return std::ranges::any_of(resolver.hierarchy(toolchain),
                               [&](const ToolchainName& level) { return level.text() == other.text(); });
}

}  // namespace blocksmith::port
