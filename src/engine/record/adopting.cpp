#include "engine/record/adopting.hpp"

#include "engine/job/patches.hpp"
#include "engine/job/redaction.hpp"
#include "engine/record/differences.hpp"
#include "engine/steps/sanity.hpp"
#include "recipe/children.hpp"
#include "recipe/parameters.hpp"
#include "store/manifest.hpp"
#include "system/clock.hpp"
#include "system/digest.hpp"
#include "system/files.hpp"
#include "system/lists.hpp"

#include <blocksmith/json.hpp>

namespace blocksmith::engine {
namespace {

// `verify` puts its own directories in place of these, or says that a check needs the build's.
constexpr const char* adopted_work_dir = "%(workdir)s";
constexpr const char* adopted_data_dir = "%(datadir)s";
constexpr const char* adopted_build_dir = "%(builddir)s";

std::vector<store::Record::Part> named_parts(const std::vector<recipe::Child>& children) {
    std::vector<store::Record::Part> parts;
    parts.reserve(children.size());
    for (const recipe::Child& child : children) parts.push_back({child.name, child.version});
    return parts;
}

// An added directory stands for all that it holds, but a removal spares only what is named.
Strings with_contents(const std::string& install_dir, const Strings& paths) {
    Strings all;
    for (const std::string& path : paths) {
        all.push_back(path);
        if (is_symlink(join_path(install_dir, path)) || !is_directory(join_path(install_dir, path))) continue;
        store::describe_files(
            install_dir, [&](const store::ManifestEntry& entry) { all.push_back(entry.path); }, path);
    }
    return all;
}

}  // namespace

RecordDraft::RecordDraft(store::Place place, const std::string& module)
    : record{.module = module,
             .modulefiles = {place.module_file},
             .name = base_name(parent_path(place.install_dir)),
             .version = base_name(place.install_dir),
             .blocksmith = Installation::version(),
             .installed = store::time_of_easybuild(place),
             .tests = encode(suites::Results())},
      adoption{.runs = store::easybuild_runs(place)},
      place_(std::move(place)),
      check_{.work_dir = adopted_work_dir,
             .build_dir = adopted_build_dir,
             .data_dir = adopted_data_dir,
             .not_kept = {"any checks of its easyblock: EasyBuild keeps no list of them"}} {}

void RecordDraft::take_recipe_file(const std::string& file, const std::string& text) {
    record.recipe.file = file;
    recipe_text_ = text;
    if (!text.empty()) record.inputs.recipe = inputs_of({}, text).recipe;
}

void RecordDraft::take_inputs(const resolve::Package& planned) {
    record.inputs = inputs_of(planned, recipe_text_);
}

void RecordDraft::take_build(const resolve::Package& built) {
    const Dict& parameters = built.recipe.parameters;
    const Strings homepages = recipe::expand(recipe::core::homepage(parameters), built.templates).texts();
    record.name = built.name;
    record.version = built.version;
    record.toolchain = built.toolchain.text();
    record.moduleclass = recipe::value_or_default(parameters, "moduleclass").text_or();
    record.homepage = homepages.empty() ? "" : homepages.front();
    record.recipe.parameters = parameters;
    record.recipe.variables = built.recipe.variables;
    record.components = named_parts(recipe::components_of(parameters, built.templates));
    record.extensions = named_parts(recipe::extensions_of(parameters, built.templates));
    record.dependencies = resolve::modules_of(built.dependencies);
    if (built.toolchain_module) record.dependencies.insert(record.dependencies.begin(), built.toolchain_module->module);
    record.builddependencies = resolve::modules_of(built.build_dependencies);
    take_patches(built);
    take_checks(built);
}

// EasyBuild keeps each beside the easyconfig, under its base name. Of sources it keeps no digest.
void RecordDraft::take_patches(const resolve::Package& built) {
    const std::string directory = store::easybuild_dir(place_);
    Strings names;
    for (const recipe::Patch& patch : all_patches(built.recipe.parameters))
        add_once(names, recipe::expand_text(patch.filename, built.templates));
    for (const std::string& name : names) {
        const std::string path = join_path(directory, base_name(name));
        if (!is_file(path)) continue;
        const bool stays_inside = !name.starts_with('/') && !contains(name, "..") && !contains(name, "://");
        record.sources.push_back({.path = path,
                                  .sha256 = digest_of_file(path),
                                  .name = stays_inside ? name : base_name(name),
                                  .role = "patch"});
    }
}

void RecordDraft::take_checks(const resolve::Package& built) {
    const Dict& parameters = built.recipe.parameters;
    recipe::Templates templates = built.templates;
    templates.update({{"installdir", place_.install_dir}, {"builddir", adopted_build_dir}, {"parallel", "1"}});
    check_.actions.push_back(encode(Action{action::LoadModules{{record.module}}}));
    for (const Action& action : declared_checks(built.name, recipe::core::sanity_check_paths(parameters),
                                                recipe::core::sanity_check_commands(parameters))) {
        Strings unresolved;
        Value expanded = recipe::expand(encode(action), templates, &unresolved);
        if (unresolved.empty()) {
            check_.actions.push_back(std::move(expanded));
        } else {
            check_.not_kept.push_back(
                join({describe_action(action), ": only its build knew %(", unresolved.front(), ")s"}, ""));
        }
    }
}

store::Record RecordDraft::write(const store::Additions& additions, const Redactor& redactor) const {
    store::Record whole = redacted(record, redactor);
    whole.adopted = adoption;
    whole.adopted->time = utc_now();
    whole.adopted->unread = redactor.redact(adoption.unread);
    whole.adopted->added = with_contents(place_.install_dir, additions.added);
    whole.adopted->doubtful = additions.doubtful;
    std::map<std::string, std::string> files{
        {base_name(store::sanity_check_file(place_)), to_pretty_json(redactor.redact(encode(check_)))}};
    if (!recipe_text_.empty()) files[base_name(record.recipe.file)] = redactor.redact(recipe_text_);
    for (const store::RecordedSource& patch : record.sources)
        files[join_path("patches", patch.name)] = read_file(patch.path);
    return store::write_adopted_record(place_, std::move(whole), files);
}

}  // namespace blocksmith::engine
