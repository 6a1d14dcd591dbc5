blocksmith_layer(system USES sdk)
