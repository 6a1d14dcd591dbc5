# The toolchain file of a build in the environment of environment.yml, whose folder is BLOCKSMITH_CONDA.

list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES BLOCKSMITH_CONDA)
set(CMAKE_CXX_COMPILER "${BLOCKSMITH_CONDA}/bin/g++")

# No library of the system or of a loaded module may mix with these.
set(CMAKE_FIND_ROOT_PATH "${BLOCKSMITH_CONDA}")
set(CMAKE_PREFIX_PATH "${BLOCKSMITH_CONDA}")
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
foreach(kind IN ITEMS LIBRARY INCLUDE PACKAGE)
  set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()
