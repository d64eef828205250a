// SPDX-License-Identifier: GPL-3.0-or-later
#include "core/compute/device.h"

#include "core/compute/gpu.h"
#include "core/compute/gpu_choice.h"
#include "core/compute/parallel.h"
#include "core/samples/require.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <regex>

namespace gr::gpudsp::compute {
namespace {

constexpr int turing = 75;

bool is_set(const char* variable)
{
    const char* value = std::getenv(variable);
    return value != nullptr && std::string(value) == "1";
}

//! Empty if there is code. `capability` is like 86, and `driver` like 12040.
std::string why_no_code(int capability, int driver)
{
    // CMake's list, such as 75-virtual,90a-real,100. Without an ending it has both kinds.
    static const std::regex target("([0-9]+)([af]?)(-real|-virtual)?");
    const std::string targets = GPUDSP_ARCHITECTURES;
    bool machine_code = false;
    bool ptx = false;
    std::sregex_iterator each(targets.begin(), targets.end(), target);
    if (each == std::sregex_iterator()) {
        return ""; // nvcc chose them itself
    }
    for (; each != std::sregex_iterator(); ++each) {
        const int built = std::stoi(each->str(1));
        const std::string only = each->str(2);
        const bool same_family = built / 10 == capability / 10;
        if (only == "a" ? built == capability
                        : built <= capability && (only.empty() || same_family)) {
            machine_code |= same_family && each->str(3) != "-virtual";
            ptx |= each->str(3) != "-real";
        }
    }
    if (machine_code && !is_set("CUDA_FORCE_PTX_JIT")) {
        return "";
    }
    if (!ptx) {
        return machine_code ? "CUDA_FORCE_PTX_JIT is set, and this build has no PTX for it"
               : capability < turing
                   ? "this build has no code for it, since it is older than Turing"
                   : fmt::format("this build has no code for it (build with "
                                 "-DCMAKE_CUDA_ARCHITECTURES={})",
                                 capability);
    }
    if (is_set("CUDA_DISABLE_PTX_JIT")) {
        return "CUDA_DISABLE_PTX_JIT is set, and this build has only PTX for it";
    }
    // Unlike machine code, PTX needs a driver as new as its compiler.
    return driver >= GPUDSP_NVCC_VERSION
               ? ""
               : fmt::format("this build has only PTX for it, which the driver is too old to "
                             "compile (update it, or build with -DCMAKE_CUDA_ARCHITECTURES={})",
                             capability);
}

//! What stands in the way of each GPU, or nothing. The list is empty without a working driver.
std::vector<std::string> ask_driver()
{
    void* const library = built_with_cuda ? dlopen("libcuda.so.1", RTLD_LAZY) : nullptr;
    const auto call = [&](const char* name, auto... arguments) {
        using function = int (*)(decltype(arguments)...);
        const auto found = reinterpret_cast<function>(dlsym(library, name));
        return found != nullptr && found(arguments...) == 0;
    };
    int driver = 0;
    int count = 0;
    if (library == nullptr || !call("cuInit", 0U) || !call("cuDriverGetVersion", &driver) ||
        !call("cuDeviceGetCount", &count)) {
        return {};
    }
    // Of CUdevice_attribute.
    constexpr int capability_major = 75;
    constexpr int capability_minor = 76;
    std::vector<std::string> obstacles(count);
    for (int index = 0; index < count; ++index) {
        int handle = 0;
        int major = 0;
        int minor = 0;
        if (!call("cuDeviceGet", &handle, index) ||
            !call("cuDeviceGetAttribute", &major, capability_major, handle) ||
            !call("cuDeviceGetAttribute", &minor, capability_minor, handle)) {
            return {};
        }
        if (const std::string why = why_no_code(10 * major + minor, driver); !why.empty()) {
            obstacles[index] = fmt::format(
                "cuda:{} has compute capability {}.{}, and {}", index, major, minor, why);
        }
    }
    return obstacles;
}

const std::vector<std::string>& obstacles()
{
    static const std::vector<std::string> found = ask_driver();
    return found;
}

std::string obstacle_of(std::size_t gpu)
{
    return gpu < obstacles().size() ? obstacles()[gpu] : "";
}

//! The first that there is code for, or -1.
int first_with_code()
{
    const auto found = std::find(obstacles().begin(), obstacles().end(), "");
    return found == obstacles().end() ? -1 : static_cast<int>(found - obstacles().begin());
}

} // namespace

std::vector<int> usable_gpus()
{
    std::vector<int> usable;
    for (int gpu = 0; gpu < gpu_count(); ++gpu) {
        if (obstacle_of(gpu).empty()) {
            usable.push_back(gpu);
        }
    }
    return usable;
}

std::string why_no_gpu_has_code() { return first_with_code() < 0 ? obstacle_of(0) : ""; }

std::string why_not_first_gpu() { return gpu_count() == 0 ? why_no_gpu() : obstacle_of(0); }

std::string device::id() const { return is_gpu() ? fmt::format("cuda:{}", gpu) : "cpu"; }

std::string device::name() const
{
    return is_gpu() ? fmt::format("{} ({})", id(), gpu_model(gpu))
                    : fmt::format("cpu ({} threads)", thread_count());
}

device choose_device(const std::string& request)
{
    if (request == "cpu") {
        return {};
    }
    if (request == "auto") {
        return gpu_count() > 0 ? device{ usable_gpus().at(0) } : device{};
    }
    std::smatch match;
    if (!std::regex_match(request, match, std::regex("cuda(?::([0-9]{1,4}))?"))) {
        reject("device '{}' is unknown; use auto, cpu, cuda or cuda:N", request);
    }
    const int index = match[1].matched ? std::stoi(match[1]) : std::max(0, first_with_code());
    if (const std::string obstacle = obstacle_of(index); !obstacle.empty()) {
        fail("device '{}' was asked for, but {}; use device {} or auto",
             request,
             obstacle,
             device{ first_with_code() }.id());
    }
    if (gpu_count() == 0) {
        fail("device '{}' was asked for, but there is no GPU: {}; use device cpu or auto",
             request,
             why_no_gpu());
    }
    if (index >= gpu_count()) {
        fail("device '{}' was asked for, but the last GPU here is cuda:{}",
             request,
             gpu_count() - 1);
    }
    return { index };
}

} // namespace gr::gpudsp::compute
