#include "needs/compilations.hpp"

#include "needs/bytes.hpp"
#include "system/error.hpp"
#include "system/lists.hpp"
#include "system/pattern.hpp"
#include "system/process.hpp"
#include "system/signals.hpp"

#include <algorithm>
#include <fstream>
#include <memory>

namespace blocksmith::needs {
namespace {

// clang-format off
constexpr std::pair<const char*, const char*> feature_macros[] = {
    {"__SSSE3__", "ssse3"}, {"__SSE4_1__", "sse4_1"}, {"__SSE4_2__", "sse4_2"}, {"__SSE4A__", "sse4a"},
    {"__POPCNT__", "popcnt"}, {"__LZCNT__", "abm"}, {"__MOVBE__", "movbe"}, {"__AES__", "aes"},
    {"__PCLMUL__", "pclmulqdq"}, {"__SHA__", "sha_ni"}, {"__ADX__", "adx"}, {"__GFNI__", "gfni"}, {"__AVX__", "avx"},
    {"__AVX2__", "avx2"}, {"__FMA__", "fma"}, {"__F16C__", "f16c"}, {"__BMI__", "bmi1"}, {"__BMI2__", "bmi2"},
    {"__FMA4__", "fma4"}, {"__XOP__", "xop"}, {"__VAES__", "vaes"}, {"__VPCLMULQDQ__", "vpclmulqdq"},
    {"__AVXVNNI__", "avx_vnni"}, {"__AMX_TILE__", "amx_tile"}, {"__AVX512F__", "avx512f"},
    {"__AVX512VNNI__", "avx512_vnni"}, {"__AVX512VBMI__", "avx512vbmi"}, {"__AVX512VBMI2__", "avx512_vbmi2"},
    {"__AVX512VPOPCNTDQ__", "avx512_vpopcntdq"}, {"__AVX512IFMA__", "avx512ifma"}, {"__AVX512BF16__", "avx512_bf16"},
    {"__AVX512FP16__", "avx512_fp16"},
    {"__ARM_FEATURE_CRC32", "crc32"}, {"__ARM_FEATURE_ATOMICS", "atomics"}, {"__ARM_FEATURE_QRDMX", "asimdrdm"},
    {"__ARM_FEATURE_DOTPROD", "asimddp"}, {"__ARM_FEATURE_FP16_VECTOR_ARITHMETIC", "asimdhp"},
    {"__ARM_FEATURE_MATMUL_INT8", "i8mm"}, {"__ARM_FEATURE_SVE", "sve"}, {"__ARM_FEATURE_SVE2", "sve2"},
    {"_ARCH_PWR9", "power9"}, {"_ARCH_PWR10", "power10"},
};
// clang-format on

std::optional<Features> features_by_macros(Command command, const std::string& flags) {
    append(command.arguments, split_words(flags));
    append(command.arguments, {"-dM", "-E", "-x", "c", "/dev/null"});
    Captured printed;
    if (catch_unless_interrupted([&] { printed = capture_command(command); }) || !printed.exit.ok() ||
        !contains(printed.output, "#define "))
        return std::nullopt;
    Features features;
    for (const auto& [macro, feature] : feature_macros) {
        if (contains(printed.output, join({"#define", macro, ""}, " "))) features.insert(feature);
    }
    return features;
}

/// GCC's and Clang's, Intel's, and NVIDIA's.
bool is_processor_name(std::string_view flag) {
    static const Pattern name(R"(\A-(march=|mcpu=|tp=|xhost|x[A-Z]))");
    return name.found_in(flag);
}

bool is_source(std::string_view word) {
    static const Pattern source(R"(\A[^-].*\.(c|cc|cpp|cxx|c\+\+|C|cu|hip|[fF](or|tn|77|90|95|03|08)?)\z)");
    return source.found_in(word);
}

Features common_to(const Features& left, Features right) {
    std::erase_if(right, [&](const std::string& feature) { return !left.contains(feature); });
    return right;
}

}  // namespace

FlagMeaning ask_compiler(Strings command, Environment environment) {
    constexpr double seconds = 60;
    return [compiler = Command{std::move(command), std::move(environment), "/", "", seconds},
            known = std::make_shared<std::map<std::string, std::optional<Features>>>()](const std::string& flags) {
        if (!known->contains(flags)) known->emplace(flags, features_by_macros(compiler, flags));
        return known->at(flags);
    };
}

std::string processor_flags(std::string_view command) {
    static const Pattern flag(R"((?<![\w-])-(?:march=|mcpu=|tp=|xhost|x[A-Z]|m(?:no-)?(?:s?sse[34]|avx|fma|bmi|f16c|)"
                              R"(popcnt|lzcnt|movbe|abm|xop|amx|gfni|v?aes|v?pclmul|sha\b|adx))[\w.+-]*)");
    Strings flags;
    for (const Match& match : flag.search_all(command)) {
        std::erase(flags, match[0]);  // the last one counts
        flags.push_back(match[0]);
    }
    return join(flags, " ");
}

bool is_native(const std::string& flags) {
    std::string last;
    for (const std::string& flag : split_words(flags)) {
        if (is_processor_name(flag)) last = to_lower(flag);
    }
    return contains(last, "=native") || last.ends_with("host");
}

bool names_processor(const std::string& flags) {
    return std::ranges::any_of(split_words(flags), is_processor_name);
}

void Compilations::add(std::string_view command) {
    Strings sources = split_words(command);
    std::erase_if(sources, std::not_fn(is_source));
    const std::string flags = sources.empty() ? "" : processor_flags(command);
    for (const std::string& source : sources) {
        // Autoconf tries every flag that it knows.
        if (!source.starts_with("conftest.")) flags_[base_name(source)].insert(flags);
    }
}

void Compilations::add_notes(const std::string& path) {
    std::ifstream file(path);
    for (std::string line; std::getline(file, line);) add(line);
}

void Compilations::add_log(const std::string& path) {
    std::ifstream file(path);
    for (std::string line; std::getline(file, line);) {
        if (holds(line, " -c ") || holds(line, " -o ")) add(line);
    }
}

Strings Compilations::flag_sets() const {
    std::map<std::string, std::size_t> uses;
    Strings sets;
    for (const auto& [source, all] : flags_) {
        for (const std::string& flags : all) {
            if (++uses[flags] == 1) sets.push_back(flags);
        }
    }
    std::ranges::stable_sort(sets, std::greater(), [&](const std::string& flags) { return uses[flags]; });
    return sets;
}

Compilations Compilations::of(const Binary& binary) const {
    Compilations own;
    for (const std::string& source : binary.sources) {
        if (const auto found = flags_.find(source); found != flags_.end()) own.flags_.insert(*found);
    }
    return own.flags_.size() * 2 > binary.sources.size() ? own : Compilations();
}

Features Compilations::baseline(const FlagMeaning& meaning) const {
    std::optional<Features> common;
    for (const std::string& flags : flag_sets()) {
        if (common && common->empty()) break;
        const Features features = meaning(flags).value_or(Features());
        common = common ? common_to(*common, features) : features;
    }
    Features baseline = common.value_or(Features());
    for (const auto& [source, all] : flags_) {
        if (std::ranges::all_of(all, is_native)) baseline.merge(meaning(*all.begin()).value_or(Features()));
    }
    // No compiler uses these unless the source asks for them, which it does after a check.
    for (const char* feature : {"aes", "pclmulqdq", "sha_ni", "adx", "vaes", "vpclmulqdq", "amx_tile"})
        baseline.erase(feature);
    return baseline;
}

}  // namespace blocksmith::needs
