#include "easyblocks/fields_in.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

Dict gem_source(const std::string& name, const std::string& code, const std::string& more = "") {
    return {{name + ".gemspec", "Gem::Specification.new('" + name + "', '1') do |s|\ns.summary = s.author = 'a'\n" +
                                    "s.files = Dir['lib/*']\n" + more + "\nend\n"},
            {"lib/" + name + ".rb", code},
            {"bin/answer", "#!/usr/bin/env ruby\nrequire 'base'\nputs ANSWER\n"}};
}

}  // namespace

TEST_CASE("the real gem installs from a gemspec and as an extension from a gem") {
    const Site site("pre fix");
    site.recipe("Ruby/3", "easyblock = 'Bundle'");
    site.recipe("base/1", "easyblock = 'RubyGem'\ndependencies = ['Ruby/3']\n" +
                              site.archive("base", gem_source("base", "ANSWER = 42")));
    site.archive("top", gem_source("top", "", "s.executables = ['answer']\ns.add_dependency 'base'"));
    REQUIRE(site.shell("cd packing/top && gem build top.gemspec -o ../../top-1.gem").status == 0);
    site.succeed({"install", "--robot=.", site.recipe("tools/1", R"(easyblock = 'Bundle'
dependencies = ['base/1']
exts_defaultclass = 'RubyGem'
exts_list = [{ name = 'top', version = '1', source_tmpl = '%(name)s-%(version)s.gem' }])")});
    CHECK(site.shell("module load tools; answer").output == "42\n");
    CHECK(is_directory(site.installed("tools/1/gems/top-1")));
}

TEST_CASE("Ruby's own gems go into its own directories") {
    const Value plan = plan_of(R"(name = 'Ruby'
version = '3.4.7'
exts_list = [{ name = 'ffi', version = '1', source_tmpl = 'ffi.gem' }])");
    CHECK_THAT(commands_in(plan, "configure"), has("--disable-install-doc --enable-shared"));
    CHECK_THAT(commands_in(plan, "install"), has("gem install --bindir /p/software/Ruby/3.4.7/bin --local "));
    CHECK_THAT(fields_in(plan, "run", "env") + plan["modulefile"].as_text(), !has("GEM_"));
    CHECK_THAT(commands_in(plan, "sanitycheck"), has("gem list '^ffi$' -i"));
    CHECK_THAT(fields_in(plan, "expect_directory", "any"), has("lib/ruby/3.4.0"));
    CHECK(contains(findings_in(plan_of("easyblock = 'RubyGem'\nsources = ['a.gem']")), "error missing-dependency"));
}
