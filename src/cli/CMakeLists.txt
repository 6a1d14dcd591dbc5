find_package(CLI11 REQUIRED)
find_library(MIMALLOC_LIBRARY mimalloc REQUIRED)
blocksmith_layer(cli SUBFOLDERS terminal parsing templates schemas manual commands adopt audit eb .
                 USES workflow audit FORMATS LIBRARIES CLI11::CLI11)

# Of an inline function, the linker keeps the first copy that it meets. That should be the most optimised one.
set(first blocksmith_sdk reading_layers planning_layers base_layers site_layers results_layers engine_layers
          installs_layers)
list(TRANSFORM first REPLACE ".+" "$<TARGET_OBJECTS:\\0>")
add_executable(blocksmith ${first} main.cpp)
# mimalloc takes the place of malloc, in which reading and planning would spend a fifth of their time.
target_link_libraries(blocksmith PRIVATE "${MIMALLOC_LIBRARY}" blocksmith_cli)
add_dependencies(blocksmith layers_checked)
set_target_properties(blocksmith PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
install(TARGETS blocksmith DESTINATION bin)

# The program describes itself. This is part of its own target, so that nothing else must be built before an install.
set(share "${PROJECT_BINARY_DIR}/share")
add_custom_command(TARGET blocksmith POST_BUILD VERBATIM
  COMMAND blocksmith generate man "${share}/man/man1" > /dev/null
  COMMAND blocksmith generate completion "${share}" > /dev/null
  COMMAND blocksmith generate schemas "${share}/blocksmith/schemas" > /dev/null)
file(GLOB described CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/easyblocks/*/*.?pp" "${PROJECT_SOURCE_DIR}/configs/hosts/*"
     "${PROJECT_SOURCE_DIR}/configs/templates/*" "${PROJECT_SOURCE_DIR}/configs/microarchitectures.toml")
set_property(TARGET blocksmith APPEND PROPERTY LINK_DEPENDS ${described})
install(FILES "${share}/man/man1/blocksmith.1" DESTINATION share/man/man1)
install(FILES "${share}/bash-completion/completions/blocksmith" DESTINATION share/bash-completion/completions)
install(FILES "${share}/zsh/site-functions/_blocksmith" DESTINATION share/zsh/site-functions)
install(DIRECTORY "${share}/blocksmith/schemas" DESTINATION share/blocksmith)
