blocksmith_layer(cluster FORMATS order.cpp USES plan rules report forge)
