#pragma once

#include "support/site.hpp"

namespace blocksmith::testing {

/// Its packages log their builds. Each installs a file `value`: its own word, and then those of what it needs.
struct ChainSite : Site {
    ChainSite() { environment["BLOCKSMITH_ROBOT_PATHS"] = path("recipes"); }

    /// Writes recipes/NAME-1.eb, and returns its name. A need that starts with + is a build dependency.
    std::string add(const std::string& name, const Strings& needs, const std::string& word = "",
                    const std::string& rest = "") const {
        std::string run, build, values;
        for (const std::string& need : needs) {
            const std::string other = need.substr(need.starts_with('+') ? 1 : 0);
            (other == need ? run : build).append("('").append(other).append("', '1'), ");
            values.append(" $(cat $EBROOT").append(to_upper(other)).append("/value)");
        }
        write("recipes/" + name + "-1.eb",
              "easyblock = 'Bundle'\nname = '" + name +
                  "'\nversion = '1'\nhomepage = 'https://example.org'\ndescription = 'A test'\ntoolchain = SYSTEM\n"
                  "dependencies = [" +
                  run + "]\nbuilddependencies = [" + build + "]\npostinstallcmds = ['test ! -e " +
                  path("break-" + name) + "', 'echo " + name + " >> " + path("log") + "', 'echo " +
                  (word.empty() ? name : word) + values + " > %(installdir)s/value']\n" + rest + "\n");
        return name + "-1.eb";
    }

    /// In order, since the last call.
    Strings built() const {
        Strings names = split_words(try_read_file(path("log")).value_or(""));
        remove_tree(path("log"));
        return names;
    }
    std::string value(const std::string& name) const {
        return std::string(trim(read_file(installed(name + "/1/value"))));
    }

    /// The plan's entry for the module, or none.
    Value planned(const std::string& module, Strings arguments) const {
        arguments.insert(arguments.begin(), {"plan", "--json"});
        const Value plan = succeed(arguments).json();
        for (const Value& each : plan["modules"].items()) {
            if (each["module"] == module) return each;
        }
        return {};
    }
    std::string changes(const std::string& name) const {
        return join(planned(name + "/1", {name + "-1.eb"})["changes"].texts(), "; ");
    }
};

}  // namespace blocksmith::testing
