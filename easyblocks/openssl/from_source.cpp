#include "openssl.hpp"

using namespace blocksmith;

namespace {

Decision certificates(Context& context) {
    if (std::string given = context.text("ssl_certificates"); !given.empty()) {
        while (given.size() > 1 && given.back() == '/') given.pop_back();
        return {given, "ssl_certificates names it"};
    }
    // Red Hat's first: there /etc/ssl/certs leads to the same place, but cert.pem is not always beside it.
    for (const char* folder : {"/etc/pki/tls/certs", "/usr/lib/ssl/certs", "/etc/ssl/certs"}) {
        if (context.is_directory(folder).value) return {folder, "the system keeps its certificates up to date there"};
    }
    return {"", "the system has none"};
}

void check(Step& step) {
    step.parent();
    const std::string folder = step.decide("certificates").as_text();
    if (folder.empty()) {
        step.warning("no-certificates", "the system has no certificates, so this OpenSSL will trust no server");
    } else if (!starts_with(folder, "/") || !step.is_directory(folder).value_or(true)) {
        step.error("invalid-parameter",
                   "ssl_certificates must be the whole path of a directory, and " + folder + " is not",
                   "ssl_certificates");
    }
}

Decision test_runner(Context& context) {
    if (context.argument() != "make test" || version_in(context.version(), "<1.1")) return context.inherited();
    return {"tap", "OpenSSL's tests run under Perl's harness"};
}

void test(Step& step) {
    step.parent();
    if (version_in(step.version(), "<3")) return;  // its harness runs one test at a time
    for (Action& action : step.actions()) {
        if (action.is(ActionKind::test))
            action.env("HARNESS_JOBS", std::to_string(step.parallel())).jobs(step.parallel());
    }
}

void install(Step& step) {
    step.parent();
    const std::string folder = step.decide("certificates").as_text(), own = step.install_dir() + "/ssl";
    if (folder.empty()) return;
    step.remove(own + "/certs");
    step.symlink(folder, own + "/certs");
    const std::string bundle = join_path(parent_path(folder), "cert.pem");
    if (step.is_file(bundle).value) step.symlink(bundle, own + "/cert.pem");
}

void sanity_check(Step& step) {
    for (const char* file : {"bin/openssl", "lib/libcrypto.a", "lib/libcrypto.so", "lib/libssl.a", "lib/libssl.so"})
        step.expect_file({file});
    for (const char* folder : {"include", "ssl"}) step.expect_directory({folder});
    step.expect_directory({"lib/" + openssl::engines_folder(openssl::generation_of(step.version()))});
    if (step.decide("certificates").truthy()) step.expect_directory({"ssl/certs"});
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.easyblock("OpenSSL", "OpenSSL from source, trusting the system's certificates")
        .extends("ConfigureMake")
        .parameter("ssl_certificates", "text", {}, "The directory of trusted certificates; by default the system's")
        .shell_parameter("configure_cmd", "text", "./config", "The program that configures")
        .decision("certificates", certificates)
        .decision("test_runner", test_runner)
        .step("check", check)
        .step("configure",
              [](Step& step) {
                  step.parent({{"configopts", join_words({"threads shared", step.text("configopts")})}});
              })
        .step("test", test)
        .step("install", install)
        .step("sanitycheck", sanity_check);
}
