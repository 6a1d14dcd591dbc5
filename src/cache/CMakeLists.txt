find_package(OpenSSL REQUIRED COMPONENTS Crypto)
blocksmith_layer(cache FORMATS USES store sources LIBRARIES OpenSSL::Crypto)
