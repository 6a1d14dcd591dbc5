#include <blocksmith/plugin.hpp>

using namespace blocksmith;

namespace {

bool is_pair(const Value& value) {
    return value.is_list() && value.as_list().size() == 2 && value.as_list()[1].is_text();
}

bool is_file_spec(const Value& file) {
    return file.is_text() || (is_pair(file) && file.as_list()[0].is_text());
}

bool is_entry(const Value& entry) {
    if (entry.is_text()) return true;
    if (!is_pair(entry) || !entry.as_list()[0].is_list()) return false;
    bool valid = true;
    for (const Value& file : entry.as_list()[0].as_list()) valid = valid && is_file_spec(file);
    return valid;
}

void copy_file_spec(Step& step, const Value& file, const std::string& target) {
    const std::string& pattern = file.is_text() ? file.as_text() : file.as_list()[0].as_text();
    // With a start_dir, files may also be named from the top of the source.
    std::string folder = step.decide("results_folder").as_text();
    const Answer<Strings> matches = step.glob(folder, pattern);
    if (const auto sources = step.sources(); matches.known && matches.value.empty() && !sources.empty()) {
        if (!step.glob(sources.front().directory, pattern).value.empty()) folder = sources.front().directory;
    }
    Action& copy = step.copy_matches(folder, pattern, target).keep_symlinks(step.flag("keepsymlinks"));
    if (!file.is_text()) copy.rename(file.as_list()[1].as_text());
}

void install(Step& step) {
    step.change_directory(step.decide("results_folder").as_text());
    const Value entries = step.parameter("files_to_copy");
    for (const Value& entry : entries.items()) {
        if (!is_entry(entry)) {
            step.error("invalid-parameter", "each item of files_to_copy must be a pattern, or [[patterns], directory]",
                       "files_to_copy");
        } else if (entry.is_text()) {
            copy_file_spec(step, entry, step.install_dir());
        } else {
            const std::string target = join_path(step.install_dir(), entry.as_list()[1].as_text());
            step.make_directory(target);
            for (const Value& file : entry.as_list()[0].as_list()) copy_file_spec(step, file, target);
        }
    }
}

Decision in_start_dir(Context& context) {
    return {context.start_dir(), ""};
}

Decision in_working_dir(Context& context) {
    return {context.working_dir(), "CMake builds there"};
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.generic_easyblock("MakeCp", "make, then copy the results into the prefix")
        .extends("ConfigureMake")
        .required_parameter("files_to_copy", "list",
                            "Patterns to copy to the prefix, or [[patterns], directory]; [file, new name] renames")
        .parameter("with_configure", "bool", false, "Run configure first")
        .step("configure",
              [](Step& step) {
                  if (step.flag("with_configure")) step.parent();
              })
        .decision("results_folder", in_start_dir)
        .step("install", install);

    plugin.generic_easyblock("CMakeMakeCp", "cmake, make, then copy the results into the prefix")
        .extends("CMakeMake")
        .extends("MakeCp")
        .decision("results_folder", in_working_dir);
}
