blocksmith_layer(rules USES resolve host plugins)
