blocksmith_layer(plugins FORMATS library.cpp messages.cpp USES settings LIBRARIES ${CMAKE_DL_LIBS})
