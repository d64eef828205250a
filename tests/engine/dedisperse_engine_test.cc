// SPDX-License-Identifier: GPL-3.0-or-later
#include "bench/reference.h"
#include "core/compute/random_bits.h"
#include "engines/pulsar/dedisperser/batches.h"
#include "support.h"

#include <algorithm>

namespace gr::gpudsp::test {
namespace {

using dedisperse::product;

//! Two subbands of two channels, at two DMs, for a little over three frames.
struct small_job {
    stream_description input;
    dedisperse::settings settings{ stream_format("cs8", 2, 2), { 0.3, 1.7 }, 2 };
    std::vector<std::int8_t> values;

    small_job(int bins, int decimation)
    {
        input.sample_rate = 195312.5;
        input.frequencies = { 150e6, 150e6 + input.sample_rate };
        settings.decimation = decimation;
        settings.fft_size = 2 * bins;
        settings.overlap = 128;
        values.resize(std::size_t{ 8 } * (3 * (settings.fft_size - 256) + 333));
        for (std::size_t i = 0; i < values.size(); ++i) {
            values[i] = static_cast<std::int8_t>(compute::random_bits(bins, i));
        }
    }

    std::size_t items() const { return values.size() / 8; }
    dedisperse::plan plan() const { return { settings, input }; }
    dedisperse::workspace roomy() const { return { 4, plan().kept, 2, 2, 2 }; }

    //! Appends and pulls at most `chunk` items at a time.
    std::vector<float> run(const dedisperse::workspace& cut, std::size_t chunk = 1 << 20) const
    {
        const auto on = compute::make_queue(device_under_test());
        dedisperse::batches engine(plan(), cut, *on);
        const std::size_t series = engine.job().output.values();
        const std::size_t rows = items() / 2 / settings.decimation;
        const compute::buffer output = on->upload(std::vector<float>(rows * series, NAN), "a test");
        std::size_t pulled = 0;
        for (std::size_t done = 0; done < items();) {
            const std::size_t count = std::min({ chunk, engine.room(), items() - done });
            on->copy(engine.append(count), &values[8 * done], 8 * count);
            done += count;
            if (done == items()) {
                engine.finish();
            }
            while (engine.has_work()) {
                pulled += engine.pull(output.data<float>() + pulled * series, chunk);
            }
        }
        engine.settle();
        CPPUNIT_ASSERT_EQUAL(rows, pulled);
        return on->download(output.data<float>(), rows * series);
    }

    //! One series' undecimated powers. Series count [DM][falling channel].
    std::vector<double> powers(int series) const
    {
        const bench::signal sample = [&](std::int64_t index, int subband, int polarisation) {
            const auto at = static_cast<std::size_t>(8 * index + 4 * subband + 2 * polarisation);
            return index < 0 || at >= values.size()
                       ? std::complex<double>()
                       : std::complex<double>(values[at], values[at + 1]);
        };
        const int channel = 3 - series % 4;
        std::vector<double> all;
        for (int frame = 0; all.size() < items() / 2; ++frame) {
            const auto more = bench::reference_powers(
                plan(), input, sample, frame, channel / 2, channel % 2, settings.dms[series / 4]);
            all.insert(all.end(), more.begin(), more.end());
        }
        all.resize(items() / 2);
        return all;
    }

    //! `adjust` may change a series' powers before they are averaged.
    std::vector<double> expected(const std::function<void(std::vector<double>&)>& adjust = {}) const
    {
        const std::size_t decimation = settings.decimation;
        const std::size_t rows = items() / 2 / decimation;
        std::vector<double> result(8 * rows);
        for (int series = 0; series < 8; ++series) {
            std::vector<double> all = powers(series);
            if (adjust) {
                adjust(all);
            }
            for (std::size_t i = 0; i < rows * decimation; ++i) {
                result[i / decimation * 8 + series] += all[i] / static_cast<double>(decimation);
            }
        }
        return result;
    }
};

// Every length of the fused kernel, one of several combs, and two of cuFFT's.
constexpr int lengths[] = { 1024, 2048, 4096, 8192, 16384, 32768, 512, 1500 };

} // namespace

class dedisperse_engine_test : public CppUnit::TestFixture
{
    CPPUNIT_TEST_SUITE(dedisperse_engine_test);
    CPPUNIT_TEST(intensity_matches_the_definition);
    CPPUNIT_TEST(stores_need_not_be_aligned);
    CPPUNIT_TEST(voltages_carry_the_same_power);
    CPPUNIT_TEST(the_cut_does_not_change_a_bit);
    CPPUNIT_TEST(normalising_uses_undecimated_statistics);
    CPPUNIT_TEST(a_packed_real_tone_keeps_its_channel_and_power);
    CPPUNIT_TEST_SUITE_END();

    void intensity_matches_the_definition()
    {
        for (const int bins : lengths) {
            for (const int decimation : { 1, 2, 12, 16 }) {
                const small_job job(bins, decimation);
                CPPUNIT_ASSERT_LESS(5e-6, relative_rms(job.run(job.roomy()), job.expected()));
            }
        }
    }

    void stores_need_not_be_aligned()
    {
        small_job job(4096, 1);
        job.settings.overlap = 132;
        CPPUNIT_ASSERT_LESS(5e-6, relative_rms(job.run(job.roomy()), job.expected()));
    }

    void voltages_carry_the_same_power()
    {
        for (const int bins : lengths) {
            small_job job(bins, 1);
            job.settings.product = product::voltages;
            const std::vector<float> voltages = job.run(job.roomy());
            // [row][DM][polarisation][channel][re, im] to [row][DM][channel]
            std::vector<double> powers(voltages.size() / 4);
            for (std::size_t i = 0; i < voltages.size(); ++i) {
                powers[i / 16 * 4 + i / 2 % 4] += std::pow(voltages[i], 2);
            }
            CPPUNIT_ASSERT_LESS(5e-6, relative_rms(powers, job.expected()));
        }
    }

    void the_cut_does_not_change_a_bit()
    {
        const small_job combed(32768, 48);
        CPPUNIT_ASSERT(combed.run(combed.roomy()) == combed.run({ 1, 16000, 1, 1, 1 }, 9700));
        for (const int bins : { 1024, 512 }) {
            for (const int decimation : { 3, 48, 101 }) {
                const small_job job(bins, decimation);
                const std::vector<float> whole = job.run(job.roomy());
                CPPUNIT_ASSERT_LESS(5e-6, relative_rms(whole, job.expected()));
                CPPUNIT_ASSERT(whole == job.run({ 1, 160, 1, 1, 1 }, 97));
                CPPUNIT_ASSERT(whole == job.run({ 1, 160, 1, 1, 2 }, 1000));
            }
        }
    }

    //! Two subbands of 4 bits hold 7 cos(pi n / 4), to the nearest level. One of them is lost.
    void a_packed_real_tone_keeps_its_channel_and_power()
    {
        constexpr std::uint8_t cycle[] = { 0xFF, 0xDD, 0x88, 0x33, 0x11, 0x33, 0x88, 0xDD };
        for (const int bins : lengths) {
            small_job job(bins, 16);
            job.settings.input = stream_format("ru4", 2);
            job.settings.dms = { 0.1 };
            job.settings.fft_size *= 2;
            job.settings.overlap *= 4;
            job.input.lower_sideband = true;
            std::vector<std::uint8_t> items(3 * job.plan().step() * 2 + 1);
            for (std::size_t i = 0; i < items.size(); ++i) {
                items[i] = cycle[i % 8];
            }
            const auto on = compute::make_queue(device_under_test());
            dedisperse::batches engine(job.plan(), job.roomy(), *on);
            on->copy(engine.append(items.size(),
                                   { { 0, static_cast<std::int64_t>(items.size()), 1, 1 } }),
                     items.data(),
                     items.size());
            engine.finish();
            const std::size_t rows = items.size() / 64;
            const compute::buffer output = on->allocate(rows * 4 * sizeof(float), "a test");
            for (std::size_t pulled = 0; engine.has_work();) {
                pulled += engine.pull(output.data<float>() + 4 * pulled, rows);
            }
            engine.settle();
            // Rounding leaves 7.0355 at the tone, and 0.0355 at its third harmonic.
            const std::vector<double> powers{ 0, 0, 24.74937, 0.00063 };
            CPPUNIT_ASSERT_LESS(
                5e-6, relative_rms(on->download(output.data<float>() + rows / 2 * 4, 4), powers));
        }
    }

    void normalising_uses_undecimated_statistics()
    {
        for (const int bins : lengths) {
            small_job job(bins, 4);
            job.settings.normalise_ffts = 4;
            const auto standardise = [](std::vector<double>& powers) {
                double mean = 0;
                double variance = 0;
                for (const double power : powers) {
                    mean += power / static_cast<double>(powers.size());
                }
                for (const double power : powers) {
                    variance += std::pow(power - mean, 2) / static_cast<double>(powers.size());
                }
                for (double& power : powers) {
                    power = (power - mean) / std::sqrt(variance);
                }
            };
            CPPUNIT_ASSERT_LESS(2e-5,
                                relative_rms(job.run(job.roomy()), job.expected(standardise)));
        }
    }
};

class long_dedispersion_test : public CppUnit::TestFixture
{
    CPPUNIT_TEST_SUITE(long_dedispersion_test);
    CPPUNIT_TEST(any_number_of_combs_matches_the_definition);
    CPPUNIT_TEST_SUITE_END();

    void any_number_of_combs_matches_the_definition()
    {
        for (const int bins : { 1 << 16, 1 << 17, 1 << 18, 1 << 19 }) {
            small_job job(bins, 4);
            job.values.resize(std::size_t{ 20 } * bins);
            const std::vector<double> expected = job.expected();
            CPPUNIT_ASSERT_LESS(5e-6, relative_rms(job.run(job.roomy()), expected));

            // Of [row][DM][I, Q, U, V][channel], the intensities.
            job.settings.product = product::stokes;
            const std::vector<float> stokes = job.run(job.roomy());
            std::vector<float> first(expected.size());
            for (std::size_t i = 0; i < first.size(); ++i) {
                first[i] = stokes[i / 4 * 16 + i % 4];
            }
            CPPUNIT_ASSERT_LESS(5e-6, relative_rms(first, expected));
        }
    }
};

CPPUNIT_TEST_SUITE_NAMED_REGISTRATION(dedisperse_engine_test, "engines");
CPPUNIT_TEST_SUITE_NAMED_REGISTRATION(long_dedispersion_test, "long");

} // namespace gr::gpudsp::test
