#include "system/shared_library.hpp"

#include "system/error.hpp"

#include <dlfcn.h>

namespace blocksmith {

SharedLibrary::SharedLibrary(const Strings& names, std::string_view purpose) {
    Strings causes;
    for (const std::string& name : names) {
        name_ = name;
        handle_ = dlopen(name.c_str(), RTLD_LAZY | RTLD_LOCAL);
        if (handle_) return;
        causes.emplace_back(dlerror());
    }
    Error error = Error::failure("cannot load " + name_ + ", which is needed for " + std::string(purpose));
    error.context = std::move(causes);
    throw Error(error);
}

void* SharedLibrary::address(const char* symbol, bool is_required) const {
    void* found = dlsym(handle_, symbol);
    if (!found && is_required) throw Error::failure(name_ + " lacks " + symbol + "; it may be too old");
    return found;
}

}  // namespace blocksmith
