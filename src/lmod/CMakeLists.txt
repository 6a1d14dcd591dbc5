blocksmith_layer(lmod USES system)
