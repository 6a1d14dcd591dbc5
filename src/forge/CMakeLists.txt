blocksmith_layer(forge FORMATS github.cpp gitlab.cpp USES report sources store)
