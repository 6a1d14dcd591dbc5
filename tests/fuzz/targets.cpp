#include "fuzz/targets.hpp"

#include "system/error.hpp"
#include "system/files.hpp"

#include <stdexcept>

namespace blocksmith::fuzz {

const std::map<std::string, Target>& targets() {
    static const std::map<std::string, Target> all{
        {"commands", commands}, {"documents", documents}, {"easyconfig", easyconfig}, {"editing", editing},
        {"machine", machine},   {"report", report},       {"results", results},       {"site_files", site_files},
        {"sources", sources},   {"versions", versions}};
    return all;
}

void require(bool holds, std::string_view property) {
    if (!holds) throw std::logic_error("this does not hold: " + std::string(property));
}

bool accepts(const std::function<void()>& read, const std::string& file) {
    try {
        read();
        return true;
    } catch (const Error& error) {
        const bool is_about_input = error.position.file.empty() || error.position.file == file;
        if (error.status != ExitStatus::bad_input || error.message.empty() || !is_about_input) throw;
        return false;
    }
}

const std::string& scratch() {
    static const TemporaryDirectory folder;
    return folder.path();
}

std::string scratch_file(const std::string& name, std::string_view bytes) {
    std::string path = join_path(scratch(), name);
    write_file(path, bytes);
    return path;
}

}  // namespace blocksmith::fuzz
