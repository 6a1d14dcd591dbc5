#include "easyblocks/plan_of.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

TEST_CASE("GPGME starts no agent in a build directory that is too long for its socket") {
    const auto configure = [](const std::string& version, const std::string& options) {
        return commands_in(plan_of("name = 'gnupg-bundle'\ndefault_easyblock = 'ConfigureMake'\nversion = '" + version +
                                   "'\ncomponents = [{ name = 'gpgme', version = '2', " + options + " }]"),
                           "configure");
    };
    const std::string long_version(40, '1');
    CHECK_THAT(configure(long_version, "configopts = '--own'"), has("--disable-gpg-test") && has("--own"));
    CHECK_THAT(configure(long_version, "runtest = 'check'"), !has("--disable"));
    CHECK_THAT(configure("1", "configopts = '--own'"), !has("--disable"));
}
