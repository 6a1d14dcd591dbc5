#pragma once

#include "support/site.hpp"

#include <algorithm>

namespace blocksmith::testing {

/// A site whose builds can use two commands:
///   job NAME [COMMAND...]    counts as a running job of NAME while the command, or a short sleep, runs
///   meet NAME COUNT          returns once so many have called it, and fails if they never do
class StackSite : public Site {
public:
    StackSite() {
        const std::string log = path("jobs");
        write("bin/job", "#!/bin/bash\nname=$1; shift\necho \"+$name\" >> " + log +
                             "\nif (($#)); then \"$@\"; else sleep 0.05; fi\nstatus=$?\nprintf %s\\\\n \"-$name\" >> " +
                             log + "\nexit $status\n");
        write("bin/meet", "#!/bin/bash\nfile=" + path("met-") +
                              "$1\necho >> $file\nuntil (($(wc -l < $file) >= $2)); do\n"
                              "    ((SECONDS < 200)) || exit 1\n    sleep 0.05\ndone\n");
        environment["PATH"].insert(0, path("bin:"));
        environment["XDG_CACHE_HOME"] = path("cache");
    }

    /// A recipe for NAME/1 whose makefile has `count` independent targets that each run `command`.
    std::string make_package(const std::string& name, int count, const std::string& command,
                             const std::string& rest = {}) const {
        const std::string makefile = "parts := $(shell seq " + std::to_string(count) +
                                     ")\nall: $(parts)\n$(parts):\n\t" + command +
                                     "\ninstall:\n\ttouch $$(cat prefix)/done\n";
        return recipe(
            name + "/1",
            "easyblock = 'ConfigureMake'\nsanity_check_paths = { files = ['done'], dirs = [] }\n" +
                archive(name, {{"configure", "#!/bin/sh\necho ${1#--prefix=} > prefix\n"}, {"Makefile", makefile}}) +
                rest);
    }

    /// A recipe for NAME/1 that only runs `command`.
    std::string bundle(const std::string& name, const std::string& command, const std::string& rest = {}) const {
        return recipe(name + "/1", "easyblock = 'Bundle'\npostinstallcmds = ['''" + command + "''']\n" + rest);
    }

    /// The most jobs that ran at once, of one name or of all.
    int peak(const std::string& name = {}) const {
        int now = 0, most = 0;
        for (const std::string& line : split_words(read_file(path("jobs")))) {
            if (name.empty() || line.substr(1) == name) most = std::max(most, now += line[0] == '+' ? 1 : -1);
        }
        return most;
    }

    /// The names of the jobs as they began.
    std::string order() const {
        Strings names;
        for (const std::string& line : split_words(read_file(path("jobs")))) {
            if (line[0] == '+') names.push_back(line.substr(1));
        }
        return join(names, " ");
    }
};

}  // namespace blocksmith::testing
