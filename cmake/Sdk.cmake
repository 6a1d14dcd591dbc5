# The CMake package with which a site builds its own plugins, in the build folder and in an installation.

include(CMakePackageConfigHelpers)
set(package_folder "${PROJECT_BINARY_DIR}/share/cmake/Blocksmith")

# As one unit, which takes a fraction of the time of its files one by one.
file(GLOB sdk_unit CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}/src/sdk" src/sdk/*.cpp)
list(TRANSFORM sdk_unit REPLACE ".+" "#include <\\0>\n")
list(JOIN sdk_unit "" sdk_unit)
file(CONFIGURE OUTPUT "${package_folder}/sdk.cpp" CONTENT "${sdk_unit}")

configure_file(cmake/BlocksmithConfig.cmake "${package_folder}/" COPYONLY)
# A plugin's source compiles in every later release.
write_basic_package_version_file("${package_folder}/BlocksmithConfigVersion.cmake"
                                 COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(DIRECTORY "${package_folder}" DESTINATION share/cmake)
