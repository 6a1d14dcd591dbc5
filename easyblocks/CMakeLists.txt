blocksmith_check_folder("" "" "")

# Each folder is one plugin.
file(GLOB entries CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *)
foreach(name IN LISTS entries)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  if(sources)
    blocksmith_plugin(${name} "${PROJECT_BINARY_DIR}/lib/blocksmith/plugins" ${sources})
    # See src/plugins/outline.hpp.
    add_custom_command(TARGET ${name}_plugin POST_BUILD VERBATIM
      COMMAND write_outline $<TARGET_FILE:${name}_plugin> ${name}.outline
      COMMAND "${CMAKE_OBJCOPY}" --add-section .blocksmith.outline=${name}.outline $<TARGET_FILE:${name}_plugin>)
    add_dependencies(blocksmith ${name}_plugin)
    install(TARGETS ${name}_plugin DESTINATION lib/blocksmith/plugins)
  endif()
endforeach()
