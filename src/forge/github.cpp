#include "forge/forge.hpp"

#include <blocksmith/json.hpp>

namespace blocksmith::forge {
namespace {

class GitHub : public Forge {
public:
    using Forge::Forge;

    // The limit is in characters, which are never more than bytes.
    std::size_t max_comment_bytes() const override { return 65'536; }

    std::string user() override { return api_.get("/user")["login"].text_or(); }

    Project project() override {
        const Value found = api_.get(path(""));
        return {found["clone_url"].text_or(), found["default_branch"].text_or()};
    }

    PullRequest pull_request(std::int64_t number) override {
        const Value found = api_.get(path("/pulls/" + std::to_string(number)));
        const Value& base = found["base"];
        return {found["head"]["sha"].text_or(), "refs/pull/" + std::to_string(number) + "/head", base["sha"].text_or(),
                base["ref"].text_or(), base["repo"]["clone_url"].text_or()};
    }

    std::vector<Comment> comments(std::int64_t number) override {
        std::vector<Comment> found;
        for (const Value& item : api_.get_all(comments_path(number))) {
            found.push_back({to_display(item["id"]), item["user"]["login"].text_or(), item["user"]["type"] == "Bot",
                             item["body"].text_or(), item["html_url"].text_or()});
        }
        return found;
    }

    std::string put_comment(std::int64_t number, const std::string& id, const std::string& body) override {
        const Value request = Dict{{"body", body}};
        const Value comment = id.empty() ? api_.send("POST", comments_path(number), request)
                                         : api_.send("PATCH", path("/issues/comments/" + url_encoded(id)), request);
        return comment["html_url"].text_or();
    }

    std::vector<Attachment> attachments(const std::string& /*user*/) override {
        std::vector<Attachment> found;
        for (const Value& gist : api_.get_all("/gists", 3)) found.push_back(attachment_of(gist));
        return found;
    }

    Attachment put_attachment(const std::string& id, const std::string& title, const AttachedFiles& files) override {
        Dict contents;
        for (const auto& [name, text] : files) contents.set(name, Dict{{"content", text}});
        Dict request{{"description", title}, {"files", contents}};
        if (!id.empty()) return attachment_of(api_.send("PATCH", "/gists/" + url_encoded(id), request));
        request.set("public", false);
        return attachment_of(api_.send("POST", "/gists", request));
    }

    // Anyone who knows its id may read a gist, but the token of an app, such as GitHub Actions, is refused.
    std::string read_attachment(const std::string& id, const std::string& file) override {
        try {
            return read_gist(api_, id, file);
        } catch (const Refusal& refusal) {
            if (refusal.code != 403 || api_.options().token.empty()) throw;
        }
        Api anonymous = api_.without_token();
        return read_gist(anonymous, id, file);
    }

    std::string find_proposal(const Proposal& proposal) override {
        const List found = api_.get_all(path("/pulls?state=open&head=" + url_encoded(head_of(proposal))), 1);
        return found.empty() ? "" : found.front()["html_url"].text_or();
    }

    std::string propose(const Proposal& proposal) override {
        const Value request = Dict{{"title", proposal.title},
                                   {"body", proposal.description},
                                   {"head", head_of(proposal)},
                                   {"base", proposal.base_branch}};
        return api_.send("POST", path("/pulls"), request)["html_url"].text_or();
    }

private:
    std::string path(const std::string& rest) const { return "/repos/" + repo_ + rest; }
    std::string comments_path(std::int64_t number) const {
        return path("/issues/" + std::to_string(number) + "/comments");
    }
    // The API gives only a file's first megabyte.
    static std::string read_gist(Api& api, const std::string& id, const std::string& file) {
        const Value gist = api.get("/gists/" + url_encoded(id));
        const Value& found = gist["files"][file];
        if (found.is_none()) throw Error::input("the gist " + id + " has no file " + file);
        return found["truncated"].truthy() ? api.get_text(found["raw_url"].text_or()) : found["content"].text_or();
    }
    static std::string head_of(const Proposal& proposal) {
        return proposal.fork.substr(0, proposal.fork.find('/')) + ":" + proposal.branch;
    }
    static Attachment attachment_of(const Value& gist) {
        return {gist["id"].is_none() ? "" : to_display(gist["id"]), gist["description"].text_or(),
                gist["html_url"].text_or()};
    }
};

}  // namespace

std::unique_ptr<Forge> github(ApiOptions options, const std::string& repo) {
    const std::string credentials = "Authorization: Bearer " + options.token;
    return std::make_unique<GitHub>(
        Api(std::move(options), {"Accept: application/vnd.github+json", "X-GitHub-Api-Version: 2022-11-28"},
            credentials),
        repo);
}

}  // namespace blocksmith::forge
