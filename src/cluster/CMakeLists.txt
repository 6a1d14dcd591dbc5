blocksmith_layer(cluster USES plan report forge)
