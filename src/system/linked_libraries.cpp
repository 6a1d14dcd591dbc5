#include "system/linked_libraries.hpp"

#include "system/error.hpp"
#include "system/lists.hpp"
#include "system/pattern.hpp"
#include "system/process.hpp"

namespace blocksmith {
namespace {

constexpr double listing_seconds = 120;

ElfFile dynamic_program(const Environment& environment) {
    for (const std::string& path :
         Strings{find_program("sh", environment).value_or(""), "/bin/sh", "/bin/bash", "/proc/self/exe"}) {
        if (const auto elf = read_elf(path); elf && !elf->interpreter.empty()) return *elf;
    }
    throw Error::failure("cannot find this machine's dynamic loader");
}

/// "libz.so.1 => /lib/libz.so.1 (0x7f...)", "libx.so => not found" or "/opt/liby.so (0x7f...)"
LinkedLibrary library_in(std::string_view line) {
    line = trim(line.substr(0, line.rfind(" (0x")));
    const std::size_t arrow = line.find(" => ");
    if (arrow == std::string_view::npos) return {base_name(line), std::string(line)};
    const std::string_view path = line.substr(arrow + 4);
    return {std::string(line.substr(0, arrow)), path == "not found" ? "" : std::string(path)};
}

}  // namespace

Strings Linking::missing() const {
    Strings names = missing_versions;
    for (const LinkedLibrary& library : libraries) {
        if (library.path.empty()) add_once(names, library.name);
    }
    return names;
}

Loader::Loader(Environment environment) : environment_(std::move(environment)), shell_(dynamic_program(environment_)) {
    environment_.insert_or_assign("LD_TRACE_LOADED_OBJECTS", "1");
}

std::optional<Linking> Loader::linking_of(const std::string& path) const {
    const std::optional<ElfFile> elf = read_elf(path);
    if (!elf || !elf->needs_libraries || elf->machine != shell_.machine || elf->is_64_bit != shell_.is_64_bit)
        return std::nullopt;
    // $ORIGIN is the folder of the real file.
    const Captured listed =
        capture_command({{shell_.interpreter, real_path(path)}, environment_, "/", "", listing_seconds});
    Linking linking{*elf};
    if (!listed.exit.ok())
        linking.problem =
            trim(listed.errors).empty() ? "the loader " + listed.exit.describe() : std::string(trim(listed.errors));
    for (const std::string& line : split(listed.output, '\n')) {
        if (line.starts_with('\t')) linking.libraries.push_back(library_in(line));
    }
    static const Pattern too_old(R"(([^\s/]+): version `([^']+)' not found)");
    for (const Match& match : too_old.search_all(listed.output + listed.errors)) {
        add_once(linking.missing_versions, match[1] + " (" + match[2] + ")");
    }
    return linking;
}

bool has_library(const std::set<std::string>& file_names, const std::string& library) {
    const auto longer = file_names.lower_bound(library + ".");
    return file_names.contains(library) || (longer != file_names.end() && longer->starts_with(library + "."));
}

}  // namespace blocksmith
