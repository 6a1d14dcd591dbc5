blocksmith_layer(host USES document)
