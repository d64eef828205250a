// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpudsp/kernel/tone_finder.h>
#include <gnuradio/gpudsp/tone_finder.h>

#include "blocks/radio/frame_block.h"
#include "core/samples/stated.h"

namespace gr::gpudsp {
namespace {

class tone_finder_impl : public tone_finder, public frame_block
{
public:
    tone_finder_impl(const kernel::tone_finder::sptr& engine, const runtime::stated_facts& given)
        : frame_block(engine, "tones", given), d_kernel(*engine)
    {
        follow_radio_commands();
    }

    void set_center_freq(double center_freq) override { retune(center_freq); }
    std::int64_t frames() const override { return frames_done(); }
    std::int64_t dense_frames() const override { return d_dense_frames; }
    double most_unexplained() const override { return d_most_unexplained; }

    void set_max_tones(int max_tones) override { d_kernel.set_max_tones(max_tones); }
    void set_threshold_db(std::optional<double> threshold_db) override
    {
        d_kernel.set_threshold_db(threshold_db);
    }
    void set_max_unexplained(double max_unexplained) override
    {
        d_kernel.set_max_unexplained(max_unexplained);
    }

private:
    void started() override
    {
        d_dense_frames = 0;
        d_most_unexplained = 0;
        frame_block::started();
    }

    pmt::pmt_t facts_for(const kernel::frame_result& result, pmt::pmt_t facts) const override
    {
        return runtime::dictionary(
            { { "tones_in_all", result.tones_in_all }, { "drift", result.drifts } }, facts);
    }

    pmt::pmt_t message_for(const kernel::frame_result& result, pmt::pmt_t facts) override
    {
        d_dense_frames += result.method == "dense" ? 1 : 0;
        d_most_unexplained = std::max<double>(d_most_unexplained, result.unexplained);
        const auto column = [&](double kernel::tone::*field) {
            std::vector<double> values;
            values.reserve(result.tones.size());
            for (const kernel::tone& one : result.tones) {
                values.push_back(one.*field);
            }
            return values;
        };
        return runtime::dictionary({ { "frequency", column(&kernel::tone::frequency) },
                                     { "amplitude", column(&kernel::tone::amplitude) },
                                     { "phase", column(&kernel::tone::phase) },
                                     { "snr_db", column(&kernel::tone::snr_db) } },
                                   facts);
    }

    kernel::tone_finder& d_kernel;
    std::atomic<std::int64_t> d_dense_frames{ 0 };
    std::atomic<double> d_most_unexplained{ 0 };
};

} // namespace

tone_finder::sptr tone_finder::make(const stream_format& format,
                                    std::int64_t size,
                                    int max_tones,
                                    const std::string& method,
                                    std::optional<double> threshold_db,
                                    double max_unexplained,
                                    double sample_rate,
                                    std::optional<double> center_freq,
                                    int display_points,
                                    std::uint64_t seed,
                                    const std::string& device)
{
    samples::check_stated_rate(sample_rate);
    samples::check_stated_center(center_freq);
    const auto centre = [center_freq](stream_description& description) {
        if (center_freq) {
            description.frequencies = { *center_freq };
        }
    };
    return runtime::make_transform<tone_finder_impl>(
        kernel::tone_finder::make({ format,
                                    size,
                                    max_tones,
                                    method,
                                    threshold_db,
                                    max_unexplained,
                                    display_points,
                                    seed,
                                    true,
                                    false },
                                  { device }),
        runtime::stated_facts{ sample_rate, centre, center_freq.has_value() });
}

} // namespace gr::gpudsp
