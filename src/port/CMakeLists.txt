blocksmith_layer(port FORMATS USES resolve)
