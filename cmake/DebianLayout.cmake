# Run by CPack before it packs. Puts files where Debian expects them.
if(NOT CPACK_GENERATOR STREQUAL "DEB")
  return()
endif()

set(share "${CPACK_TEMPORARY_DIRECTORY}/usr/share")
file(RENAME "${share}/doc/blocksmith/LICENSE" "${share}/doc/blocksmith/copyright")
file(CREATE_LINK copyright "${share}/doc/blocksmith/LICENSE" SYMBOLIC)
file(REMOVE_RECURSE "${share}/modulefiles") # it would put /usr/bin before every loaded module

if(EXISTS "${share}/zsh/site-functions")
  file(RENAME "${share}/zsh/site-functions" "${share}/zsh/vendor-completions")
endif()
file(GLOB pages "${share}/man/*/*")
foreach(page IN LISTS pages)
  execute_process(COMMAND gzip -9n "${page}" COMMAND_ERROR_IS_FATAL ANY)
endforeach()
