#pragma once

#include <blocksmith/manifest.hpp>
#include <blocksmith/version.hpp>

#include <deque>

namespace blocksmith::plugins {

/// An easyblock as its plugin's manifest declares it.
struct Block : EasyblockDeclaration {
    VersionRange range{""};   ///< what `versions` says
    std::string plugin;       ///< the file that it came from
    bool site = false;        ///< the site's own, not shipped
    bool is_complete = true;  ///< false while it has only what its plugin's outline says
    std::size_t library = 0;  ///< which of the loaded plugins
    std::size_t index = 0;    ///< which of that plugin's easyblocks
    BLOCKSMITH_FIELDS(name, aliases, versions, extends, plugin, site, generic, summary, parameters, steps, decisions)

    /// "TensorFlow >=2.4,<2.18"
    std::string label() const;
};
using Lineage = std::vector<const Block*>;

/// EasyBuild names a class after its software, and spells out what Python does not allow in a name.
std::string easybuild_class_name(const std::string& software);

/// Every easyblock, and the rules for choosing one. It is plain data, so the main process can hold it.
class Catalog {
public:
    /// Throws an input error for a declaration that is wrong.
    void add(const std::vector<EasyblockDeclaration>& easyblocks, const std::string& plugin, bool from_site,
             std::size_t library, bool is_complete = true);
    /// Fills in what that plugin's outline has left out. Throws an input error if the two disagree.
    void complete(std::vector<EasyblockDeclaration> easyblocks, std::size_t library);
    /// From the encoded blocks.
    static Catalog from_value(const Value& blocks);
    const std::deque<Block>& blocks() const { return blocks_; }

    /// By name or alias. A site's wins over ours, then the one whose range lies inside the others'. Throws an input
    /// error if there is none, or if ranges overlap partly.
    const Block& named(const std::string& name, const std::string& version) const;
    /// The same among those that are not generic; null if none is named after the software.
    const Block* for_software(const std::string& software, const std::string& version) const;

    /// The block, then all that it extends: each once, and before whatever it extends itself.
    Lineage lineage(const Block& block, const std::string& version) const;

private:
    Lineage candidates(const std::string& name) const;
    void add_ancestors(Lineage& path, const std::string& version, Lineage& lineage) const;

    std::deque<Block> blocks_;
};

}  // namespace blocksmith::plugins
