# Each example checks its own results, and runs as a test.
foreach(name collide demo diagonal_matrix halo_grid norm_of_a_view poisson variance)
  add_executable(example_${name} ${name}.cpp)
  target_link_libraries(example_${name} PRIVATE sluice::sluice)
  sluice_own_code(example_${name})
  add_test(NAME example_${name} COMMAND example_${name})
  set_tests_properties(example_${name} PROPERTIES ENVIRONMENT "${SLUICE_TEST_CACHES}")
endforeach()
