add_test(NAME Sass.IndexingCostsNoMoreThanPointerArithmetic
  COMMAND ${CMAKE_COMMAND} -DCUDA_BIN=${CUDAToolkit_BIN_DIR}
    -DINCLUDE=${PROJECT_SOURCE_DIR}/core/include -P ${CMAKE_CURRENT_SOURCE_DIR}/compare.cmake)
set_tests_properties(Sass.IndexingCostsNoMoreThanPointerArithmetic PROPERTIES
  SKIP_REGULAR_EXPRESSION "skipped: needs")
