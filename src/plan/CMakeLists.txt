blocksmith_layer(plan FORMATS USES resolve)
