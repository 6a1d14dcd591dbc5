#include "host/detection.hpp"
#include "host/keys.hpp"

#include "support/testing.hpp"

#include <filesystem>

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

// A stand-in for what the kernel shows of an RDMA adapter.
void add_adapter(const TemporaryDirectory& root, const std::string& name, const std::string& driver,
                 const std::string& layer, const std::string& type = "1: CA") {
    const std::string adapter = root / ("sys/class/infiniband/" + name), drivers = root / "sys/bus/pci/drivers";
    write_file(adapter + "/ports/1/link_layer", layer + "\n");
    write_file(adapter + "/node_type", type + "\n");
    if (driver.empty()) return;
    make_directories(join_path(drivers, driver));
    make_directories(adapter + "/device");
    std::filesystem::create_symlink(join_path(drivers, driver), adapter + "/device/driver");
}

}  // namespace

TEST_CASE("an adapter's driver and link layer tell its fabric") {
    const TemporaryDirectory root;
    add_adapter(root, "rxe0", "", "Ethernet");
    CHECK(host::find_fabrics(root.path()).empty());
    add_adapter(root, "opap1s0", "hfi1", "InfiniBand");
    CHECK(host::find_fabrics(root.path()) == Strings{"omnipath"});
    add_adapter(root, "mlx5_0", "mlx5_core", "InfiniBand");
    add_adapter(root, "mlx5_1", "mlx5_core", "InfiniBand");
    add_adapter(root, "mlx5_2", "mlx5_core", "Ethernet");
    add_adapter(root, "rdmap0s6", "efa", "Unknown", "7: unspecified");
    add_adapter(root, "cxgb4_0", "cxgb4", "Ethernet", "4: RNIC");
    make_directories(root / "sys/class/cxi/cxi0");
    CHECK(host::find_fabrics(root.path()) == host::fabric_names());
}

TEST_CASE("a profile keeps its fabrics and refuses an unknown one") {
    const TemporaryDirectory folder;
    const std::string configs = build_path("share/blocksmith/configs"), file = folder / "node.toml";
    host::save_profile(host::load_profile("cascadelake-v100", configs), file);
    CHECK(decode<host::Host>(encode(host::load_profile(file, configs))).fabrics == Strings{"omnipath"});
    write_file(file, replace_all(read_file(file), "omnipath", "omnipat"));
    CHECK_THROWS_WITH(host::load_profile(file, configs), has("has the unknown value 'omnipat'"));
}
