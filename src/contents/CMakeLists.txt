blocksmith_layer(contents FORMATS USES recipe)
