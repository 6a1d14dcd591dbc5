#include "engine/caching/key.hpp"

#include "engine/actions/fetching.hpp"
#include "engine/caching/dependencies.hpp"
#include "engine/executors/recording_executor.hpp"
#include "engine/job/clean_environment.hpp"
#include "engine/job/redaction.hpp"
#include "engine/record/differences.hpp"
#include "engine/resume/resumption.hpp"
#include "recipe/core.hpp"
#include "recipe/python/trust.hpp"
#include "system/digest.hpp"
#include "system/process.hpp"
#include "system/signals.hpp"

#include <blocksmith/json.hpp>

#include <gnu/libc-version.h>

#include <algorithm>

namespace blocksmith::engine {
namespace {

using cache::digest_fact;
using cache::Facts;

/// configs/build_cache.toml
struct CacheKnowledge {
    Strings prebuilt, installers, wrappers, gpu_software, instructions;
    BLOCKSMITH_FIELDS(prebuilt, installers, wrappers, gpu_software, instructions)
};

/// Looks at nothing, so that a plan is the same before its dependencies and sources are there, and after.
class BlindExecutor final : public RecordingExecutor {
public:
    explicit BlindExecutor(const Job& job) : RecordingExecutor(job, [](const Event&) {}) {}

    Outcome perform(const Action& action, const Environment& environment) override {
        const auto* fetch = action.as<action::Fetch>();
        if (!fetch) return RecordingExecutor::perform(action, environment);
        return {.file = {.path = "/<sources>/" + base_name(fetch->name)}};
    }
    std::optional<Value> look(const Look&, const Environment&) override { return std::nullopt; }
};

/// Without what changes only how fast it builds, or how it is tested.
Job with_neutral_budget(Job job) {
    job.settings.reset_all(Trait::lenient | Trait::partial);
    job.settings.reset(setting::use_ccache);
    job.settings.set(setting::parallel, 1);
    for (host::Host* each : {&job.host, &job.node}) {
        each->cores = 1;
        each->memory_mib = std::int64_t{1} << 16;
    }
    return job;
}

bool shapes_install(StepName step) {
    return step >= StepName::extract && step <= StepName::module && step != StepName::test;
}

/// What easyblocks, rules and hooks have made of the recipe and the host.
Facts step_facts(const Builder& builder) {
    const Session& session = builder.session();
    Facts facts{{"step module", builder.modulefile()}};
    for (const PlannedStep& step : session.transcript.steps()) {
        for (const Action& action : step.actions) {
            if (action.is<action::Say>() || !(shapes_install(step.name) || action.is<action::PythonHook>())) continue;
            const Value deed = encode(Action{.kind = action.kind, .may_fail = action.may_fail});
            facts["step " + name_of(step.name)] += to_json(List{encode(step.place), deed});
        }
    }
    const std::string own_files = session.resources.installation.data("configs");
    const std::string path = value_of(session.clean, "PATH"), path_at_end = ":" + path + '"';
    for (auto& [name, text] : facts) {
        text = without_local_paths(replace_all(text, own_files, "<configs>"), session.job.settings);
        if (!path.empty()) text = replace_all(text, path_at_end, ":<path>\"");
    }
    return facts;
}

Strings easyblocks_of(const Builder& builder) {
    Strings names = builder.easyblock_lookups().keys();
    // A name that is only looked up is spelled as EasyBuild's class.
    std::erase_if(names, [](const std::string& name) { return name.starts_with("EB_"); });
    return names;
}

bool compiles_nothing(const Builder& builder, const CacheKnowledge& known) {
    const auto is_prebuilt = [&](const std::string& name) { return contains(known.prebuilt, name); };
    if (!std::ranges::all_of(easyblocks_of(builder), is_prebuilt) || !builder.site_plugins().empty()) return false;
    if (builder.session().package.recipe.parameters.contains(recipe::core::preinstallopts.name)) return false;
    const auto is_harmless = [&](const Action& action) {
        if (const auto* hook = action.as<action::PythonHook>()) return hook->hook == "module_write";
        const Strings author = split_words(action.by);
        return !action.shell() ||
               (action.edited_by.empty() && !author.empty() && contains(known.installers, author[0]));
    };
    return std::ranges::all_of(builder.session().transcript.steps(), [&](const PlannedStep& step) {
        return step.name >= StepName::sanitycheck || std::ranges::all_of(step.actions, is_harmless);
    });
}

void add_recipe_facts(const Job& job, const Environment& user, Facts& facts) {
    const resolve::Package& package = job.package;
    facts.emplace("module", package.module);
    facts.emplace("directory", package.install_subdir);
    facts.emplace("release of Blocksmith", Installation::version());
    for (const auto& [name, value] : package.recipe.parameters)
        facts.emplace("parameter " + name, digest_fact(to_json(value)));
    for (const resolve::Effect& effect : package.edits.effects) {
        // What parse_hook did shows in the parameters and in the steps.
        if (!effect.is_hook) facts.emplace("rule " + effect.rule, digest_fact(effect.digest));
    }
    const Environment clean = clean_environment(user, job.settings);
    Strings names = package.recipe.variables;
    for (const auto& [name, value] : clean) {
        if (matches_any(job.settings[setting::keep_env], name)) names.push_back(name);
    }
    for (const std::string& name : names) {
        if (user.contains(name) && !is_secret_name(name)) facts.emplace("variable " + name, digest_fact(user.at(name)));
    }
}

/// Files by their content, wherever they lie.
std::string described_files(const Strings& places, bool are_directories_of_files) {
    std::string text;
    for (const std::string& place : places) {
        Strings files = is_file(place) ? Strings{place} : glob_paths("", place);
        if (are_directories_of_files) files = glob_paths(place, "*.toml");
        if (are_directories_of_files) append(files, glob_paths(place, "parts/*.toml"));
        for (const std::string& file : files) text.append(is_file(file) ? digest_of_file(file) : file).append("\n");
        if (files.empty()) text.append(place).append("\n");
    }
    return text;
}

void add_setting_facts(const Settings& settings, Facts& facts) {
    using namespace setting;
    using Kind = SettingSpec::Kind;
    static const Settings defaults;
    // The targets have facts of their own, and a restore gives the access and the default version that it is asked for.
    static const std::vector<SettingKey> apart{setting::host,
                                               optarch,
                                               cuda_compute_capabilities,
                                               amdgcn_capabilities,
                                               setting::umask,
                                               setting::group,
                                               group_writable_installdir,
                                               set_gid_bit,
                                               sticky_bit,
                                               set_default_module,
                                               hidden,
                                               skip};
    // A waiver lets pass what another build would refuse.
    if (settings.has(waive)) facts.emplace("setting waive", join(settings[waive], ","));
    for (const SettingKey key : settings_with(Trait::affects_result)) {
        const Value& value = settings.value(key);
        if (contains(apart, key) || value == defaults.value(key)) continue;
        const bool has_paths = key->kind == Kind::path || key->kind == Kind::paths;
        facts.emplace("setting " + key->name,
                      has_paths ? digest_fact(described_files(value.texts(), key == toolchain_paths)) : to_json(value));
    }
}

// A release has many commits, and a plan shows no decision that waits for a build's files.
void add_shipped_code_facts(const Builder& builder, Facts& facts) {
    const Resources& resources = builder.session().resources;
    const Strings used = easyblocks_of(builder);
    for (const plugins::Block& block : resources.registry.catalog.blocks()) {
        const std::string name = "shipped plugin " + base_name(block.plugin);
        if (!block.site && contains(used, block.name) && !facts.contains(name))
            facts.emplace(name, digest_fact(digest_of_file(block.plugin)));
    }
    facts.emplace("set of shipped scripts",
                  digest_fact(described_files({resources.installation.data("configs/scripts/*")}, false)));
}

/// Such as a licence file.
void add_copied_file_facts(const Session& session, Facts& facts) {
    for (const PlannedStep& step : session.transcript.steps()) {
        for (const Action& action : step.actions) {
            const auto* copy = action.as<action::Copy>();
            if (!copy || without_local_paths(copy->from, session.job.settings) != copy->from) continue;
            if (is_file(copy->from)) facts["file " + base_name(copy->from)] += digest_fact(digest_of_file(copy->from));
        }
    }
}

void add_site_code_facts(const Builder& builder, Facts& facts) {
    const Settings& settings = builder.session().job.settings;
    // A hook may act only on what a real build shows it.
    Strings files = builder.site_plugins();
    append(files, plugins::find_plugins(hook_plugins(settings)));
    const Dict digests = files.empty() ? Dict() : site_plugin_digests(settings);
    for (const std::string& file : files)
        facts.emplace("plugin " + base_name(file), digest_fact(digests[base_name(file)].text_or()));
    if (builder.hooks().process_id() == 0) return;
    facts.emplace("file of Python hooks", digest_fact(hooks_file_digest(settings)));
    if (builder.hooks().imports()) throw Error::failure("the Python hooks import further files");
    if (const std::string& hook = builder.hooks().cut_short(); !hook.empty())
        throw Error::failure("only a build shows what " + hook + "_hook does");
}

// With a profile, the compiler still sees the processor of the node.
std::string processor_of(const Job& job, const Facts& steps) {
    const auto is_native = [](const std::string& text) {
        return matches_any({"*native*", "*xhost*", "*tp=host*"}, to_lower(text));
    };
    std::string asked = job.settings[setting::optarch];
    const bool is_named = !asked.empty() && !is_native(asked) &&
                          std::ranges::none_of(steps, [&](const auto& step) { return is_native(step.second); });
    if (is_named) return asked;
    const std::string &target = job.host.cpu.microarchitecture, &node = job.node.cpu.microarchitecture;
    return join_words({target.empty() ? job.host.cpu.model : target, node == target ? "" : "on " + node, asked});
}

void add_gpu_facts(const Job& job, const CacheKnowledge& known, Facts& facts) {
    Strings software = job.settings[setting::filter_deps];
    software.push_back(job.package.name);
    for (const auto& fact : facts) {
        if (fact.first.starts_with("dependency "))
            software.push_back(base_name(parent_path(split_words(fact.first).back())));
    }
    const auto is_for_gpus = [&](const std::string& name) { return matches_any(known.gpu_software, to_lower(name)); };
    if (std::ranges::none_of(software, is_for_gpus)) return;
    for (const auto& [vendor, key] :
         {std::pair{"nvidia", setting::cuda_compute_capabilities}, {"amd", setting::amdgcn_capabilities}}) {
        Strings targets = job.settings[key];
        for (const host::Gpu& gpu : targets.empty() ? job.host.gpus : std::vector<host::Gpu>()) {
            if (gpu.vendor == vendor) add_once(targets, gpu.compute_capability);
        }
        facts.emplace("list of " + key->name, targets.empty() ? "empty" : join(targets, ","));
    }
    // A restore does not judge the device code again.
    for (const SettingKey key :
         {setting::cuda_sanity_check_error_on_failed_checks, setting::cuda_sanity_check_strict,
          setting::cuda_sanity_check_accept_missing_ptx, setting::cuda_sanity_check_accept_ptx_as_devcode}) {
        if (job.settings.has(key)) facts.emplace("setting " + key->name, "true");
    }
}

std::string operating_system_of(const Job& job, const Resources& resources) {
    host::OperatingSystem os = job.node.os;
    // A profile need not name one.
    if (os.name.empty()) os = host::detect({resources.environment, resources.installation.data("configs"), false}).os;
    return join_words({os.name, os.version, "with glibc", gnu_get_libc_version()});
}

std::string system_compiler_of(const Environment& clean) {
    const std::optional<std::string> program = find_program("gcc", clean);
    return program ? digest_fact(digest_of_file(*program)) : "missing";
}

/// Empty unless the checksum says what the file's SHA-256 must be.
std::string promised_digest(const sources::Expectation& expected) {
    if (expected.algorithm == "sha256") return to_lower(expected.digest);
    for (const sources::Expectation& part : expected.is_choice ? std::vector<sources::Expectation>() : expected.parts) {
        if (std::string digest = promised_digest(part); !digest.empty()) return digest;
    }
    return {};
}

// Extensions may have files of the same name.
void add_file_fact(const std::string& name, bool is_patch, const std::string& digest, Facts& facts) {
    std::string& fact = facts[(is_patch ? "patch " : "source ") + base_name(name)];
    fact.append(fact.empty() ? "sha256:" : ",").append(digest);
}

cache::Tree tree_of(const Settings& settings) {
    return {settings.software_path(), settings.all_modules_path()};
}

}  // namespace

BuildKey::BuildKey(const Job& job, const Resources& resources, const StepSelection& selection,
                   const CacheOutlooks& planned)
    : job_(job), resources_(resources) {
    if (!selection.is_whole() || selection.last_step || selection.stops_before_tests) {
        why_unknown_ = "it is not a whole build";
    } else if (selection.keeps_previous) {
        why_unknown_ = "it is built over the old install";
    } else if (job.settings[setting::resume] && is_file(trace_path(layout_of(job)))) {
        // Its build directory may have been mended by hand, or compiled on another type of node.
        why_unknown_ = "its build was resumed";
    } else if (recipe::is_from_forge(job.package.recipe.file)) {
        why_unknown_ = "its recipe is from a pull request";
    } else if (!given_secrets(job, resources.environment).empty()) {
        // A digest would give a weak password away.
        why_unknown_ = "its build is given a secret";
    } else if (const auto failure = catch_unless_interrupted([&] { gather(planned); })) {
        why_unknown_ = failure->message;
    }
}

void BuildKey::gather(const CacheOutlooks& planned) {
    const auto known = decode<CacheKnowledge>(resources_.data("build_cache.toml"));
    const Job job = with_neutral_budget(job_);
    BlindExecutor executor(job);
    Builder builder(job, resources_, executor, resources_.environment, {});
    builder.run();
    builder.run_late_hooks();
    if (builder.modulefile().empty()) throw Error::failure("it cannot be planned");
    for (const std::string& name : easyblocks_of(builder)) {
        if (contains(known.wrappers, name)) throw Error::failure("it wraps software that is installed on the node");
    }
    const Session& session = builder.session();
    for (const PlannedStep& step : session.transcript.steps()) {
        for (const Action& action : step.actions) {
            if (const auto* fetch = action.as<action::Fetch>()) files_.push_back(*fetch);
        }
    }
    is_alias_ = !builder.alias().empty();
    is_prebuilt_ = compiles_nothing(builder, known);

    Strings modules = needed_modules(job);
    append(modules, session.settings[setting::extra_modules]);
    append(modules, session.toolchain.modules);
    facts_ = dependency_facts(modules, job, resources_, planned);
    const Facts steps = step_facts(builder);
    for (const auto& [name, text] : steps) facts_.emplace(name, digest_fact(text));
    add_recipe_facts(job, resources_.environment, facts_);
    add_setting_facts(job_.settings, facts_);
    add_copied_file_facts(session, facts_);
    add_shipped_code_facts(builder, facts_);
    add_site_code_facts(builder, facts_);
    facts_.emplace("operating system", operating_system_of(job, resources_));
    facts_.emplace("architecture", job.host.cpu.arch);
    if (is_prebuilt_) return;
    facts_.emplace("processor", processor_of(job, steps));
    add_gpu_facts(job, known, facts_);
    if (!job.package.toolchain_module) facts_.emplace("system's compiler", system_compiler_of(session.clean));
    for (const host::Host* each : {&job.host, &job.node}) {
        for (const std::string& feature : each->cpu.features) {
            if (matches_any(known.instructions, feature)) add_once(features_, feature);
        }
    }
}

std::optional<cache::Wanted> BuildKey::wanted(const Notify& notify) {
    if (!why_unknown_.empty()) return std::nullopt;
    const Settings& settings = job_.settings;
    cache::Wanted wanted{job_.package.install_subdir, {}, facts_, tree_of(settings), features_};
    // A profile has only the features that every processor of its name has, and the key has that name.
    if (job_.node.origin == host::Origin::profile && !job_.settings.has(setting::optarch)) wanted.features.reset();
    sources::Locator locator(places_of(job_));
    for (const action::Fetch& file : files_) {
        const bool is_patch = file.role == action::Role::patch;
        std::string digest;
        if (!settings[setting::ignore_checksums])
            digest = promised_digest(sources::parse_checksum(file.checksum, base_name(file.name)));
        // A patch may have been edited, and its checksum forgotten.
        const auto path = digest.empty() || is_patch ? locator.find(source_of(file)) : std::nullopt;
        if (path && (is_patch || !settings[setting::force_download])) digest = digest_of_file(*path);
        if (digest.empty() && notify && !settings[setting::force_download])
            catch_unless_interrupted([&] { digest = obtain_file(job_, file, resources_.environment, notify).sha256; });
        if (digest.empty()) {
            why_not_wanted_ = base_name(file.name) + " has no SHA-256, and is yet to be downloaded";
            return std::nullopt;
        }
        add_file_fact(file.name, is_patch, digest, wanted.facts);
    }
    wanted.key = cache::key_of(wanted.facts);
    for (const SettingKey key : settings_with(Trait::lenient)) {
        if (settings.has(key)) wanted.options.push_back("--" + key->name);
    }
    return wanted;
}

store::Record::Caching BuildKey::of_build(const Builder& builder, const Redactor& redactor) const {
    const std::string& text = builder.modulefile();
    store::Record::Caching caching{.why_no_key = why_unknown_, .tree = tree_of(job_.settings)};
    if (builder.hooks().imports() && builder.hooks().process_id() != 0)
        caching.why_no_key = "the Python hooks import further files";
    if (redactor.redact(text) != text) caching.why_no_key = "its module contains a secret";
    if (!caching.why_no_key.empty()) return caching;
    caching.facts = facts_;
    for (const store::RecordedSource& file : builder.session().transcript.sources)
        add_file_fact(file.name, file.is_patch(), file.sha256, caching.facts);
    caching.key = cache::key_of(caching.facts);
    caching.is_prebuilt = is_prebuilt_;
    caching.features = features_;
    caching.modulefile = text;
    return caching;
}

}  // namespace blocksmith::engine
