#include "host/gpus.hpp"
#include "host/kernel_files.hpp"
#include "system/files.hpp"

#include <algorithm>

namespace blocksmith::host {
namespace {

constexpr const char* devices_folder = "/sys/bus/pci/devices";

/// pci.ids has a line for each vendor, followed by an indented line for each of its devices.
std::string look_up(std::string_view ids, const std::string& vendor, const std::string& device) {
    const std::string wanted = "\t" + device + "  ";
    std::size_t end = ids.find("\n" + vendor + "  ");
    if (end == std::string_view::npos) return {};
    for (end = ids.find('\n', end + 1); end != std::string_view::npos;) {
        const std::size_t start = end + 1;
        end = ids.find('\n', start);
        const std::string_view line = ids.substr(start, end - start);
        if (starts_with(line, wanted)) return std::string(line.substr(wanted.size()));
        if (!starts_with(line, "\t") && !starts_with(line, "#")) break;
    }
    return {};
}

}  // namespace

std::vector<PciGpu> scan_pci_bus(const std::string& root) {
    std::vector<PciGpu> found;
    // A pattern, because a folder that we may not list is then just empty.
    for (const std::string& folder : glob_paths(root + devices_folder, "*")) {
        const std::string vendor = read_attribute(folder + "/vendor");
        if (vendor != "0x10de" && vendor != "0x1002") continue;
        // Display controllers, and "processing accelerators" such as the MI300.
        const std::string device_class = read_attribute(folder + "/class");
        if (!starts_with(device_class, "0x03") && !starts_with(device_class, "0x12")) continue;
        const std::string driver = folder + "/driver";
        found.push_back({{.vendor = vendor == "0x10de" ? "nvidia" : "amd", .pci_address = base_name(folder)},
                         is_symlink(driver) ? base_name(real_path(driver)) : ""});
    }
    return found;
}

std::string normal_pci_address(std::string_view address) {
    if (std::ranges::count(address, ':') != 2) return {};
    while (address.find(':') > 4 && address.front() == '0') address.remove_prefix(1);
    return to_lower(address);
}

std::string pci_device_name(const std::string& root, const std::string& address) {
    const std::string folder = join_path(root + devices_folder, address);
    if (std::string name = read_attribute(folder + "/product_name"); !name.empty()) return name;
    const std::string vendor = replace_all(read_attribute(folder + "/vendor"), "0x", "");
    const std::string device = replace_all(read_attribute(folder + "/device"), "0x", "");
    if (vendor.empty()) return {};
    for (const char* file : {"/usr/share/hwdata/pci.ids", "/usr/share/misc/pci.ids", "/usr/share/pci.ids"}) {
        if (std::string name = look_up(read_attribute(root + file), vendor, device); !name.empty()) return name;
    }
    return "PCI device " + vendor + ":" + device;
}

}  // namespace blocksmith::host
