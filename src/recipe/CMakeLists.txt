blocksmith_layer(recipe SUBFOLDERS python . FORMATS dependencies.cpp easyconfig_writer.cpp sources.cpp USES document)
