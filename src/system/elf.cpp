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
constexpr std::uint64_t max_entries = 65536, max_needed = 1024;

/// As many of them as the file holds.
template <class Item>
std::vector<Item> read_items(int file, std::uint64_t offset, std::uint64_t count) {
    std::vector<Item> items(std::min(count, max_entries));
    const ssize_t size = pread(file, items.data(), items.size() * sizeof(Item), static_cast<off_t>(offset));
    items.resize(size < 0 ? 0 : static_cast<std::size_t>(size) / sizeof(Item));
    return items;
}

std::string text_at(int file, std::uint64_t offset) {
    std::string text;
    for (;;) {
        const std::vector<char> piece = read_items<char>(file, offset + text.size(), 256);
        const auto end = std::ranges::find(piece, '\0');
        text.append(piece.begin(), end);
        if (piece.empty() || end != piece.end() || text.size() >= max_entries) return text;
    }
}

template <class Segment, class Dynamic>
void read_linking(int file, const std::vector<Segment>& segments, const Segment& dynamic, ElfFile& elf) {
    std::vector<Dynamic> entries = read_items<Dynamic>(file, dynamic.p_offset, dynamic.p_filesz / sizeof(Dynamic));
    const auto with_tag = [&](int tag) {
        return std::ranges::find_if(entries, [&](const Dynamic& entry) { return entry.d_tag == tag; });
    };
    entries.erase(with_tag(DT_NULL), entries.end());
    elf.needs_libraries = with_tag(DT_NEEDED) != entries.end();
    elf.has_rpath = with_tag(DT_RPATH) != entries.end();
    elf.has_runpath = with_tag(DT_RUNPATH) != entries.end();
    if (with_tag(DT_STRTAB) == entries.end()) return;

    // The table of names is given by its address in memory.
    const std::uint64_t address = with_tag(DT_STRTAB)->d_un.d_ptr;
    const auto holder = std::ranges::find_if(segments, [&](const Segment& segment) {
        return segment.p_type == PT_LOAD && address >= segment.p_vaddr && address - segment.p_vaddr < segment.p_filesz;
    });
    if (holder == segments.end()) return;
    const std::uint64_t names = holder->p_offset + address - holder->p_vaddr;
    for (const Dynamic& entry : entries) {
        if (entry.d_tag == DT_NEEDED && elf.needed.size() < max_needed)
            elf.needed.push_back(text_at(file, names + entry.d_un.d_val));
    }
    if (elf.has_rpath || elf.has_runpath)
        elf.search_path =
            split(text_at(file, names + with_tag(elf.has_runpath ? DT_RUNPATH : DT_RPATH)->d_un.d_val), ':');
}

template <class Header, class Segment, class Dynamic>
std::optional<ElfFile> read_headers(int file) {
    const std::vector<Header> header = read_items<Header>(file, 0, 1);
    if (header.empty()) return std::nullopt;
    ElfFile elf{.is_64_bit = header[0].e_ident[EI_CLASS] == ELFCLASS64, .machine = header[0].e_machine};
    const std::vector<Segment> segments = read_items<Segment>(file, header[0].e_phoff, header[0].e_phnum);
    for (const Segment& segment : segments) {
        if (segment.p_type == PT_INTERP) {
            const std::vector<char> text = read_items<char>(file, segment.p_offset, segment.p_filesz);
            elf.interpreter.assign(text.begin(), std::ranges::find(text, '\0'));
        }
        if (segment.p_type == PT_DYNAMIC) read_linking<Segment, Dynamic>(file, segments, segment, elf);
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

std::optional<std::string> read_elf_section(const std::string& path, std::string_view name) {
    const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
    const auto header = read_items<Elf64_Ehdr>(file.get(), 0, 1);
    if (header.empty() || std::memcmp(header[0].e_ident, ELFMAG, SELFMAG) != 0 ||
        header[0].e_ident[EI_CLASS] != ELFCLASS64)
        return std::nullopt;
    const auto sections = read_items<Elf64_Shdr>(file.get(), header[0].e_shoff, header[0].e_shnum);
    if (header[0].e_shstrndx >= sections.size()) return std::nullopt;
    const auto content_of = [&](const Elf64_Shdr& section) {
        const auto bytes = read_items<char>(file.get(), section.sh_offset, section.sh_size);
        return bytes.size() == section.sh_size ? std::optional(std::string(bytes.begin(), bytes.end())) : std::nullopt;
    };
    const std::string names = content_of(sections[header[0].e_shstrndx]).value_or("");
    for (const Elf64_Shdr& section : sections) {
        if (section.sh_name < names.size() && names.c_str() + section.sh_name == name) return content_of(section);
    }
    return std::nullopt;
}

}  // namespace blocksmith
