#include "host/gpus.hpp"
#include "system/error.hpp"
#include "system/process.hpp"
#include "system/signals.hpp"

namespace blocksmith::host {
namespace {

// The name may hold commas, so the fields after it are counted from the end.
constexpr std::string_view basic_fields = "index,name,uuid,pci.bus_id,driver_version,memory.total";
constexpr std::size_t basic_field_count = 6;

/// Empty for "[N/A]", "[Insufficient Permissions]" and the like.
std::string known(std::string_view field) {
    field = trim(field);
    return starts_with(field, "[") || field == "N/A" ? "" : std::string(field);
}

GpuListing query(const std::string& program, const DetectOptions& options, bool with_capability) {
    const std::string fields = std::string(basic_fields) + (with_capability ? ",compute_cap" : "");
    const Captured result =
        capture_command({.arguments = {program, "--query-gpu=" + fields, "--format=csv,noheader,nounits"},
                         .environment = options.environment,
                         .time_limit_seconds = options.tool_time_limit_seconds});
    // The exit status proves nothing: errors come with 0, and one lost GPU fails a run that lists the others.
    GpuListing listing{.hung = result.exit.timed_out};
    std::string complaint;
    for (const std::string& line : split(result.output + "\n" + result.errors, '\n')) {
        if (const auto gpu = parse_nvidia_smi_row(line, with_capability))
            listing.usable.push_back(*gpu);
        else if (complaint.empty())
            complaint = trim(line).substr(0, 300);
    }
    listing.answered = !listing.usable.empty();
    if (listing.hung)
        listing.failure = "nvidia-smi did not answer in time";
    else if (!complaint.empty())
        listing.failure = "nvidia-smi says: " + complaint;
    else if (!listing.answered)
        listing.failure = "nvidia-smi lists no GPU and " + result.exit.describe();
    return listing;
}

}  // namespace

std::optional<Gpu> parse_nvidia_smi_row(const std::string& line, bool with_capability) {
    Strings fields = split(line, ',');
    if (fields.size() < basic_field_count + (with_capability ? 1 : 0) || !parse_integer(trim(fields[0])))
        return std::nullopt;
    const auto take_last = [&] {
        std::string field = known(fields.back());
        fields.pop_back();
        return field;
    };
    Gpu gpu{.vendor = "nvidia"};
    if (with_capability) gpu.compute_capability = take_last();
    gpu.memory_mib = parse_integer(replace_all(take_last(), " MiB", "")).value_or(0);
    gpu.driver = take_last();
    gpu.pci_address = normal_pci_address(take_last());
    gpu.id = take_last();
    gpu.name = known(join(Strings(fields.begin() + 1, fields.end()), ","));
    if (gpu.name.empty()) gpu.name = "NVIDIA GPU";
    return gpu;
}

GpuListing ask_nvidia_smi(const DetectOptions& options) {
    const auto program = find_program("nvidia-smi", options.environment);
    if (!program) return {};
    GpuListing listing;
    const auto error = catch_unless_interrupted([&] {
        listing = query(*program, options, true);
        // Up to driver 470 the field compute_cap is unknown, and fails the whole query.
        if (!listing.answered && !listing.hung) listing = query(*program, options, false);
    });
    if (error) listing.failure = error->message;
    return listing;
}

}  // namespace blocksmith::host
