#include "easyblocks/fields_in.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

Value opencv(const std::string& rest, const std::string& host = "zen2") {
    return plan_of("name = 'OpenCV'\nversion = '4.8.1'\ntoolchain = 'GCC/12.3.0'\n" + rest, host);
}

}  // namespace

TEST_CASE("OpenCV uses its dependencies and nothing of the system's in their place") {
    const Value bare = opencv("configopts = '-DCPU_BASELINE=AVX2'");
    CHECK_THAT(commands_in(bare, "configure"),
               has("-DWITH_GTK=OFF") && has("-DWITH_CUDA=OFF") && has("-DBUILD_opencv_python3=OFF") && !has("DETECT"));
    const Value full =
        opencv("dependencies = ['Python/3.11.3', 'libpng/1.6.39', 'GTK3/3.24', 'protobuf/24.0', 'FlexiBLAS/3.3.1']");
    CHECK_THAT(commands_in(full, "configure"),
               has("-DOPENCV_PYTHON_INSTALL_PATH=/p/software/OpenCV/4.8.1-GCC-12.3.0/lib/python3.11/site-packages") &&
                   has("/lib/libpng.so") && has("-DBUILD_PROTOBUF=OFF") && has("/lib/libflexiblas.so;-lm;-ldl'") &&
                   has("-DCPU_BASELINE=DETECT -DCPU_DISPATCH=NONE") && !has("WITH_GTK"));
    CHECK_THAT(commands_in(full, "sanitycheck"), has("import cv2"));
    CHECK_THAT(full["modulefile"].as_text(), has("include/opencv4"));
}

TEST_CASE("OpenCV takes Intel's primitives from its sources, on x86-64 only") {
    const std::string sources = "sources = ['opencv.tar.gz', 'ippicv_2021_lnx.tgz']";
    CHECK_THAT(commands_in(opencv(sources), "configure"), has("-DWITH_IPP=ON -DOPENCV_DOWNLOAD_PATH=/p/build/"));
    CHECK_THAT(fields_in(opencv(sources), "expect_file", "any"), has("libippicv.a"));
    CHECK_THAT(to_json(opencv(sources, "neoverse-v1")["steps"]), !has("WITH_IPP") && !has("libippicv") && !has("FP16"));
}
