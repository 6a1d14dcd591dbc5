blocksmith_layer(settings USES document)
set_source_files_properties(installation.cpp PROPERTIES COMPILE_DEFINITIONS "BLOCKSMITH_VERSION=\"${PROJECT_VERSION}\"")
