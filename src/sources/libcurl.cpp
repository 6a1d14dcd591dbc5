#include "sources/libcurl.hpp"

#include "system/files.hpp"
#include "system/signals.hpp"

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

CurlHandle::CurlHandle(const Environment& environment) : environment_(environment) {
    if (!handle_) throw Error::failure("cannot set up libcurl");
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_NOPROGRESS, 0L);
    set(CURLOPT_ERRORBUFFER, message_.data());
    set(CURLOPT_USERAGENT, "Blocksmith");
    std::string bundle = certificate_bundle(environment);
    // The libcurl of conda-forge looks in its environment, which lacks the site's certificates and may be gone.
    for (const char* of_system :
         {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem"}) {
        if (bundle.empty() && is_file(of_system)) bundle = of_system;
    }
    if (!bundle.empty()) set(CURLOPT_CAINFO, bundle.c_str());
    if (const std::string folder = value_of(environment, "SSL_CERT_DIR"); !folder.empty()) {
        set(CURLOPT_CAPATH, folder.c_str());
    }
}

CURLcode CurlHandle::perform(const std::string& url, const Strings& headers) {
    std::unique_ptr<curl_slist, void (*)(curl_slist*)> list(nullptr, curl().curl_slist_free_all);
    for (const std::string& line : headers) list.reset(curl().curl_slist_append(list.release(), line.c_str()));
    set(CURLOPT_URL, url.c_str());
    set(CURLOPT_HTTPHEADER, list.get());
    // Even when empty, these keep libcurl from reading the process's own variables.
    const std::string scheme = to_lower(url.substr(0, url.find(':')));
    const Strings names{scheme + "_proxy", to_upper(scheme) + "_PROXY", "all_proxy", "ALL_PROXY"};
    set(CURLOPT_PROXY, first_value(environment_, names).c_str());
    set(CURLOPT_NOPROXY, first_value(environment_, {"no_proxy", "NO_PROXY"}).c_str());
    const CURLcode code = curl().curl_easy_perform(handle_.get());
    throw_if_interrupted();
    return code;
}

bool status_may_pass(long status) {
    return status == 408 || status == 429 || (status >= 500 && status != 501);
}

long CurlHandle::refusal_by_proxy() const {
    const long status = get(CURLINFO_HTTP_CONNECTCODE);
    return status >= 300 ? status : 0;
}

}  // namespace blocksmith::sources
