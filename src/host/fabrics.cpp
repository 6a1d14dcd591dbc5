#include "host/detection.hpp"
#include "host/kernel_files.hpp"
#include "system/files.hpp"

#include <set>

namespace blocksmith::host {
namespace {

// The kernel lists every RDMA adapter as "infiniband", and udev may rename it, so its driver says what it is.
std::string fabric_of(const std::string& adapter, const std::string& port) {
    const std::string link = adapter + "/device/driver";
    if (!is_symlink(link)) return "";  // emulated in software
    const std::string driver = base_name(real_path(link));
    if (driver == "hfi1") return "omnipath";
    if (driver == "efa") return "efa";
    if (ends_with(read_attribute(adapter + "/node_type"), "RNIC")) return "iwarp";
    const std::string layer = read_attribute(port + "/link_layer");
    return layer == "InfiniBand" ? "infiniband" : layer == "Ethernet" ? "roce" : "";
}

}  // namespace

Strings find_fabrics(const std::string& root) {
    std::set<std::string> found;
    for (const std::string& adapter : glob_paths(root + "/sys/class/infiniband", "*")) {
        for (const std::string& port : glob_paths(adapter + "/ports", "*")) found.insert(fabric_of(adapter, port));
    }
    if (!glob_paths(root + "/sys/class/cxi", "cxi*").empty()) found.insert("slingshot");
    found.erase("");
    return {found.begin(), found.end()};
}

}  // namespace blocksmith::host
