#include "easyblocks/fields_in.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

const std::string wrapper = "easyblock = 'EB_OpenSSL_wrapper'\n";
const std::string component =
    "components = [{ name = 'OpenSSL', version = '1.1.1w', easyblock = 'EB_OpenSSL', sources = ['openssl.tar.gz'] }]\n";

/// A stand-in for a system with OpenSSL 1.1 beside an older one, as CentOS 7 has with openssl11.
struct TwoGenerations : Site {
    TwoGenerations() {
        for (const char* file : {"libssl.so.1.1", "libcrypto.so.1.1", "engines-1.1/a.so"})
            write(join_path("usr/lib64", file), "");
        write("usr/bin/openssl", "links libssl.so.10");
        write("usr/bin/openssl11", "links libssl.so.1.1");
        write("usr/include/openssl/opensslv.h", "# define OPENSSL_VERSION_TEXT \"OpenSSL 1.0.2k-fips  26 Jan 2017\"\n");
        write("usr/include/openssl11/openssl/opensslv.h",
              "# define OPENSSL_VERSION_TEXT \"OpenSSL 1.1.1k  FIPS 25 Mar 2021\"\n");
    }

    Value plan(const std::string& rest = component) const {
        return plan_of("name = 'OpenSSL'\nversion = '1.1'\nsystem_prefixes = ['" + path("usr") + "']\n" + wrapper +
                       rest);
    }
};

}  // namespace

TEST_CASE("the wrapper finds the generation that it stands for") {
    const TwoGenerations system;
    const Value plan = system.plan(component + "minimum_openssl_version = '1.1.1'");
    const Value found = decision_on(plan, "system_openssl")["value"];
    CHECK(found["version"] == "1.1.1k");
    CHECK(found["program"] == system.path("usr/bin/openssl11"));
    CHECK(found["headers"] == system.path("usr/include/openssl11/openssl"));
    CHECK(fields_in(plan, "fetch", "name").empty());
    CHECK(findings_in(plan).empty());
}

TEST_CASE("the wrapper builds its component and says why") {
    const TwoGenerations system;
    const auto why_built = [&](const std::string& rest = "") {
        const Value plan = system.plan(component + rest);
        CHECK(commands_in(plan, "configure") == "./config --prefix=/p/software/OpenSSL/1.1 threads shared");
        return decision_on(plan, "system_openssl")["why"].text_or();
    };
    CHECK_THAT(why_built("wrap_system_openssl = false"), has("wrap_system_openssl"));
    CHECK_THAT(why_built("minimum_openssl_version = '1.1.1t'"), has("it has 1.1.1k"));
    remove_tree(system.path("usr/bin/openssl11"));
    CHECK_THAT(why_built(), has("no openssl program"));
    CHECK(contains(findings_in(system.plan()), "warning openssl-from-source"));
    CHECK(contains(findings_in(system.plan("")), "error missing-parameter"));
}

TEST_CASE("the wrapper refuses a system that lacks only the headers") {
    const TwoGenerations system;
    CHECK(contains(findings_in(system.plan("minimum_openssl_version = '3.0'")), "error invalid-parameter"));
    remove_tree(system.path("usr/include/openssl11"));
    CHECK(contains(findings_in(system.plan()), "error missing-openssl-headers"));
}

TEST_CASE("a program links to the system's OpenSSL through the wrapper") {
    const Site site;
    site.succeed({"install", site.recipe("OpenSSL/3", wrapper)});
    site.write("main.c", "#include <openssl/ssl.h>\nint main(void) { return !SSL_CTX_new(TLS_method()); }\n");
    const Ran ran =
        site.shell("module load OpenSSL && gcc -H -L$EBROOTOPENSSL/lib main.c -lssl && ./a.out && ldd a.out");
    CHECK(ran.status == 0);
    CHECK_THAT(ran.errors, has(site.installed("OpenSSL/3/include/openssl/ssl.h")));
    CHECK_THAT(ran.output, has(site.installed("OpenSSL/3/lib64/libssl.so.3")));
    CHECK_THAT(read_file(site.installed("OpenSSL/3/lib/pkgconfig/libssl.pc")), has("\nVersion: 3."));
}

TEST_CASE("OpenSSL from source tests within the budget and trusts the given certificates") {
    const Site site;
    site.write("trust/certs/a.pem", "");
    site.write("trust/cert.pem", "");
    const std::string recipe = "name = 'OpenSSL'\nversion = '3.2.1'\nruntest = 'test'\nssl_certificates = '";
    const Value plan = plan_of(recipe + site.path("trust/certs/'"));
    CHECK_THAT(fields_in(plan, "symlink", "target"),
               has(site.path("trust/certs\n")) && has(site.path("trust/cert.pem\n")));
    CHECK_THAT(fields_in(plan, "expect_directory", "any"), has("lib/engines-3"));
    CHECK(first_command(plan, "test")["env"]["HARNESS_JOBS"] == "4");
    CHECK(first_command(plan, "test")["runner"] == "tap");
    const Value serial = first_command(plan_of("name = 'OpenSSL'\nversion = '1.1.1w'\nruntest = 'test'"), "test");
    CHECK(serial["runner"] == "tap");
    CHECK(serial["env"]["HARNESS_JOBS"].is_none());
    CHECK(contains(findings_in(plan_of(recipe + site.path("missing'"))), "error invalid-parameter"));
}
