#include "forge/forge.hpp"
#include "system/pattern.hpp"

#include <blocksmith/json.hpp>

namespace blocksmith::forge {
namespace {

class GitLab : public Forge {
public:
    using Forge::Forge;

    std::size_t max_comment_bytes() const override { return 1'000'000; }

    std::string user() override { return api_.get("/user")["username"].text_or(); }

    Project project() override {
        return {description()["http_url_to_repo"].text_or(), description()["default_branch"].text_or()};
    }

    PullRequest pull_request(std::int64_t number) override {
        const Value found = api_.get(request_path(number));
        return {found["sha"].text_or(), "refs/merge-requests/" + std::to_string(number) + "/head",
                found["diff_refs"]["base_sha"].text_or(), found["target_branch"].text_or(), project().clone_url};
    }

    std::vector<Comment> comments(std::int64_t number) override {
        std::vector<Comment> found;
        for (const Value& note : api_.get_all(request_path(number) + "/notes?order_by=created_at&sort=asc")) {
            if (note["system"].truthy()) continue;
            found.push_back({to_display(note["id"]), note["author"]["username"].text_or(), false,
                             note["body"].text_or(), note_url(number, note)});
        }
        return found;
    }

    std::string put_comment(std::int64_t number, const std::string& id, const std::string& body) override {
        const std::string notes = request_path(number) + "/notes";
        const Value request = Dict{{"body", body}};
        const Value note =
            id.empty() ? api_.send("POST", notes, request) : api_.send("PUT", notes + "/" + url_encoded(id), request);
        return note.is_none() ? "" : note_url(number, note);
    }

    std::vector<Attachment> attachments(const std::string& user) override {
        std::vector<Attachment> found;
        for (const Value& snippet : api_.get_all(path("/snippets"), 3)) {
            if (snippet["author"]["username"] == user) found.push_back(attachment_of(snippet));
        }
        return found;
    }

    Attachment put_attachment(const std::string& id, const std::string& title, const AttachedFiles& files) override {
        List contents;
        for (const auto& [name, text] : files) {
            contents.emplace_back(Dict{{"file_path", name}, {"content", text}});
            if (!id.empty()) contents.back().set("action", "update");
        }
        Dict request{{"title", title}, {"files", contents}};
        if (!id.empty()) return attachment_of(api_.send("PUT", path("/snippets/" + url_encoded(id)), request));
        // Whoever can read the note should be able to follow its link. A private one is open to the project's members.
        const bool is_offline = api_.options().is_preview && api_.options().token.empty();
        request.set("visibility", is_offline                                ? "<public if the project is, else private>"
                                  : description()["visibility"] == "public" ? "public"
                                                                            : "private");
        return attachment_of(api_.send("POST", path("/snippets"), request));
    }

    // A file's own URL takes no token, but it tells the snippet's branch.
    std::string read_attachment(const std::string& id, const std::string& file) override {
        static const Pattern branch(R"(/raw/([\w.-]+)/[^/]+\z)");
        const std::string place = path("/snippets/" + url_encoded(id));
        const Value snippet = api_.get(place);
        for (const Value& item : snippet["files"].items()) {
            const auto match = branch.search(item["raw_url"].text_or());
            if (item["path"] == file && match)
                return api_.get_text(place + "/files/" + (*match)[1] + "/" + url_encoded(file) + "/raw");
        }
        throw Error::input("the snippet " + id + " has no file " + file);
    }

    std::string find_proposal(const Proposal& proposal) override {
        const Value source = api_.get("/projects/" + url_encoded(proposal.fork))["id"];
        for (const Value& item :
             api_.get_all(path("/merge_requests?state=opened&source_branch=" + url_encoded(proposal.branch)))) {
            if (item["source_project_id"] == source) return item["web_url"].text_or();
        }
        return "";
    }

    std::string propose(const Proposal& proposal) override {
        const Value request = Dict{{"title", proposal.title},
                                   {"description", proposal.description},
                                   {"source_branch", proposal.branch},
                                   {"target_branch", proposal.base_branch},
                                   {"target_project_id", description()["id"]}};
        return api_.send("POST", "/projects/" + url_encoded(proposal.fork) + "/merge_requests", request)["web_url"]
            .text_or();
    }

private:
    const Value& description() {
        if (description_.is_none()) description_ = api_.get(path(""));
        return description_;
    }
    std::string path(const std::string& rest) const { return "/projects/" + url_encoded(repo_) + rest; }
    std::string request_path(std::int64_t number) const { return path("/merge_requests/" + std::to_string(number)); }
    std::string note_url(std::int64_t number, const Value& note) {
        return description()["web_url"].text_or() + "/-/merge_requests/" + std::to_string(number) + "#note_" +
               to_display(note["id"]);
    }
    static Attachment attachment_of(const Value& snippet) {
        return {snippet["id"].is_none() ? "" : to_display(snippet["id"]), snippet["title"].text_or(),
                snippet["web_url"].text_or()};
    }

    Value description_;
};

}  // namespace

std::unique_ptr<Forge> gitlab(ApiOptions options, const std::string& repo) {
    const std::string credentials = "PRIVATE-TOKEN: " + options.token;
    return std::make_unique<GitLab>(Api(std::move(options), {"Accept: application/json"}, credentials), repo);
}

}  // namespace blocksmith::forge
