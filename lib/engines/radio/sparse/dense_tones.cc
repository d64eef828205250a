// SPDX-License-Identifier: GPL-3.0-or-later
// Tones between bins, from the peaks of a whole windowed FFT.
#include "core/compute/row_fft.h"
#include "engines/radio/sparse/dense_steps.h"
#include "engines/radio/sparse/held_out.h"
#include "engines/radio/sparse/hills.h"
#include "engines/radio/sparse/leakage.h"
#include "engines/radio/sparse/selection.h"

namespace gr::gpudsp::sparse {
namespace {

//! With room for the peaks that turn out to be leakage.
constexpr unsigned peaks_for(unsigned tones) { return 2 * tones + 16; }
constexpr unsigned most_peaks = peaks_for(50'000);

class dense_tones : public finder
{
public:
    dense_tones(const settings& asked, compute::queue& on)
        : d_asked(asked),
          d_queue(on),
          d_size(asked.size),
          d_spectrum(on.allocate(d_size * sizeof(complex<float>), "a frame's spectrum")),
          d_fft(compute::make_row_fft<float>(on, d_size, 1)),
          d_floor(asked, on),
          d_hills(asked, on, d_spectrum.data<complex<float>>()),
          d_held_out(asked, { on, on }, [](unsigned /*position*/) { return false; })
    {
        make_room(peaks_for(asked.k));
    }

    answer find(const frame& samples, const bin_ports& /*ports*/) override
    {
        auto* spectrum = d_spectrum.data<complex<float>>();
        compute::run_each(d_queue, d_size, window_step{ samples, d_size, spectrum });
        d_fft->run(spectrum, spectrum);
        d_floor.measure(spectrum);

        std::vector<peak> peaks = significant_peaks();
        std::vector<sighting> seen = d_hills.resolve(peaks, d_floor);
        for (const peak& one : peaks) {
            seen.push_back({ one.line, one.noise });
        }
        answer found = answer_of(d_asked, method::dense, std::move(seen), d_size);
        found.noise = d_floor.noise();
        d_held_out.measure(samples, found, d_peaks->list());
        return found;
    }

private:
    void make_room(unsigned peaks)
    {
        d_peaks.emplace(d_queue, d_asked.input.is_complex ? d_size : d_size / 2 + 32, peaks);
        d_near.emplace(d_queue, peaks * sizeof(surroundings), "a list of tones");
    }

    //! Without noise it makes peaks by the thousand. A few stay, which may be a weak chirp's.
    void drop_rounding(std::vector<tone>& lines) const
    {
        while (lines.size() > peaks_for(d_asked.k) &&
               power(lines.back().coefficient) <
                   least_amplitude * least_amplitude * power(lines[0].coefficient)) {
            lines.pop_back();
        }
    }

    //! All of them, so that they can be counted, unless they are more than `most_peaks`.
    std::vector<peak> significant_peaks()
    {
        const spectral_peaks source{ d_spectrum.data<complex<float>>(),
                                     d_size,
                                     d_asked.input.is_complex ? d_size : d_size / 2,
                                     d_floor.limits(),
                                     d_floor.cell_bits(),
                                     d_floor.over_flanks() };
        const auto look_around = [&] {
            shortlist& list = d_peaks->list();
            compute::run_each(
                d_queue,
                list.k(),
                surroundings_step{ source, list.list().result, d_near->on_device<surroundings>() });
            d_near->download();
        };
        std::vector<tone> lines;
        for (;;) {
            d_peaks->run(
                source, [] {}, look_around);
            lines = d_peaks->list().fetched_tones();
            drop_rounding(lines);
            const auto kept = static_cast<unsigned>(lines.size());
            if (kept < d_peaks->list().k() || kept == most_peaks) {
                break;
            }
            make_room(std::min(4 * kept, most_peaks));
        }
        std::vector<peak> peaks;
        const surroundings* near = d_near->on_host<surroundings>();
        for (const tone& line : lines) {
            if (const std::optional<double> noise = d_floor.noise_under(line, *near)) {
                peaks.push_back({ line, *near, *noise });
            }
            ++near;
        }
        return peaks;
    }

    settings d_asked;
    compute::queue& d_queue;
    unsigned d_size;
    compute::buffer d_spectrum;
    std::unique_ptr<compute::row_fft<float>> d_fft;
    local_floor d_floor;
    hills d_hills;
    std::optional<selection> d_peaks;
    std::optional<compute::mirrored_buffer> d_near;
    held_out d_held_out;
};

} // namespace

std::unique_ptr<finder> make_dense_tones(const settings& asked, compute::queue& on)
{
    return std::make_unique<dense_tones>(asked, on);
}

} // namespace gr::gpudsp::sparse
