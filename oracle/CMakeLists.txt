assay_component(oracle)
target_link_libraries(assay_oracle PUBLIC assay::backend)
target_sources(assay_oracle PRIVATE interp/outcome.h)
