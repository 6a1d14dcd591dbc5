// libFuzzer's entry points. It passes over options with two dashes, so --target=NAME is ours.

#include "fuzz/targets.hpp"

#include <cstdio>
#include <cstdlib>

namespace {

blocksmith::fuzz::Target chosen = nullptr;

}  // namespace

extern "C" int LLVMFuzzerInitialize(const int* count, char*** arguments) {
    const blocksmith::Strings given(*arguments, *arguments + *count);
    blocksmith::Strings names;
    for (const auto& [name, target] : blocksmith::fuzz::targets()) {
        if (blocksmith::contains(given, "--target=" + name)) chosen = target;
        names.push_back(name);
    }
    if (chosen) return 0;
    std::fprintf(stderr, "give --target=NAME, with one of: %s\n", blocksmith::join(names, " ").c_str());
    std::exit(2);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    chosen(std::string(data, data + size));
    return 0;
}
