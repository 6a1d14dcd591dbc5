#include <blocksmith/plugin.hpp>

using namespace blocksmith;

BLOCKSMITH_PLUGIN(plugin) {
    plugin.generic_easyblock("Greeter", "A site's easyblock, which extends a shipped one")
        .extends("ConfigureMake")
        .parameter("greeting", "text", "hello", "What the program says")
        .step("build", [](Step& step) {
            step.parent({{"buildopts", "GREETING=" + shell_quote(step.text("greeting"))}});
        });
}
