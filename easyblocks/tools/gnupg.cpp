#include <blocksmith/plugin.hpp>

using namespace blocksmith;

namespace {

struct AddedComponent {
    Value parameters;
    BLOCKSMITH_FIELDS(parameters)
};

struct GpgmeOptions {
    std::string configopts;
    Value runtest;
    BLOCKSMITH_FIELDS(configopts, runtest)
};

// For its tests, GPGME's `make` starts agents whose sockets lie in the build directory, and a socket's path holds only
// 107 characters.
void amend(Step& step) {
    step.parent();
    if (step.build_dir().size() <= 60) return;
    const auto defaults = decode_if_table<GpgmeOptions>(step.raw_parameter("default_component_specs"));
    for (Action& component : step.actions()) {
        if (!component.is(ActionKind::add_component) || component.name() != "gpgme") continue;
        Value parameters = decode<AddedComponent>(component.fields()).parameters;
        const auto own = decode_if_table<GpgmeOptions>(parameters);
        if (own.runtest.truthy() || defaults.runtest.truthy()) continue;
        const std::string options = "--disable-gpgconf-test --disable-gpg-test --disable-gpgsm-test --disable-g13-test";
        step.record("gpgme's configopts", {options, "the build directory is too long for the sockets of its tests"});
        std::string given = own.configopts.empty() ? defaults.configopts : own.configopts;
        if (given.empty()) given = step.raw_parameter("configopts").text_or();
        parameters.set("configopts", join_words({options, given}));
        component.parameters(parameters.entries());
    }
}

void check(Step& step) {
    step.parent();
    if (!step.flag("unix_socket_compliant_buildpath")) return;
    step.note("ignored-parameter", "the build stays where it is, and opens no socket there unless gpgme has runtest",
              "unix_socket_compliant_buildpath");
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.easyblock("gnupg-bundle", "GnuPG, its libraries and GPGME, in a build directory of any length")
        .extends("Bundle")
        .parameter("unix_socket_compliant_buildpath", "text", {}, "No effect; give --buildpath for gpgme's tests")
        .step("amend", amend)
        .step("check", check);
}
