#include "tree/host_fit.hpp"

#include "needs/device_code.hpp"
#include "needs/libraries.hpp"
#include "needs/processor.hpp"
#include "store/record.hpp"
#include "system/error.hpp"
#include "system/files.hpp"
#include "system/lists.hpp"
#include "system/wording.hpp"

#include <blocksmith/version.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace blocksmith::tree {
namespace {

using needs::Needs;

constexpr std::size_t named_files = 3;

Needs needs_of_code(const std::vector<needs::Binary>& binaries, const std::optional<Needs>& recorded) {
    Needs found;
    std::vector<needs::FileNeed> files = needs::needs_of_files(binaries);
    if (recorded) needs::add_recorded(files, *recorded);
    if (recorded) found.compiled_for = recorded->compiled_for;
    needs::describe_processor(files, found);
    for (const needs::Binary& binary : binaries) needs::merge(found.gpu, binary.device);
    return found;
}

/// The root of a wrapper for system software is the whole system.
bool is_own_directory(const std::string& root) {
    return root.starts_with('/') && root != "/" && root != "/usr" && is_directory(root);
}

std::string processor_name(const host::Cpu& cpu) {
    return cpu.microarchitecture.empty() ? cpu.arch : cpu.microarchitecture;
}

/// `shown` gives the name of a file that counts, and else nothing.
void check_code(const Needs& needs, const host::Cpu& cpu, const std::function<std::string(const std::string&)>& shown,
                Fit& fit) {
    std::map<Strings, Strings> files_by_lack;
    for (const needs::CodeGroup& group : needs.code) {
        const Strings lacking = needs::lacking_in(cpu, group.features);
        for (const std::string& file : lacking.empty() ? Strings() : group.files) {
            if (std::string name = shown(file); !name.empty()) files_by_lack[lacking].push_back(std::move(name));
        }
    }
    for (const auto& [lacking, files] : files_by_lack) {
        fit.obstacles.push_back(fmt::format("the processor, {}, lacks {}: needed by {}", processor_name(cpu),
                                            join(lacking, " "), first_few(files, named_files)));
    }
}

void check_gpus(const std::vector<needs::Binary>& binaries, const Needs& needs, const host::Host& node, Fit& fit) {
    for (const needs::Binary& binary : binaries) {
        if (binary.has_unreadable_device_code) fit.doubts.push_back(binary.path + " has compressed code for AMD GPUs");
    }
    if (needs.gpu.empty()) return;
    Strings targets;
    bool has_gpu = false;
    for (const host::Gpu& gpu : node.gpus) {
        if (gpu.vendor == "amd" ? needs.gpu.amdgcn.empty() : gpu.vendor != "nvidia" || !needs.gpu.has_nvidia())
            continue;
        has_gpu = true;
        if (gpu.compute_capability.empty()) add_once(fit.doubts, "the profile lacks the capability of " + gpu.name);
        if (!gpu.compute_capability.empty()) add_once(targets, gpu.compute_capability);
    }
    if (!has_gpu) {
        const bool is_cuda = needs.gpu.has_nvidia();
        fit.obstacles.push_back(fmt::format("the node has no {} GPU, and the install has {}",
                                            is_cuda ? "NVIDIA" : "AMD",
                                            needs::describe_code(needs.gpu, is_cuda ? "" : "gfx")));
    }
    for (const std::string& target : targets) {
        // A library may keep the kernels of each generation in a file of their own.
        const bool is_served = needs::coverage_of(needs.gpu, target) != needs::Coverage::none;
        std::map<std::pair<bool, std::string>, Strings> unserved;
        for (const needs::Binary& binary : binaries) {
            const std::string code = needs::describe_code(binary.device, target);
            if (code.empty() || needs::coverage_of(binary.device, target) != needs::Coverage::none) continue;
            if (is_served && binary.kind == needs::Binary::Kind::code_object) continue;
            const bool is_fatal = !is_served || binary.kind == needs::Binary::Kind::program;
            unserved[{is_fatal, code}].push_back(binary.path);
        }
        for (const auto& [kind, files] : unserved) {
            const auto& [is_fatal, code] = kind;
            (is_fatal ? fit.obstacles : fit.doubts)
                .push_back(fmt::format("the GPU is {} ({}), but there is only {} in {}", target,
                                       needs::target_name(target), code, first_few(files, named_files)));
        }
        if (needs::coverage_of(needs.gpu, target) == needs::Coverage::ptx)
            fit.doubts.push_back("the driver must compile PTX for " + target +
                                 ", and be as new as the toolkit for that");
    }
}

}  // namespace

const Needs& HostFit::code_of(const std::string& install_dir) {
    if (const auto found = known_.find(install_dir); found != known_.end()) return found->second;
    std::optional<Needs> recorded = store::recorded_needs({.install_dir = install_dir});
    return known_[install_dir] = recorded ? std::move(*recorded) : needs_of_code(needs::find_binaries(install_dir), {});
}

// Of other installs, what is linked counts, and what is on the search paths. Their profilers and examples do not.
void HostFit::check_dependencies(const std::string& install_dir, const Environment& environment,
                                 const std::set<std::string>& linked, Fit& fit) {
    std::set<std::string> loaded, roots;
    for (const auto& [name, root] : environment) {
        if (name.starts_with("EBROOT") && is_own_directory(root)) loaded.insert(real_path(root));
    }
    roots = loaded;
    for (std::string path : linked) {
        while (path.size() > 1 && !store::is_install(path)) path = parent_path(path);
        if (is_own_directory(path)) roots.insert(path);
    }
    roots.erase(real_path(install_dir));
    const std::string tree = real_path(settings_.software_path()) + "/";
    for (const std::string& root : roots) {
        const Needs& needs = code_of(root);
        const std::string name = root.starts_with(tree) ? root.substr(tree.size()) : root;
        if (!needs.arch.empty() && needs.arch != node_.cpu.arch) {
            fit.obstacles.push_back(fmt::format("{} is built for {}, not {}", name, needs.arch, node_.cpu.arch));
            continue;
        }
        const auto shown = [&](const std::string& file) {
            const bool is_offered = loaded.contains(root) && !file.ends_with(".a") &&
                                    contains(Strings{"bin", "lib", "lib64"}, parent_path(file));
            return is_offered || linked.contains(join_path(root, file)) ? join_path(name, file) : "";
        };
        check_code(needs, node_.cpu, shown, fit);
    }
}

void HostFit::check_system(const Needs& needs, Fit& fit) const {
    const auto check_version = [&](const char* what, const std::string& needed, const std::string& offered) {
        if (!needed.empty() && !offered.empty() && compare_versions(needed, offered) > 0)
            fit.obstacles.push_back(fmt::format("it needs {}{}, and the node has {}", what, needed, offered));
    };
    check_version("glibc ", needs.glibc, runtime_.glibc);
    check_version("a libstdc++ with GLIBCXX_", needs.glibcxx, runtime_.glibcxx);
    if (!needs.libraries.empty() && (runtime_.glibc.empty() || runtime_.libraries.empty())) {
        fit.doubts.push_back(fmt::format("the profile does not give {}; `host --save` on the node does",
                                         runtime_.glibc.empty() ? "glibc and the libraries" : "the libraries"));
    }
    if (runtime_.libraries.empty()) return;
    const Strings ignored = settings_[setting::filter_rpath_sanity_libs];
    for (const needs::SystemLibrary& library : needs.libraries) {
        if (contains(runtime_.libraries, library.name)) continue;
        (contains(ignored, library.name) ? fit.doubts : fit.obstacles)
            .push_back(fmt::format("the node lacks {}: needed by {}", library.name, join(library.files, ", ")));
    }
}

Fit HostFit::judge(const std::string& install_dir, const Environment& environment) {
    const std::optional<Needs> recorded =
        install_dir.empty() ? std::nullopt : store::recorded_needs({.install_dir = install_dir});
    const auto binaries =
        is_own_directory(install_dir) ? needs::find_binaries(install_dir) : std::vector<needs::Binary>();
    Fit fit{needs_of_code(binaries, recorded)};
    const needs::LibrarySearch search(environment, settings_[setting::sysroot]);
    std::set<std::string> linked = needs::SystemUse(search, fit.needs).add_install(install_dir, binaries);
    if (!fit.needs.arch.empty() && fit.needs.arch != node_.cpu.arch) {
        fit.obstacles.push_back("it is built for " + fit.needs.arch + ", not " + node_.cpu.arch);
        return fit;
    }
    Needs with_linked = fit.needs;
    for (Strings waiting(linked.begin(), linked.end()); !waiting.empty();) {
        const std::string library = waiting.back();
        waiting.pop_back();
        for (const std::string& further : needs::SystemUse(search, with_linked).add_library(library)) {
            if (linked.insert(further).second) waiting.push_back(further);
        }
    }
    check_code(fit.needs, node_.cpu, std::identity(), fit);
    check_dependencies(install_dir, environment, linked, fit);
    check_gpus(binaries, fit.needs, node_, fit);
    check_system(with_linked, fit);

    if (const Strings lacking = needs::lacking_in(node_.cpu, fit.needs.dispatched);
        !lacking.empty() && fit.obstacles.empty())
        fit.doubts.push_back("its code for " + first_few(lacking, 8) + " is taken to be chosen at run time");
    if (!recorded && !binaries.empty()) {
        fit.doubts.emplace_back(
            fit.needs.arch == "x86_64"
                ? "there is no record of how it was compiled, so only its files were checked"
                : "there is no record of how it was compiled, so the processor check covers only the architecture");
    }
    return fit;
}

}  // namespace blocksmith::tree
