blocksmith_layer(toolchain USES document settings)
