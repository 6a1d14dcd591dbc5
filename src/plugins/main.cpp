// A tool of the build: `write_outline PLUGIN FILE`. See outline.hpp.

#include "plugins/messages.hpp"
#include "plugins/outline.hpp"
#include "system/error.hpp"
#include "system/files.hpp"

#include <cstdio>

int main(int count, char** arguments) {
    using namespace blocksmith;
    const auto failure = catch_error([&] {
        if (count != 3) throw Error::input("usage: write_outline PLUGIN FILE");
        write_file(arguments[2], plugins::outline_of(ask_manifest(plugins::Library(arguments[1], arguments[1]))));
    });
    if (failure) fprintf(stderr, "%s\n", failure->render().c_str());
    return failure ? 1 : 0;
}
