blocksmith_layer(plan USES resolve)
