blocksmith_layer(toolchain USES document)
