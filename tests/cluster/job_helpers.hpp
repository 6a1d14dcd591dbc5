#pragma once

#include "cluster/slurm_cluster.hpp"

namespace blocksmith::testing {

/// A package that notes the node on which it is built, after `command`.
inline std::string package(const Site& site, const std::string& name, const Strings& needs,
                           const std::string& command = "true") {
    std::string rest = "easyblock = 'Bundle'\ndependencies = [";
    for (const std::string& need : needs) rest += "'" + need + "/1', ";
    return site.recipe(name + "/1", rest + "]\npostinstallcmds = ['''" + command +
                                        " && echo $SLURMD_NODENAME %(parallel)s > \"%(installdir)s/node\"''']");
}

inline std::string until_file(const Site& site, const std::string& name) {
    return "until [ -e " + site.path(name) + " ]; do sleep 0.1; done";
}

inline Ran expect(const Site& site, Strings arguments, int status) {
    arguments.insert(arguments.end(), {"--job-polling-interval=0.2", "--keep-env=SLURMD_NODENAME"});
    Ran ran = site.blocksmith(arguments);
    INFO(join(arguments, " ") << "\n" << ran.all() << site.shell("tail -n 20 *.out").output);
    REQUIRE(ran.status == status);
    return ran;
}

/// "a/1 succeeded, b/1 failed"
inline std::string states_in(const Ran& ran) {
    Strings states;
    const Value status = ran.json();
    for (const Value& job : status["jobs"].items())
        states.push_back(job["name"].as_text() + " " + job["state"].as_text());
    return join(states, ", ");
}

}  // namespace blocksmith::testing
