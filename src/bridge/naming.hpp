#pragma once

#include "bridge/interpreter.hpp"
#include "bridge/site.hpp"

namespace blocksmith::bridge {

/// What a site's classes may ask about. It has its own copies, since a scheme lives as long as a resolver.
struct Asker {
    Settings settings;
    Installation installation;
    std::function<host::Host()> host;

    Value answer(const Query& query) const;
};

/// Asks the scheme that `python` has loaded. Throws an input error if it fails, or gives a name that cannot be used.
resolve::Naming name_module(Interpreter& python, const Asker& asker, const resolve::NamingSubject& subject);

/// An input error at the place in the site's file.
Error failure_of_class(const std::string& lead, const Failure& failure);

}  // namespace blocksmith::bridge
