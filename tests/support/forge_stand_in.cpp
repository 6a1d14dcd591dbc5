#include "support/forge_stand_in.hpp"

#include "system/pattern.hpp"

#include <blocksmith/json.hpp>

#include <algorithm>

namespace blocksmith::testing {
namespace {

HttpResponse reply(const Value& body, int status = 200) {
    return {status, to_json(body)};
}

HttpResponse refuse(int status, const char* message) {
    return reply(Dict{{"message", message}}, status);
}

/// One request. The two forges' objects are merged, since their keys do not clash.
class Call {
public:
    Call(const HttpRequest& request, ForgeStandIn::State& state)
        : request_(request),
          state_(state),
          is_gitlab_(request.target.starts_with("/api/v4/")),
          path_(request.target.substr(0, request.target.find('?'))),
          site_("http://" + request.header("host")),
          body_(request.body.empty() ? Value() : parse_json(request.body)) {}

    HttpResponse answer() {
        if (request_.header("user-agent").empty()) return refuse(403, "a User-Agent is required");
        const std::string token = request_.header(is_gitlab_ ? "private-token" : "authorization");
        const std::string start = is_gitlab_ ? "token-of-" : "Bearer token-of-";
        if (token.starts_with(start)) user_ = token.substr(start.size());
        if (user_.empty() && (!token.empty() || request_.method != "GET")) return refuse(401, "Bad credentials");
        if (request_.method != "GET" && request_.header("content-type") != "application/json")
            return refuse(415, "Unsupported Media Type");
        if (user_ == "app" && (path_.ends_with("/user") || contains(path_, "/gists")))
            return refuse(403, "Resource not accessible by integration");
        if (is("GET /api/v[34]/user"))
            return user_.empty() ? refuse(401, "Requires authentication") : reply(account(user_));
        return is_gitlab_ ? gitlab() : github();
    }

private:
    bool is(const std::string& route) {
        const auto match = Pattern("\\A" + route + "\\z").search(request_.method + " " + path_);
        if (match && match->groups.size() > 1) number_ = std::stoi((*match)[1]);
        return match.has_value();
    }

    HttpResponse github() {
        const std::string repo = " /api/v3/repos/site/recipes";
        if (is("GET" + repo)) return reply(project());
        if (is("GET" + repo + "/pulls/(\\d+)")) return pull();
        if (is("(?:GET|POST)" + repo + "/pulls")) return proposals("head");
        if (is("(?:GET|POST)" + repo + "/issues/(\\d+)/comments")) return comments();
        if (is("PATCH" + repo + "/issues/comments/(\\d+)")) return put_comment(number_);
        if (is("(?:GET|POST) /api/v3/gists")) return attachments();
        if (is("(?:GET|PATCH) /api/v3/gists/(\\d+)")) return one_attachment();
        if (is("GET /raw/(\\d+)/.*")) return raw(path_.substr(path_.rfind('/') + 1));
        return refuse(404, "Not Found");
    }

    HttpResponse gitlab() {
        const std::string repo = " /api/v4/projects/site%2Frecipes";
        if (is("GET" + repo)) return reply(project());
        if (is("GET" + repo + "/merge_requests/(\\d+)")) return pull();
        if (is("(?:GET|POST)" + repo + "/merge_requests")) return proposals("source_branch");
        if (is("(?:GET|POST)" + repo + "/merge_requests/(\\d+)/notes")) return comments();
        if (is("PUT" + repo + "/merge_requests/\\d+/notes/(\\d+)")) return put_comment(number_);
        if (is("(?:GET|POST)" + repo + "/snippets")) return attachments();
        if (is("(?:GET|PUT)" + repo + "/snippets/(\\d+)")) return one_attachment();
        if (is("GET" + repo + "/snippets/(\\d+)/files/main/[^/]+/raw")) return raw(split(path_, '/').at(9));
        return refuse(404, "404 Not Found");
    }

    std::string query(const std::string& name) const {
        const auto match = Pattern("[?&]" + name + "=([^&]*)").search(request_.target);
        return match ? (*match)[1] : "";
    }

    HttpResponse page_of(const List& items) const {
        const std::int64_t size = std::min<std::int64_t>(parse_integer(query("per_page")).value_or(20), 100);
        const std::int64_t page = parse_integer(query("page")).value_or(1), count = std::ssize(items);
        HttpResponse response = reply(
            List(items.begin() + std::min(count, size * (page - 1)), items.begin() + std::min(count, size * page)));
        if (size * page >= count) return response;
        const std::string next = std::to_string(page + 1);
        response.headers["Link"] =
            "<" + site_ + Pattern("&page=\\d+").replace_all(request_.target, "") + "&page=" + next + ">; rel=\"next\"";
        if (is_gitlab_) response.headers["X-Next-Page"] = next;
        return response;
    }

    static Value account(const std::string& name) {
        return Dict{{"login", name}, {"username", name}, {"type", name == "app" ? "Bot" : "User"}};
    }

    Value project() const {
        return Dict{{"id", 7},
                    {"clone_url", state_.repository},
                    {"http_url_to_repo", state_.repository},
                    {"web_url", site_ + "/site/recipes"},
                    {"visibility", "public"},
                    {"default_branch", "main"}};
    }

    HttpResponse pull() const {
        if (!state_.pulls.contains(number_)) return refuse(404, "Not Found");
        const Strings& commits = state_.pulls.at(number_);
        if (is_gitlab_)
            return reply(
                Dict{{"sha", commits[0]}, {"target_branch", "main"}, {"diff_refs", Dict{{"base_sha", commits[1]}}}});
        return reply(Dict{{"head", Dict{{"sha", commits[0]}}},
                          {"base", Dict{{"sha", commits[1]}, {"ref", "main"}, {"repo", project()}}}});
    }

    HttpResponse proposals(const std::string& key) {
        List same = state_.proposals;
        const std::string wanted = body_[key].text_or(replace_all(query(key), "%3A", ":"));
        std::erase_if(same, [&](const Value& each) { return each[key] != wanted; });
        if (request_.method == "GET") return page_of(same);
        if (!same.empty() || !body_["title"].truthy()) return refuse(is_gitlab_ ? 409 : 422, "Validation Failed");
        const std::string url = site_ + "/pull/" + std::to_string(state_.proposals.size() + 1);
        body_.as_dict().update({{"html_url", url}, {"web_url", url}, {"source_project_id", 7}});
        return reply(state_.proposals.emplace_back(body_), 201);
    }

    Value comment(std::size_t id) const {
        const ForgeStandIn::Comment& found = state_.comments.at(id - 1);
        return Dict{{"id", id},
                    {"body", found.body},
                    {is_gitlab_ ? "author" : "user", account(found.author)},
                    {"html_url", site_ + "/comment/" + std::to_string(id)}};
    }

    HttpResponse comments() {
        if (!state_.pulls.contains(number_)) return refuse(404, "Not Found");
        if (request_.method == "POST") return put_comment(0);
        List items;
        for (std::size_t id = 1; id <= state_.comments.size(); ++id) items.push_back(comment(id));
        if (is_gitlab_ && query("sort") != "asc") std::reverse(items.begin(), items.end());
        return page_of(items);
    }

    HttpResponse put_comment(std::size_t id) {
        const std::string& text = body_["body"].as_text();
        if (text.size() > (is_gitlab_ ? 1'000'000 : 65'536)) return refuse(422, "Body is too long");
        if (id > 0 && state_.comments.at(id - 1).author != user_) return refuse(403, "Forbidden");
        auto& kept = id > 0 ? state_.comments.at(id - 1) : state_.comments.emplace_back();
        kept = {user_, text};
        return id > 0 ? reply(comment(id)) : reply(comment(state_.comments.size()), 201);
    }

    Value attachment(std::size_t id) const {
        const ForgeStandIn::Attachment& found = state_.attachments.at(id - 1);
        const std::string number = std::to_string(id), url = site_ + "/attachment/" + number;
        Value files;
        for (const auto& [name, text] : found.files) {
            constexpr std::size_t most = 1'000'000;
            if (is_gitlab_) {
                files.push(Dict{{"path", name}, {"raw_url", join({url, "raw/main", name}, "/")}});
            } else {
                files.set(name, Dict{{"content", text.as_text().substr(0, most)},
                                     {"truncated", text.as_text().size() > most},
                                     {"raw_url", join({site_, "raw", number, name}, "/")}});
            }
        }
        if (is_gitlab_)
            return Dict{{"id", id},
                        {"title", found.title},
                        {"web_url", url},
                        {"files", files},
                        {"author", account(found.author)}};
        return Dict{{"id", number}, {"description", found.title}, {"html_url", url}, {"files", files}};
    }

    HttpResponse attachments() {
        if (request_.method == "POST") return put_attachment(0);
        List items;
        for (std::size_t id = state_.attachments.size(); id > 0; --id) {
            const ForgeStandIn::Attachment& each = state_.attachments[id - 1];
            if (!each.files.empty() && (is_gitlab_ || each.author == user_)) items.push_back(attachment(id));
        }
        return page_of(items);
    }

    HttpResponse one_attachment() {
        if (number_ > std::ssize(state_.attachments) || state_.attachments.at(number_ - 1).files.empty())
            return refuse(404, "Not Found");
        return request_.method == "GET" ? reply(attachment(number_)) : put_attachment(number_);
    }

    HttpResponse put_attachment(std::size_t id) {
        Dict files;
        if (is_gitlab_) {
            for (const Value& file : body_["files"].as_list()) {
                if (id > 0 && file["action"] != "update") return refuse(400, "files[0][action] is missing");
                files.set(file["file_path"].as_text(), file["content"].as_text());
            }
        } else {
            for (const auto& [name, file] : body_["files"].as_dict()) files.set(name, file["content"].as_text());
        }
        if (id > 0 && state_.attachments.at(id - 1).author != user_) return refuse(404, "Not Found");
        auto& kept = id > 0 ? state_.attachments.at(id - 1) : state_.attachments.emplace_back();
        kept = {user_, body_[is_gitlab_ ? "title" : "description"].as_text(), files};
        return id > 0 ? reply(attachment(id)) : reply(attachment(state_.attachments.size()), 201);
    }

    HttpResponse raw(const std::string& name) const {
        return {200, state_.attachments.at(number_ - 1).files[name].as_text()};
    }

    const HttpRequest& request_;
    ForgeStandIn::State& state_;
    bool is_gitlab_;
    std::string path_, site_, user_;
    Value body_;
    int number_ = 0;
};

}  // namespace

ForgeStandIn::ForgeStandIn()
    : server_([this](const HttpRequest& request) {
          const std::lock_guard lock(mutex_);
          const auto serve = [&] { return Call(request, state_).answer(); };
          return state_.fault ? state_.fault(request, serve) : serve();
      }) {}

std::string ForgeStandIn::api_url(const std::string& forge) const {
    return server_.url(forge == "gitlab" ? "/api/v4" : "/api/v3");
}

ForgeStandIn::State ForgeStandIn::state() const {
    const std::lock_guard lock(mutex_);
    return state_;
}

void ForgeStandIn::edit(const std::function<void(State&)>& change) {
    const std::lock_guard lock(mutex_);
    change(state_);
}

std::size_t ForgeStandIn::writes() const {
    const std::vector<HttpRequest> all = requests();
    return std::count_if(all.begin(), all.end(), [](const HttpRequest& each) { return each.method != "GET"; });
}

}  // namespace blocksmith::testing
