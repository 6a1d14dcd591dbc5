#include "support/http_server.hpp"

#include "system/error.hpp"
#include "system/files.hpp"

#include <fmt/core.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>

#include <array>
#include <mutex>
#include <thread>

namespace blocksmith::testing {
namespace {

void send_all(int connection, std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t count = send(connection, bytes.data(), bytes.size(), MSG_NOSIGNAL);
        if (count < 0) return;
        bytes.remove_prefix(count);
    }
}

HttpRequest parse_head(std::string_view head) {
    const Strings lines = split(head, '\n');
    Strings words = split_words(lines.empty() ? "" : lines[0]);
    words.resize(2);
    HttpRequest request{words[0], words[1]};
    for (std::size_t index = 1; index < lines.size(); ++index) {
        const std::string_view line = lines[index];
        const std::size_t colon = line.find(':');
        request.headers[to_lower(line.substr(0, colon))] = trim(line.substr(colon + 1));
    }
    return request;
}

std::string head_of(const HttpResponse& response) {
    std::string head = fmt::format("HTTP/1.1 {} Status\r\nConnection: close\r\nContent-Length: {}\r\n", response.status,
                                   response.body.size());
    for (const auto& [name, value] : response.headers) head += fmt::format("{}: {}\r\n", name, value);
    return head + "\r\n";
}

}  // namespace

std::string HttpRequest::header(const std::string& name) const {
    const auto found = headers.find(to_lower(name));
    return found == headers.end() ? "" : found->second;
}

struct HttpServer::State {
    Handler handler;
    Descriptor listener{socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)};
    Descriptor stop{eventfd(0, EFD_CLOEXEC)};
    int port = 0;
    std::vector<Descriptor> stalled;
    std::mutex mutex;
    std::vector<HttpRequest> requests;
    std::thread thread;

    /// False once the server stops.
    bool wait_for(int descriptor) const {
        std::array<pollfd, 2> watched{{{descriptor, POLLIN, 0}, {stop.get(), POLLIN, 0}}};
        while (poll(watched.data(), watched.size(), -1) < 0) continue;
        return watched[1].revents == 0;
    }

    bool receive_more(int connection, std::string& bytes) const {
        std::array<char, 16384> buffer;
        const ssize_t count = wait_for(connection) ? recv(connection, buffer.data(), buffer.size(), 0) : 0;
        if (count > 0) bytes.append(buffer.data(), count);
        return count > 0;
    }

    std::optional<HttpRequest> receive(int connection) const {
        std::string bytes;
        while (!contains(bytes, "\r\n\r\n")) {
            if (!receive_more(connection, bytes)) return std::nullopt;
        }
        const std::size_t head_end = bytes.find("\r\n\r\n");
        HttpRequest request = parse_head(std::string_view(bytes).substr(0, head_end));
        request.body = bytes.substr(head_end + 4);
        if (!request.header("expect").empty()) send_all(connection, "HTTP/1.1 100 Continue\r\n\r\n");
        const std::size_t length = parse_integer(request.header("content-length")).value_or(0);
        while (request.body.size() < length) {
            if (!receive_more(connection, request.body)) return std::nullopt;
        }
        return request;
    }

    void answer(Descriptor connection) {
        const auto request = receive(connection.get());
        if (!request) return;
        {
            const std::lock_guard lock(mutex);
            requests.push_back(*request);
        }
        HttpResponse response;
        if (const auto error = catch_error([&] { response = handler(*request); })) response = {500, error->message};
        send_all(connection.get(), head_of(response) + response.body.substr(0, response.cut_after));
        if (response.stalls) stalled.push_back(std::move(connection));
    }

    void serve() {
        while (wait_for(listener.get())) {
            Descriptor connection(accept4(listener.get(), nullptr, nullptr, SOCK_CLOEXEC));
            if (connection) answer(std::move(connection));
        }
    }
};

HttpServer::HttpServer(Handler handler) : state_(std::make_unique<State>()) {
    state_->handler = std::move(handler);
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    const int listener = state_->listener.get();
    if (bind(listener, generic, size) != 0 || listen(listener, 64) != 0 || getsockname(listener, generic, &size) != 0) {
        throw Error::from_errno("listen on a loopback port", errno);
    }
    state_->port = ntohs(address.sin_port);
    state_->thread = std::thread([this] { state_->serve(); });
}

HttpServer::~HttpServer() {
    eventfd_write(state_->stop.get(), 1);
    state_->thread.join();
}

std::string HttpServer::url(const std::string& path) const {
    return fmt::format("http://127.0.0.1:{}{}", state_->port, path);
}

std::vector<HttpRequest> HttpServer::requests() const {
    const std::lock_guard lock(state_->mutex);
    return state_->requests;
}

HttpResponse serve_content(const HttpRequest& request, const std::string& content) {
    const std::string range = request.header("range");
    if (!starts_with(range, "bytes=") || !ends_with(range, "-")) return {200, content};
    const std::size_t from = parse_integer(range.substr(6, range.size() - 7)).value_or(0);
    if (from >= content.size()) return {416, "", {{"Content-Range", fmt::format("bytes */{}", content.size())}}};
    const std::string part = fmt::format("bytes {}-{}/{}", from, content.size() - 1, content.size());
    return {206, content.substr(from), {{"Content-Range", part}}};
}

}  // namespace blocksmith::testing
