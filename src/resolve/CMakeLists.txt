blocksmith_layer(resolve USES lmod recipe settings toolchain)
