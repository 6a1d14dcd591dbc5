blocksmith_layer(settings FORMATS USES document)
target_compile_definitions(${library} PRIVATE "BLOCKSMITH_VERSION=\"${PROJECT_VERSION}\"")
