#include "support/site.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

// BLOCKSMITH_UPDATE_GOLDEN=1 writes the pages again.
TEST_CASE("the reference in docs is golden: what the program's tables give") {
    const Site site;
    const std::string folder = source_path("docs/reference");
    if (current_environment().contains("BLOCKSMITH_UPDATE_GOLDEN")) site.succeed({"generate", "reference", folder});
    site.succeed({"generate", "reference", "new"});
    const Ran difference = site.shell("diff -ru " + shell_quote(folder) + " new");
    INFO("'build/bin/blocksmith generate reference docs/reference' writes it again\n" << difference.all());
    CHECK(difference.status == 0);
}

TEST_CASE("what is generated depends on no site, user or machine") {
    Site site;
    site.write("home/.config/blocksmith/config.toml", "include-easyblocks = 'missing'\nprefix = '/elsewhere'");
    site.environment["EASYBUILD_NO_SUCH_OPTION"] = "1";
    const Dict folders{{"man", "man/man1"}, {"completion", "."}, {"schemas", "blocksmith/schemas"}};
    for (const auto& [kind, folder] : folders) {
        const Value made = site.succeed({"generate", kind, "share/" + folder.as_text(), "--json"}).json();
        REQUIRE(made["files"].truthy());
        for (const std::string& file : made["files"].texts()) {
            INFO(file);
            const std::string text = read_file(file);
            CHECK((text == read_file(build_path(file.substr(file.rfind("share/"))))));
            CHECK_FALSE(contains(text, parent_path(build_path("bin"))));
        }
    }
}

TEST_CASE("man shows every command and setting, and groff has no warning") {
    const Site site;
    const Ran ran = site.shell("LC_ALL=C.UTF-8 MANWIDTH=80 MANPATH=" + shell_quote(build_path("share/man")) +
                               " man --warnings=w -P cat blocksmith");
    CHECK(ran.status == 0);
    CHECK(ran.errors.empty());
    const std::string page = join(split_words(ran.output), " ");
    CHECK_THAT(page, has("blocksmith search '^TensorFlow-2.*2023a'") && has("(default: ~/.local/easybuild)") &&
                         has("jobs wait [SUBMISSION] Wait for") && !has("worker"));
    const Value config = site.succeed({"config", "--json"}).json();
    for (const Value& setting : config["settings"].items())
        CHECK(contains(page, " --" + setting["name"].as_text() + " "));
}
