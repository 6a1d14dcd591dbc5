#include "engine/steps/site_environment.hpp"

#include "system/files.hpp"
#include "system/lists.hpp"

namespace blocksmith::engine {
namespace {

void add_sysroot_packages(const Session& session, Actions& actions) {
    const std::string sysroot = session.settings[setting::sysroot];
    if (sysroot.empty()) return;
    Strings paths = split(value_of(session.variables.base(), "PKG_CONFIG_PATH"), ':');
    std::erase(paths, "");
    const std::size_t before = paths.size();
    for (const char* subdir : {"usr/lib/pkgconfig", "usr/lib64/pkgconfig"}) {
        if (const std::string path = join_path(sysroot, subdir); is_directory(path)) add_once(paths, path);
    }
    if (paths.size() == before) return;
    actions.push_back({.kind = action::SetVariable{{"PKG_CONFIG_PATH", join(paths, ":"), action::Lifetime::package}},
                       .why = "the libraries of --sysroot come after those of the dependencies"});
}

// Under a compiler's name, ccache runs the next program of that name on the PATH. It cannot cache Fortran.
void add_compiler_cache(Unit& package, Actions& actions) {
    const Session& session = package.session;
    const std::string cache = session.settings[setting::use_ccache];
    if (cache.empty()) return;
    const std::string ccache = session.executor.ask(look::Which{"ccache"}, session.variables.base()).value_or("ccache");
    if (ccache.empty()) return package.error("invalid-setting", "--use-ccache is set, but no ccache is on the PATH");
    const std::string links = join_path(session.layout.work_dir, "ccache");
    actions.push_back({action::MakeDirectory{{links}}});
    for (const std::string language : {"CC", "CXX"}) {
        std::string compiler = session.toolchain.value_of(language + "_SEQ");
        if (compiler.empty()) compiler = session.toolchain.value_of(language);
        if (compiler.empty() || contains(compiler, "/")) continue;
        actions.push_back({action::Symlink{join_path(links, compiler.substr(0, compiler.find(' '))), ccache}});
    }
    const char* why = "--use-ccache is set";
    actions.push_back({.kind = action::SetVariable{{"CCACHE_DIR", cache, action::Lifetime::package}}, .why = why});
    actions.push_back({.kind = action::PrependVariable{{"PATH", links, action::Lifetime::package}}, .why = why});
}

}  // namespace

Actions site_environment(Unit& package) {
    Actions actions;
    add_sysroot_packages(package.session, actions);
    add_compiler_cache(package, actions);
    return actions;
}

}  // namespace blocksmith::engine
