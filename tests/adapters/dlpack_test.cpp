// Built against an old dlpack.h, and against one with the versioned struct.
#include <sluice/adapters/dlpack.hpp>

#include "support/expect.hpp"

namespace {

using testing::ElementsAre;

class Dlpack : public testing::Test {
 protected:
  std::array<float, 5> cells{9, 1, 2, 2, 4};
  std::array<std::int64_t, 2> shape{2, 2};
  DLTensor tensor{cells.data(), {kDLCPU, 0}, 2, {kDLFloat, 32, 1}, shape.data(), nullptr, 4};

  template <class Change>
  sl::result<sl::any_view> import_with(Change change) const {
    DLTensor changed = tensor;
    change(changed);
    return sl::from_dlpack(changed);
  }
};

TEST_F(Dlpack, ImportsWithNullStridesAndAnOffset) {
  const auto x = sl::from_dlpack(tensor);
  EXPECT_VALUE(sl::norm(x), 5);
  EXPECT_EQ((x->as<float, 2>()->data()), &cells[1]);
  std::array<std::int64_t, 2> strides{-1, 3};
  tensor.strides = strides.data();
  EXPECT_THAT(test::elements_of(sl::from_dlpack(tensor)->as<float, 2>()), ElementsAre(1, 4, 9, 2));
  tensor.device = {kDLCUDA, 3};
  EXPECT_EQ(sl::from_dlpack(tensor)->space(), sl::any_space(sl::cuda{.device = 3}));
}

TEST_F(Dlpack, PinnedMemoryIsTheHostsAndManagedMemoryTheCurrentDevices) {
  tensor.device = {kDLROCMHost, 0};
  EXPECT_VALUE(sl::norm(sl::from_dlpack(tensor)), 5);
  tensor.device = {kDLCUDAManaged, 0};
  EXPECT_EQ(sl::from_dlpack(tensor)->space(), sl::any_space(sl::cuda{}));
}

TEST_F(Dlpack, MalformedTensorsAreNamed) {
  EXPECT_ERROR(import_with([](DLTensor& t) { t.dtype.code = 99; }), unsupported, "code 99");
  EXPECT_ERROR(import_with([](DLTensor& t) { t.dtype.bits = 24; }), unsupported, "24 bits");
  EXPECT_ERROR(import_with([](DLTensor& t) { t.dtype.lanes = 4; }), unsupported, "4 lanes");
  EXPECT_ERROR(import_with([](DLTensor& t) { t.device.device_type = kDLMetal; }), unsupported,
               "type 8");
  EXPECT_ERROR(import_with([](DLTensor& t) { t.ndim = 9; }), unsupported, "rank 9");
  EXPECT_ERROR(import_with([](DLTensor& t) { t.ndim = -1; }), invalid_argument, "rank -1");
  EXPECT_ERROR(import_with([](DLTensor& t) { t.shape = nullptr; }), invalid_argument, "null");
  EXPECT_ERROR(import_with([](DLTensor& t) { t.data = nullptr; }), invalid_argument, "null");
  EXPECT_ERROR(import_with([](DLTensor& t) { t.byte_offset = 2; }), invalid_argument, "alignment");
  EXPECT_ERROR(import_with([](DLTensor& t) { t.byte_offset = ~0ULL; }), too_large, "byte_offset");
  std::array<std::int64_t, 2> below_null{-(std::int64_t{1} << 58), 1};
  EXPECT_ERROR(import_with([&](DLTensor& t) { t.strides = below_null.data(); }), out_of_bounds,
               "address space");
  shape[1] = -5;
  EXPECT_ERROR(sl::from_dlpack(tensor), invalid_argument, "-5");
}

TEST_F(Dlpack, AnEmptyTensorIsExportedWithNullData) {
  const auto exported = sl::to_dlpack(sl::view(cells.data(), {0}));
  ASSERT_OK(exported);
  EXPECT_EQ((*exported)->dl_tensor.data, nullptr);
}

TEST_F(Dlpack, EveryElementTypeMakesTheRoundTrip) {
  boost::mp11::mp_for_each<sl::detail::element_types>([]<class T>(T) {
    std::array<T, 4> values{};
    const auto out = sl::to_dlpack(values);
    ASSERT_OK(out);
    EXPECT_EQ((*out)->dl_tensor.data, values.data());
    EXPECT_EQ(sl::from_dlpack(**out)->type(), sl::dtype_of<T>);
  });
}

TEST_F(Dlpack, ExportBorrowsViewsAndTakesTemporariesOver) {
  const auto borrowed = sl::to_dlpack(sl::flip(cells, 0));
  EXPECT_EQ((*borrowed)->dl_tensor.data, &cells[4]);
  EXPECT_EQ((*borrowed)->dl_tensor.strides[0], -1);
  EXPECT_EQ((*borrowed)->dl_tensor.dtype.code, kDLFloat);
  const auto owned = sl::to_dlpack(sl::full({100}, 2.0));
  const auto would_reuse_the_memory = sl::zeros<double>({100});
  EXPECT_VALUE(sl::norm(sl::from_dlpack(**owned)), 20);
  EXPECT_OK(sl::to_dlpack(sl::from_dlpack(tensor)));
  EXPECT_ERROR(sl::to_dlpack(std::as_const(cells)), unsupported, "read-only");
  EXPECT_ERROR(sl::to_dlpack(sl::view(cells, sl::cuda{})), unsupported, "device");
  EXPECT_ERROR(sl::to_dlpack(sl::flip(cells, 1)), out_of_bounds, "flip");
}

#ifdef EXPECT_VERSIONED
TEST_F(Dlpack, TheVersionedStructCarriesTheReadOnlyFlag) {
  const auto out = sl::to_dlpack_versioned(std::as_const(cells));
  ASSERT_OK(out);
  EXPECT_EQ((*out)->flags, DLPACK_FLAG_BITMASK_READ_ONLY);
  EXPECT_FALSE(sl::from_dlpack(**out)->is_writable());
  EXPECT_TRUE(sl::from_dlpack(**sl::to_dlpack_versioned(cells))->is_writable());
  (*out)->version.major = 2;
  EXPECT_ERROR(sl::from_dlpack(**out), unsupported, "major version 2");
}
#endif

}  // namespace
