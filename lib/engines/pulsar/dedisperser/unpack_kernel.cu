// SPDX-License-Identifier: GPL-3.0-or-later
#include "core/compute/arithmetic.h"
#include "core/compute/cuda_queue.h"
#include "core/compute/register_fft.cuh"
#include "engines/pulsar/dedisperser/frame_reader.h"
#include "engines/pulsar/dedisperser/gpu_kernels.h"
#include "engines/pulsar/dedisperser/unpair.h"

namespace gr::gpudsp::dedisperse {
namespace {

constexpr int threads = 256;
// Neighbouring threads take this many samples of one signal, for whole lines of output, and then
// move on to the next signal, whose input lies in the same lines.
constexpr int run = 16;

/*!
 * One step of decimation in frequency, on points `length` apart from `sample` on. What is left is
 * `Radix` FFTs, each of which gives the bins of one residue side by side. They are also short
 * enough for cuFFT to do in one pass over memory.
 */
template <int Radix, typename Read>
__device__ __forceinline__ void split(float2* points, int sample, int length, const Read& read)
{
    // A forward DFT is the inverse one with its input in reverse order.
    float2 v[Radix];
#pragma unroll
    for (int j = 0; j < Radix; ++j) {
        v[(Radix - j) % Radix] = read(sample + j * length);
    }
    compute::inverse_dft(v);

    points[sample] = v[0];
    float2 step;
    sincospif(
        -2.0F * static_cast<float>(sample) / static_cast<float>(Radix * length), &step.y, &step.x);
    float2 twiddle = step;
#pragma unroll
    for (int residue = 1; residue < Radix; ++residue) {
        points[sample + residue * length] =
            compute::multiply(v[compute::bit_reversed<Radix>(residue)], twiddle);
        twiddle = compute::multiply(twiddle, step);
    }
}

template <int Radix, typename Values>
__global__ __launch_bounds__(threads) void unpack(frame_reader reader, Values items, tile part)
{
    const int length = part.fft_size / Radix;
    const unsigned signals = part.subbands * part.polarisations;
    const unsigned group = blockIdx.x * (threads / run) + threadIdx.x / run;
    const int sample = static_cast<int>(group / signals * run + threadIdx.x % run);
    if (sample >= length) {
        return;
    }
    const int signal = static_cast<int>(group % signals);
    const int subband = signal / part.polarisations;
    const int polarisation = signal % part.polarisations;
    const int frame = static_cast<int>(blockIdx.y);
    const std::size_t spectrum = static_cast<std::size_t>(subband) * part.transforms() +
                                 frame * part.polarisations + polarisation;
    const auto read = [&](auto is_whole) {
        split<Radix>(part.spectra + spectrum * part.fft_size, sample, length, [&](int point) {
            return reader.read<float2, decltype(is_whole)::value>(
                items, frame, point, part.first_subband + subband, polarisation);
        });
    };
    // With no checks between them, the loads are in flight together.
    reader.is_whole(frame, part.fft_size) ? read(std::true_type()) : read(std::false_type());
}

//! `length` is a multiple of the threads.
template <int Combs>
__global__ __launch_bounds__(threads) void split_again(float2* spectra, int length)
{
    const unsigned blocks_each = length / threads;
    float2* points = spectra + std::size_t{ blockIdx.x / blocks_each } * Combs * length;
    const auto sample = static_cast<int>(blockIdx.x % blocks_each * threads + threadIdx.x);
    split<Combs>(points, sample, length, [&](int point) { return points[point]; });
}

//! A thread has one bin in the lower half of a spectrum, and its mirror image.
__global__ __launch_bounds__(threads) void unpair_bins(tile part, unsigned blocks_each)
{
    const int residues = part.route.residues();
    const int length = part.fft_size / residues;
    const auto index = static_cast<int>(blockIdx.x % blocks_each * threads + threadIdx.x);
    if (index >= part.fft_size / 2) {
        return;
    }
    point* bins = reinterpret_cast<point*>(part.spectra) +
                  static_cast<std::size_t>(blockIdx.x / blocks_each) * part.fft_size;
    const int residue = index / (length / 2);
    int bin = index % (length / 2) * residues + residue;
    if (bin == 0) {
        unpair_dc(bins[0]);
        bin = part.fft_size / 2;
    }
    point w;
    sincospif(-static_cast<float>(bin) / static_cast<float>(part.fft_size), &w.im, &w.re);
    unpair(bins[part.place_of(bin)], bins[part.place_of(part.fft_size - bin)], w);
}

__global__
__launch_bounds__(threads) void derotate_bins(derotation turn, tile part, unsigned blocks_each)
{
    const int residues = part.route.residues();
    const int length = part.fft_size / residues;
    const auto index = static_cast<int>(blockIdx.x % blocks_each * threads + threadIdx.x);
    if (index >= part.fft_size) {
        return;
    }
    const std::size_t pair = blockIdx.x / blocks_each; // [subband][frame]
    const int subband = part.first_subband + static_cast<int>(pair / part.work.frames);
    const int bin = index % length * residues + index / length;
    point* first =
        reinterpret_cast<point*>(part.spectra) + 2 * pair * part.fft_size + part.place_of(bin);
    turn(part.centres_mhz[subband * part.channels] + (bin - part.bins / 2) * part.bin_mhz,
         first[0],
         first[part.fft_size]);
}

} // namespace

void launch_derotate(const derotation& turn, const tile& part, cudaStream_t stream)
{
    const unsigned blocks_each = compute::divide_up(part.fft_size, threads);
    derotate_bins<<<blocks_each * part.subbands * part.work.frames, threads, 0, stream>>>(
        turn, part, blocks_each);
    compute::check_launch("removing Faraday rotation");
}

void launch_unpair(const tile& part, cudaStream_t stream)
{
    const unsigned blocks_each = compute::divide_up(part.fft_size / 2, threads);
    unpair_bins<<<blocks_each * part.subbands * part.transforms(), threads, 0, stream>>>(
        part, blocks_each);
    compute::check_launch("transforming real samples");
}

void launch_unpack(const plan& job,
                   const history_view& input,
                   const tile& part,
                   cudaStream_t stream)
{
    const int radix = part.route.radix;
    const frame_reader reader(job, input, part.work.first_frame);
    const std::size_t groups = compute::divide_up<std::size_t>(part.fft_size / radix, run) *
                               part.subbands * part.polarisations;
    const dim3 grid(compute::divide_up(groups, threads / run), part.work.frames);
    samples::with_any_values(job.settings.input, input.items, [&](auto items) {
        compute::with_radix(radix, [&](auto size) {
            unpack<decltype(size)::value><<<grid, threads, 0, stream>>>(reader, items, part);
        });
    });
    compute::check_launch("unpacking samples");
    compute::with_radix<2, most_combs>(part.route.combs, [&](auto combs) {
        const int length = part.fft_size / part.route.residues();
        const int blocks = part.subbands * part.transforms() * radix * (length / threads);
        split_again<decltype(combs)::value><<<blocks, threads, 0, stream>>>(part.spectra, length);
        compute::check_launch("transforming long frames");
    });
}

} // namespace gr::gpudsp::dedisperse
