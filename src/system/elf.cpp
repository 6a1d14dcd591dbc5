#include "system/elf.hpp"

#include "system/files.hpp"

#include <elf.h>
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cstring>

namespace blocksmith {
namespace {

/// Far more than any real file has, so that a damaged size costs no memory.
constexpr std::uint64_t max_entries = 65536;

/// As many of them as the file holds.
template <class Item>
std::vector<Item> read_items(int file, std::uint64_t offset, std::uint64_t count) {
    std::vector<Item> items(std::min(count, max_entries));
    const ssize_t size = pread(file, items.data(), items.size() * sizeof(Item), static_cast<off_t>(offset));
    items.resize(size < 0 ? 0 : static_cast<std::size_t>(size) / sizeof(Item));
    return items;
}

template <class Header, class Segment, class Dynamic>
std::optional<ElfFile> read_headers(int file) {
    const std::vector<Header> header = read_items<Header>(file, 0, 1);
    if (header.empty()) return std::nullopt;
    ElfFile elf{.is_64_bit = header[0].e_ident[EI_CLASS] == ELFCLASS64, .machine = header[0].e_machine};
    for (const Segment& segment : read_items<Segment>(file, header[0].e_phoff, header[0].e_phnum)) {
        if (segment.p_type == PT_INTERP) {
            const std::vector<char> text = read_items<char>(file, segment.p_offset, segment.p_filesz);
            elf.interpreter.assign(text.begin(), std::find(text.begin(), text.end(), '\0'));
        }
        if (segment.p_type != PT_DYNAMIC) continue;
        for (const Dynamic& entry : read_items<Dynamic>(file, segment.p_offset, segment.p_filesz / sizeof(Dynamic))) {
            if (entry.d_tag == DT_NULL) break;
            elf.needs_libraries |= entry.d_tag == DT_NEEDED;
            elf.has_rpath |= entry.d_tag == DT_RPATH;
            elf.has_runpath |= entry.d_tag == DT_RUNPATH;
        }
    }
    return elf;
}

}  // namespace

std::optional<ElfFile> read_elf(const std::string& path) {
    // Without O_NONBLOCK, a named pipe would keep us waiting.
    const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
    if (!file) return std::nullopt;
    const std::vector<char> start = read_items<char>(file.get(), 0, EI_NIDENT);
    constexpr char byte_order = std::endian::native == std::endian::little ? ELFDATA2LSB : ELFDATA2MSB;
    if (start.size() < EI_NIDENT || std::memcmp(start.data(), ELFMAG, SELFMAG) != 0 || start[EI_DATA] != byte_order)
        return std::nullopt;
    return start[EI_CLASS] == ELFCLASS64 ? read_headers<Elf64_Ehdr, Elf64_Phdr, Elf64_Dyn>(file.get())
                                         : read_headers<Elf32_Ehdr, Elf32_Phdr, Elf32_Dyn>(file.get());
}

}  // namespace blocksmith
