// SPDX-License-Identifier: GPL-3.0-or-later
#include "compute/device.h"

#include "compute/gpu.h"
#include "compute/parallel.h"

#include <fmt/format.h>

#include <regex>
#include <stdexcept>

namespace gr::gpudsp::compute {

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
        return gpu_count() > 0 ? device{ 0 } : device{};
    }
    std::smatch match;
    if (!std::regex_match(request, match, std::regex("cuda(?::([0-9]{1,4}))?"))) {
        throw std::invalid_argument(
            fmt::format("device '{}' is unknown; use auto, cpu, cuda or cuda:N", request));
    }
    const int index = match[1].matched ? std::stoi(match[1]) : 0;
    if (gpu_count() == 0) {
        throw std::runtime_error(fmt::format(
            "device '{}' was asked for, but there is no GPU: {}; use device cpu or auto",
            request,
            why_no_gpu()));
    }
    if (index >= gpu_count()) {
        throw std::runtime_error(
            fmt::format("device '{}' was asked for, but the last GPU here is cuda:{}",
                        request,
                        gpu_count() - 1));
    }
    return { index };
}

} // namespace gr::gpudsp::compute
