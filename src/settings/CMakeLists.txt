blocksmith_layer(settings FORMATS USES document)
target_compile_definitions(blocksmith_settings PRIVATE "BLOCKSMITH_VERSION=\"${PROJECT_VERSION}\"")
