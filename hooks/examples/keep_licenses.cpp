// A C++ hook: it installs the licence files of each package's source. Use it with --hooks=keep_licenses.cpp.

#include <blocksmith/plugin.hpp>

namespace {

using namespace blocksmith;

void keep_licenses(Step& step) {
    const std::string folder = join_path(step.install_dir(), "share/licenses/" + step.name());
    for (const char* pattern : {"LICEN[CS]E*", "COPYING*"}) {
        // `explain` has no source to look at, and then shows the copy that might be made.
        const Answer<Strings> files = step.glob(step.start_dir(), pattern);
        if (files.known && files.value.empty()) continue;
        step.copy_matches(step.start_dir(), pattern, folder).because("the site keeps the licence with the software");
    }
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.hook("keep-licenses", keep_licenses, {"postproc"});
}
