#include "suites/result_log.hpp"

#include "suites/report_files.hpp"
#include "system/clock.hpp"

#include <blocksmith/json.hpp>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace blocksmith::suites {
namespace {

constexpr const char* whole_file = "whole";

struct ResultLine {
    std::optional<Site> site;
    std::optional<Case> result;
    std::string problem;
    BLOCKSMITH_FIELDS(sparse(site), sparse(result), sparse(problem))

    std::string text() const { return to_json(encode(*this)) + "\n"; }
};

/// It starts a new line, since a kill may have cut the last one short.
Descriptor open_to_append(const std::string& path) {
    Descriptor file = open_file(path, O_WRONLY | O_CREAT | O_APPEND);
    write_all(file.get(), "\n", path);
    return file;
}

bool is_still_at(const Descriptor& file, const std::string& path) {
    struct stat opened {};
    struct stat named {};
    return fstat(file.get(), &opened) == 0 && stat(path.c_str(), &named) == 0 && opened.st_ino == named.st_ino;
}

Strings stems_in(const std::string& directory, const std::string& ending) {
    Strings stems;
    for (const std::string& name : list_directory(directory)) {
        if (name.ends_with(ending)) stems.push_back(name.substr(0, name.size() - ending.size()));
    }
    return stems;
}

}  // namespace

ResultLog::ResultLog(Keeping keeping, int part, const Salvage& salvage)
    : keeping_(std::move(keeping)),
      own_(part == 0 ? whole_file : "part-" + std::to_string(part)),
      sites_{keeping_.site} {
    if (keeping_.directory.empty()) return;
    make_directories(keeping_.directory);
    for (const std::string& file : stems_in(keeping_.directory, ".run")) {
        if (part != 0 && file != own_) continue;  // another part may be at work in it
        const std::string folder = join_path(keeping_.directory, file + ".run");
        const Descriptor earlier = open_to_append(path_of(file));
        salvage(folder, [&](const Case& test) { write_all(earlier.get(), line_of(test), path_of(file)); });
        remove_tree(folder);
        make_directories(run_folder());
        cut_off_.insert(file);
    }
    for (const std::string& file : stems_in(keeping_.directory, ".jsonl")) {
        const auto unread = catch_error([&] { read(file); });
        // Another part may just be replacing its file.
        if (unread && (part == 0 || file == own_ || file == whole_file)) throw Error(*unread);
    }
    file_ = open_to_append(path_of(own_));
    write_all(file_.get(), ResultLine{.site = keeping_.site}.text(), path_of(own_));
}

void ResultLog::read(const std::string& file) {
    std::optional<std::size_t> site;
    read_lines(path_of(file), [&](const std::string& text) {
        ResultLine line;
        // A lost node leaves torn lines. Their tests run again.
        if (text.empty() || catch_error([&] { line = decode<ResultLine>(parse_json(text)); })) return;
        if (line.site) {
            add_once(sites_, *line.site);
            site = static_cast<std::size_t>(std::ranges::find(sites_, *line.site) - sites_.begin());
        }
        if (line.result && line.result->trust != Trust::confirmed) {
            const auto earlier = entries_.find(line.result->name);
            if (earlier != entries_.end() && earlier->second.file == file) entries_.erase(earlier);
        } else if (line.result && site) {
            entries_[line.result->name] = {*line.result, *site, file};
        }
        if (line.problem.empty()) return;
        add_once(problems_, line.problem);
        if (file == own_) add_once(own_problems_, line.problem);
    });
}

bool ResultLog::is_settled(const Entry& entry) {
    return entry.file == whole_file;
}

std::string ResultLog::run_folder() const {
    return keeping_.directory.empty() ? "" : join_path(keeping_.directory, own_ + ".run");
}

std::string ResultLog::line_of(const Case& test) const {
    ResultLine line{.result = test};
    if (keeping_.redact) line.result->detail = keeping_.redact(test.detail);
    return line.text();
}

void ResultLog::add(const Case& test) {
    const std::size_t count = entries_.size();
    Entry& entry = entries_.try_emplace(entries_.end(), test.name)->second;  // a report's cases come sorted
    if (entries_.size() == count && entry.test == test) return;
    entry = {test, 0, own_};
    if (!file_ || unwritten_) return;
    unwritten_ = catch_error([&] { write_all(file_.get(), line_of(test), path_of(own_)); });
    needs_sync_ = true;
}

void ResultLog::sync() {
    if (unwritten_) throw Error(*unwritten_);
    if (synced_at_ == 0) synced_at_ = steady_seconds();
    if (!needs_sync_ || steady_seconds() - synced_at_ < 1) return;
    fdatasync(file_.get());
    needs_sync_ = false;
    synced_at_ = steady_seconds();
}

void ResultLog::forget(const std::function<bool(const Case&)>& is_void) {
    std::erase_if(entries_, [&](const auto& each) { return is_void(each.second.test); });
}

void ResultLog::forget_cut_off() {
    std::erase_if(entries_, [&](const auto& each) { return cut_off_.contains(each.second.file); });
}

void ResultLog::settle(const std::string& problem) {
    if (!file_) return;
    const bool is_whole = own_ == whole_file;
    // A part holds no lock, and its results must not pass for those of a newer build.
    if (!is_whole && !is_still_at(file_, path_of(own_)))
        throw Error::failure(
            "the results of this part are discarded, since another run took over the build while it ran");
    std::vector<std::string> lines(sites_.size());
    for (const auto& [name, entry] : entries_) {
        if (is_whole || is_own(entry)) lines[entry.site] += line_of(entry.test);
    }
    if (!problem.empty()) add_once(own_problems_, problem);
    std::string text;
    for (const std::string& each : own_problems_) text += ResultLine{.problem = each}.text();
    for (std::size_t site = 0; site < sites_.size(); ++site)
        text.append(ResultLine{.site = sites_[site]}.text()).append(lines[site]);
    file_ = Descriptor();
    write_file_atomically(path_of(own_), text);
    for (const std::string& file : is_whole ? stems_in(keeping_.directory, ".jsonl") : Strings()) {
        if (file != own_) remove_tree(path_of(file));
    }
}

}  // namespace blocksmith::suites
