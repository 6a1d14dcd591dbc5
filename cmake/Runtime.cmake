# An installation that is built from conda-forge takes its libraries along, so it outlives the environment.

if(BLOCKSMITH_CONDA)
  get_property(loaded_libraries GLOBAL PROPERTY BLOCKSMITH_LOADED_LIBRARIES)
  install(CODE "
    set(environment [[${BLOCKSMITH_CONDA}]])
    set(built_program [[$<TARGET_FILE:blocksmith>]])
    set(loaded_libraries [[${loaded_libraries}]])")
  install(SCRIPT cmake/CopyRuntime.cmake)
endif()
