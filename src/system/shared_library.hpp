#pragma once

#include <blocksmith/text.hpp>

namespace blocksmith {

/// A library that is loaded when it is needed, so that starting the program does not pay for it. It is never unloaded.
/// Keep it, with its symbols, in a function's static variable:
///
///     struct Zlib {
///         SharedLibrary library{{"libz.so.1"}, "compressing"};
///         BLOCKSMITH_SYMBOL(library, deflate);
///     };
///     const Zlib& zlib() { static const Zlib loaded; return loaded; }
class SharedLibrary {
public:
    /// Loads the first of `names`, paths or sonames, that loads. Throws Error, which says what needs it.
    SharedLibrary(const Strings& names, std::string_view purpose);

    /// Throws Error if the symbol is missing.
    template <class Function>
    Function* get(const char* symbol) const {
        return reinterpret_cast<Function*>(address(symbol, true));
    }
    /// Null if the symbol is missing.
    template <class Function>
    Function* find(const char* symbol) const {
        return reinterpret_cast<Function*>(address(symbol, false));
    }

private:
    void* address(const char* symbol, bool is_required) const;

    void* handle_ = nullptr;
    std::string name_;
};

}  // namespace blocksmith

/// Declares a pointer with the name and type of a function from the library's header.
// NOLINTNEXTLINE(bugprone-macro-parentheses): `name` is declared here, not evaluated
#define BLOCKSMITH_SYMBOL(library, name) decltype(&::name) name = (library).get<decltype(::name)>(#name)
