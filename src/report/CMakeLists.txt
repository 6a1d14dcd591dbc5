blocksmith_layer(report USES host settings suites)
