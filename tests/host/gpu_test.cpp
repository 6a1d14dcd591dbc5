#include "host/host.hpp"
#include "support/testing.hpp"
#include "system/process.hpp"

#include <unistd.h>

using namespace blocksmith;
using namespace blocksmith::host;
using namespace blocksmith::testing;

namespace {

/// A tree of stand-ins for /sys, /dev, NVML and nvidia-smi.
struct Node {
    TemporaryDirectory root;
    DetectOptions options{.environment = {{"PATH", root / "bin"}},
                          .configs = source_path("configs"),
                          .root = root.path(),
                          .nvml_library = root / "missing.so",
                          .tool_time_limit_seconds = 120};

    void add_pci_device(const std::string& address, const std::string& vendor, const std::string& driver,
                        const std::string& device_class = "0x030200") const {
        const std::string folder = root / ("sys/bus/pci/devices/" + address);
        write_file(folder + "/vendor", vendor + "\n");
        write_file(folder + "/device", "0x20b0\n");
        write_file(folder + "/class", device_class + "\n");
        if (driver.empty()) return;
        make_directories(root / ("sys/bus/pci/drivers/" + driver));
        REQUIRE(symlink(("../../drivers/" + driver).c_str(), (folder + "/driver").c_str()) == 0);
    }

    void add_nvidia_smi(const std::string& script) const {
        write_file(root / "bin/nvidia-smi", "#!/bin/sh\n" + script + "\n", 0755);
    }

    void add_nvml(const std::string& name) {
        options.nvml_library = root / name;
        write_file(options.nvml_library, read_file(build_path("tests/libnvml_stand_in.so")), 0755);
    }

    void add_radeons(int count) const {
        const std::string nodes = root / "sys/devices/virtual/kfd/kfd/topology/nodes/";
        write_file(nodes + "0/properties", "cpu_cores_count 64\nsimd_count 0\n");
        write_file(root / "dev/kfd", "");
        write_file(root / "sys/module/amdgpu/version", "6.3.6\n");
        for (int index = 1; index <= count; ++index) {
            const std::string node = nodes + std::to_string(index);
            write_file(node + "/properties", "simd_count 416\ngfx_target_version 90010\ndomain 0\nlocation_id " +
                                                 std::to_string(index << 8) + "\nunique_id 1800000000000000000" +
                                                 std::to_string(index) + "\ndrm_render_minor " +
                                                 std::to_string(127 + index) + "\n");
            write_file(node + "/mem_banks/0/properties", "heap_type 1\nsize_in_bytes 68702699520\n");
            write_file(root / ("dev/dri/renderD" + std::to_string(127 + index)), "");
            add_pci_device("0000:0" + std::to_string(index) + ":00.0", "0x1002", "amdgpu", "0x038000");
        }
    }

    Host host() const { return detect(options); }

    Strings ids_with(const Environment& variables) const {
        DetectOptions changed = options;
        changed.environment.insert(variables.begin(), variables.end());
        Strings ids;
        for (const Gpu& gpu : detect(changed).gpus) ids.push_back(gpu.id);
        return ids;
    }
};

const std::string three_v100s =
    "echo '0, Tesla V100-SXM2-32GB, GPU-aa11, 00000000:3B:00.0, 535.54.03, 32768, 7.0'\n"
    "echo '1, Tesla V100-SXM2-32GB, GPU-aa22, 00000000:5E:00.0, 535.54.03, 32768, 7.0'\n"
    "echo '2, Tesla V100-SXM2-32GB, GPU-bb33, 00000000:86:00.0, 535.54.03, 32768, 7.0'\n";

}  // namespace

TEST_CASE("a node without GPUs has none to explain") {
    const Node node;
    node.add_pci_device("0000:01:00.1", "0x10de", "", "0x040300");
    CHECK(node.host().unavailable_gpus.empty());
    CHECK(why_no_gpu(node.host()) == "no GPU was found");
}

TEST_CASE("NVML gives GPUs and MIG instances and says which it cannot open") {
    Node node;
    node.add_nvml("nvml.so");
    node.add_nvidia_smi(three_v100s);
    for (const char* address : {"0000:3b:00.0", "0000:5e:00.0", "0000:86:00.0"})
        node.add_pci_device(address, "0x10de", "nvidia");
    const Host host = node.host();
    REQUIRE(host.gpus.size() == 3);
    CHECK(encode(host)["gpus"].items()[0] == parse_json(R"({"vendor": "nvidia", "name": "NVIDIA A100-SXM4-40GB",
        "compute_capability": "8.0", "memory_mib": 40960, "driver": "535.54.03", "id": "GPU-aaaa1111",
        "pci_address": "0000:3b:00.0"})"));
    CHECK(host.gpus[1].memory_mib == 4864);
    CHECK(host.gpus[1].compute_capability == "8.0");
    REQUIRE(host.unavailable_gpus.size() == 1);
    CHECK(host.unavailable_gpus[0].cause == "NVML says: Insufficient Permissions");
    CHECK(node.ids_with({{"CUDA_VISIBLE_DEVICES", "MIG-dddd4444"}}) == Strings{"MIG-dddd4444"});
}

TEST_CASE("when NVML fails its cause is given and nvidia-smi is asked") {
    Node node;
    node.add_nvml("mismatch.so");
    node.add_pci_device("0000:3b:00.0", "0x10de", "nvidia");
    CHECK_THAT(why_no_gpu(node.host()), has("Driver/library version mismatch"));
    node.add_nvidia_smi(three_v100s);
    CHECK(node.host().gpus.size() == 3);
}

TEST_CASE("the banner of CUDA's stub library stays out of the results") {
    Node node;
    node.add_nvml("stubs/libnvidia-ml.so.1");
    Environment environment = node.options.environment;
    environment["LD_LIBRARY_PATH"] = node.root / "stubs";
    environment["XDG_CONFIG_DIRS"] = node.root / "etc";
    const Captured run = capture_command({{build_path("bin/blocksmith"), "host", "--json"}, environment});
    CHECK_THAT(join(parse_json(run.output)["notes"].texts(), "\n"), has("CUDA's stub"));
}

TEST_CASE("a driver that hangs is given up") {
    Node node;
    node.options.tool_time_limit_seconds = 0.2;
    node.add_pci_device("0000:3b:00.0", "0x10de", "nvidia");
    node.add_nvidia_smi("exec /bin/sleep 1000");
    CHECK_THAT(why_no_gpu(node.host()), has("nvidia-smi did not answer in time"));
    node.add_nvml("hangs.so");
    CHECK_THAT(why_no_gpu(node.host()), has("NVML did not answer in time"));
}

TEST_CASE("an error that nvidia-smi prints with status 0 is no GPU") {
    const Node node;
    node.add_nvidia_smi("echo 'Failed to initialize NVML: Unknown Error'");
    CHECK(node.host().gpus.empty());
    CHECK_THAT(why_no_gpu(node.host()), has("nvidia-smi says: Failed to initialize NVML: Unknown Error"));

    node.add_nvidia_smi(three_v100s + "echo 'Unable to determine the device handle for GPU 0000:AF:00.0'; exit 15");
    node.add_pci_device("0000:af:00.0", "0x10de", "nvidia");
    const Host host = node.host();
    CHECK(host.gpus.size() == 3);
    REQUIRE(host.unavailable_gpus.size() == 1);
    CHECK_THAT(host.unavailable_gpus[0].cause, has("Unable to determine"));
}

TEST_CASE("an nvidia-smi without compute_cap still gives what it knows") {
    const Node node;
    node.add_nvidia_smi(
        "case $1 in *compute_cap*) echo 'Field \"compute_cap\" is not a valid field to query.'; exit 2;; esac\n"
        "echo '0, Tesla K80, GPU-aa11, 00000000:04:00.0, 470.82.01, 11441'\n"
        "echo '1, New, Model, GPU-aa22, [N/A], 470.82.01, [Insufficient Permissions]'");
    const Host host = node.host();
    REQUIRE(host.gpus.size() == 2);
    CHECK(host.gpus[0].compute_capability == "3.7");
    CHECK(host.gpus[0].memory_mib == 11441);
    CHECK(host.gpus[1].name == "New, Model");
    CHECK(host.gpus[1].compute_capability.empty());
    CHECK_THAT(join(host.notes, "\n"), has("capability of Tesla K80; it is taken from the name"));
    CHECK_THAT(join(host.notes, "\n"), has("does not report the memory of New, Model"));
}

TEST_CASE("CUDA_VISIBLE_DEVICES orders and hides") {
    Node node;
    node.add_nvidia_smi(three_v100s);
    const auto ids = [&](const char* setting) { return node.ids_with({{"CUDA_VISIBLE_DEVICES", setting}}); };
    CHECK(node.ids_with({}) == Strings{"0", "1", "2"});
    CHECK(ids("2,0") == Strings{"2", "0"});
    CHECK(ids("0,2,-1,1") == Strings{"0", "2"});
    CHECK(ids("GPU-bb,1") == Strings{"GPU-bb", "1"});
    CHECK(ids("MIG-1234") == Strings{"MIG-1234"});
    for (const char* none : {"", "-1", "3", "GPU-aa", "NoDevFiles"}) CHECK(ids(none).empty());

    node.options.environment["CUDA_VISIBLE_DEVICES"] = "";
    const Host host = node.host();
    REQUIRE(host.unavailable_gpus.size() == 3);
    CHECK(host.unavailable_gpus[0].hidden);
    CHECK(why_no_gpu(host) == "no GPU can be used: left out by CUDA_VISIBLE_DEVICES=''");
}

TEST_CASE("a GPU on the bus that no driver offers is unusable with its cause") {
    const Node node;
    write_file(node.root / "usr/share/misc/pci.ids", "#\n10de  NVIDIA\n\t20b0  GA100 [A100]\n10df  Other\n");
    node.add_pci_device("0000:01:00.0", "0x10de", "");
    node.add_pci_device("0000:02:00.0", "0x10de", "nouveau");
    node.add_pci_device("0000:03:00.0", "0x10de", "nvidia");
    node.add_pci_device("0000:04:00.0", "0x1002", "vfio-pci");
    const auto gpus = node.host().unavailable_gpus;
    REQUIRE(gpus.size() == 4);
    CHECK(gpus[0].gpu.name == "GA100 [A100]");
    CHECK_THAT(gpus[0].cause, has("no kernel driver"));
    CHECK_THAT(gpus[1].cause, has("nouveau"));
    CHECK_THAT(gpus[2].cause, has("nor nvidia-smi is installed"));
    CHECK(gpus[3].gpu.name == "PCI device 1002:20b0");
    CHECK_THAT(gpus[3].cause, has("vfio-pci, not amdgpu"));
}

TEST_CASE("AMD GPUs come from sysfs") {
    const Node node;
    node.add_radeons(3);
    write_file(node.root / "sys/bus/pci/devices/0000:01:00.0/product_name", "Instinct MI210\n");
    const Host host = node.host();
    REQUIRE(host.gpus.size() == 3);
    CHECK(host.unavailable_gpus.empty());
    CHECK(encode(host)["gpus"].items()[0] == parse_json(R"({"vendor": "amd", "name": "Instinct MI210",
        "compute_capability": "gfx90a", "memory_mib": 65520, "driver": "6.3.6", "id": "0",
        "pci_address": "0000:01:00.0"})"));
    CHECK(variables_selecting(host.gpus[2]).at("ROCR_VISIBLE_DEVICES") == "2");
    CHECK(variables_selecting(host.gpus[2]).at("HIP_VISIBLE_DEVICES") == "0");

    CHECK(node.ids_with({{"ROCR_VISIBLE_DEVICES", "2,1,1,0"}}) == Strings{"2", "1"});
    CHECK(node.ids_with({{"ROCR_VISIBLE_DEVICES", "GPU-f9ccd8a1c5080002"}}).size() == 1);
    CHECK(node.ids_with({{"ROCR_VISIBLE_DEVICES", "2,1"}, {"HIP_VISIBLE_DEVICES", "0"}}) == Strings{"2"});

    remove_tree(node.root / "dev/kfd");
    CHECK(node.host().unavailable_gpus.size() == 3);
    CHECK_THAT(why_no_gpu(node.host()), has("cannot open /dev/kfd"));
}
