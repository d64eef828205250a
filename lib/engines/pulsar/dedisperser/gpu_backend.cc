// SPDX-License-Identifier: GPL-3.0-or-later
#include "core/compute/arithmetic.h"
#include "core/compute/cuda_fft.h"
#include "core/compute/cuda_queue.h"
#include "engines/pulsar/dedisperser/gpu_kernels.h"

#include <algorithm>
#include <optional>

namespace gr::gpudsp::dedisperse {
namespace {

class gpu_backend : public backend
{
public:
    gpu_backend(const plan& job, const workspace& cut, compute::queue& on, compute::queue& gathers)
        : d_job(job),
          d_cut(cut),
          d_gpu(on.device().gpu),
          d_stream(compute::stream_of(on)),
          d_gather_stream(compute::stream_of(gathers)),
          d_route(route_on_gpu(job, d_gpu)),
          d_forward(on, job.fft_size / d_route.residues()),
          d_dms(on.upload(job.settings.dms, "the DMs")),
          d_centres(on.upload(job.centres_mhz, "the frequencies")),
          d_columns(on.upload(job.columns, "the channel order")),
          d_taper(on.upload(job.taper(), "the taper"))
    {
        const auto in_batches = [&](std::size_t points, std::size_t length, const char* purpose) {
            const std::size_t batch = compute::gpu_fft_batch(length) * length;
            return on.allocate(compute::round_up(points, batch) * sizeof(float2), purpose);
        };
        const std::size_t points = cut.spectrum_points(job);
        d_spectra = in_batches(points, job.fft_size / d_route.residues(), "the spectra");
        if (!d_route.fused) {
            d_inverse.emplace(on, job.bins);
            d_voltages = in_batches(points * cut.trials, job.bins, "the voltages");
        } else if (d_route.stores_voltages) {
            d_voltages = on.allocate(points * cut.trials * sizeof(float2), "the voltages");
        } else if (d_route.has_halves) {
            d_halves = on.allocate(points * sizeof(float), "the spectra");
            d_units = on.allocate(points / job.bins * sizeof(float), "the spectra");
            d_half_factors = on.upload(half_fft::make_factors(job.taper()), "the FFT's factors");
        }
    }

    void transform(const history_view& input, const piece& work) override
    {
        tile part = tile_for(work);
        for (; part.first_subband < d_job.subbands; part.first_subband += part.subbands) {
            part.subbands = std::min(d_cut.subbands, d_job.subbands - part.first_subband);
            const std::size_t spectra = static_cast<std::size_t>(part.subbands) * part.transforms();
            launch_unpack(d_job, input, part, d_stream);
            d_forward.run(part.spectra, spectra * d_route.residues(), compute::direction::forward);
            if (d_job.is_real()) {
                launch_unpair(part, d_stream);
            }
            if (d_job.settings.rm != 0) {
                launch_derotate(d_job.faraday(), part, d_stream);
            }
            dedisperse_spectra(part);
        }
    }

    void gather(const gathering& work) override
    {
        launch_gather(work, d_job.layout().floats, d_gather_stream);
    }

private:
    void dedisperse_spectra(tile part)
    {
        const std::int64_t all_trials = d_job.output.trials;
        const std::int64_t all_channels = std::int64_t{ part.subbands } * part.channels;
        // The room for voltages goes to trials before channels, so that spectra stay in the cache.
        const std::int64_t room = std::int64_t{ d_cut.subbands } * part.channels *
                                  (d_route.stores_voltages ? d_cut.trials : all_trials);
        const std::int64_t trials = evenly(all_trials, room);
        const std::int64_t channels = evenly(all_channels, room / trials);
        for (; part.first_channel < all_channels; part.first_channel += part.all_channels) {
            part.all_channels =
                static_cast<int>(std::min(channels, all_channels - part.first_channel));
            if (d_route.has_halves) {
                launch_rounding(part, d_stream);
            }
            for (part.first_trial = 0; part.first_trial < all_trials;
                 part.first_trial += part.trials) {
                part.trials = static_cast<int>(std::min(trials, all_trials - part.first_trial));
                if (d_inverse) {
                    launch_chirp(part, d_stream);
                    d_inverse->run(part.voltages,
                                   std::size_t{ 1 } * part.transforms() * part.all_channels *
                                       part.trials,
                                   compute::direction::inverse);
                } else {
                    if (d_route.has_halves) {
                        launch_fused_halves(part, d_gpu, d_stream);
                    }
                    launch_fused(part, d_gpu, d_stream);
                }
                if (d_route.stores_voltages) {
                    launch_detect(part, d_stream);
                }
            }
        }
    }

    //! The size of the fewest like shares of `total` that are at most `most`.
    static std::int64_t evenly(std::int64_t total, std::int64_t most)
    {
        return compute::divide_up(total, compute::divide_up(total, most));
    }

    tile tile_for(const piece& work) const
    {
        tile part{};
        part.work = work;
        part.route = d_route;
        part.polarisations = d_job.polarisations;
        part.channels = d_job.settings.channels;
        part.fft_size = d_job.fft_size;
        part.bins = d_job.bins;
        part.dropped = d_job.dropped;
        part.presum = d_job.presum;
        part.layout = d_job.layout();
        part.bin_mhz = d_job.bin_mhz;
        part.dms = d_dms.data<double>();
        part.centres_mhz = d_centres.data<double>();
        part.columns = d_columns.data<int>();
        part.taper = d_taper.data<float>();
        part.spectra = d_spectra.data<float2>();
        part.voltages = d_voltages.data<float2>();
        part.halves = d_halves.data<uint4>();
        part.units = d_units.data<float>();
        part.half_factors = d_half_factors.data<half_fft::factors>();
        return part;
    }

    const plan& d_job;
    const workspace& d_cut;
    int d_gpu;
    cudaStream_t d_stream;
    cudaStream_t d_gather_stream;
    gpu_route d_route;
    compute::cuda_fft d_forward;
    std::optional<compute::cuda_fft> d_inverse;
    compute::buffer d_dms;
    compute::buffer d_centres;
    compute::buffer d_columns;
    compute::buffer d_taper;
    compute::buffer d_spectra;
    compute::buffer d_voltages;
    compute::buffer d_halves;
    compute::buffer d_units;
    compute::buffer d_half_factors;
};

} // namespace

int frames_for_each_block(int frames, int groups, double setting_up, std::int64_t blocks, int gpu)
{
    const int at_once = compute::gpu_attribute(gpu, cudaDevAttrMultiProcessorCount);
    const int rounds = compute::divide_up(frames, groups);
    const auto time = [&](int shares) {
        return static_cast<double>(compute::divide_up(blocks * shares, at_once)) *
               (setting_up + compute::divide_up(rounds, shares));
    };
    int best = 1;
    for (int shares = 2; shares <= std::min(rounds, at_once); ++shares) {
        best = time(shares) < time(best) ? shares : best;
    }
    return compute::divide_up(rounds, best) * groups;
}

gpu_route route_on_gpu(const plan& job, int gpu)
{
    const int length = job.bins / 1024;
    if (length == 0 || compute::power_of_two_from(job.bins) != job.bins) {
        return {};
    }
    const settings& asked = job.settings;
    if (asked.product != product::voltages && can_fuse(length, asked.product, gpu)) {
        const bool has_halves = asked.allows_half && job.bins == half_fft::points &&
                                job.polarisations == 2 && asked.normalise_ffts == 0;
        return { true, length, 1, false, has_halves };
    }
    int radix = length;
    while (radix > 0 && !can_fuse(radix, product::voltages, gpu)) {
        radix /= 2;
    }
    return radix > 0 && length <= radix * most_combs ? gpu_route{ true, radix, length / radix }
                                                     : gpu_route{};
}

std::unique_ptr<backend> make_gpu_backend(const plan& job,
                                          const workspace& cut,
                                          compute::queue& transforms,
                                          compute::queue& gathers)
{
    return std::make_unique<gpu_backend>(job, cut, transforms, gathers);
}

} // namespace gr::gpudsp::dedisperse
