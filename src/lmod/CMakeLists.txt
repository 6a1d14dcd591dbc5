blocksmith_layer(lmod FORMATS USES system)
