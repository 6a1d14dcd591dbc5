#include "recipe/python/machine.hpp"

#include "system/environment.hpp"
#include "system/files.hpp"

namespace blocksmith::recipe {
namespace {

/// The value of a line such as NAME="Rocky Linux", without its quotes.
std::string value_after(std::string_view text, std::string_view start) {
    for (const std::string& line : split(text, '\n')) {
        if (line.starts_with(start)) return replace_all(trim(std::string_view(line).substr(start.size())), "\"", "");
    }
    return {};
}

/// Found without running it: the link gives 3.11, and its header, if installed, 3.11.2.
std::string system_python_version(const std::string& search_path) {
    for (const std::string& folder : split(search_path, ':')) {
        const std::string link = join_path(folder, "python3");
        if (!is_executable(link)) continue;
        const std::string program = real_path(link);
        const std::string name = base_name(program);
        if (!name.starts_with("python3.")) continue;
        const auto header = try_read_file(parent_path(parent_path(program)) + "/include/" + name + "/patchlevel.h");
        const std::string version = value_after(header.value_or(""), "#define PY_VERSION ");
        return version.empty() ? name.substr(name.find('3')) : version;
    }
    return {};
}

}  // namespace

ReadOptions local_read_options(std::string arch) {
    const Environment environment = current_environment();
    const std::string release = try_read_file("/etc/os-release").value_or("");
    ReadOptions options{.arch = std::move(arch),
                        .home = value_of(environment, "HOME"),
                        .os_name = value_after(release, "NAME="),
                        .os_version = value_after(release, "VERSION_ID="),
                        .system_python_version = system_python_version(value_of(environment, "PATH") + ":/usr/bin"),
                        .environment = std::make_shared<const Environment>(environment)};
    // Easyconfigs compare OS_NAME with these short names.
    if (options.os_name.starts_with("Red Hat Enterprise Linux")) options.os_name = "RHEL";
    if (options.os_name.starts_with("Scientific Linux")) options.os_name = "SL";
    if (options.os_name.starts_with("SUSE Linux Enterprise")) options.os_name = "SLES";
    for (std::string* value : {&options.os_name, &options.os_version, &options.system_python_version}) {
        if (value->empty()) *value = "UNKNOWN";
    }
    return options;
}

std::string_view machine_name(std::string_view arch) {
    if (arch == "AArch64" || arch == "arm64") return "aarch64";
    if (arch == "POWER") return "ppc64le";
    if (arch == "RISCV64") return "riscv64";
    return arch;
}

}  // namespace blocksmith::recipe
