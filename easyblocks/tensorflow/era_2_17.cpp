// From 2.17, Bazel makes the wheel itself.

#include "tensorflow.hpp"

namespace blocksmith::tensorflow::era_2_17 {
namespace {

Decision wheel(Context& context) {
    return {encode(Wheel{"//tensorflow/tools/pip_package:wheel", std::nullopt,
                         context.start_dir() + "/bazel-bin/tensorflow/tools/pip_package/wheel_house"}),
            "from 2.17, the wheel is a target of its own"};
}

Decision repository_variables(Context& context) {
    return extended(context, {variable("WHEEL_NAME", "tensorflow", "the default is a nightly build's name")});
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.easyblock("TensorFlow", "TensorFlow from 2.17: the wheel target")
        .versions(">=2.17")
        .extends("TensorFlow")
        .decision("wheel", wheel)
        .decision("repository_variables", repository_variables);
}

}  // namespace blocksmith::tensorflow::era_2_17
