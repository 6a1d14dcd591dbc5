#include "recipe/canonical.hpp"

#include "recipe/python/machine.hpp"

#include <blocksmith/text.hpp>

namespace blocksmith::recipe {
namespace {

struct Resolver {
    const Document& document;
    std::string_view arch;

    Node* choose(Node& choices) const {
        if (!choices.is_table()) {
            throw Error::input("'by_arch' must be a table from architectures to values", document.position_of(choices));
        }
        for (Node& choice : choices.children) {
            if (machine_name(choice.key) == arch) return &choice;
        }
        return find_entry(choices, "*");
    }

    /// False if the node is `optional` and has no value for this architecture.
    bool resolve(Node& node, bool optional) const {
        while (find_sole_entry(node, "by_arch")) {
            Node* choice = choose(node.children[0]);
            if (!choice && optional) return false;
            if (!choice) {
                const std::string names = join(to_value(node.children[0]).as_dict().keys(), ", ");
                throw Error::input("there is no value for " + std::string(arch) + " here, only for: " + names,
                                   document.position_of(node));
            }
            replace_content(node, std::move(*choice));
        }
        if (const Node* none = find_sole_entry(node, "none"); none && none->scalar == Value(true)) {
            node = node_like(node, Value());
        }
        resolve_children(node, optional || node.key == "sanity_check_paths" || node.key == "local_variables");
        return true;
    }

    void resolve_children(Node& node, bool optional) const {
        for (auto child = node.children.begin(); child != node.children.end();) {
            child = child->children.empty() || resolve(*child, optional) ? child + 1 : node.children.erase(child);
        }
    }
};

}  // namespace

void resolve_choices(Document& document, std::string_view arch) {
    Resolver{document, machine_name(arch)}.resolve_children(document.root, false);
}

}  // namespace blocksmith::recipe
