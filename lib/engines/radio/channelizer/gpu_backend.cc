// SPDX-License-Identifier: GPL-3.0-or-later
#include "core/compute/cuda_fft.h"
#include "core/compute/cuda_queue.h"
#include "engines/radio/channelizer/gpu_kernels.h"

#include <algorithm>
#include <limits>

namespace gr::gpudsp::channelize {
namespace {

class gpu_backend : public backend
{
public:
    gpu_backend(const plan& sizes, int most_frames, compute::queue& on)
        : d_plan(sizes),
          d_queue(on),
          d_paired(!sizes.format.is_complex && sizes.fft_size % 2 == 0),
          d_points(static_cast<int>(d_paired ? sizes.fft_size / 2 : sizes.fft_size)),
          d_batch(static_cast<int>(
              std::min<std::size_t>(most_frames, compute::gpu_fft_batch(d_points)))),
          d_spectra(on.allocate(sizeof(float2) * d_batch * d_points, "the channelizer's spectra"))
    {
        if (!can_transform_frames(d_points, on.device().gpu)) {
            d_forward.emplace(on, d_points, d_batch);
        }
        std::map<int, std::vector<std::int64_t>> bins_by_size;
        for (const channel_plan& one : sizes.channels) {
            bins_by_size[one.inverse_size].push_back(one.first_bins);
        }
        std::size_t most_points = 0;
        for (const auto& [size, bins] : bins_by_size) {
            // The fused kernel has a sixteenth of the threads, which are too few for long folds.
            if (!can_fuse(size, d_points) ||
                *std::max_element(bins.begin(), bins.end()) > 16 * size) {
                const std::size_t batch =
                    std::min(bins.size() * d_batch, compute::gpu_fft_batch(size));
                d_inverses.try_emplace(size, on, size, batch);
                most_points = std::max(most_points, batch * size);
            }
        }
        d_folded = on.allocate(most_points * sizeof(float2), "the channelizer's inverse FFTs");
    }

    // Unpairing doubles the bins.
    double table_scale() const override { return d_paired ? 0.5 : 1; }

    void set_jobs(job_groups groups) override
    {
        d_groups = std::move(groups);
        std::vector<job> all;
        for (const auto& entry : d_groups) {
            all.insert(all.end(), entry.second.jobs.begin(), entry.second.jobs.end());
        }
        if (d_jobs.bytes() < all.size() * sizeof(job)) {
            d_jobs = d_queue.allocate(2 * all.size() * sizeof(job), "the channelizer's tunings");
        }
        // From memory that is not pinned, the copy has read its source when it returns.
        d_queue.copy(d_jobs.data(), all.data(), all.size() * sizeof(job));
    }

    void run(const frame_run& work) override
    {
        for (int first = 0; first < work.frames; first += d_batch) {
            const int frames = std::min(d_batch, work.frames - first);
            const std::int64_t first_frame = work.first_frame + first;
            transform(work, first_frame, frames);
            const job* jobs = d_jobs.data<job>();
            for (const auto& [size, group] : d_groups) {
                const auto count = static_cast<std::int64_t>(group.jobs.size());
                filter({ d_spectra.data<float2>(),
                         d_points,
                         d_paired,
                         std::numeric_limits<turns>::max() / d_plan.fft_size,
                         jobs,
                         size,
                         group.kept,
                         first_frame,
                         first,
                         frames,
                         count * frames });
                jobs += count;
            }
        }
    }

    void interleave(const interleaving& work) override { interleave_on_gpu(work, stream()); }

private:
    cudaStream_t stream() const { return compute::stream_of(d_queue); }

    void transform(const frame_run& work, std::int64_t first_frame, int frames)
    {
        const frame_source source{ d_plan.format.encoding,
                                   d_plan.format.is_complex,
                                   d_paired,
                                   work.ring,
                                   work.ring_mask,
                                   first_frame * d_plan.hop - d_plan.overlap - work.origin,
                                   work.end_sample - work.origin,
                                   d_plan.hop,
                                   d_points,
                                   frames };
        if (d_forward) {
            unpack_frames(source, d_spectra.data<float2>(), stream());
            d_forward->run(d_spectra.data<float2>(), frames, compute::direction::forward);
        } else {
            transform_frames(source, d_spectra.data<float2>(), stream());
        }
    }

    void filter(const filtering& work)
    {
        const auto inverse = d_inverses.find(work.inverse_size);
        if (inverse == d_inverses.end()) {
            filter_fused(work, stream());
            return;
        }
        const auto batch = static_cast<std::int64_t>(inverse->second.batch());
        for (std::int64_t first = 0; first < work.transforms; first += batch) {
            const auto count = static_cast<int>(std::min(batch, work.transforms - first));
            fold(work, first, count, d_folded.data<float2>(), stream());
            inverse->second.run(d_folded.data<float2>(), count, compute::direction::inverse);
            rotate(work, first, count, d_folded.data<float2>(), stream());
        }
    }

    const plan& d_plan;
    compute::queue& d_queue;
    bool d_paired;
    int d_points;
    int d_batch;
    compute::buffer d_spectra;
    std::optional<compute::cuda_fft> d_forward; //!< for the sizes that our own does not take
    std::map<int, compute::cuda_fft> d_inverses;
    compute::buffer d_folded;
    job_groups d_groups;
    compute::buffer d_jobs;
};

} // namespace

std::unique_ptr<backend> make_gpu_backend(const plan& sizes, int most_frames, compute::queue& on)
{
    return std::make_unique<gpu_backend>(sizes, most_frames, on);
}

} // namespace gr::gpudsp::channelize
