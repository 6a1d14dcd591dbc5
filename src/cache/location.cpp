#include "cache/location.hpp"

#include "cache/signature.hpp"
#include "system/error.hpp"
#include "system/files.hpp"
#include "system/secrets.hpp"
#include "system/signals.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <cctype>
#include <cerrno>

namespace blocksmith::cache {
namespace {

constexpr std::uint64_t largest_entry = std::uint64_t{16} << 20;

std::string in_url(const std::string& path) {
    std::string encoded;
    for (const char each : path) {
        const auto byte = static_cast<unsigned char>(each);
        const bool is_plain = byte < 128 && (std::isalnum(byte) != 0 || contains("/._-", std::string_view(&each, 1)));
        encoded += is_plain ? std::string(1, each) : fmt::format("%{:02X}", byte);
    }
    return encoded;
}

void require_at_most(std::uint64_t size, std::uint64_t most) {
    if (size > most) throw Error::failure(fmt::format("it is damaged: it has more than {} bytes", most));
}

/// False if it is missing.
bool read_local(const std::string& path, std::uint64_t most, const std::function<void(std::string_view)>& consume) {
    struct stat status {};
    if (stat(path.c_str(), &status) != 0) {
        if (errno == ENOENT) return false;
        throw Error::from_errno("read it", errno);
    }
    if (!S_ISREG(status.st_mode)) throw Error::failure("it is not a file");
    std::uint64_t size = 0;
    read_chunks(path, [&](std::string_view chunk) {
        throw_if_interrupted();
        require_at_most(size += chunk.size(), most);
        consume(chunk);
    });
    return true;
}

}  // namespace

Location::Location(const std::string& given, const Settings& settings, const Environment& environment) {
    if (given.starts_with("http://") || given.starts_with("https://")) {
        url_ = given.substr(0, given.find_last_not_of('/') + 1);
        // Whatever fails here can be built, so it is not worth a long wait.
        options_ = {environment, sources::parse_http_headers(settings[setting::http_header_fields_urlpat]), 2};
    } else if (given.starts_with("file://")) {
        directory_ = absolute_path(given.substr(7));
    } else if (contains(given, "://")) {
        throw Error::input("--build-cache takes a directory or an http or https URL, not " + Redactor().redact(given));
    } else {
        directory_ = absolute_path(given.starts_with("~/") ? value_of(environment, "HOME") + given.substr(1) : given);
    }
}

std::string Location::name_of(const std::string& file) const {
    const std::string top = url_.empty() ? directory_ : Redactor(options_.environment).redact(url_);
    return file.empty() ? top : top + "/" + file;
}

bool Location::copy(const std::string& file, const std::string& to, std::uint64_t most_bytes) const {
    remove_tree(to);
    if (url_.empty()) {
        const Descriptor copy = open_file(to, O_WRONLY | O_CREAT | O_EXCL, 0600);
        return read_local(name_of(file), most_bytes, [&](std::string_view chunk) { write_all(copy.get(), chunk, to); });
    }
    sources::DownloadOptions options = options_;
    options.progress = [&](const sources::Progress& progress) { require_at_most(progress.received, most_bytes); };
    const std::optional<std::string> cause = sources::download(url_ + "/" + in_url(file), to, options);
    if (cause && !cause->starts_with("HTTP status 404")) throw Error::failure("cannot download it: " + *cause);
    return !cause;
}

std::optional<std::string> Location::read(const std::string& file) const {
    if (url_.empty()) {
        std::string text;
        const bool exists = read_local(name_of(file), largest_entry, [&](std::string_view chunk) { text += chunk; });
        return exists ? std::optional(text) : std::nullopt;
    }
    const TemporaryDirectory scratch;
    return copy(file, scratch / "file", largest_entry) ? std::optional(read_file(scratch / "file")) : std::nullopt;
}

std::vector<Location> locations_of(const Settings& settings, const Environment& environment) {
    std::vector<Location> locations;
    for (const std::string& given : settings[setting::build_cache])
        locations.emplace_back(given, settings, environment);
    return locations;
}

std::string directory_to_push_to(const Settings& settings, const Environment& environment) {
    for (const Location& location : locations_of(settings, environment)) {
        if (!location.directory().empty()) return location.directory();
    }
    throw Error::input("to push, --build-cache must name a directory")
        .with_suggestion("for a web server, push to a directory that it serves, or copy that directory to it");
}

bool pushes_builds(const Settings& settings) {
    return settings.has(setting::build_cache) && settings.has(setting::cache_signing_key) &&
           settings[setting::cache_push];
}

void check_settings(const Settings& settings, const Environment& environment) {
    if (locations_of(settings, environment).empty()) return;
    if (pushes_builds(settings)) {
        directory_to_push_to(settings, environment);
        const SigningKey readable(settings[setting::cache_signing_key]);
    }
    if (!read_trusted_keys(settings[setting::cache_trusted_keys]).empty() || pushes_builds(settings)) return;
    throw Error::input("--build-cache needs --cache-trusted-keys, since only signed entries are used")
        .with_suggestion("name the FILE.pub that 'blocksmith cache keygen FILE' wrote for those who push");
}

}  // namespace blocksmith::cache
