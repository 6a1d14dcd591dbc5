#include "needs/device_code.hpp"

#include "needs/bytes.hpp"
#include "system/lists.hpp"

#include <blocksmith/version.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace blocksmith::needs {
namespace {

struct FatHeader {
    std::uint32_t magic;
    std::uint16_t version, header_size;
    std::uint64_t size;
};

struct FatEntry {
    std::uint16_t kind, version;
    std::uint32_t header_size;
    std::uint64_t size;
    std::uint32_t compressed_size, options, code_version, arch;
    std::uint64_t name, flags;
};

constexpr std::string_view fat_magic = "\x50\xed\x55\xba";
constexpr std::uint16_t ptx_entry = 1, cubin_entry = 2;
constexpr std::uint64_t for_one_gpu = 0x100000, for_one_family = 0x200000;
constexpr std::size_t max_targets = 256;

void add_sorted(Strings& targets, const std::string& target) {
    if (contains(targets, target) || targets.size() >= max_targets) return;
    targets.push_back(target);
    std::ranges::sort(targets, [](const auto& left, const auto& right) { return compare_versions(left, right) < 0; });
}

/// nvcc adds one without kernels, for its default GPU, to all that it compiles or links.
DeviceCode targets_with_kernels(std::string_view entries) {
    DeviceCode code;
    bool has_kernels = false;
    while (entries.size() >= sizeof(FatEntry)) {
        const auto entry = item_at<FatEntry>(entries, 0);
        if (entry.header_size < sizeof entry) break;
        entries = slice(entries, entry.header_size);
        const std::string_view payload = slice(entries, 0, entry.size);
        entries = slice(entries, entry.size);
        const char* variant = (entry.flags & for_one_gpu) != 0 ? "a" : (entry.flags & for_one_family) != 0 ? "f" : "";
        const std::string target = fmt::format("{}.{}{}", entry.arch / 10, entry.arch % 10, variant);
        if (entry.kind == ptx_entry) add_sorted(code.ptx, target);
        if (entry.kind != cubin_entry) continue;
        add_sorted(code.cuda, target);
        const bool is_compressed = !payload.starts_with("\177ELF");
        has_kernels = has_kernels || is_compressed || holds(payload, ".text.");
    }
    return has_kernels || code.cuda.empty() ? code : DeviceCode();
}

struct Capability {
    std::int64_t generation = 0, revision = 0;
    char variant = 0;

    explicit Capability(std::string_view text) {
        if (text.ends_with('a') || text.ends_with('f')) variant = text.back();
        const Strings parts = split(text.substr(0, text.size() - (variant != 0 ? 1 : 0)), '.');
        if (parts.size() != 2) return;
        generation = parse_integer(parts[0]).value_or(0);
        revision = parse_integer(parts[1]).value_or(0);
    }
    bool is_for(const Capability& gpu) const { return generation == gpu.generation && revision == gpu.revision; }
    bool runs_on(const Capability& gpu) const {
        return variant == 'a' ? is_for(gpu) : generation == gpu.generation && revision <= gpu.revision;
    }
};

Coverage cuda_coverage(const DeviceCode& code, const Capability& gpu) {
    Coverage best = Coverage::none;
    for (const std::string& target : code.ptx) {
        const Capability ptx(target);
        if (ptx.runs_on(gpu) || (ptx.variant == 0 && ptx.generation < gpu.generation)) best = Coverage::ptx;
    }
    for (const std::string& target : code.cuda) {
        const Capability cubin(target);
        if (cubin.is_for(gpu) && (gpu.variant == 0 || gpu.variant == cubin.variant)) return Coverage::exact;
        if (cubin.runs_on(gpu)) best = Coverage::compatible;
    }
    return best;
}

/// "gfx10-3-generic" serves gfx1030 to gfx1036. "gfx9-generic" leaves out the processors that are made for computing.
bool is_generic_for(const std::string& target, const std::string& gpu) {
    if (!target.ends_with("-generic")) return false;
    if (target == "gfx9-generic") return gpu.starts_with("gfx90") && gpu != "gfx908" && gpu != "gfx90a";
    if (target == "gfx9-4-generic") return gpu == "gfx942" || gpu == "gfx950";
    return gpu.starts_with(replace_all(replace_all(target, "-generic", ""), "-", ""));
}

}  // namespace

void add_cuda_targets(std::string_view fat_binaries, DeviceCode& code) {
    for (std::size_t start = 0; (start = fat_binaries.find(fat_magic)) != std::string_view::npos;) {
        const auto header = item_at<FatHeader>(fat_binaries, start);
        fat_binaries = slice(fat_binaries, start + std::max<std::size_t>(header.header_size, sizeof header));
        merge(code, targets_with_kernels(slice(fat_binaries, 0, header.size)));
        fat_binaries = slice(fat_binaries, header.size);
    }
}

void add_amd_targets(std::string_view bytes, DeviceCode& code) {
    constexpr std::string_view triple = "amdgcn-amd-amdhsa-";
    for (std::size_t start = 0; (start = bytes.find(triple)) != std::string_view::npos;) {
        bytes = slice(bytes, start + triple.size());
        const std::string_view rest = slice(bytes, bytes.starts_with('-') ? 1 : 0, 20);
        if (!rest.starts_with("gfx")) continue;
        // No zero ends the name in a bundle's header.
        const std::size_t generic = rest.find("-generic"), length = rest.starts_with("gfx1") ? 7 : 6;
        const std::string_view target = rest.substr(0, generic <= 7 ? generic + 8 : length);
        if (target.find_first_not_of("0123456789abcdefginrx-") == std::string_view::npos)
            add_sorted(code.amdgcn, std::string(target));
    }
}

void merge(DeviceCode& code, const DeviceCode& more) {
    for (const auto kind : {&DeviceCode::cuda, &DeviceCode::ptx, &DeviceCode::amdgcn}) {
        for (const std::string& target : more.*kind) add_sorted(code.*kind, target);
    }
}

bool is_amd_target(std::string_view target) {
    return target.starts_with("gfx");
}

Coverage coverage_of(const DeviceCode& code, const std::string& target) {
    if (!is_amd_target(target)) return cuda_coverage(code, Capability(target));
    const std::string gpu = target.substr(0, target.find(':'));  // "gfx90a:xnack-"
    const auto serves = [&](const std::string& own) { return own == gpu || is_generic_for(own, gpu); };
    return std::ranges::any_of(code.amdgcn, serves) ? Coverage::exact : Coverage::none;
}

std::string target_name(const std::string& target) {
    return is_amd_target(target) ? target : "sm_" + replace_all(target, ".", "");
}

std::string describe_code(const DeviceCode& code, const std::string& target) {
    Strings parts;
    const auto add = [&](const char* label, Strings targets) {
        for (std::string& each : targets) each = target_name(each);
        if (!targets.empty()) parts.push_back(label + join(targets, " "));
    };
    add("code for ", is_amd_target(target) ? code.amdgcn : code.cuda);
    if (!is_amd_target(target)) add("PTX for ", code.ptx);
    return join(parts, " and ");
}

}  // namespace blocksmith::needs
