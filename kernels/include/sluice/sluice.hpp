// The whole library. It needs only a C++20 host compiler.
#pragma once

#include <sluice/arrays.hpp>
#include <sluice/cpu/backend.hpp>
#include <sluice/cuda/backend.hpp>
#include <sluice/dispatch.hpp>
#include <sluice/opencl/backend.hpp>
#include <sluice/ops/assign.hpp>
#include <sluice/ops/copy.hpp>
#include <sluice/ops/create.hpp>
#include <sluice/ops/element.hpp>
#include <sluice/ops/fill.hpp>
#include <sluice/ops/norm.hpp>
#include <sluice/ops/space.hpp>
