#include "source_directory.hpp"

#include "sources/places.hpp"
#include "support/http_server.hpp"
#include "system/digest.hpp"
#include "system/signals.hpp"

#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <thread>

using namespace blocksmith;
using namespace blocksmith::sources;
using namespace blocksmith::testing;

namespace {

constexpr const char* content = "the content of the source file\n";
constexpr const char* page = "\n<!DOCTYPE html><html><body>Please log in</body></html>";

Source data_at(const Strings& urls) {
    return {.filename = "data.txt", .urls = urls, .checksum = sha256_of_text(content)};
}

HttpResponse serve(const HttpRequest& request) {
    return serve_content(request, content);
}

HttpResponse redirect_to(const std::string& url) {
    return {302, "moved", {{"Location", url}}};
}

}  // namespace

TEST_CASE("every form of checksum is understood") {
    const SourceDirectory here;
    const std::string file = here / "f.tar.gz";
    write_file(file, "abc");
    const std::string sha = sha256_of_text("abc");
    const std::string other = sha256_of_text("other");
    for (const Value& right :
         List{sha, to_upper(sha), "900150983cd24fb0d6963f7d28e17f72", List{"size", 3},
              List{"sha1", "a9993e364706816aba3e25717850c26c9cd0d89d"}, List{"crc32", "0x891568578"},
              List{"crc32", "0x352441c2"}, List{"adler32", "0x38600999"}, Dict{{"any", List{other, sha}}},
              List{sha, List{"size", "3"}}, Dict{{"f.tar.gz", List{"sha256", sha}}, {"g", other}}}) {
        INFO(to_json(right));
        CHECK(verify_checksum(file, right).verdict == Verdict::verified);
        CHECK(verify_checksum(file, right).sha256 == sha);
    }
    for (const Value& none : List{Value(), Dict{{"f.tar.gz", Value()}}, Dict{{"any", List{other, Value()}}}}) {
        CHECK(verify_checksum(file, none).warning == "f.tar.gz has no checksum; its sha256 is " + sha);
    }
    const std::string mismatch = "f.tar.gz: expected sha256 " + other + ", found " + sha;
    for (const Value& wrong : List{other, List{sha, other}, Dict{{"any", List{other, List{"size", 4}}}}}) {
        CHECK_THAT(error_of([&] { verify_checksum(file, wrong); }).message, has(mismatch));
        CHECK(verify_checksum(file, wrong, {.ignore_checksums = true}).verdict == Verdict::ignored);
    }
    for (const Value& bad : List{"abc", "", 3, List{"sha1", sha}, List{"size", "big"}, Dict{{"g", sha}}}) {
        CHECK(error_of([&] { verify_checksum(file, bad); }).status == ExitStatus::bad_input);
    }
}

TEST_CASE("files are found in EasyBuild's layouts and order") {
    SourceDirectory here;
    here.places.further_folders = {here / "robot"};
    here.places.source_paths.push_back(here / "old");
    const Source source{.filename = "f", .is_extension = true};
    CHECK_FALSE(locate(source, here.places));
    for (const char* path : {"old/f", "sources/f", "sources/Tool/f", "sources/t/Tool/f", "sources/t/Tool/packages/f",
                             "sources/t/Tool/extensions/f", "robot/t/Tool/f", "recipes/f"}) {
        write_file(here / path, "x");
        CHECK(here.get(source).path == here / path);
    }
    write_file(here / "robot/0/3to2/f", "x");
    CHECK(locate({.filename = "f", .alt_location = "3to2"}, here.places) == here / "robot/0/3to2/f");
    CHECK(here.get({.filename = here / "old/f"}).path == here / "old/f");
    CHECK(download_path(source, here.places) == here / "sources/t/Tool/extensions/f");
    CHECK_THAT(here.failure({.filename = "../../../x", .urls = {"file:///"}}), has("outside the source path"));
}

TEST_CASE("listings of the robot path lead to the same files, and hide no download") {
    SourceDirectory here;
    here.places.further_folders = {here / "missing", here / "robot", here / "sources"};
    for (const char* path : {"robot/flat", "robot/.hidden", "robot/sub/deep", "robot/Tool/named", "robot/t/Tool/letter",
                             "robot/extensions/extension", "above"})
        write_file(here / path, "x");
    Listings listings;
    const auto find = [&](const Source& source) { return Locator(here.places, &listings).find(source); };
    for (const char* name : {"flat", ".hidden", "sub/deep", "named", "letter", "extension", "../above"}) {
        const Source source{.filename = name, .is_extension = true};
        REQUIRE(find(source));
        CHECK(find(source) == locate(source, here.places));
    }
    CHECK_FALSE(find({.filename = "new"}));
    write_file(here / "sources/t/Tool/new", "x");
    CHECK(find({.filename = "new"}) == here / "sources/t/Tool/new");
}

TEST_CASE("a file is downloaded once under its own name") {
    SourceDirectory here;
    const HttpServer server([](const HttpRequest& request) {
        return request.target == "/get?file=v%201.txt" ? redirect_to("/real") : serve(request);
    });
    Source source = data_at({server.url("/get?file=")});
    source.download_filename = "v 1.txt";
    std::uint64_t received = 0;
    here.options.download.progress = [&](const Progress& progress) { received = progress.received; };
    const Obtained obtained = here.get(source);
    CHECK(read_file(obtained.path) == content);
    CHECK(obtained.verdict == Verdict::verified);
    CHECK(obtained.warnings.empty());
    CHECK(received == std::string(content).size());
    CHECK(here.kept() == Strings{"data.txt"});
    CHECK(here.get(source).url.empty());
    CHECK(server.requests().size() == 2);

    here.options.force_download = true;
    CHECK_FALSE(here.get(source).url.empty());
    CHECK_THAT(here.failure(data_at({"file://" + here / "nowhere"})), has("cannot find or download"));
    CHECK(read_file(obtained.path) == content);
}

TEST_CASE("a source may be a URL or come from a mirror") {
    SourceDirectory here;
    write_file(here / "mirror/t/Tool/data.txt", content);
    const Obtained direct = here.get({.filename = "file://" + here / "mirror/t/Tool/data.txt"});
    CHECK(direct.path == here / "sources/t/Tool/data.txt");
    CHECK_THAT(direct.warnings.at(0), has("data.txt has no checksum"));
    CHECK(file_name({.filename = "https://example.org/x.tar.gz?token=abc"}) == "x.tar.gz");

    remove_tree(direct.path);
    here.places.mirrors = {"file://" + here / "mirror"};
    CHECK(here.get(data_at({})).verdict == Verdict::verified);
}

TEST_CASE("a web page or a damaged archive falls through to the next URL") {
    const SourceDirectory here;
    const std::string archive = here.shell("seq 20000 >f; tar cz f");
    const HttpServer server([&](const HttpRequest& request) -> HttpResponse {
        if (starts_with(request.target, "/page")) return {200, page};
        return {200, starts_with(request.target, "/cut") ? archive.substr(0, 9000) : archive};
    });
    for (const Value& checksum : List{Value(), sha256_of_text(archive)}) {
        Source source{.filename = "a.tar.gz", .urls = {server.url("/page"), server.url("/cut")}, .checksum = checksum};
        CHECK_THAT(here.failure(source), has("/page/a.tar.gz: it is a web page"));
        CHECK_THAT(here.failure(source), has("/cut/a.tar.gz: it is damaged or cut short"));
        CHECK(here.kept().empty());

        source.urls.push_back(server.url("/good"));
        const Obtained obtained = here.get(source);
        CHECK(obtained.sha256 == sha256_of_text(archive));
        CHECK_THAT(obtained.warnings.at(0), has("did not use " + server.url("/page")));
        CHECK(here.kept() == Strings{"a.tar.gz"});
        remove_tree(obtained.path);
    }
}

TEST_CASE("a wrong checksum rejects a download but leaves a local file alone") {
    SourceDirectory here;
    const HttpServer server([](const HttpRequest&) { return HttpResponse{200, "tampered"}; });
    const Source source = data_at({server.url()});
    const std::string both = "expected sha256 " + sha256_of_text(content) + ", found " + sha256_of_text("tampered");
    CHECK_THAT(here.failure(source), has(both));
    CHECK(here.kept().empty());

    here.options.ignore_checksums = true;
    CHECK_THAT(here.get(source).warnings.at(0), has(both));
    here.options.ignore_checksums = false;
    CHECK_THAT(here.failure(source), has("the file is " + here / "sources/t/Tool/data.txt"));
    CHECK(here.kept() == Strings{"data.txt"});
}

TEST_CASE("the error lists what was tried without secrets") {
    const SourceDirectory here;
    const HttpServer server([](const HttpRequest&) { return HttpResponse{404}; });
    Source source = data_at({replace_all(server.url("/a"), "://", "://me:hunter22@"), "gopher:" + here.path()});
    source.download_instructions = "Register first.\nThen ask.";
    const std::string error = here.failure(source);
    CHECK_THAT(error, has("looked for " + here / "recipes/data.txt"));
    CHECK_THAT(error,
               has("tried " + replace_all(server.url("/a/data.txt"), "://", "://me:***@") + ": HTTP status 404"));
    CHECK_THAT(error, has("not an http"));
    CHECK_THAT(error, has("Then ask."));
    CHECK_THAT(error, !has("hunter22"));
    CHECK(server.requests().size() == 1);
}

TEST_CASE("passing faults are retried and downloads resume") {
    SourceDirectory here;
    here.options.download.stall_seconds = 2;
    int count = 0;
    const HttpServer server([&](const HttpRequest& request) {
        HttpResponse response = ++count == 1 ? HttpResponse{503, "busy"} : serve(request);
        response.headers["ETag"] = "\"v1\"";
        if (count > 1 && count < 6) response.cut_after = 4;
        response.stalls = count == 3;
        return response;
    });
    CHECK(read_file(here.get(data_at({server.url()})).path) == content);
    CHECK(server.requests().back().header("range") == "bytes=16-");
    CHECK(server.requests().back().header("if-range") == "\"v1\"");

    const HttpServer broken([](const HttpRequest&) { return HttpResponse{500}; });
    CHECK_THAT(here.failure({.filename = "g", .urls = {broken.url()}}), has("HTTP status 500 (3 attempts)"));
}

TEST_CASE("a server that cannot be reached is not tried again") {
    const SourceDirectory here;
    // A port that is ours, where nobody listens.
    const Descriptor port(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    REQUIRE(bind(port.get(), reinterpret_cast<sockaddr*>(&address), size) == 0);
    REQUIRE(getsockname(port.get(), reinterpret_cast<sockaddr*>(&address), &size) == 0);
    const std::string error = here.failure(data_at({"http://127.0.0.1:" + std::to_string(ntohs(address.sin_port))}));
    CHECK_THAT(error, has("connect") && !has("attempts"));
}

TEST_CASE("a download that is interrupted or killed is continued") {
    SourceDirectory here;
    const HttpServer server([](const HttpRequest& request) {
        return request.header("range").empty() ? HttpResponse{200, content, {}, 10, true} : serve(request);
    });
    for (const int signal : {SIGTERM, SIGKILL}) {
        const pid_t pid = fork();
        if (pid == 0) {
            catch_interruptions();
            here.options.download.progress = [&](const Progress&) { raise(signal); };
            const auto error = catch_error([&] { here.get(data_at({server.url()})); });
            _exit(error && error->message == "interrupted by SIGTERM" ? 0 : 1);
        }
        int status = -1;
        waitpid(pid, &status, 0);
        CHECK(status == (signal == SIGKILL ? SIGKILL : 0));
        CHECK(here.get(data_at({server.url()})).verdict == Verdict::verified);
        CHECK(server.requests().back().header("range") == "bytes=10-");
        CHECK(here.kept() == Strings{"data.txt"});
        remove_tree(here / "sources");
    }
}

TEST_CASE("a later run continues a partial file or starts again") {
    SourceDirectory here;
    here.options.download.attempts = 1;
    for (const std::string kind : {"resumes", "has no ranges", "sent other bytes"}) {
        INFO(kind);
        int count = 0;
        const HttpServer server([&](const HttpRequest& request) -> HttpResponse {
            if (++count == 1) return {200, kind == "sent other bytes" ? page : content, {}, 10};
            return kind == "has no ranges" ? HttpResponse{200, content} : serve(request);
        });
        here.failure(data_at({server.url()}));
        CHECK_FALSE(locate(data_at({}), here.places));
        CHECK(read_file(here.get(data_at({server.url()})).path) == content);
        CHECK(server.requests().at(1).header("range") == "bytes=10-");
        CHECK(here.kept() == Strings{"data.txt"});
        remove_tree(here / "sources");
    }
}

TEST_CASE("headers stay with their server and redirects with the network") {
    SourceDirectory here;
    const HttpServer storage(serve);
    const HttpServer server([&](const HttpRequest& request) {
        if (request.target == "/loop") return redirect_to("/loop");
        return redirect_to(request.target == "/local" ? "file://" + here / "token" : storage.url("/blob"));
    });
    write_file(here / "token", "Bearer a:b\n");
    here.options.download.headers = parse_http_headers({server.url() + "/::Authorization: " + here / "token"});
    here.get(data_at({server.url()}));
    CHECK(server.requests().at(0).header("authorization") == "Bearer a:b");
    CHECK(storage.requests().at(0).header("authorization").empty());
    CHECK_THAT(here.failure({.filename = server.url("/local")}), has("refused a redirect"));
    CHECK_THAT(here.failure({.filename = server.url("/loop")}), has("too many redirects"));
    CHECK_THAT(error_of([] { parse_http_headers({"Name: value"}); }).message, has("no URL pattern"));
}

TEST_CASE("the proxy comes from the given environment") {
    SourceDirectory here;
    const HttpServer origin(serve);
    const HttpServer proxy(serve);
    here.options.force_download = true;
    here.options.download.environment["http_proxy"] = proxy.url();
    here.get(data_at({origin.url()}));
    CHECK(proxy.requests().at(0).target == origin.url("/data.txt"));
    here.options.download.environment["no_proxy"] = "127.0.0.1";
    here.get(data_at({origin.url()}));
    CHECK(origin.requests().size() == 1);
}

TEST_CASE("a Python package is found through the simple index") {
    const SourceDirectory here;
    const HttpServer server([](const HttpRequest& request) -> HttpResponse {
        if (request.target == "/simple/my-tool/") {
            return {200, R"(<a href="/x/old-data.txt">old</a><a href="../../packages/ab/data.txt#sha256=0">data</a>)"};
        }
        return request.target == "/packages/ab/data.txt" ? serve(request) : HttpResponse{404};
    });
    const std::string url = server.url("/packages/source/M/My_Tool");
    CHECK(here.get(data_at({url})).verdict == Verdict::verified);
    CHECK_THAT(here.failure({.filename = "other", .urls = {url}}), has("/simple/my-tool/ does not list it"));
}

TEST_CASE("many who want one file download it once") {
    const SourceDirectory here;
    const HttpServer server(serve);
    std::atomic<int> verified = 0;
    std::vector<std::thread> threads(6);
    for (std::thread& thread : threads) {
        thread = std::thread(
            [&] { catch_error([&] { verified += here.get(data_at({server.url()})).verdict == Verdict::verified; }); });
    }
    for (std::thread& thread : threads) thread.join();
    CHECK(verified == 6);
    CHECK(server.requests().size() == 1);
    CHECK(here.kept() == Strings{"data.txt"});
}
