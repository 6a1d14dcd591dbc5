#include "audit/go_program.hpp"

#include "system/error.hpp"
#include "system/files.hpp"
#include "system/pattern.hpp"

#include <elf.h>
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

namespace blocksmith::audit {
namespace {

constexpr std::uint64_t largest_section = 4 << 20;

std::string bytes_at(const Descriptor& file, std::uint64_t offset, std::uint64_t size) {
    std::string bytes(std::min(size, largest_section), '\0');
    const ssize_t count = pread(file.get(), bytes.data(), bytes.size(), static_cast<off_t>(offset));
    bytes.resize(count < 0 ? 0 : static_cast<std::size_t>(count));
    return bytes;
}

std::optional<std::string> go_build_info(const std::string& path) {
    const Descriptor file = open_file(path, O_RDONLY);
    Elf64_Ehdr header{};
    if (pread(file.get(), &header, sizeof header, 0) != sizeof header ||
        std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_ident[EI_CLASS] != ELFCLASS64 ||
        header.e_shstrndx >= header.e_shnum)
        return std::nullopt;
    const std::string table = bytes_at(file, header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr));
    if (table.size() != header.e_shnum * sizeof(Elf64_Shdr)) return std::nullopt;
    std::vector<Elf64_Shdr> sections(header.e_shnum);
    std::memcpy(sections.data(), table.data(), table.size());
    const std::string names =
        bytes_at(file, sections[header.e_shstrndx].sh_offset, sections[header.e_shstrndx].sh_size);
    for (const Elf64_Shdr& section : sections) {
        if (section.sh_name < names.size() && std::string_view(&names[section.sh_name]) == ".go.buildinfo")
            return bytes_at(file, section.sh_offset, section.sh_size);
    }
    return std::nullopt;
}

// Its length comes first, seven bits to a byte.
std::string_view take_text(std::string_view& bytes) {
    std::size_t size = 0;
    for (unsigned shift = 0; !bytes.empty() && shift < 32; shift += 7) {
        const auto byte = static_cast<unsigned char>(bytes.front());
        bytes.remove_prefix(1);
        size |= std::size_t{byte & 0x7fU} << shift;
        if (byte < 0x80) break;
    }
    if (size == 0 || size > bytes.size()) return {};
    const std::string_view text = bytes.substr(0, size);
    bytes.remove_prefix(size);
    return text;
}

// Advisories say 1.21.0-rc.2 for go1.21rc2.
std::string standard_library_version(std::string_view release) {
    static const Pattern form(R"(\Ago(\d+\.\d+)(\.\d+)?(?:(beta|rc)(\d+))?)");
    const std::optional<Match> match = form.search(release);
    if (!match) return std::string(release);
    const Match& part = *match;
    return part[1] + (part[2].empty() ? ".0" : part[2]) + (part[3].empty() ? "" : "-" + part[3] + "." + part[4]);
}

}  // namespace

std::vector<Package> modules_in_go_program(const std::string& path) {
    constexpr std::size_t flags_at = 15, header_size = 32, marker_size = 16;
    constexpr char has_inline_texts = 2;
    const std::optional<std::string> info = go_build_info(path);
    if (!info) return {};
    if (info->size() < header_size || ((*info)[flags_at] & has_inline_texts) == 0)
        throw Error::failure(path + " was built by a Go before 1.18, so its modules are not known");
    std::string_view rest = std::string_view(*info).substr(header_size);
    const std::string release = standard_library_version(take_text(rest));
    std::string_view lines = take_text(rest);
    lines.remove_prefix(std::min(marker_size, lines.size()));

    std::vector<Package> modules;
    const auto add = [&](const std::string& name, const std::string& version) {
        modules.push_back({Ecosystem::go, name, version, contents::Evidence::files});
    };
    add("stdlib", release);
    for (const std::string& line : split(lines, '\n')) {
        const Strings fields = split(line, '\t');
        if (line == "path\tcmd/go") add("toolchain", release);
        if (fields.size() < 3) continue;
        if (fields[0] == "mod" || fields[0] == "dep") add(fields[1], fields[2]);
        if (fields[0] != "=>") continue;
        // It replaces the module before it. A directory has no name of its own, and no version.
        if (fields[2].starts_with('v')) modules.back().name = fields[1];
        modules.back().version = fields[2];
    }
    return modules;
}

}  // namespace blocksmith::audit
