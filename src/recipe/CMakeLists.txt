blocksmith_layer(recipe USES document)
