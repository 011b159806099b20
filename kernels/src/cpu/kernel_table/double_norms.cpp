#define SLUICE_PART int{3}
#define SLUICE_GROUP norms
#define SLUICE_VALUES double
#include "cpu/kernel_table.cpp"
