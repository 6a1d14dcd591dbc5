#include "openssl.hpp"

using namespace blocksmith;

namespace {

// The state is the system's OpenSSL, or false if the component is built in its place.
void amend(Step& step) {
    step.state() = step.decide("system_openssl");
    if (!step.state().truthy()) step.parent();
}

void check(Step& step) {
    step.parent();
    const std::string minimum = step.text("minimum_openssl_version");
    if (!minimum.empty() && !starts_with(minimum, step.version())) {
        step.error("invalid-parameter", "minimum_openssl_version must be a release of OpenSSL " + step.version(),
                   "minimum_openssl_version");
    }
    if (step.state().truthy()) return;
    if (!step.raw_parameter("components").truthy()) {
        step.error("missing-parameter",
                   "the system's OpenSSL cannot be used, and there is no component to build in its place");
    } else if (step.flag("wrap_system_openssl")) {
        step.warning("openssl-from-source",
                     "the system's OpenSSL cannot be used, so OpenSSL " + step.version() +
                         " is built from source; the system's security updates will not reach it");
    }
}

// File by file: tools resolve a link to a folder, and would then put /usr/include on their paths.
void link_all(Step& step, const std::string& from, const std::string& to) {
    step.make_directory(to);
    step.run("find " + shell_quote(from + "/") + " -mindepth 1 -maxdepth 1 -exec ln -sft " + shell_quote(to) + " {} +");
}

void write_pkg_config(Step& step, const std::string& name, const std::string& description, const std::string& rest) {
    step.write(step.install_dir() + "/lib64/pkgconfig/" + name + ".pc",
               join({"prefix=" + replace_all(step.install_dir(), " ", "\\ "), "exec_prefix=${prefix}",
                     "libdir=${exec_prefix}/lib64", "includedir=${prefix}/include",
                     "enginesdir=${libdir}/" + openssl::engines_folder(openssl::generation_of(step.version())), "",
                     "Name: " + name, "Description: " + description,
                     "Version: " + step.state<openssl::SystemOpenSsl>().version, rest, ""},
                    "\n"));
}

void install(Step& step) {
    if (!step.state().truthy()) return;
    const auto system = step.state<openssl::SystemOpenSsl>();
    const std::string root = step.install_dir(), lib = root + "/lib64/";
    step.symlink(system.program, root + "/bin/openssl");
    for (const std::string& library : system.libraries) {
        const std::string name = base_name(library);
        step.symlink(library, lib + name);
        step.symlink(name, lib + name.substr(0, name.find('.')) + ".so");
    }
    link_all(step, system.engines, lib + openssl::engines_folder(openssl::generation_of(step.version())));
    link_all(step, system.headers, root + "/include/openssl");
    write_pkg_config(step, "libcrypto", "OpenSSL's cryptography",
                     "Libs: -L${libdir} -lcrypto\nLibs.private: -ldl -pthread\nCflags: -I${includedir}");
    write_pkg_config(step, "libssl", "OpenSSL's TLS",
                     "Requires.private: libcrypto\nLibs: -L${libdir} -lssl\nCflags: -I${includedir}");
    write_pkg_config(step, "openssl", "OpenSSL's TLS and cryptography", "Requires: libssl libcrypto");
}

void sanity_check(Step& step) {
    const std::string generation = openssl::generation_of(step.version());
    for (const char* file : {"bin/openssl", "lib/libssl.so", "lib/libcrypto.so"}) step.expect_file({file});
    for (const char* folder : {"include/openssl", "lib/pkgconfig"}) step.expect_directory({folder});
    step.expect_directory({"lib/" + openssl::engines_folder(generation)});
    step.run("openssl version | grep -F " + shell_quote("OpenSSL " + generation + "."));
}

// Shows, with no network, that the system's certificate authorities are trusted.
void probe_certificates(Step& step) {
    const char* lenient = openssl::generation_of(step.version()) == "1.0" ? "" : "-no_check_time";
    step.probe("trusts the system's certificates",
               join_words({"for file in /etc/ssl/certs/ca-certificates.crt /etc/pki/tls/certs/ca-bundle.crt "
                           "/etc/ssl/ca-bundle.pem; do [ ! -s $file ] || exec openssl verify",
                           lenient, "$file; done; echo 'the system has no certificates'; exit 77"}));
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.easyblock("OpenSSL_wrapper", "Links to the system's OpenSSL, or else builds the recipe's component")
        .alias("EB_OpenSSL_wrapper")
        .extends("Bundle")
        .parameter("wrap_system_openssl", "bool", true, "Use the system's OpenSSL if it fits")
        .parameter("minimum_openssl_version", "text", {}, "The oldest release of the system's that fits")
        .parameter("system_prefixes", "texts", Strings{"/usr", "/usr/local"}, "Where the system's OpenSSL may be")
        .decision("system_openssl", openssl::find_in_system)
        .step("amend", amend)
        .step("check", check)
        .step("install", install)
        .step("sanitycheck", sanity_check)
        .step("probes", probe_certificates);
}
