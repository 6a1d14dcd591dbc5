blocksmith_layer(plugins FORMATS library.cpp messages.cpp USES settings LIBRARIES ${CMAKE_DL_LIBS})

add_executable(write_outline main.cpp)
target_link_libraries(write_outline PRIVATE blocksmith_plugins)
