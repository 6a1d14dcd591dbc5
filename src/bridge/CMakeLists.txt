blocksmith_layer(bridge FORMATS USES resolve host plugins)
