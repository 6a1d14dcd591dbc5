#include "settings/catalog.hpp"

namespace blocksmith {
namespace {

using enum SettingSpec::Kind;

// clang-format off
constexpr SettingSpec specs[] = {
    {"json", flag, "", "Output", "Print the result as JSON"},

    {"prefix", path, "~/.local/easybuild", "Places", "Holds software/, modules/all/, sources/ and build/"},
    {"installpath", path, "", "Places", "Holds software/ and modules/, in place of the prefix"},
    {"buildpath", path, "", "Places", "Where packages are built, in place of PREFIX/build"},
    {"sourcepath", paths, "", "Places", "Where sources are looked for; downloads go to the first"},
    {"robot-paths", paths, "", "Places", "Where recipes are looked for"},
    {"toolchain-paths", paths, "", "Places", "Folders with further toolchain definitions"},
    {"include-easyblocks", paths, "", "Places", "Site plugins: .so or .cpp files, folders or patterns"},

    {"robot", flag, "", "Dependencies", "Install missing dependencies too; --robot=PATH adds to the robot path", 'r'},
    {"filter-deps", list, "", "Dependencies", "Dependencies that the system provides: NAME or NAME=VERSION-RANGE"},
    {"hide-deps", list, "", "Dependencies", "Dependencies whose modules are hidden"},

    {"host", text, "", "Hardware", "Decide for this profile (a name or a file) in place of this node"},
    {"parallel", count, "", "Hardware", "Cores for the whole run; by default all that this process may use"},
    {"optarch", text, "", "Hardware", "Processor flags for the compilers: GENERIC, FLAGS or COMPILER:FLAGS;..."},
    {"cuda-compute-capabilities", list, "", "Hardware", "NVIDIA GPU generations to build for, such as 8.0,9.0"},

    {"rebuild", flag, "", "Building", "Build the named recipes even if they are installed"},
    {"ignore-checksums", flag, "", "Building", "Warn about a wrong checksum and go on"},
    {"waive", list, "", "Building", "Ids of findings that are to be notes, not errors or warnings"},
    {"keep-env", list, "", "Building", "Variables to pass into the clean build environment; * is a wildcard"},
    {"rpath", flag, "true", "Building", "Link with RPATH, so that programs find their libraries without modules"},
    {"cleanup-builddir", flag, "true", "Building", "Remove the build folder after a success"},

    {"skip-test-step", flag, "", "Tests", "Run no test suite; each is reported as not run"},
};
// clang-format on

}  // namespace

std::span<const SettingSpec> setting_specs() {
    return specs;
}

const SettingSpec* find_setting(std::string_view name) {
    for (const SettingSpec& spec : specs) {
        if (spec.name == name) return &spec;
    }
    return nullptr;
}

}  // namespace blocksmith
