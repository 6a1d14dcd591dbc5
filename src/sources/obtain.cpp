#include "sources/obtain.hpp"

#include "sources/archive_reader.hpp"
#include "sources/download.hpp"
#include "sources/download_lock.hpp"
#include "sources/git.hpp"
#include "sources/origin.hpp"
#include "sources/places.hpp"
#include "system/error.hpp"
#include "system/lists.hpp"
#include "system/pattern.hpp"
#include "system/secrets.hpp"
#include "system/signals.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

namespace blocksmith::sources {
namespace {

using Cause = std::optional<std::string>;

bool is_web_page(const std::string& path) {
    static const Pattern opening(
        R"((?is)\A(\xEF\xBB\xBF)?(\s|<\?xml.*?>|<!--.*?-->)*+<(!doctype\s+html|html|head|body)\b)");
    std::string start(4096, '\0');
    start.resize(std::max<ssize_t>(read(open_file(path, O_RDONLY).get(), start.data(), start.size()), 0));
    return opening.found_in(start);
}

/// What can be seen to be wrong with a download without a checksum.
Cause visible_fault(const std::string& path, const std::string& name) {
    if (!contains(to_lower(name), "htm") && is_web_page(path)) return "it is a web page, not the file";
    if (!has_content(path)) return "it is empty";
    if (!is_archive_name(name)) return std::nullopt;
    const auto error = catch_unless_interrupted([&] {
        for (ArchiveReader reader(path, name); reader.next();) reader.read([](std::string_view, std::uint64_t) {});
    });
    return error ? Cause(error->message) : std::nullopt;
}

// Otherwise a crash could leave the name with part of the content.
void flush_to_disk(const std::string& path) {
    const Descriptor file = open_file(path, O_WRONLY);
    if (fsync(file.get()) != 0 && errno != EINVAL) throw Error::from_errno("write " + path, errno);
}

/// The search for one file.
class Search {
public:
    Search(const Source& source, const Places& places, const ObtainOptions& options)
        : source_(source), places_(places), options_(options) {}

    Obtained run() {
        if (name_.empty()) throw Error::input("a source has no file name");
        if (!options_.ignore_checksums) parse_checksum(source_.checksum, name_);
        Strings urls = download_urls(source_, places_);
        const bool is_forced = options_.force_download && !urls.empty();
        if (const auto path = is_forced ? std::nullopt : find_stored()) return verify_local(*path);
        if (urls.empty()) throw not_found();

        const std::string usual = download_path(source_, places_);
        const DownloadLock lock(usual, [&] {
            if (options_.download.progress) options_.download.progress({.url = shown(urls.front())});
        });
        if (const auto path = is_forced ? std::nullopt : stored_at(usual)) return verify_local(*path);
        // Only a checksum can tell whether what an earlier run left belongs with the rest.
        keeps_drafts_ = lock.is_held() && !options_.ignore_checksums && has_digest(source_.checksum, name_);
        // A mirror has its files by name alone.
        if (needs_proof() || (!passed_over_.empty() && !has_checksum())) urls.resize(origins_.size());
        for (std::size_t index = 0; index < urls.size(); ++index) {
            const std::string& url = urls[index];
            const Origin origin = origins_.empty() ? Origin() : origins_[index < origins_.size() ? index : 0];
            const std::string beside = path_beside(usual, origin);
            const bool is_beside = is_forced ? is_file(beside) : is_file(usual);
            const std::string& target = is_beside ? beside : usual;
            if (!fetch(url, index == 0 && source_.git_config.truthy(), lock.draft_for(url), target,
                       is_beside ? Origin() : origin))
                continue;
            for (const std::string& other : urls) unlink(lock.draft_for(other).c_str());
            result_.path = target;
            result_.url = shown(url);
            return result_;
        }
        throw not_found();
    }

private:
    std::string shown(const std::string& text) const { return Redactor(options_.download.environment).redact(text); }

    bool has_checksum() const {
        return options_.ignore_checksums ? source_.checksum.truthy() : has_digest(source_.checksum, name_);
    }

    /// The name of an archive from git is the recipe's own choice, and says nothing of its content.
    bool needs_proof() const { return source_.git_config.truthy() && !has_checksum() && !options_.trusts_names; }

    /// Why the file is not the one that is asked for.
    Cause doubt_about(const std::string& path) const {
        if (origins_.empty() || (!needs_proof() && !may_be_other(path, origins_))) return std::nullopt;
        const std::optional<Origin> noted = noted_origin(path);
        if (!noted && !needs_proof()) return std::nullopt;
        if (!noted) return "its revision is not known, and it has no checksum [unknown-source-origin]";
        if (contains(origins_, *noted)) return std::nullopt;
        const bool is_revised =
            !noted->revision.empty() && source_.git_config.truthy() && noted->revision != origins_.front().revision;
        if (is_revised) return "it was made for another git_config";
        // With its checksum, a file may move to another server.
        if (has_checksum() && !catch_unless_interrupted([&] { verify(path); })) return std::nullopt;
        return "it came from another URL";
    }

    std::optional<std::string> stored_at(const std::string& path) {
        for (const Origin& origin : origins_) {
            if (std::string beside = path_beside(path, origin); is_file(beside)) return beside;
        }
        if (!is_file(path)) return std::nullopt;
        const Cause doubt = doubt_about(path);
        if (!doubt) return path;
        passed_over_.emplace(path, *doubt);
        return std::nullopt;
    }

    std::optional<std::string> find_stored() {
        for (const std::string& path : candidate_paths(source_, places_)) {
            if (auto stored = is_file(path) ? stored_at(path) : std::nullopt) return stored;
        }
        return std::nullopt;
    }

    Verification verify(const std::string& path) const {
        return verify_checksum(path, source_.checksum, {name_, options_.ignore_checksums});
    }

    void accept(const Verification& verification) {
        result_.sha256 = verification.sha256;
        result_.verdict = verification.verdict;
        if (!verification.warning.empty()) result_.warnings.push_back(verification.warning);
    }

    // A file that somebody put here is never removed or replaced unasked.
    Obtained verify_local(const std::string& path) {
        if (auto error = catch_unless_interrupted([&] { accept(verify(path)); })) {
            error->context.push_back("the file is " + path);
            if (const Cause fault = visible_fault(path, name_)) error->context.push_back(*fault);
            error->suggestion =
                "if the file is wrong, remove it; if it has changed for a good reason, update the checksum";
            throw Error(*error);
        }
        result_.path = path;
        return result_;
    }

    /// Accepts the download, or says what is wrong with it.
    Cause judge(const std::string& draft) {
        Verification verification;
        const auto mismatch = catch_unless_interrupted([&] { verification = verify(draft); });
        Cause fault = verification.verdict == Verdict::verified ? std::nullopt : visible_fault(draft, name_);
        if (mismatch) return fault ? *fault + "; " + mismatch->message : mismatch->message;
        if (!fault) accept(verification);
        return fault;
    }

    Cause download_through_index(const std::string& url, const std::string& index, const std::string& draft) const {
        const TemporaryDirectory scratch(value_of(options_.download.environment, "TMPDIR"));
        if (const Cause cause = download(index, scratch / "page", options_.download)) return index + ": " + *cause;
        const auto listed = find_in_python_index(read_file(scratch / "page"), index, base_name(url));
        if (!listed) return index + " does not list it";
        const Cause cause = download(*listed, draft, options_.download);
        return cause ? *listed + ": " + *cause : cause;
    }

    Cause transfer(const std::string& url, bool is_git, const std::string& draft) const {
        if (is_git) return archive_from_git(parse_git_config(source_.git_config), name_, draft, options_.download);
        Cause cause = download(url, draft, options_.download);
        const auto index = cause && cause->starts_with("HTTP status") ? python_index_url(url) : std::nullopt;
        if (!cause || !index) return cause;
        const Cause further = download_through_index(url, *index, draft);
        return further ? *cause + "; " + *further : further;
    }

    Cause fetch_draft(const std::string& url, bool is_git, const std::string& draft) {
        if (!keeps_drafts_ || is_git || access(draft.c_str(), W_OK) != 0) unlink(draft.c_str());
        const bool resumes = has_content(draft);
        if (Cause cause = transfer(url, is_git, draft)) return cause;
        Cause fault = judge(draft);
        if (!fault) return std::nullopt;
        unlink(draft.c_str());
        if (resumes && !path_exists(draft)) return fetch_draft(url, is_git, draft);  // the old part may be to blame
        result_.warnings.push_back(shown("did not use " + url + ": " + *fault));
        return fault;
    }

    /// An empty `origin` leaves no note.
    bool fetch(const std::string& url, bool is_git, const std::string& draft, const std::string& target,
               const Origin& origin) {
        Cause cause;
        const auto error = catch_error([&] {
            cause = fetch_draft(url, is_git, draft);
            if (cause) return;
            flush_to_disk(draft);
            if (!origin.url.empty()) note_origin(target, origin, result_.sha256);
            make_directories(parent_path(target));
            rename_path(draft, target);
        });
        // After an error of our own the disk may be full.
        const bool may_resume = keeps_drafts_ && !is_git && (!error || interruption() != 0);
        if (!may_resume || !has_content(draft)) unlink(draft.c_str());
        if (error) throw Error(*error);
        if (cause) attempts_.push_back("tried " + shown(url) + ": " + *cause);
        return !cause;
    }

    Error not_found() const {
        Error error = Error::failure(attempts_.empty() ? "cannot find " + name_ + ", and it has no URL"
                                                       : "cannot find or download " + name_);
        for (const std::string& path : candidate_paths(source_, places_)) {
            if (is_file(path)) continue;
            error.context.push_back("looked for " + path + (path_exists(path) ? ": not a file" : ""));
        }
        for (const auto& [path, doubt] : passed_over_)
            error.context.push_back(join({"did not use ", path, ": ", doubt}, ""));
        append(error.context, attempts_);
        if (const std::string_view instructions = trim(source_.download_instructions); !instructions.empty()) {
            error.context.emplace_back("the recipe says how to get it:");
            for (const std::string& line : split(instructions, '\n')) error.context.push_back("  " + line);
        }
        if (!places_.source_paths.empty()) error.suggestion = "put the file at " + download_path(source_, places_);
        if (!passed_over_.empty() || needs_proof())
            error.suggestion =
                "fetch it where there is a network, or put the right file in place and give its checksum";
        error.message = shown(error.message);
        error.suggestion = shown(error.suggestion);
        for (std::string& line : error.context) line = shown(line);
        return error;
    }

    const Source& source_;
    const Places& places_;
    const ObtainOptions& options_;
    const std::string name_ = file_name(source_);
    const std::vector<Origin> origins_ = origins_of(source_, places_);
    std::map<std::string, std::string> passed_over_;  ///< why, by path
    bool keeps_drafts_ = false;
    Strings attempts_;
    Obtained result_;
};

}  // namespace

Obtained obtain(const Source& source, const Places& places, const ObtainOptions& options) {
    return Search(source, places, options).run();
}

}  // namespace blocksmith::sources
