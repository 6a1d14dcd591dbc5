#include "openssl.hpp"

namespace blocksmith::openssl {
namespace {

// From the line with OPENSSL_VERSION_TEXT "OpenSSL 1.1.1k  FIPS 25 Mar 2021".
std::string version_in_header(const std::string& header) {
    for (const std::string& line : split(header, '\n')) {
        const std::size_t begin = line.find("\"OpenSSL ");
        if (!contains(line, "OPENSSL_VERSION_TEXT") || begin == std::string::npos) continue;
        const std::string rest = line.substr(begin + 9);
        return rest.substr(0, rest.find_first_of(" -\""));
    }
    return "";
}

/// What is under one prefix. A distribution with two generations gives the second a suffix: openssl11, openssl3.
class Search {
public:
    Search(Context& context, std::string prefix)
        : context_(context),
          prefix_(std::move(prefix)),
          generation_(generation_of(context.version())),
          suffix_(replace_all(generation_, ".", "")) {}

    /// libssl, then libcrypto.
    Strings libraries() const {
        const Strings sonames = generation_ == "1.0" ? Strings{"1.0.0", "10"} : Strings{generation_};
        for (const char* folder : {"lib64", "lib/*-linux-gnu", "lib"}) {
            for (const std::string& soname : sonames) {
                for (const std::string& ssl :
                     context_.glob(prefix_, join_path(folder, "libssl.so." + soname)).value_or({})) {
                    const std::string crypto = parent_path(ssl) + "/libcrypto.so." + soname;
                    if (!contains(ssl, "/i386-") && context_.is_file(crypto).value) return {ssl, crypto};
                }
            }
        }
        return {};
    }

    std::string engines(const std::string& library) const {
        for (const char* under : {"/openssl/", "/"}) {
            std::string folder = parent_path(library) + under + engines_folder(generation_);
            if (context_.is_directory(folder).value) return folder;
        }
        return "";
    }

    /// The one that links this library.
    std::string program(const std::string& library) const {
        for (const std::string& path : {prefix_ + "/bin/openssl" + suffix_, prefix_ + "/bin/openssl"}) {
            if (contains(context_.read_file(path).value, base_name(library))) return path;
        }
        return "";
    }

    /// The folder and the version of those of this generation; empty if there are none.
    std::pair<std::string, std::string> headers() const {
        for (const std::string& folder :
             {prefix_ + "/include/openssl", prefix_ + "/include/openssl" + suffix_ + "/openssl"}) {
            const std::string version = version_in_header(context_.read_file(folder + "/opensslv.h").value);
            if (!version.empty() && generation_of(version) == generation_) return {folder, version};
        }
        return {};
    }

private:
    Context& context_;
    std::string prefix_, generation_, suffix_;
};

}  // namespace

Decision find_in_system(Context& context) {
    if (!context.flag("wrap_system_openssl")) return {false, "wrap_system_openssl is off"};
    const std::string wanted = context.version(),
                      minimum = context.parameter("minimum_openssl_version").text_or(wanted);
    std::string lacks = "libraries of OpenSSL " + wanted;
    bool lacks_only_headers = false;
    for (const std::string& prefix : context.texts("system_prefixes")) {
        const Search search(context, prefix);
        const Strings libraries = search.libraries();
        if (libraries.empty()) continue;
        const std::string program = search.program(libraries[0]), engines = search.engines(libraries[0]);
        const auto [headers, version] = search.headers();
        if (program.empty() || engines.empty()) {
            lacks = (program.empty() ? "openssl program for " : "engines for ") + libraries[0];
        } else if (version.empty()) {
            lacks = "headers for " + libraries[0];
            lacks_only_headers = true;
        } else if (compare_versions(version, minimum) < 0 ||
                   (wanted != generation_of(wanted) && !starts_with(version, wanted))) {
            lacks = join_words({"OpenSSL", wanted, "from", minimum, "on; it has", version});
        } else {
            return {encode(SystemOpenSsl{headers, version, program, libraries, engines}),
                    "this node has all of OpenSSL " + version + ", so the system's security updates reach it"};
        }
    }
    if (lacks_only_headers) {
        context.error(
            "missing-openssl-headers",
            "the system has OpenSSL " + wanted +
                " but not its headers; install libssl-dev or openssl-devel, or set wrap_system_openssl to false");
    }
    return {false, "this node has no " + lacks};
}

}  // namespace blocksmith::openssl
