# The CPU backend, which is part of sluice::kernels.
set(cpu_sources direct.cpp evaluator.cpp line_shortcuts.cpp list.cpp map.cpp map_formula.cpp memory.cpp reduce.cpp
                schedule.cpp search_screen.cpp shortcuts.cpp threads.cpp tile_reducer.cpp)
set(vector_sources float_kernels.cpp integer_kernels.cpp lines.cpp norm_kernels.cpp pack.cpp quotient.cpp
                   real_power_kernels.cpp small.cpp small_search.cpp step_kernels.cpp stepped.cpp)
list(TRANSFORM cpu_sources PREPEND src/cpu/)
list(TRANSFORM vector_sources PREPEND src/cpu/)
# These count on the compiler's vectoriser, and read elements as the words and pairs that they are.
set_property(SOURCE ${vector_sources} PROPERTY COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-O3> -fno-strict-aliasing
             -fno-trapping-math)
# Under a sanitizer no loop is vectorised, which clang would report.
target_compile_options(sluice_kernels PRIVATE $<$<AND:$<CXX_COMPILER_ID:Clang>,$<CONFIG:Debug>>:-Wno-pass-failed>)
# g++ would shuffle the loads of an unrolled loop, and memory is a tenth slower when read out of order.
set_property(SOURCE ${vector_sources} APPEND PROPERTY COMPILE_OPTIONS
             "$<$<CXX_COMPILER_ID:GNU>:-fno-tree-ter;-fno-schedule-insns2>")
# It would also copy accumulators in each step, and start a short loop anywhere in a cache line.
set_property(SOURCE ${vector_sources} APPEND PROPERTY COMPILE_OPTIONS
             "$<$<CXX_COMPILER_ID:GNU>:-frename-registers;-falign-loops=64>")
target_sources(sluice_kernels PRIVATE ${vector_sources} ${cpu_sources})
sluice_use_highway(sluice_kernels)
target_link_libraries(sluice_kernels PRIVATE OpenMP::OpenMP_CXX)
# Left out: two sets that add nothing here, and those whose vectors have no size known when compiling.
target_compile_definitions(
  sluice_kernels
  PRIVATE "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_AVX3_DL|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)")
