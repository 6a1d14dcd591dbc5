blocksmith_layer(resolve FORMATS USES lmod recipe settings toolchain)
