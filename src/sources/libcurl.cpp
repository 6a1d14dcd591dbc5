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

std::string certificate_bundle(const Environment& environment) {
    return first_value(environment, {"CURL_CA_BUNDLE", "SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"});
}

void trust_certificates(CURL* handle, const Environment& environment) {
    std::string bundle = certificate_bundle(environment);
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

bool status_may_pass(long status) {
    return status == 408 || status == 429 || (status >= 500 && status != 501);
}

long refusal_by_proxy(CURL* handle) {
    long status = 0;
    curl().get(handle, CURLINFO_HTTP_CONNECTCODE, &status);
    return status >= 300 ? status : 0;
}

HeaderList header_list(const Strings& lines) {
    HeaderList list(nullptr, curl().curl_slist_free_all);
    for (const std::string& line : lines) list.reset(curl().curl_slist_append(list.release(), line.c_str()));
    return list;
}

}  // namespace blocksmith::sources
