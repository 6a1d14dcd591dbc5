#include "crates.hpp"

#include <blocksmith/json.hpp>
#include <blocksmith/paths.hpp>

#include <algorithm>
#include <map>
#include <set>

namespace blocksmith::rust {
namespace {

// Both go into file names.
bool is_plain(const std::string& text) {
    return !text.empty() && !contains(text, "/") && text[0] != '.';
}

bool is_crate(const Value& item) {
    if (!item.is_list() || (item.as_list().size() != 2 && item.as_list().size() != 4)) return false;
    const List& fields = item.as_list();
    return std::all_of(fields.begin(), fields.end(), [](const Value& f) { return f.is_text() && f.truthy(); }) &&
           is_plain(fields[0].as_text()) && is_plain(fields[1].as_text()) &&
           (fields.size() == 2 || (contains(fields[2].as_text(), "/") && is_plain(fields[3].as_text())));
}

// Cargo holds these against Cargo.lock. A plan has none.
std::map<std::string, std::string> digests_of(Step& step, const Strings& paths) {
    constexpr std::size_t batch_size = 100, digits = 64;
    std::map<std::string, std::string> digests;
    for (std::size_t first = 0; first < paths.size(); first += batch_size) {
        std::string command = "sha256sum";
        const std::size_t count = std::min(batch_size, paths.size() - first);
        for (std::size_t index = 0; index < count; ++index) command += " " + shell_quote(paths[first + index]);
        const Answer<std::string> output = step.output_of(command);
        if (!output.known) break;
        const Strings lines = split(trim(output.value), '\n');
        if (lines.size() != count) throw std::runtime_error("sha256sum could not read the crates");
        for (std::size_t index = 0; index < count; ++index)
            digests[paths[first + index]] = lines[index].substr(starts_with(lines[index], "\\") ? 1 : 0, digits);
    }
    return digests;
}

}  // namespace

std::string Crate::file_name() const {
    return name + "-" + version + (is_git() ? "-" + revision.substr(0, 8) + ".tar.xz" : ".tar.gz");
}

Value Crate::source() const {
    if (!is_git()) {
        return Dict{{"filename", file_name()},
                    {"download_filename", name + "/" + version + "/download"},
                    {"source_urls", Strings{"https://crates.io/api/v1/crates"}},
                    {"alt_location", "crates.io"}};
    }
    const std::string url = plain_url(repository);
    return Dict{{"filename", file_name()},
                {"git_config", Dict{{"url", parent_path(url)}, {"repo_name", base_name(url)}, {"commit", revision}}}};
}

std::vector<Crate> crates_of(Context& context) {
    std::vector<Crate> crates;
    const Value given = context.parameter("crates");
    for (const Value& item : given.items()) {
        if (!is_crate(item)) {
            context.error("invalid-parameter",
                          "a crate is [name, version] or [name, version, repository, commit], not " + to_json(item),
                          "crates");
            continue;
        }
        Strings fields = item.texts();
        fields.resize(4);
        crates.push_back({fields[0], fields[1], fields[2], fields[3]});
    }
    return crates;
}

std::string cargo_home(Context& context) {
    return join_path(context.build_dir(), ".cargo");
}

std::string checkout_of(Context& context, const Crate& crate) {
    return join_path(context.build_dir(),
                     "git_crates/" + base_name(plain_url(crate.repository)) + "-" + crate.revision.substr(0, 8));
}

std::string plain_url(std::string repository) {
    while (ends_with(repository, "/")) repository.pop_back();
    if (ends_with(repository, ".git")) repository.resize(repository.size() - 4);
    return repository;
}

std::string toml_quote(std::string_view text) {
    return "\"" + replace_all(replace_all(text, "\\", "\\\\"), "\"", "\\\"") + "\"";
}

void vendor_crates(Step& step) {
    const std::string vendor = join_path(step.build_dir(), "easybuild_vendor");  // patches refer to this name
    const std::vector<Crate> crates = crates_of(step);
    std::map<std::string, const Crate*> by_file;
    for (const Crate& crate : crates) by_file[crate.file_name()] = &crate;

    Strings archives, folders;
    std::set<std::string> checkouts;
    for (auto action = step.actions().begin(); action != step.actions().end();) {
        const std::string path = action->path();
        const auto found = by_file.find(base_name(path));
        if (!action->is(ActionKind::extract) || found == by_file.end()) {
            ++action;
        } else if (const Crate& crate = *found->second; !crate.is_git()) {
            archives.push_back(path);
            folders.push_back(join_path(vendor, crate.name + "-" + crate.version));
            (action++)->extract_to(vendor);
        } else if (checkouts.insert(checkout_of(step, crate)).second) {
            (action++)->extract_to(checkout_of(step, crate)).strip_components(1);
        } else {
            action = step.actions().erase(action);  // the crates of one commit have the same archive
        }
    }
    if (!step.flag("offline")) return;

    const std::map<std::string, std::string> digests = digests_of(step, archives);
    for (std::size_t index = 0; index < archives.size(); ++index) {
        const auto digest = digests.find(archives[index]);
        step.write(folders[index] + "/.cargo-checksum.json",
                   R"({"files": {}, "package": ")" + (digest == digests.end() ? "<sha256>" : digest->second) + "\"}");
    }
    step.make_directory(vendor);
    step.write(cargo_home(step) + "/config.toml",
               "[source.crates-io]\nreplace-with = \"vendored-sources\"\n\n"
               "[source.vendored-sources]\ndirectory = " +
                   toml_quote(vendor) + "\n")
        .because("Cargo takes the recipe's verified crates in place of crates.io");
}

}  // namespace blocksmith::rust
