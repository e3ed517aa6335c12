#include "backends/monitors/kernel_drivers.hpp"

#include <dxgi.h>
#include <wrl/client.h>

#include <array>
#include <bit>

#include "support/error.hpp"
#include "support/os/platform.hpp"
#include "support/os/windows/win32.hpp"

namespace cc {

using Microsoft::WRL::ComPtr;

std::vector<DeviceInfo> enumerate_kernel_drivers() {
  std::vector<DeviceInfo> infos;
  ComPtr<IDXGIFactory1> factory;
  try {
    const SharedLibrary dxgi({.windows = "dxgi.dll"});
    if (FAILED(COMPARE_FUNCTION(dxgi, CreateDXGIFactory1)(IID_PPV_ARGS(factory.GetAddressOf()))))
      return infos;
  } catch (const Unsupported&) {
    return infos;
  }
  ComPtr<IDXGIAdapter1> adapter;
  for (UINT index = 0; SUCCEEDED(factory->EnumAdapters1(index, adapter.ReleaseAndGetAddressOf()));
       ++index) {
    DXGI_ADAPTER_DESC1 found{};
    if (FAILED(adapter->GetDesc1(&found)) ||
        (found.VendorId != vendor::amd && found.VendorId != vendor::intel))
      continue;
    infos.push_back(
        {.api = "dxgi",
         .index = index,
         .name = win32::narrow(found.Description),
         .vendor_id = found.VendorId,
         .product_id = fmt::format("{:04X}:{:02X}", found.DeviceId, found.Revision),
         .luid = format_luid(std::bit_cast<std::array<std::uint8_t, 8>>(found.AdapterLuid).data()),
         .memory_bytes = found.DedicatedVideoMemory});
  }
  return infos;
}

}  // namespace cc
