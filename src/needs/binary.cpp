#include "needs/binary.hpp"

#include "needs/bytes.hpp"
#include "needs/device_code.hpp"
#include "system/error.hpp"
#include "system/files.hpp"
#include "system/pattern.hpp"
#include "system/signals.hpp"

#include <elf.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <memory>
#include <tuple>

namespace blocksmith::needs {
namespace {

constexpr std::string_view archive_magic = "!<arch>\n";
constexpr unsigned amd_gpu_machine = 224, riscv_machine = 243;
constexpr bool is_little_endian = std::endian::native == std::endian::little;

std::string arch_of(unsigned machine) {
    switch (machine) {
        case EM_X86_64: return "x86_64";
        case EM_AARCH64: return "aarch64";
        case EM_PPC64: return is_little_endian ? "ppc64le" : "ppc64";
        case riscv_machine: return "riscv64";
        default: return {};
    }
}

/// The functions through which libraries such as OpenCV, FFmpeg, Highway and glibc tell what the processor can do.
bool names_processor_check(std::string_view imports, bool is_x86) {
    static const Pattern check(
        "(?i)cpu_?(id|info|feature|flags|model|supports|has|cap|detect|indicator|dispatch)|hardwaresupport|"
        "chosentarget|supportedtargets|ia32cap|armcap|simd_?(level|support)|std_detect|parse_hwcap|^_rtld_global_ro$");
    return check.found_in(imports) || (!is_x86 && holds(imports, "\ngetauxval\n"));
}

/// One ELF file, or one member of an archive.
class ObjectReader {
public:
    ObjectReader(std::string_view bytes, Binary& binary)
        : bytes_(bytes), header_(item_at<Elf64_Ehdr>(bytes, 0)), binary_(binary) {}

    bool is_readable() const {
        return bytes_.starts_with(ELFMAG) && header_.e_ident[EI_CLASS] == ELFCLASS64 &&
               header_.e_ident[EI_DATA] == (is_little_endian ? ELFDATA2LSB : ELFDATA2MSB);
    }
    const Elf64_Ehdr& header() const { return header_; }

    void read(Depth depth) {
        const std::string_view table = slice(bytes_, header_.e_shoff, header_.e_shnum * sizeof(Elf64_Shdr));
        for (std::size_t place = 0; place + sizeof(Elf64_Shdr) <= table.size(); place += sizeof(Elf64_Shdr))
            sections_.push_back(item_at<Elf64_Shdr>(table, place));
        // Sections do not overlap. Those of a damaged file may, and would have it read thousands of times.
        std::uint64_t total = 0;
        for (const Elf64_Shdr& section : sections_) total += content(section).size();
        if (total > 2 * bytes_.size()) return;
        for (const Elf64_Shdr& section : sections_) {
            if (section.sh_type == SHT_GNU_verneed) read_versions(section);
            if (depth == Depth::code) read_section(section);
        }
        if (depth == Depth::linking) return;
        const bool is_x86 = header_.e_machine == EM_X86_64;
        const bool has_extensions = is_x86 && read_code();
        if (!has_extensions && is_x86 && header_.e_type != ET_REL) return;
        binary_.checks_processor =
            binary_.checks_processor || names_processor_check(imports_, is_x86) ||
            std::ranges::any_of(constants_, [](auto all) { return holds(all, "/proc/cpuinfo"); });
    }

private:
    struct Function {
        std::size_t section;
        std::uint64_t offset, size;
        bool is_main = false;
    };

    std::string_view content(const Elf64_Shdr& section) const {
        return section.sh_type == SHT_NOBITS ? std::string_view() : slice(bytes_, section.sh_offset, section.sh_size);
    }
    std::string_view content(std::size_t index) const {
        return index < sections_.size() ? content(sections_[index]) : std::string_view();
    }
    bool is_code(std::size_t index) const {
        return index < sections_.size() && (sections_[index].sh_flags & SHF_EXECINSTR) != 0;
    }

    void read_section(const Elf64_Shdr& section) {
        const std::string_view name = name_at(content(header_.e_shstrndx), section.sh_name), data = content(section);
        if (section.sh_type == SHT_SYMTAB || section.sh_type == SHT_DYNSYM) read_symbols(section);
        if (name == ".eh_frame" && header_.e_type != ET_REL && header_.e_machine == EM_X86_64) read_frames(section);
        if (name == ".note.gnu.property" && header_.e_machine == EM_X86_64) read_level(data);
        if (name.starts_with(".rodata")) constants_.push_back(data);
        if (name == ".nv_fatbin" || name == "__nv_relfatbin") add_cuda_targets(data, binary_.device);
        if (name == ".hip_fatbin" && data.starts_with("CCOB")) binary_.has_unreadable_device_code = true;
        if (name == ".hip_fatbin" || name == ".llvm.offloading" ||
            (section.sh_type == SHT_NOTE && header_.e_machine == amd_gpu_machine))
            add_amd_targets(data, binary_.device);
    }

    void read_versions(const Elf64_Shdr& section) {
        const std::string_view names = content(section.sh_link), data = content(section);
        std::size_t room = data.size() / sizeof(Elf64_Vernaux);
        for (std::uint64_t place = 0; room > 0; --room) {
            const auto library = item_at<Elf64_Verneed>(data, place);
            Strings& versions = binary_.versions[std::string(name_at(names, library.vn_file))];
            std::uint64_t entry = place + library.vn_aux;
            for (unsigned index = 0; index < library.vn_cnt && room > 1; ++index, --room) {
                const auto version = item_at<Elf64_Vernaux>(data, entry);
                if ((version.vna_flags & VER_FLG_WEAK) == 0) versions.emplace_back(name_at(names, version.vna_name));
                entry += version.vna_next;
            }
            if (library.vn_next == 0) break;
            place += library.vn_next;
        }
    }

    void read_symbols(const Elf64_Shdr& section) {
        const std::string_view names = content(section.sh_link), data = content(section);
        for (std::size_t place = 0; place < data.size(); place += sizeof(Elf64_Sym)) {
            const auto symbol = item_at<Elf64_Sym>(data, place);
            const std::string_view name = name_at(names, symbol.st_name);
            const unsigned type = ELF64_ST_TYPE(symbol.st_info);
            if (symbol.st_shndx == SHN_UNDEF) {
                imports_.append(name.substr(0, name.find('@'))).append("\n");
            } else if (type == STT_FILE) {
                // The C runtime's start files are in everything.
                if (!name.empty() && !name.ends_with(".o") && name != "crtstuff.c")
                    binary_.sources.insert(base_name(name));
            } else if (type == STT_GNU_IFUNC || (type == STT_FUNC && name.starts_with("_ZGVb"))) {
                // The latter is one of a function's vector variants, among which its callers choose.
                binary_.checks_processor = true;
            } else if (type == STT_FUNC && is_code(symbol.st_shndx) && symbol.st_size > 0) {
                functions_.push_back({symbol.st_shndx, symbol.st_value - sections_[symbol.st_shndx].sh_addr,
                                      symbol.st_size, name == "main"});
            }
        }
    }

    /// The tables for unwinding tell where the functions of a stripped file are.
    void read_frames(const Elf64_Shdr& section) {
        struct Frame {
            std::uint32_t length, common_part;
            std::int32_t start;  ///< relative to itself, as all compilers for x86-64 have it
            std::uint32_t size;
        };
        std::map<std::uint64_t, std::size_t> code_by_end;
        for (std::size_t index = 0; index < sections_.size(); ++index) {
            if (is_code(index)) code_by_end[sections_[index].sh_addr + sections_[index].sh_size] = index;
        }
        const std::string_view data = content(section);
        for (std::uint64_t place = 0; place < data.size();) {
            const auto frame = item_at<Frame>(data, place);
            const std::uint64_t address = section.sh_addr + place + 8 + static_cast<std::uint64_t>(frame.start);
            place += std::uint64_t{4} + frame.length;
            const auto code = code_by_end.upper_bound(address);
            if (frame.length == 0 || frame.common_part == 0 || code == code_by_end.end()) continue;
            const std::uint64_t first = sections_[code->second].sh_addr;
            if (address >= first) functions_.push_back({code->second, address - first, frame.size});
        }
    }

    void read_level(std::string_view note) {
        constexpr std::uint32_t isa_needed = 0xc0008002;
        for (std::uint64_t place = 16; place < note.size();) {
            const auto [type, size, levels] = item_at<std::array<std::uint32_t, 3>>(note, place);
            place += 8 + (std::uint64_t{size} + 7) / 8 * 8;
            if (type != isa_needed) continue;
            if (levels >= 2) binary_.demanded.insert({"popcnt", "sse4_1", "sse4_2", "ssse3"});
            if (levels >= 4) binary_.demanded.insert({"abm", "avx", "avx2", "bmi1", "bmi2", "f16c", "fma", "movbe"});
            if (levels >= 8) binary_.demanded.insert("avx512f");
        }
    }

    /// Assembly that has no size or frame cannot be decoded, but it may well be what asks the processor.
    void look_for_cpuid(std::string_view code) {
        if (holds(code, "\x0f\xa2")) binary_.checks_processor = true;
    }

    /// Whether it has more than the base instructions.
    bool read_code() {
        std::ranges::sort(functions_, {},
                          [](const Function& each) { return std::tuple(each.section, each.offset, !each.is_main); });
        std::uint32_t extensions = 0;
        auto function = functions_.begin();
        for (std::size_t section = 0; section < sections_.size(); ++section) {
            if (!is_code(section)) continue;
            const std::string_view code = content(section);
            std::uint64_t done = 0;
            for (; function != functions_.end() && function->section == section; ++function) {
                if (function->offset < done || function->offset >= code.size()) continue;
                const std::string_view body = slice(code, function->offset, function->size);
                look_for_cpuid(slice(code, done, function->offset - done));
                done = function->offset + body.size();
                const std::optional<FunctionCode> found = decode_x86(body);
                if (!found) {
                    look_for_cpuid(body);
                    continue;
                }
                extensions |= found->extensions;
                if (found->has_cpuid) binary_.checks_processor = true;
                if (found->has_avx && !found->has_plain_sse && function->is_main) binary_.main_has_avx = true;
                if (found->has_avx) ++binary_.avx_functions;
                if (found->has_plain_sse) ++binary_.plain_sse_functions;
            }
            look_for_cpuid(slice(code, done));
        }
        binary_.instructions.merge(feature_names(extensions));
        return extensions != 0;
    }

    std::string_view bytes_;
    Elf64_Ehdr header_;
    Binary& binary_;
    std::vector<Elf64_Shdr> sections_;
    std::vector<Function> functions_;
    std::vector<std::string_view> constants_;
    std::string imports_ = "\n";
};

std::optional<Binary> examine_archive(std::string_view bytes) {
    constexpr std::size_t header_size = 60;
    Binary binary{.kind = Binary::Kind::archive};
    for (bytes = slice(bytes, archive_magic.size()); bytes.size() > header_size;) {
        const std::int64_t size = parse_integer(trim(bytes.substr(48, 10))).value_or(-1);
        if (size < 0) break;
        ObjectReader member(slice(bytes, header_size, size), binary);
        bytes = slice(bytes, header_size + size + size % 2);
        if (!member.is_readable() || arch_of(member.header().e_machine).empty()) continue;
        binary.arch = arch_of(member.header().e_machine);
        member.read(Depth::code);
    }
    return binary.arch.empty() ? std::nullopt : std::optional(std::move(binary));
}

std::optional<Binary> examine_object(const std::string& path, std::string_view bytes, Depth depth) {
    Binary binary;
    ObjectReader object(bytes, binary);
    const Elf64_Ehdr& header = object.header();
    if (!object.is_readable() || (header.e_type != ET_EXEC && header.e_type != ET_DYN)) return std::nullopt;
    binary.arch = arch_of(header.e_machine);
    if (binary.arch.empty() && header.e_machine != amd_gpu_machine) return std::nullopt;
    object.read(depth);
    if (binary.arch.empty()) return Binary{.kind = Binary::Kind::code_object, .device = binary.device};
    binary.linking = read_elf(path).value_or(ElfFile());
    if (!contains(base_name(path), ".so") && (!binary.linking.interpreter.empty() || !binary.linking.needs_libraries))
        binary.kind = Binary::Kind::program;
    return binary;
}

void add_binaries(const std::string& install_dir, const std::string& directory, std::vector<Binary>& binaries) {
    for (const std::string& name : list_directory(join_path(install_dir, directory))) {
        throw_if_interrupted();
        const std::string relative = join_path(directory, name), path = join_path(install_dir, relative);
        struct stat status {};
        if (relative == ".blocksmith" || lstat(path.c_str(), &status) != 0) continue;
        if (S_ISDIR(status.st_mode)) add_binaries(install_dir, relative, binaries);
        if (!S_ISREG(status.st_mode) || status.st_size < static_cast<off_t>(sizeof(Elf64_Ehdr))) continue;
        if (std::optional<Binary> binary = examine_file(path))
            binaries.emplace_back(std::move(*binary)).path = relative;
    }
}

}  // namespace

std::optional<Binary> examine_file(const std::string& path, Depth depth) {
    // Without O_NONBLOCK, a named pipe would keep us waiting.
    const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
    std::array<char, archive_magic.size()> start{};
    if (!file || pread(file.get(), start.data(), start.size(), 0) <= 0) return std::nullopt;
    const std::string_view magic(start.data(), start.size());
    struct stat status {};
    if ((magic != archive_magic && !magic.starts_with(ELFMAG)) || fstat(file.get(), &status) != 0) return std::nullopt;
    const auto size = static_cast<std::size_t>(status.st_size);
    void* address = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.get(), 0);
    if (address == MAP_FAILED) throw Error::from_errno("read " + path, errno);
    const std::shared_ptr<void> mapping(address, [size](void* mapped) { munmap(mapped, size); });
    const std::string_view bytes(static_cast<const char*>(address), size);
    return magic == archive_magic ? examine_archive(bytes) : examine_object(path, bytes, depth);
}

std::vector<Binary> find_binaries(const std::string& install_dir) {
    std::vector<Binary> binaries;
    add_binaries(install_dir, "", binaries);
    // What users start decides, if there is any: a cross compiler has more libraries than programs.
    std::map<std::string, std::pair<std::size_t, std::size_t>> counts;
    for (const Binary& binary : binaries) {
        if (binary.arch.empty()) continue;
        if (binary.path.starts_with("bin/")) ++counts[binary.arch].first;
        ++counts[binary.arch].second;
    }
    const auto most = std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; });
    std::erase_if(binaries, [&](const Binary& binary) { return !binary.arch.empty() && binary.arch != most->first; });
    return binaries;
}

}  // namespace blocksmith::needs
