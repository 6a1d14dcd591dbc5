#include "engine/steps/needs_check.hpp"

#include "engine/steps/sanity.hpp"
#include "needs/device_code.hpp"
#include "needs/libraries.hpp"
#include "needs/processor.hpp"
#include "system/files.hpp"
#include "system/lists.hpp"
#include "system/process.hpp"
#include "system/wording.hpp"

#include <blocksmith/version.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

namespace blocksmith::engine {
namespace {

using needs::Binary;
using needs::Coverage;
using needs::Features;
using needs::FileNeed;

/// One finding for each id, with a line for each fault and its files.
class FaultList {
public:
    void add(Severity severity, const char* id, const std::string& file, const std::string& what,
             const std::string& remedy = {}) {
        Kind& kind = kinds_[{severity, id}];
        kind.files[what].push_back(file);
        if (!remedy.empty()) add_once(kind.remedies, remedy);
    }

    void report(Transcript& transcript) const {
        for (const auto& [key, kind] : kinds_) {
            Strings lines;
            for (const auto& [what, files] : kind.files) lines.push_back(first_few(files, 5) + ": " + what);
            lines = abridged(std::move(lines), 20);
            append(lines, kind.remedies);
            transcript.report(key.first, key.second, join(lines, "\n"));
        }
    }

private:
    struct Kind {
        std::map<std::string, Strings> files;
        Strings remedies;
    };
    std::map<std::pair<Severity, std::string>, Kind> kinds_;
};

/// Tells the files that this build has linked from those that came with a wheel or a vendor's archive.
class Origins {
public:
    explicit Origins(Unit& package)
        : library_dir_(package.session.install_dir + "/lib"),
          has_wrappers_(package.session.toolchain.rpath),
          is_prebuilt_(installs_prebuilt_files(package)) {}

    bool is_built_here(const Binary& binary) const {
        if (has_wrappers_ && binary.linking.needs_libraries) return contains(binary.linking.search_path, library_dir_);
        return !is_prebuilt_ && std::ranges::count(binary.path, '/') <= 1;
    }

private:
    std::string library_dir_;
    bool has_wrappers_;
    bool is_prebuilt_;
};

/// Holds the code of each file against --optarch.
class TargetCheck {
public:
    TargetCheck(const Session& session, const needs::Compilations& compilations, const needs::FlagMeaning& meaning)
        : session_(session),
          compilations_(compilations),
          meaning_(meaning),
          target_flags_(needs::processor_flags(session.toolchain.target_flags)) {}

    void check(FileNeed& file, bool is_built_here, FaultList& faults) {
        if (file.is_variant) return;
        const Strings own_flags = file.compilations.flag_sets();
        const auto is_foreign = [&](const std::string& flags) { return !added_in(flags).empty(); };
        if ((file.needed.empty() && std::ranges::none_of(own_flags, is_foreign)) || !allowed()) return;
        Features excess = beyond_target(file.needed);
        // Whether the compiler has made use of another processor is chance, and may change with the next version.
        const bool is_used = !excess.empty();
        if (!is_used) excess = beyond_target(file.compilations.baseline(meaning_));
        if (excess.empty()) return;

        std::string flags = culprit_among(own_flags, excess);
        if (!is_used && !needs::names_processor(flags)) return;
        if (flags.empty() && is_built_here) flags = culprit_elsewhere(excess);
        if (flags.empty()) flags = file.flags;
        const std::string what =
            fmt::format("{} {}, beyond {}", is_used ? "it needs" : "it may use",
                        join(abridged({excess.begin(), excess.end()}, 8), " "), session_.toolchain.target);
        if (flags.empty()) return faults.add(Severity::warning, "prebuilt-above-target", file.binary->path, what);
        const bool is_certain = !file.may_be_guarded || needs::is_native(flags);
        file.flags = flags;
        faults.add(is_certain ? Severity::error : Severity::warning, "built-above-target", file.binary->path,
                   fmt::format("the package's build adds {}, so {}", flags, what),
                   "remove the flag with a build option or a patch; if the program checks the processor before it "
                   "runs this code, use --waive");
    }

private:
    /// Nothing if the compiler does not tell.
    std::optional<Features> allowed() const {
        const bool is_generic = session_.toolchain.target.ends_with("GENERIC");
        const std::string& family = session_.toolchain.facts.families.compiler;
        if (!contains(Strings{"GCC", "SYSTEM", "LLVM", "ClangGCC", "Intel"}, family))
            return is_generic ? std::optional(Features()) : std::nullopt;
        std::optional<Features> features = meaning_(target_flags_);
        if (!features && is_generic) features.emplace();
        if (features && features->contains("avx")) features->insert({"aes", "pclmulqdq"});
        return features;
    }

    Features beyond_target(Features features) const {
        for (const std::string& feature : allowed().value_or(Features())) features.erase(feature);
        return features;
    }

    /// Without the toolchain's own.
    std::string added_in(const std::string& flags) const {
        Strings words = split_words(flags);
        std::erase_if(words, [own = split_words(target_flags_)](const auto& word) { return contains(own, word); });
        return join(words, " ");
    }

    std::string culprit_among(const Strings& flag_sets, const Features& excess) const {
        std::string best;
        std::ptrdiff_t most = 0;
        for (const std::string& flags : flag_sets) {
            if (added_in(flags).empty()) continue;
            const std::ptrdiff_t explained = std::ranges::count_if(
                meaning_(flags).value_or(Features()), [&](const std::string& name) { return excess.contains(name); });
            if (explained > most) std::tie(most, best) = std::pair(explained, added_in(flags));
        }
        return best;
    }

    /// For a file that is stripped, or whose compiler has no wrapper.
    std::string culprit_elsewhere(const Features& excess) {
        if (std::string flags = culprit_among(compilations_.flag_sets(), excess); !flags.empty()) return flags;
        if (!logged_) {
            needs::Compilations logged;
            logged.add_log(session_.layout.log());
            logged_ = logged.flag_sets();
        }
        if (std::string flags = culprit_among(*logged_, excess); !flags.empty()) return flags;
        if (!in_makefiles_) in_makefiles_ = flags_in_makefiles();
        return culprit_among(*in_makefiles_, excess);
    }

    Strings flags_in_makefiles() const {
        Command grep{split_words("grep -rhIE --include=[Mm]akefile --include=GNUmakefile --include=*.mk "
                                 "--include=flags.make --include=build.ninja -e ^[^#]*-m(arch|cpu|avx|sse|fma|bmi)"),
                     session_.clean};
        grep.arguments.push_back(session_.layout.build_dir);
        Strings sets;
        for (const std::string& line : split(capture_command(grep).output, '\n'))
            add_once(sets, needs::processor_flags(line));
        return sets;
    }

    const Session& session_;
    const needs::Compilations& compilations_;
    const needs::FlagMeaning& meaning_;
    std::string target_flags_;
    std::optional<Strings> logged_, in_makefiles_;
};

/// Holds the device code of each file against the capabilities that were asked for.
class DeviceCheck {
public:
    DeviceCheck(Unit& package, FaultList& faults)
        : settings_(package.session.settings),
          faults_(faults),
          cuda_(asked_for(package, setting::cuda_compute_capabilities)),
          amd_(asked_for(package, setting::amdgcn_capabilities)) {
        const std::string root = real_path(package.session.install_dir);
        for (const std::string& pattern : package.parameter("cuda_sanity_ignore_files").texts()) {
            ignored_.push_back(pattern);
            const std::string real = real_path(join_path(root, pattern));
            if (real != root && is_within(real, root)) ignored_.push_back(real.substr(root.size() + 1));
        }
    }

    void check(const std::string& file, const needs::DeviceCode& code, bool is_built_here) {
        if (matches_any(ignored_, file)) return;
        const bool is_demanded = settings_[setting::cuda_sanity_check_error_on_failed_checks];
        const bool only_warns =
            !is_demanded && !settings_.is_default(setting::cuda_sanity_check_error_on_failed_checks);
        const Severity grave = is_demanded || (is_built_here && !only_warns) ? Severity::error : Severity::warning;
        const Severity mild = is_demanded ? Severity::error : Severity::warning;
        if (!code.amdgcn.empty()) check_targets(file, code, amd_, is_built_here ? Severity::error : Severity::warning);
        if (!code.has_nvidia() || cuda_.empty()) return;
        // Vendors ship one build for each generation of GPUs.
        const bool is_picky = is_built_here || is_demanded;
        check_targets(file, code, cuda_, grave, is_picky ? std::optional(mild) : std::nullopt);
        if (!is_picky) return;
        for (const std::string& target : code.cuda) {
            if (settings_[setting::cuda_sanity_check_strict] && !contains(cuda_, target))
                faults_.add(grave, "surplus-device-code", file,
                            "there is code for " + needs::target_name(target) + " too");
        }
        if (!contains(code.ptx, cuda_.back()) && !settings_[setting::cuda_sanity_check_accept_missing_ptx]) {
            faults_.add(
                mild, "missing-ptx", file,
                "there is no PTX for " + needs::target_name(cuda_.back()) + ", from which later GPUs could run it",
                "--cuda-sanity-check-accept-missing-ptx accepts that");
        }
    }

private:
    /// Lowest first. The GPUs of the build node do not count: nobody has asked for them.
    static Strings asked_for(Unit& package, SettingKey key) {
        const std::string name = replace_all(key->name, "-", "_");
        if (!package.session.settings.has(key) && !package.parameters[name].truthy()) return {};
        const std::string listed = recipe::expand_text("%(" + name + ")s", package.templates);
        Strings targets = split(replace_all(listed, "+PTX", ""), ',');
        std::ranges::sort(targets,
                          [](const auto& left, const auto& right) { return compare_versions(left, right) < 0; });
        return targets;
    }

    void check_targets(const std::string& file, const needs::DeviceCode& code, const Strings& targets,
                       Severity severity, std::optional<Severity> if_compatible = {}) {
        for (const std::string& target : targets) {
            const Coverage coverage = needs::coverage_of(code, target);
            const bool ptx_will_do = settings_[setting::cuda_sanity_check_accept_ptx_as_devcode] &&
                                     needs::coverage_of({.ptx = code.ptx}, target) == Coverage::ptx;
            if (coverage == Coverage::exact || ptx_will_do || (coverage == Coverage::compatible && !if_compatible))
                continue;
            faults_.add(coverage == Coverage::compatible ? if_compatible.value_or(severity) : severity,
                        "missing-device-code", file,
                        fmt::format("there is no device code for {} ({}), only {}", target, needs::target_name(target),
                                    needs::describe_code(code, target)),
                        coverage == Coverage::ptx
                            ? "--cuda-sanity-check-accept-ptx-as-devcode accepts PTX"
                            : "the recipe's cuda_sanity_ignore_files can name files for which this is intended");
        }
    }

    const Settings& settings_;
    FaultList& faults_;
    Strings cuda_, amd_, ignored_;
};

void check_device_code(Unit& package, const std::vector<Binary>& binaries, const std::set<const Binary*>& built_here,
                       FaultList& faults) {
    DeviceCheck check(package, faults);
    // Each code object is for one GPU, so they count together.
    needs::DeviceCode objects;
    std::string first_object;
    for (const Binary& binary : binaries) {
        if (binary.has_unreadable_device_code)
            faults.add(Severity::note, "device-code-not-checked", binary.path, "its offload bundle is compressed");
        if (binary.kind != Binary::Kind::code_object) {
            check.check(binary.path, binary.device, built_here.contains(&binary));
            continue;
        }
        needs::merge(objects, binary.device);
        if (first_object.empty()) first_object = binary.path;
    }
    check.check(first_object, objects, false);
}

std::vector<needs::SystemLibrary> accounted(std::vector<needs::SystemLibrary> libraries, Unit& package) {
    const Session& session = package.session;
    const recipe::ToolchainName& toolchain = session.package.toolchain;
    needs::Declarations declared{.ignored = session.settings[setting::filter_rpath_sanity_libs],
                                 .software_path = session.layout.place.software_path,
                                 .toolchain = toolchain.version};
    const Value packages = package.parameter("osdependencies");
    for (const Value& item : packages.items()) append(declared.os_packages, alternatives_in(item));
    for (const std::string& filter : session.settings[setting::filter_deps])
        declared.filtered.push_back(filter.substr(0, filter.find('=')));
    needs::account_for(libraries, decode<needs::LibraryFacts>(session.resources.data("libraries.toml")), declared);
    return libraries;
}

/// The flags of most sources of the install.
std::string compiled_for(const std::vector<FileNeed>& files, const host::Host& node) {
    std::map<std::string, std::size_t> sources;
    for (const FileNeed& file : files) {
        if (!file.compilations.empty()) sources[file.compilations.flag_sets().front()] += file.binary->sources.size();
    }
    if (sources.empty()) return {};
    const std::string& flags =
        std::ranges::max_element(sources, {}, [](const auto& each) { return each.second; })->first;
    return needs::is_native(flags) ? flags + " (" + node.cpu.microarchitecture + ")" : flags;
}

}  // namespace

needs::Needs find_needs(Unit& package, bool judges, const std::optional<needs::Needs>& recorded) {
    Session& session = package.session;
    needs::Needs found;
    const std::vector<Binary> binaries = needs::find_binaries(session.install_dir);
    if (binaries.empty()) return found;

    const Environment& environment = session.variables.base();
    const std::string compiler = session.toolchain.value_of("CC");
    const needs::FlagMeaning meaning =
        needs::ask_compiler(split_words(compiler.empty() ? "gcc" : compiler), environment);
    needs::Compilations compilations;
    compilations.add_notes(session.layout.compilations());
    if (!session.toolchain.rpath) compilations.add_log(session.layout.log());
    std::vector<FileNeed> files = needs::needs_of_files(binaries);
    needs::add_compilations(files, compilations, meaning);
    if (recorded) needs::add_recorded(files, *recorded);

    if (judges) {
        FaultList faults;
        const Origins origins(package);
        TargetCheck target(session, compilations, meaning);
        std::set<const Binary*> built_here;
        for (FileNeed& file : files) {
            if (!file.compilations.empty() || origins.is_built_here(*file.binary)) built_here.insert(file.binary);
            if (!session.toolchain.target.empty()) target.check(file, built_here.contains(file.binary), faults);
        }
        check_device_code(package, binaries, built_here, faults);
        faults.report(session.transcript);
    }

    needs::describe_processor(files, found);
    found.compiled_for = compiled_for(files, session.job.node);
    if (found.compiled_for.empty() && recorded) found.compiled_for = recorded->compiled_for;
    for (const Binary& binary : binaries) needs::merge(found.gpu, binary.device);
    const needs::LibrarySearch search(environment, session.settings[setting::sysroot]);
    needs::SystemUse(search, found).add_install(session.install_dir, binaries);
    found.libraries = accounted(std::move(found.libraries), package);
    return found;
}

}  // namespace blocksmith::engine
