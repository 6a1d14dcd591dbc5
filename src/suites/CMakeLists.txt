find_package(EXPAT REQUIRED)
blocksmith_layer(suites FORMATS bazel_events.cpp USES system LIBRARIES EXPAT::EXPAT)

# The plugin goes into the program as text, and is written out for each run.
file(READ blocksmith_pytest.py plugin)
file(CONFIGURE OUTPUT pytest_plugin.inc CONTENT "R\"python(@plugin@)python\"\n" @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS blocksmith_pytest.py)
target_include_directories(${library} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")

# So do the scripts that run PyTorch's tests.
file(GLOB scripts CONFIGURE_DEPENDS pytorch/*.py)
set(entries "")
foreach(script IN LISTS scripts)
  cmake_path(GET script FILENAME name)
  file(READ "${script}" text)
  string(APPEND entries "{\"${name}\", R\"python(${text})python\"},\n")
endforeach()
file(CONFIGURE OUTPUT pytorch_scripts.inc CONTENT "@entries@" @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${scripts})
