// SPDX-License-Identifier: GPL-3.0-or-later
// The extension module behind `gpudsp bench`.
#include "bench/cases.h"
#include "core/samples/require.h"

#include <nlohmann/json.hpp>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <algorithm>
#include <chrono>

namespace gr::gpudsp::bench {
namespace {

case_list cases()
{
    case_list all{
        { "channelize", channelize_engine },
        { "channelize-flowgraph", channelize_flowgraph },
        { "dedisperse", dedisperse_engine },
        { "dedisperse-flowgraph", dedisperse_flowgraph },
        { "deramp-image", deramp_image },
        { "deramp-tiles", deramp_tiles },
        { "edges", edges },
        { "fft", fft_flowgraph },
        { "interferogram", interferogram_engine },
        { "offsets", offsets },
        { "resample", resample },
        { "search-coherent", search_coherent },
        { "source-dada", source_dada },
        { "source-filterbank", source_filterbank },
        { "source-guppi", source_guppi },
        { "source-vdif", source_vdif },
        { "sparse", sparse_resident },
        { "sparse-flowgraph", sparse_flowgraph },
        { "sparse-host", sparse_from_host },
        { "sparse-sweep", sparse_sweep },
        { "upsample", upsample_rows },
    };
    for (const case_list& more : { channelize_neighbours(),
                                   dedisperse_neighbours(),
                                   offsets_neighbours(),
                                   tile_neighbours() }) {
        all.insert(all.end(), more.begin(), more.end());
    }
    return all;
}

std::vector<std::string> case_names()
{
    std::vector<std::string> names;
    for (const auto& entry : cases()) {
        names.push_back(entry.first);
    }
    return names;
}

std::string run(const std::string& name, const std::string& device)
{
    const case_list all = cases();
    const auto named =
        std::find_if(all.begin(), all.end(), [&](const auto& one) { return one.first == name; });
    require(named != all.end(), "there is no benchmark '{}'; gpudsp bench --help lists them", name);
    const compute::device where = compute::choose_device(device);
    const result measured = named->second(where);
    nlohmann::ordered_json report{ { "rate", measured.rate },
                                   { "unit", measured.unit },
                                   { "baseline", measured.baseline },
                                   { "baseline_is", measured.baseline_is },
                                   { "device", where.name() } };
    for (const auto& [key, value] : measured.details) {
        report[key] = value;
    }
    if (!measured.points.empty()) {
        report["points"] = measured.points;
    }
    return report.dump();
}

} // namespace

double median_seconds(int runs, const std::function<void()>& action)
{
    action();
    std::vector<double> times;
    for (int run = 0; run < runs; ++run) {
        const auto start = std::chrono::steady_clock::now();
        action();
        times.push_back(
            std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    }
    std::sort(times.begin(), times.end());
    return times[times.size() / 2];
}

double median_seconds(compute::queue& on, int runs, const std::function<void()>& action)
{
    return median_seconds(runs, [&] {
        action();
        while (!on.idle()) {
        }
    });
}

} // namespace gr::gpudsp::bench

PYBIND11_MODULE(_cases, module)
{
    module.def("names", &gr::gpudsp::bench::case_names);
    module.def("run",
               &gr::gpudsp::bench::run,
               pybind11::call_guard<pybind11::gil_scoped_release>(),
               "Runs one case on a device, and returns its figures as JSON.");
}
