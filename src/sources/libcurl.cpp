#include "sources/libcurl.hpp"

#include "system/files.hpp"

namespace blocksmith::sources {
namespace {

std::string first_value(const Environment& environment, const Strings& names) {
    for (const std::string& name : names) {
        if (std::string value = value_of(environment, name); !value.empty()) return value;
    }
    return "";
}

}  // namespace

const Curl& curl() {
    static const Curl loaded;
    return loaded;
}

void trust_certificates(CURL* handle, const Environment& environment) {
    std::string bundle = first_value(environment, {"CURL_CA_BUNDLE", "SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"});
    // The libcurl of conda-forge looks in its environment, which lacks the site's certificates and may be gone.
    for (const char* of_system :
         {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem"}) {
        if (bundle.empty() && is_file(of_system)) bundle = of_system;
    }
    if (!bundle.empty()) curl().set(handle, CURLOPT_CAINFO, bundle.c_str());
    if (const std::string folder = value_of(environment, "SSL_CERT_DIR"); !folder.empty()) {
        curl().set(handle, CURLOPT_CAPATH, folder.c_str());
    }
}

// Even when empty, these keep libcurl from reading the process's own variables.
void choose_proxy(CURL* handle, const std::string& scheme, const Environment& environment) {
    const Strings names{scheme + "_proxy", to_upper(scheme) + "_PROXY", "all_proxy", "ALL_PROXY"};
    curl().set(handle, CURLOPT_PROXY, first_value(environment, names).c_str());
    curl().set(handle, CURLOPT_NOPROXY, first_value(environment, {"no_proxy", "NO_PROXY"}).c_str());
}

HeaderList header_list(const Strings& lines) {
    HeaderList list(nullptr, curl().curl_slist_free_all);
    for (const std::string& line : lines) list.reset(curl().curl_slist_append(list.release(), line.c_str()));
    return list;
}

}  // namespace blocksmith::sources
