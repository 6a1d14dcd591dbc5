#include "build/verification.hpp"

#include "build/probes.hpp"
#include "build/variables.hpp"
#include "lmod/load.hpp"
#include "lmod/modulefile.hpp"
#include "resolve/module_tree.hpp"
#include "store/record.hpp"
#include "system/digest.hpp"
#include "system/error.hpp"
#include "system/process.hpp"
#include "system/secrets.hpp"
#include "system/signals.hpp"

#include <blocksmith/json.hpp>

#include <map>
#include <set>

namespace blocksmith::build {
namespace {

constexpr double probe_seconds = 1800;
constexpr std::size_t kept_output = std::size_t{64} << 10;

/// NAME/VERSION for each entry two levels down, hidden ones included.
Strings second_level(const std::string& top) {
    Strings found;
    for (const std::string& name : list_directory(top)) {
        if (!is_directory(join_path(top, name))) continue;
        for (const std::string& version : list_directory(join_path(top, name)))
            found.push_back(join_path(name, version));
    }
    return found;
}

bool is_ours(const std::string& modulefile) {
    return contains(modulefile, "\n-- Built with Blocksmith ");
}

// Python writes these whenever someone who may write imports a package.
bool is_cache(const std::string& path) {
    return contains("/" + path + "/", "/__pycache__/");
}

Value compare_files(const store::Place& place) {
    std::map<std::string, std::string> expected;
    for (std::string& line : split(read_file(join_path(place.record_dir(), "manifest.jsonl")), '\n')) {
        if (line.empty()) continue;
        std::string path = parse_json(line)["path"].as_text();
        expected.emplace(std::move(path), std::move(line));
    }
    const std::size_t checked = expected.size();
    Strings missing, changed, added;
    store::describe_files(place.install_dir, [&](Value entry) {
        const std::string path = entry["path"].as_text();
        if (entry["type"] == "file") entry.set("sha256", digest_of_file(join_path(place.install_dir, path)));
        const auto found = expected.extract(path);
        if (found.empty()) {
            if (!is_cache(path)) added.push_back(path);
        } else if (parse_json(found.mapped()) != entry) {
            changed.push_back(path);
        }
    });
    for (const auto& [path, line] : expected) missing.push_back(path);
    return Dict{{"checked", checked}, {"missing", missing}, {"changed", changed}, {"added", added}};
}

Environment with_module(const std::string& module, const Settings& settings, const Environment& user) {
    const std::string program = lmod::find_lmod(user);
    Environment purged = value_of(user, "LOADEDMODULES").empty() ? user : lmod::unload_all(program, user);
    purged["MODULEPATH"] = value_of(user, "MODULEPATH");
    return lmod::load(program, {module}, clean_environment(purged, settings));
}

Value repeat(const Value& probe, Environment environment) {
    if (probe["command"].is_none()) return probe;  // it cannot run on any node
    for (const auto& [name, value] : probe["env"].entries()) environment[name] = to_display(value);
    const TemporaryDirectory folder;
    std::string output;
    const Exit exit = run_command({{"/bin/bash", "-c", probe["command"].as_text()},
                                   environment,
                                   folder.path(),
                                   probe["input"].text_or(),
                                   probe_seconds},
                                  [&](std::string_view text) {
                                      if (output.size() > 2 * kept_output) output.erase(0, output.size() - kept_output);
                                      output += text;
                                  });
    if (exit.timed_out || (!exit.ok() && trim(output).empty())) output = "it " + exit.describe();
    return probe_result(probe["name"], exit.timed_out ? 1 : exit.code, output);
}

}  // namespace

Strings modules_to_verify(const Settings& settings) {
    std::set<std::string> modules;
    for (const std::string& file : second_level(settings.all_modules_path())) {
        if (file.ends_with(".lua") && is_ours(try_read_file(join_path(settings.all_modules_path(), file)).value_or("")))
            modules.insert(file.substr(0, file.size() - 4));
    }
    for (const std::string& folder : second_level(settings.software_path())) {
        // A damaged record is reported under its modulefile's name.
        catch_error([&] {
            if (const auto record = store::read_record(store::place_of(settings, folder, folder)))
                modules.insert((*record)["module"].as_text());
        });
    }
    return {modules.begin(), modules.end()};
}

Value verify_module(const std::string& module, const Settings& settings, const Environment& user,
                    const host::Host& node) {
    Strings problems, not_run;
    Value files, record;
    List probes;
    const auto attempt = [&](const std::function<void()>& work) {
        if (const auto error = catch_error(work))
            problems.push_back(join_words({error->message, join(error->context, " ")}));
        throw_if_interrupted();
    };
    const std::string file = resolve::ModuleTree({settings.all_modules_path()}).file_of(module);
    const std::string text = file.empty() ? "" : try_read_file(file).value_or("");
    store::Place place = store::place_of(settings, module, module);
    if (std::string root = lmod::root_in_modulefile(text); !root.empty()) place.install_dir = std::move(root);

    attempt([&] {
        record = store::read_record(place).value_or(Value());
        if (!record.is_none()) {
            files = compare_files(place);
        } else if (is_ours(text) || !is_directory(place.install_dir)) {
            throw Error::failure((is_directory(place.install_dir) ? place.record_dir() : place.install_dir) +
                                 " is missing");
        } else {
            not_run.emplace_back("files and probes: Blocksmith did not install it, so it has no record");
        }
    });
    attempt([&] {
        if (file.empty()) throw Error::failure("the modulefile " + place.module_file + " is missing");
        Environment environment = with_module(module, settings, user);
        describe_node(node, 0, environment);
        for (const Value& probe : record["probes"].items()) probes.push_back(repeat(probe, environment));
    });

    bool failed =
        !problems.empty() || files["missing"].truthy() || files["changed"].truthy() || files["added"].truthy();
    for (const Value& probe : probes) failed = failed || probe["status"] == "failed";
    return Redactor(user).redact(Value(Dict{{"module", module},
                                            {"status", failed             ? "failed"
                                                       : record.is_none() ? "not run"
                                                                          : "passed"},
                                            {"problems", problems},
                                            {"not_run", not_run},
                                            {"files", files},
                                            {"probes", probes}}));
}

}  // namespace blocksmith::build
