blocksmith_layer(cache FORMATS USES store sources LIBRARIES openssl_headers)
