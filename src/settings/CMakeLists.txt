blocksmith_layer(settings USES document)
target_compile_definitions(blocksmith_settings PRIVATE "BLOCKSMITH_VERSION=\"${PROJECT_VERSION}\"")
