#pragma once

#include <blocksmith/fields.hpp>

// configs/compatibility/pytorch.toml, which says what the keys mean. Empty text is a key that a row lacks.

namespace blocksmith::pytorch {

struct Release {
    std::string versions, python, cuda, last_capability;
    BLOCKSMITH_FIELDS(required(versions), python, cuda, last_capability)
};

struct Library {
    std::string dependency, variable, versions, off_from;
    bool with = true, indirect = false;
    BLOCKSMITH_FIELDS(required(dependency), required(variable), versions, off_from, with, indirect)
};

struct LeftOut {
    std::string variable, versions, arch, why;
    BLOCKSMITH_FIELDS(required(variable), versions, arch, required(why))
};

struct TestNeed {
    std::string module, software, versions;
    BLOCKSMITH_FIELDS(required(module), required(software), versions)
};

struct Compatibility {
    std::vector<Release> releases;
    std::vector<Library> libraries;
    std::vector<LeftOut> left_out;
    std::vector<TestNeed> test_needs;
    BLOCKSMITH_FIELDS(required(releases), libraries, left_out, test_needs)
};

}  // namespace blocksmith::pytorch
