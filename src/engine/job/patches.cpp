#include "engine/job/patches.hpp"

#include "recipe/core.hpp"
#include "system/lists.hpp"

namespace blocksmith::engine {

std::vector<recipe::Patch> all_patches(const Dict& parameters) {
    // Without the checksums, which are paired by expanded names.
    std::vector<recipe::Patch> patches =
        recipe::patches_of({{"patches", recipe::core::patches(parameters)},
                            {"postinstallpatches", recipe::core::postinstallpatches(parameters)}});
    for (const auto list : {recipe::core::exts_list, recipe::core::components}) {
        if (!list(parameters).is_list()) continue;
        for (const Value& child : list(parameters).items()) {
            if (child.is_dict()) append(patches, all_patches(child.as_dict()));
        }
    }
    return patches;
}

}  // namespace blocksmith::engine
