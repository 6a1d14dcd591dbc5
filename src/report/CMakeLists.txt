blocksmith_layer(report FORMATS reader.cpp USES host settings suites)
