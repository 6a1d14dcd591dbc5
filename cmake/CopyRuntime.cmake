# Run by `cmake --install`; see Runtime.cmake. Copies all libraries but glibc, and points the program at the copies.
cmake_policy(VERSION 3.25)
if(POLICY CMP0207)
  cmake_policy(SET CMP0207 NEW) # unset, it warns of any RPATH that is not in normal form
endif()

set(root "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}")
set(CMAKE_OBJDUMP "${environment}/bin/objdump")
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES "${built_program}" LIBRARIES ${loaded_libraries}
     PRE_EXCLUDE_REGEXES "^ld-linux" "^ld64\\." "^lib(c|m|dl|rt|pthread|resolv|util)\\.so"
     RESOLVED_DEPENDENCIES_VAR libraries)

function(patchelf result)
  execute_process(COMMAND "${environment}/bin/patchelf" ${ARGN} COMMAND_ERROR_IS_FATAL ANY
                  OUTPUT_VARIABLE output OUTPUT_STRIP_TRAILING_WHITESPACE)
  set(${result} "${output}" PARENT_SCOPE)
endfunction()

# Each finds its neighbours already, through an RPATH of $ORIGIN.
foreach(library IN LISTS libraries loaded_libraries)
  file(REAL_PATH "${library}" file)
  patchelf(soname --print-soname "${file}")
  file(INSTALL "${file}" DESTINATION "${CMAKE_INSTALL_PREFIX}/lib/blocksmith/runtime" RENAME "${soname}" TYPE PROGRAM)
endforeach()

# The compiler wrote the environment's folder into each RPATH. A RUNPATH would give way to LD_LIBRARY_PATH, where
# modules put older copies of libstdc++.
patchelf(unused --force-rpath --set-rpath "$ORIGIN/../lib/blocksmith/runtime" "${root}/bin/blocksmith")
foreach(file IN LISTS CMAKE_INSTALL_MANIFEST_FILES)
  if(file MATCHES "/lib/blocksmith/plugins/[^/]+$")
    patchelf(unused --force-rpath --set-rpath "$ORIGIN/../runtime" "$ENV{DESTDIR}${file}")
  endif()
endforeach()
