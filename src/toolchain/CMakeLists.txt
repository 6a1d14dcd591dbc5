blocksmith_layer(toolchain FORMATS USES document settings)
