#include "workflow/recipes/checksums.hpp"

#include "engine/actions/fetching.hpp"
#include "recipe/checksum_editing.hpp"
#include "recipe/children.hpp"
#include "system/clock.hpp"
#include "workflow/resolving.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <map>

namespace blocksmith::workflow {
namespace {

using recipe::RecipeText;

/// The files of one part of a recipe.
struct Files {
    RecipeText::Part part;
    std::vector<engine::action::Fetch> fetches;
};

// Easyblocks add sources and addresses, so the plan knows best. Its steps have the order of the recipe's children.
std::vector<Files> planned_files(const engine::Job& job, schedule::Worker& worker, const schedule::Listener& listen) {
    const resolve::Package& package = job.package;
    std::vector<engine::PlannedStep> steps;
    if (auto failure = catch_error([&] { steps = worker.ask(engine::request::FetchSteps(), job, listen); })) {
        if (failure->position.file.empty()) failure->position = {package.recipe.file};
        throw Error(*failure);
    }
    const Dict& parameters = package.recipe.parameters;
    std::map<std::string, std::vector<recipe::Child>> children = {
        {"exts_list", recipe::extensions_of(parameters, package.templates)},
        {"components", recipe::components_of(parameters, package.templates)}};
    std::vector<Files> found;
    for (const engine::PlannedStep& step : steps) {
        Files files{.fetches = engine::fetches_in({step})};
        if (files.fetches.empty()) continue;
        if (const std::string name = step.place.extension.value_or(step.place.component.value_or("")); !name.empty()) {
            files.part.list = step.place.extension ? "exts_list" : "components";
            std::vector<recipe::Child>& list = children[files.part.list];
            const auto child = std::ranges::find(list, name, &recipe::Child::name);
            if (child == list.end())
                throw Error::input("the easyblock adds " + name + ", so its checksums have no place",
                                   {package.recipe.file});
            files.part.index = static_cast<std::size_t>(child - list.begin());
            child->name.clear();  // a name may come twice
        }
        found.push_back(std::move(files));
    }
    return found;
}

std::vector<recipe::Digests> digests_of(const std::vector<Files>& all, const engine::Job& job,
                                        const Invocation& invocation) {
    const Settings& settings = invocation.settings;
    const sources::ObtainOptions options{
        {invocation.environment, sources::parse_http_headers(settings[setting::http_header_fields_urlpat])},
        false,
        settings[setting::force_download],
        contains(settings[setting::waive], "unknown-source-origin")};
    std::vector<recipe::Digests> digests;
    for (const Files& files : all) {
        digests.push_back({files.part, {}});
        for (const engine::action::Fetch& fetch : files.fetches) {
            sources::Source source = engine::source_of(fetch);
            source.checksum = Value();
            digests.back().files.emplace_back(sources::file_name(source),
                                              sources::obtain(source, engine::places_of(job), options).sha256);
        }
    }
    return digests;
}

// Returns the backup's path.
std::string replace_file(const std::string& file, const std::string& old_bytes, const std::string& new_bytes) {
    std::string backup = file + ".bak_" + local_now("%Y%m%d%H%M%S") + "_" + std::to_string(getpid());
    const std::string target = real_path(file);
    struct stat status {};
    if (stat(target.c_str(), &status) != 0) throw Error::from_errno("read " + file, errno);
    write_file(backup, old_bytes, status.st_mode & 0777);
    write_file_atomically(target, new_bytes);
    if (chmod(target.c_str(), status.st_mode & 0777) != 0) throw Error::from_errno("change the mode of " + file, errno);
    return backup;
}

}  // namespace

void inject_checksums(Invocation invocation, bool replaces, const std::function<void(const Injected&)>& take) {
    invocation.settings.reset(setting::enforce_checksums);
    // The checksums are for the file as it is written, without what rules add.
    const resolve::Resolver resolver(options_without_rules(invocation, invocation.operands));
    const schedule::WorkerSetup worker_setup = worker_setup_of(invocation);
    schedule::Worker worker(worker_setup);
    const host::Host host = target_host(invocation);
    for (const std::string& file : resolver.finder().locate_all(invocation.operands)) {
        const std::string bytes = read_file(file);
        const recipe::Recipe original = recipe::read_recipe(file, resolver.options().read);
        if (recipe::has_checksums(original.parameters) && !replaces)
            throw Error::input("the recipe has checksums already", {file}).with_suggestion("--force replaces them");
        recipe::Recipe bare = original;
        bare.parameters = recipe::without_checksums(original.parameters);
        const engine::Job job = job_for(resolver.resolve(std::move(bare)), invocation, resolver, host);
        const std::vector<recipe::Digests> digests =
            digests_of(planned_files(job, worker, relay(invocation)), job, invocation);
        const std::string edited = recipe::with_checksums(bytes, original, digests, resolver.options().read);
        Injected result{file};
        if (edited != bytes) result.backup = replace_file(file, bytes, edited);
        for (const recipe::Digests& part : digests) {
            for (const auto& [name, digest] : part.files) result.checksums.set(name, digest);
        }
        take(result);
    }
}

}  // namespace blocksmith::workflow
