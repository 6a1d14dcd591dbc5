#pragma once

#include "system/environment.hpp"
#include "system/shared_library.hpp"

#include <curl/curl.h>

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
/// Sets the certificates that the environment names.
void trust_certificates(CURL* handle, const Environment& environment);
void choose_proxy(CURL* handle, const std::string& scheme, const Environment& environment);

/// Whether a later request may get another HTTP status.
bool status_may_pass(long status);
/// The HTTP status with which the proxy refused a tunnel for the last request; 0 if it did not.
long refusal_by_proxy(CURL* handle);

using HeaderList = std::unique_ptr<curl_slist, void (*)(curl_slist*)>;
HeaderList header_list(const Strings& lines);

}  // namespace blocksmith::sources
