#pragma once

#include "support/site.hpp"

namespace blocksmith::testing {

/// Each command notes its name in the file `ran`, and fails while there is a file `fail-NAME`.
class MarkedSite : public Site {
public:
    MarkedSite() { write("mark", "#!/bin/sh\necho $1 >> " + path("ran") + "\n! [ -e " + path("fail-") + "$1 ]\n"); }

    std::string mark(const std::string& name) const { return path("mark") + " " + name; }
    void fail(const std::string& name) const { write("fail-" + name, ""); }
    void mend(const std::string& name) const { remove_tree(path("fail-" + name)); }

    /// What ran since the last call.
    std::string ran() const {
        const std::string text = try_read_file(path("ran")).value_or("");
        remove_tree(path("ran"));
        return join(split_words(text), " ");
    }

    /// Installs bin/NAME. Its marks are STEP-NAME; make's variable V is added to each.
    std::string sources(const std::string& name) const {
        return archive(
            name + "-1.0",
            {{"configure", "#!/bin/sh\necho prefix=${1#--prefix=} > config.mk\n" + mark("configure-" + name)},
             {"data", "one\n"},
             {"Makefile", "include config.mk\nall:\n\t" + mark("build-" + name + "$V") + "\ncheck:\n\t" +
                              mark("test-" + name) + "\ninstall:\n\tmkdir -p $(prefix)/bin\n\tcp data " +
                              "$(prefix)/bin/" + name + "$V\n\t" + mark("install-" + name + "$V") + "\n"}});
    }

    std::string app(const std::string& more = "", const std::string& expected = "app") {
        if (app_sources_.empty()) app_sources_ = sources("app");
        return recipe("app/1.0", "easyblock = 'ConfigureMake'\nruntest = 'check'\n" + app_sources_ +
                                     "sanity_check_paths = { files = ['bin/" + expected + "'], dirs = [] }\n" + more);
    }

    /// Of ConfigureMake extensions; `options` are by name.
    std::string with_extensions(const Strings& names, const Dict& options = {}) {
        std::string list =
            "exts_defaultclass = 'ConfigureMake'\nexts_filter = ['test -e %(installdir)s/bin/%(ext_name)s', "
            "'']\nexts_list = [\n";
        for (const std::string& name : names) {
            if (!is_file(path(name + "-1.0.tar.gz"))) sources(name);
            list += "{ name = '" + name + "', version = '1.0'" + options[name].text_or() + " },\n";
        }
        return app(list + "]\n");
    }

    Ran fails(const Strings& arguments) const {
        Ran result = blocksmith(arguments);
        INFO(result.all());
        REQUIRE(result.status == 1);
        return result;
    }

    Value record() const { return parse_json(read_file(installed("app/1.0/.blocksmith/record.json"))); }

private:
    std::string app_sources_;
};

inline constexpr const char* whole = "configure-app build-app test-app install-app";

}  // namespace blocksmith::testing
