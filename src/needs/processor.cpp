#include "needs/processor.hpp"

#include "system/files.hpp"
#include "system/lists.hpp"
#include "system/pattern.hpp"

#include <algorithm>

namespace blocksmith::needs {
namespace {

/// As in libmkl_avx512.so, bwa-mem2.sse41, bin.AVX2_256/gmx, libggml-cpu-haswell.so and bowtie2-align-s-v256.
const Pattern& variant_tag() {
    static const Pattern tag(
        R"((?i)(?<![a-z])(avx(_?\d+)?(_?(bw|f|vl|skx|icl|spr|vnni|fma|256|128|knl))*|s?sse[\d._]*|fma\d?|bmi2?|popcnt|)"
        R"(x86[-_]64[-_]v[234]|v256|v512|nehalem|sandybridge|ivybridge|haswell|broadwell|skylakex?|cascadelake|)"
        R"(icelake|alderlake|sapphirerapids|zen\d?|znver\d|hsw|skx|knl|mic|sve2?|neon|power\d+)(?![a-z]))");
    return tag;
}

/// The same for all variants of a program.
std::string family_of(const std::string& path) {
    static const Pattern punctuation(R"([^A-Za-z0-9])");
    return punctuation.replace_all(variant_tag().replace_all(path, ""), "");
}

/// With AVX allowed, a compiler uses it for all floating point and most copying. Code that is chosen at run time has a
/// fall-back in plain SSE, or else is a few functions.
bool has_avx_throughout(const Binary& binary) {
    constexpr std::size_t fewest = 20, per_plain_function = 10;
    return binary.main_has_avx ||
           (binary.avx_functions >= fewest && binary.avx_functions > binary.plain_sse_functions * per_plain_function);
}

bool is_all_avx(const Binary& binary) {
    return has_avx_throughout(binary) || (binary.avx_functions > 0 && binary.plain_sse_functions == 0);
}

/// What the other files of an install tell about one.
class Neighbours {
public:
    explicit Neighbours(const std::vector<Binary>& binaries) : count_(binaries.size()) {
        for (const Binary& binary : binaries) {
            if (binary.checks_processor) checking_.insert(base_name(binary.path));
            if (is_all_avx(binary)) ++all_avx_;
            if (!is_all_avx(binary) && binary.plain_sse_functions > 0) ++plain_;
            if (binary.kind != Binary::Kind::program) continue;
            ++families_[family_of(binary.path)];
            if (!binary.checks_processor && !variant_tag().found_in(binary.path))
                append(linked_unchecked_, binary.linking.needed);
        }
    }

    bool is_variant(const Binary& binary) const {
        if (contains(binary.path, "glibc-hwcaps/")) return true;
        if (!variant_tag().found_in(binary.path)) return false;
        if (binary.kind == Binary::Kind::program) return families_.at(family_of(binary.path)) > 1;
        const std::string name = base_name(binary.path);
        return count_ > 1 &&
               std::ranges::none_of(linked_unchecked_, [&](const std::string& each) { return name.starts_with(each); });
    }

    /// Whether it may get the answer from another file.
    bool checks_for(const Binary& binary) const {
        if (binary.kind != Binary::Kind::program) return checking_.size() > checking_.count(base_name(binary.path));
        return std::ranges::any_of(binary.linking.needed, [&](const std::string& library) {
            const auto found = checking_.lower_bound(library);  // libx.so.1 is the file libx.so.1.2
            return found != checking_.end() && found->starts_with(library);
        });
    }

    /// A library of nothing but kernels among plain files, as Java's libsimdsort.so. Python imports its own unasked.
    bool is_optional_plugin(const Binary& binary) const {
        return binary.kind == Binary::Kind::library && plain_ > all_avx_ && !contains(binary.path, "-packages/");
    }

private:
    std::size_t count_;
    std::size_t all_avx_ = 0, plain_ = 0;
    std::set<std::string> checking_;
    Strings linked_unchecked_;  ///< by a program that has no choice
    std::map<std::string, std::size_t> families_;
};

FileNeed need_of(const Binary& binary, const Neighbours& neighbours) {
    FileNeed need{.binary = &binary, .is_variant = neighbours.is_variant(binary)};
    if (need.is_variant) return need;
    const bool is_checked_for = neighbours.checks_for(binary);
    need.may_be_guarded = is_checked_for && binary.kind != Binary::Kind::program;
    if (binary.checks_processor) {
        if (has_avx_throughout(binary)) need.needed.insert("avx");
    } else if (!is_checked_for || (is_all_avx(binary) && !neighbours.is_optional_plugin(binary))) {
        need.needed = binary.instructions;
    }
    need.needed.insert(binary.demanded.begin(), binary.demanded.end());
    return need;
}

template <class Allowed>
void add_allowed(FileNeed& file, const Allowed& features) {
    for (const std::string& feature : features) {
        if (file.binary->arch != "x86_64" || file.binary->instructions.contains(feature)) file.needed.insert(feature);
    }
}

std::string level_of(const std::string& arch, const Features& features) {
    const auto has_any = [&](std::string_view names) {
        return std::ranges::any_of(split_words(names),
                                   [&](const std::string& name) { return features.contains(name); });
    };
    if (has_any("avx512f")) return "x86_64_v4";
    if (has_any("avx avx2 bmi1 bmi2 abm movbe")) return "x86_64_v3";
    return has_any("ssse3 sse4_1 sse4_2 popcnt") ? "x86_64_v2" : arch;
}

}  // namespace

std::vector<FileNeed> needs_of_files(const std::vector<Binary>& binaries) {
    const Neighbours neighbours(binaries);
    std::vector<FileNeed> files;
    for (const Binary& binary : binaries) {
        if (!binary.arch.empty()) files.push_back(need_of(binary, neighbours));
    }
    return files;
}

void add_compilations(std::vector<FileNeed>& files, const Compilations& compilations, const FlagMeaning& meaning) {
    for (FileNeed& file : files) {
        file.compilations = compilations.of(*file.binary);
        const bool is_settled =
            file.binary->arch == "x86_64" && std::ranges::includes(file.needed, file.binary->instructions);
        if (!file.is_variant && !is_settled) add_allowed(file, file.compilations.baseline(meaning));
    }
}

void add_recorded(std::vector<FileNeed>& files, const Needs& recorded) {
    std::map<std::string_view, const CodeGroup*> groups;
    for (const CodeGroup& group : recorded.code) {
        for (const std::string& path : group.files) groups[path] = &group;
    }
    for (FileNeed& file : files) {
        const auto found = groups.find(file.binary->path);
        if (found == groups.end() || !file.compilations.empty()) continue;
        add_allowed(file, found->second->features);
        file.flags = found->second->flags;
    }
}

void describe_processor(const std::vector<FileNeed>& files, Needs& needs) {
    Features needed, dispatched;
    std::map<std::pair<Features, std::string>, Strings> groups;
    for (const FileNeed& file : files) {
        needs.arch = file.binary->arch;
        needed.insert(file.needed.begin(), file.needed.end());
        dispatched.insert(file.binary->instructions.begin(), file.binary->instructions.end());
        if (!file.needed.empty()) groups[{file.needed, file.flags}].push_back(file.binary->path);
    }
    std::erase_if(dispatched, [&](const std::string& feature) { return needed.contains(feature); });
    needs.processor = level_of(needs.arch, needed);
    needs.features.assign(needed.begin(), needed.end());
    needs.dispatched.assign(dispatched.begin(), dispatched.end());
    for (auto& [key, paths] : groups)
        needs.code.push_back({{key.first.begin(), key.first.end()}, key.second, std::move(paths)});
}

Strings lacking_in(const host::Cpu& cpu, const Strings& features) {
    Strings known = cpu.features;
    // The table of microarchitectures lists only what tells them apart. These came with the feature that is named.
    const auto implies = [&](const char* feature, const char* names) {
        if (contains(cpu.features, feature)) append(known, split_words(names));
    };
    implies("avx", "aes pclmulqdq");
    implies("clzero", "adx sha_ni");
    implies("amx_tile", "avx512_fp16 avx_vnni");
    implies("abm", "popcnt");
    // POWER has generations in place of features.
    Strings generations = cpu.ancestors;
    generations.push_back(cpu.microarchitecture);
    for (const std::string& name : generations)
        known.push_back(name.ends_with("le") ? name.substr(0, name.size() - 2) : name);

    Strings lacking = features;
    std::erase_if(lacking, [&](const std::string& feature) { return contains(known, feature); });
    return lacking;
}

}  // namespace blocksmith::needs
