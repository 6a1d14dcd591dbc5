blocksmith_layer(rules FORMATS USES resolve host plugins)
