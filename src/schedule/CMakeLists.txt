blocksmith_layer(schedule USES build plan report)
