blocksmith_layer(report USES host suites)
