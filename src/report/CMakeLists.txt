blocksmith_layer(report FORMATS reader.cpp USES host needs settings suites)
