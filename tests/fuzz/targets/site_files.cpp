#include "fuzz/targets.hpp"
#include "lmod/modulefile.hpp"
#include "lmod/modulerc.hpp"
#include "lmod/statements.hpp"
#include "resolve/external.hpp"
#include "settings/easybuild_files.hpp"
#include "store/deprecation.hpp"
#include "tree/usage_log.hpp"

#include <blocksmith/encoding.hpp>

namespace blocksmith::fuzz {
namespace {

// Each reader returns all that it has understood.

Value read_configuration(const std::string& bytes) {
    const std::string file = scratch_file("config.cfg", bytes);
    Findings findings;
    Value settings;
    accepts(
        [&] {
            Errors errors;
            for (const GivenSetting& given : read_easybuild_files(
                     {file}, {{"HOME", "/home/100%"}}, [](const std::string&) { return true; }, findings, errors))
                settings.push(List{given.name, given.value, given.position.line});
            errors.throw_if_any();
        },
        file);
    return settings;
}

Value read_external_modules(const std::string& bytes) {
    const std::string file = scratch_file("external.cfg", bytes);
    resolve::ExternalMetadata found;
    accepts([&] { found = resolve::ExternalModules({file}).metadata_of("fftw/3.3"); }, file);
    return found.names.empty() ? Value() : Value(List{found.names, found.versions, found.prefix});
}

Value read_modulefile(const std::string& bytes) {
    Value found;
    for (const char* name : {"1.0.lua", "1.0"}) {
        const std::string file = scratch_file(name, bytes);
        const lmod::Statements statements = lmod::read_statements(file);
        if (!statements.loads.empty()) found.push(List{statements.loads, statements.module_paths});
        if (const std::string target = lmod::alias_target(file, "Java/11"); !target.empty()) found.push(target);
    }
    if (const std::string root = lmod::root_in_modulefile(bytes); !root.empty()) found.push(root);
    return found;
}

void change_aliases(const std::string& bytes) {
    for (const char* name : {".modulerc.lua", ".modulerc"}) {
        const std::string file = scratch_file(name, bytes);
        lmod::set_alias(file, "Java/11", "Java/11.0.2");
        require(lmod::alias_target(file, "Java/11") == "Java/11.0.2", "an alias reads back");
    }
}

bool read_usage_log(const std::string& bytes) {
    return tree::read_usage_logs({scratch_file("usage.log", bytes)}).loads > 0;
}

void deprecate_and_undo(const std::string& bytes) {
    if (store::deprecation_in(bytes) || !bytes.ends_with('\n') || !is_utf8(bytes)) return;
    const store::Deprecation notice{bytes};
    for (const bool is_lua : {true, false}) {
        const std::string marked = store::with_deprecation(bytes, notice, is_lua);
        require(store::deprecation_in(marked) == notice, "a deprecation reads back");
        require(store::without_deprecation(marked) == bytes, "a deprecation leaves no trace");
    }
}

}  // namespace

bool site_files(const std::string& input) {
    const bool is_clean = is_utf8(input) && !contains(input, "\r") && !input.starts_with("\xef\xbb\xbf");
    const std::string from_windows = "\xef\xbb\xbf" + replace_all(input, "\n", "\r\n");
    bool understood = !read_modulefile(input).is_none();
    understood |= read_usage_log(input);
    deprecate_and_undo(input);
    for (const auto read : {read_configuration, read_external_modules}) {
        const Value found = read(input);
        require(!is_clean || read(from_windows) == found, "a file from Windows reads the same");
        understood |= !found.is_none();
    }
    // Writing waits for the disk.
    if (contains(input, "Java")) change_aliases(input);
    return understood;
}

}  // namespace blocksmith::fuzz
