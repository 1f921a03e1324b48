assay_component(fuzz)
target_link_libraries(assay_fuzz PUBLIC assay::oracle)
target_sources(assay_fuzz PRIVATE exec/guest.h)
