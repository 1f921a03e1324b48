assay_component(fuzz)
find_package(OpenSSL REQUIRED)
target_link_libraries(assay_fuzz PUBLIC assay::oracle assay::reports OpenSSL::Crypto)
target_sources(assay_fuzz PRIVATE exec/guest.h)
