blocksmith_layer(forge USES report sources store)
