#pragma once

#include "system/environment.hpp"
#include "system/shared_library.hpp"

#include <curl/curl.h>

#include <array>
#include <memory>

// For this folder's sources only: it brings curl.h with it.

namespace blocksmith::sources {

struct Curl {
    SharedLibrary library{{CURL_FOLDER "/libcurl.so.4", "libcurl.so.4"}, "using the network"};
    BLOCKSMITH_SYMBOL(library, curl_global_init);
    BLOCKSMITH_SYMBOL(library, curl_getdate);
    BLOCKSMITH_SYMBOL(library, curl_easy_init);
    BLOCKSMITH_SYMBOL(library, curl_easy_cleanup);
    BLOCKSMITH_SYMBOL(library, curl_easy_perform);
    BLOCKSMITH_SYMBOL(library, curl_easy_strerror);
    BLOCKSMITH_SYMBOL(library, curl_slist_append);
    BLOCKSMITH_SYMBOL(library, curl_slist_free_all);
    // curl.h makes macros of these two names.
    decltype(&::curl_easy_setopt) set = library.get<decltype(::curl_easy_setopt)>("curl_easy_setopt");
    decltype(&::curl_easy_getinfo) get = library.get<decltype(::curl_easy_getinfo)>("curl_easy_getinfo");

    Curl() { curl_global_init(CURL_GLOBAL_DEFAULT); }
};

/// Loads it on the first call.
const Curl& curl();

/// The file of certificates that the environment names, or nothing.
std::string certificate_bundle(const Environment& environment);
/// Whether a later request may get another HTTP status.
bool status_may_pass(long status);

/// An easy handle, with the certificates and proxies that the environment names.
class CurlHandle {
public:
    explicit CurlHandle(const Environment& environment);
    CurlHandle(const CurlHandle&) = delete;
    CurlHandle& operator=(const CurlHandle&) = delete;

    template <class Setting>
    void set(CURLoption option, Setting setting) const {
        curl().set(handle_.get(), option, setting);
    }
    /// About the last request.
    template <class Fact = long>
    Fact get(CURLINFO info) const {
        Fact fact{};
        curl().get(handle_.get(), info, &fact);
        return fact;
    }

    /// Throws if we are interrupted.
    CURLcode perform(const std::string& url, const Strings& headers);
    std::string cause(CURLcode code) const { return message_[0] ? message_.data() : curl().curl_easy_strerror(code); }
    /// The HTTP status with which the proxy refused a tunnel for the last request; 0 if it did not.
    long refusal_by_proxy() const;

private:
    const Environment& environment_;
    std::array<char, CURL_ERROR_SIZE> message_{};
    std::unique_ptr<CURL, void (*)(CURL*)> handle_{curl().curl_easy_init(), curl().curl_easy_cleanup};
};

}  // namespace blocksmith::sources
