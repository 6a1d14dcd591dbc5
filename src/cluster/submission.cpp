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

constexpr int submission_format = 1;

struct Header {
    Value format;
    BLOCKSMITH_FIELDS(format)
};

}  // namespace

std::string Task::job_name() const {
    static const Pattern odd("[^A-Za-z0-9._+-]");
    return odd.replace_all(join_words({name.substr(0, 150), stage}), "-") + (node_type.empty() ? "" : "@" + node_type);
}

void read_stored(const std::string& path, const std::function<void(const Value&)>& parse) {
    Value value;
    if (const auto error = catch_error([&] { value = parse_json(read_file(path)); }))
        throw Error::input(error->message, {path});
    if (!value.is_dict() || decode<Header>(value).format != submission_format)
        throw Error::input("this is not in the format that this release of Blocksmith reads", {path});
    try {
        parse(value);
    } catch (const TypeError& error) {
        throw Error::input(std::string("this is damaged: ") + error.what(), {path});
    }
}

std::string stored_text(const Value& fields) {
    Value whole = encode(Header{submission_format});
    whole.as_dict().update(fields.as_dict());
    return to_pretty_json(whole);
}

void write_stored(const std::string& path, const Value& fields) {
    write_file_atomically(path, stored_text(fields));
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
    std::ranges::stable_sort(ids, {}, [](const std::string& id) { return id.size(); });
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
    read_stored(submission.folder() + "/submission.json", [&](const Value& value) {
        decode_into(value, submission);
        for (std::size_t index = 0; index < submission.tasks.size(); ++index) {
            if (std::ranges::any_of(submission.tasks[index].needs, [&](std::size_t need) { return need >= index; }))
                throw TypeError("a task needs a later one");
        }
    });
    for (Task& task : submission.tasks) submission.reload(task);
    return submission;
}

std::string Submission::file_of(const Task& task, std::string_view ending) const {
    return join_path(root_, task.stem + "." + std::string(ending));
}

void Submission::save() const {
    write_stored(folder() + "/submission.json", encode(*this));
}

void Submission::save(const Task& task) const {
    write_stored(file_of(task, "job.json"), encode<JobRecord>(task));
}

void Submission::reload(Task& task) const {
    const std::string path = file_of(task, "job.json");
    if (is_file(path)) read_stored(path, [&](const Value& value) { decode_into<JobRecord>(value, task); });
}

}  // namespace blocksmith::cluster
