#include "document/text_file.hpp"
#include "fuzz/targets.hpp"
#include "recipe/children.hpp"
#include "recipe/convert.hpp"
#include "recipe/dependencies.hpp"
#include "recipe/sources.hpp"

namespace blocksmith::fuzz {
namespace {

using namespace recipe;

/// The views trust the reader's checks, so none of them may meet a value of another kind.
void use_views(const Dict& parameters, const Templates& templates) {
    toolchain_of(parameters);
    dependencies_of(parameters);
    build_dependencies_of(parameters);
    const Value expanded = expand(parameters, templates);
    sources_of(expanded.as_dict());
    patches_of(expanded.as_dict());
}

void read_and_use(const std::string& text) {
    const Dict parameters = parse_recipe(text, "a.eb").parameters;
    convert_easyconfig(text, "a.eb");
    const Templates templates = templates_of(parameters, {});
    use_views(parameters, templates);
    for (const Child& extension : extensions_of(parameters, templates)) {
        const Dict own = extension_parameters(parameters, templates, extension);
        use_views(own, child_templates(templates, own));
    }
    for (const Child& component : components_of(parameters, templates)) {
        const Dict own = component_parameters(parameters, component);
        use_views(own, child_templates(templates, own));
    }
}

}  // namespace

// An error in another file is one in the TOML that we wrote.
bool easyconfig(const std::string& input) {
    return accepts([&] { read_and_use(decode_text(input, "a.eb")); }, "a.eb");
}

}  // namespace blocksmith::fuzz
