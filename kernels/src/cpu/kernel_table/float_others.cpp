#define SLUICE_PART int{2}
#define SLUICE_GROUP others
#define SLUICE_VALUES float
#include "cpu/kernel_table.cpp"
