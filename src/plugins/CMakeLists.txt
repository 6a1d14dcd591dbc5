blocksmith_layer(plugins USES settings LIBRARIES ${CMAKE_DL_LIBS})
