blocksmith_layer(cluster USES plan rules report forge)
