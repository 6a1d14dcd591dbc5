#include "cluster/submission.hpp"

#include "system/error.hpp"
#include "system/files.hpp"
#include "system/pattern.hpp"

#include <blocksmith/json.hpp>

#include <sys/stat.h>

#include <algorithm>
#include <cerrno>

namespace blocksmith::cluster {
namespace {

Value to_value(const Task& task) {
    return Dict{{"name", task.name},
                {"node_type", task.node_type},
                {"recipe", task.recipe},
                {"module_file", task.module_file},
                {"needs", List(task.needs.begin(), task.needs.end())},
                {"comment", task.tag},
                {"stem", task.stem},
                {"was_queued", task.was_queued},
                {"cluster", task.cluster},
                {"job", task.job}};
}

Task task_from(const Value& value, std::size_t index) {
    Task task{.name = value["name"].as_text(),
              .node_type = value["node_type"].as_text(),
              .recipe = value["recipe"].as_text(),
              .module_file = value["module_file"].as_text(),
              .tag = value["comment"].as_text(),
              .stem = value["stem"].as_text(),
              .was_queued = value["was_queued"].truthy(),
              .cluster = value["cluster"].text_or(),
              .job = value["job"].as_text()};
    for (const Value& need : value["needs"].items()) {
        if (task.needs.emplace_back(need.as_integer()) >= index) throw TypeError("a task needs a later one");
    }
    return task;
}

}  // namespace

std::string Task::job_name() const {
    static const Pattern odd("[^A-Za-z0-9._+-]");
    return odd.replace_all(name.substr(0, 150), "-") + (node_type.empty() ? "" : "@" + node_type);
}

Value read_stored(const std::string& path) {
    Value value;
    if (const auto error = catch_error([&] { value = parse_json(read_file(path)); }))
        throw Error::input(error->message, {path});
    if (value["format"] != submission_format)
        throw Error::input("this is not in the format that this release of Blocksmith reads", {path});
    return value;
}

Submission Submission::create(const std::string& state_folder) {
    make_directories(state_folder);
    // A number is never used again, also once its submission is cleared away.
    const std::string counter = join_path(state_folder, "last");
    for (std::int64_t number = parse_integer(trim(try_read_file(counter).value_or(""))).value_or(0) + 1;; ++number) {
        Submission submission(state_folder, "s" + std::to_string(number));
        if (mkdir(submission.folder().c_str(), 0777) != 0) {
            if (errno == EEXIST) continue;
            throw Error::from_errno("create " + submission.folder(), errno);
        }
        write_file_atomically(counter, std::to_string(number) + "\n");
        return submission;
    }
}

Strings Submission::ids_in(const std::string& state_folder) {
    Strings ids = list_directory(state_folder);
    std::erase_if(ids,
                  [&](const std::string& id) { return !is_file(join_path(state_folder, id + "/submission.json")); });
    std::stable_sort(ids.begin(), ids.end(),
                     [](const auto& left, const auto& right) { return left.size() < right.size(); });
    return ids;
}

Submission Submission::open(const std::string& state_folder, std::string id) {
    const Strings ids = ids_in(state_folder);
    if (id.empty() && !ids.empty()) id = ids.back();
    if (!contains(ids, id)) {
        throw Error::input(join_words({"there is no submission", id, "in", state_folder}))
            .with_suggestion(ids.empty() ? "'install --job' makes one" : "'blocksmith jobs list' shows them");
    }
    Submission submission(state_folder, std::move(id));
    const std::string path = submission.folder() + "/submission.json";
    const Value value = read_stored(path);
    try {
        submission.command = value["command"].as_text();
        submission.always_run = value["always_run"].truthy();
        submission.node_types = value["node_types"].as_dict();
        submission.changes = value["changes"].items();
        for (const Value& task : value["tasks"].as_list())
            submission.reload(submission.tasks.emplace_back(task_from(task, submission.tasks.size())));
    } catch (const TypeError& error) {
        throw Error::input(std::string("this is damaged: ") + error.what(), {path});
    }
    return submission;
}

std::string Submission::folder() const {
    return join_path(root_, id_);
}

std::string Submission::file_of(const Task& task, std::string_view ending) const {
    return join_path(root_, task.stem + "." + std::string(ending));
}

bool Submission::is_cancelled() const {
    return path_exists(folder() + "/cancelled");
}

void Submission::mark_cancelled() const {
    write_file(folder() + "/cancelled", "");
}

void Submission::save() const {
    List values;
    for (const Task& task : tasks) values.push_back(to_value(task));
    const Value whole = Dict{{"format", submission_format}, {"command", command}, {"always_run", always_run},
                             {"node_types", node_types},    {"changes", changes}, {"tasks", values}};
    write_file_atomically(folder() + "/submission.json", to_pretty_json(whole));
}

void Submission::save(const Task& task) const {
    const Value job =
        Dict{{"format", submission_format}, {"job", task.job},         {"output", task.output},  {"state", task.state},
             {"detail", task.detail},       {"ended", task.has_ended}, {"cluster", task.cluster}};
    write_file_atomically(file_of(task, "job.json"), to_pretty_json(job));
}

void Submission::reload(Task& task) const {
    const std::string path = file_of(task, "job.json");
    if (!is_file(path)) return;
    const Value job = read_stored(path);
    task.job = job["job"].text_or();
    task.cluster = job["cluster"].text_or(task.cluster);
    task.output = job["output"].text_or();
    task.state = job["state"].text_or();
    task.detail = job["detail"].text_or();
    task.has_ended = job["ended"].truthy();
}

}  // namespace blocksmith::cluster
