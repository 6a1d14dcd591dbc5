blocksmith_layer(resolve USES recipe settings toolchain)
