blocksmith_layer(needs FORMATS USES host)
