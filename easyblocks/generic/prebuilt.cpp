#include <blocksmith/paths.hpp>
#include <blocksmith/plugin.hpp>

using namespace blocksmith;

namespace {

void install_programs(Step& step) {
    const std::string bin = step.install_dir() + "/bin";
    step.make_directory(bin);
    Strings paths = step.glob(step.start_dir(), "*").value;
    for (const std::string& hidden : step.glob(step.start_dir(), ".[!.]*").value_or({})) paths.push_back(hidden);
    for (const std::string& path : paths) {
        if (!step.is_file(path).value_or(true)) continue;
        step.copy(path, join_path(bin, base_name(path)));
        step.make_executable(join_path(bin, base_name(path)));
    }
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.generic_easyblock("BinariesTarball", "Unpack, and copy the files at the top into bin as programs")
        .extends("Tarball")
        .step("install", install_programs);

    plugin.generic_easyblock("JAR", "Copy Java archives into the prefix, which puts them on CLASSPATH")
        .extends("Binary");
}
