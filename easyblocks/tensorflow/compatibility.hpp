#pragma once

#include <blocksmith/fields.hpp>

// configs/compatibility/tensorflow.toml, which says what the keys mean. Empty text is a key that a row lacks.

namespace blocksmith::tensorflow {

struct Release {
    std::string versions, python, cuda, cudnn, bazel, bazel_min, bazel_max;
    BLOCKSMITH_FIELDS(versions, required(python), cuda, cudnn, required(bazel), bazel_min, bazel_max)
};

struct CudaLimit {
    std::string versions, last;
    BLOCKSMITH_FIELDS(versions, required(last))
};

struct BazelLimit {
    std::string versions, bazel_max;
    BLOCKSMITH_FIELDS(versions, required(bazel_max))
};

struct SystemLibrary {
    std::string name, versions, module, dependency, dependency_versions;
    Strings with;
    BLOCKSMITH_FIELDS(required(name), required(versions), module, dependency, dependency_versions, with)
};

struct NeededPatch {
    std::string id, versions, problem, link, arch, feature, dependency, dependency_versions;
    Strings patch;
    int cores_above = 0;
    bool is_silent = false;
    BLOCKSMITH_FIELDS(required(id), required(versions), required(problem), link, arch, feature, dependency,
                      dependency_versions, required(patch), cores_above, is_silent)
};

struct Cuda9Patches {
    Strings tensorflow, eigen;
    BLOCKSMITH_FIELDS(required(tensorflow), required(eigen))
};

struct Compatibility {
    std::vector<Release> releases;
    std::vector<CudaLimit> cuda_limits;
    std::vector<BazelLimit> sycl;
    std::vector<SystemLibrary> system_libraries;
    Strings unused_system_libraries;
    std::vector<NeededPatch> needed_patches;
    Cuda9Patches cuda9_patches;
    BLOCKSMITH_FIELDS(required(releases), cuda_limits, sycl, system_libraries, unused_system_libraries, needed_patches,
                      required(cuda9_patches))
};

}  // namespace blocksmith::tensorflow
