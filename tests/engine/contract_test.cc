// SPDX-License-Identifier: GPL-3.0-or-later
// What kernel::engine promises, of every engine.
#include "core/compute/random_bits.h"
#include "support.h"

#include <gnuradio/gpudsp/kernel/aligner.h>
#include <gnuradio/gpudsp/kernel/channel_averager.h>
#include <gnuradio/gpudsp/kernel/channelizer.h>
#include <gnuradio/gpudsp/kernel/cleaner.h>
#include <gnuradio/gpudsp/kernel/dedisperser.h>
#include <gnuradio/gpudsp/kernel/deramp.h>
#include <gnuradio/gpudsp/kernel/dm_transform.h>
#include <gnuradio/gpudsp/kernel/fft.h>
#include <gnuradio/gpudsp/kernel/flatten.h>
#include <gnuradio/gpudsp/kernel/folder.h>
#include <gnuradio/gpudsp/kernel/goldstein_filter.h>
#include <gnuradio/gpudsp/kernel/interferogram.h>
#include <gnuradio/gpudsp/kernel/kurtosis.h>
#include <gnuradio/gpudsp/kernel/offset_tracker.h>
#include <gnuradio/gpudsp/kernel/pulse_search.h>
#include <gnuradio/gpudsp/kernel/receiver_bank.h>
#include <gnuradio/gpudsp/kernel/requantiser.h>
#include <gnuradio/gpudsp/kernel/reramp.h>
#include <gnuradio/gpudsp/kernel/resampler.h>
#include <gnuradio/gpudsp/kernel/sparse_fft.h>
#include <gnuradio/gpudsp/kernel/spectrum.h>
#include <gnuradio/gpudsp/kernel/tone_finder.h>
#include <gnuradio/gpudsp/kernel/unpacker.h>
#include <gnuradio/gpudsp/kernel/upsample.h>

#include <algorithm>

namespace gr::gpudsp::test {

class contract_test : public CppUnit::TestFixture
{
    CPPUNIT_TEST_SUITE(contract_test);
    CPPUNIT_TEST(cuts_resets_and_streams_change_no_bit);
    CPPUNIT_TEST(marks_carry_a_ramp_from_engine_to_engine);
    CPPUNIT_TEST(lost_samples_count_as_zeros);
    CPPUNIT_TEST(a_frame_is_read_where_it_lies_and_left_as_it_is);
    CPPUNIT_TEST(misuse_is_refused);
    CPPUNIT_TEST_SUITE_END();

    using bytes = std::vector<std::vector<std::uint8_t>>;
    using maker = std::function<kernel::engine::sptr(const kernel::placement&)>;

    static constexpr int side = 96;
    //! Four images, or nine frames.
    static constexpr std::size_t length = 4 * side * side;

    //! Positive noise, whose mean is a tone at 0 Hz.
    static std::vector<float> noise(std::size_t count)
    {
        std::vector<float> values(count);
        for (std::size_t i = 0; i < count; ++i) {
            values[i] = 1 + static_cast<float>(compute::random_bits(7, i) >> 40) / (1 << 24);
        }
        return values;
    }

    static stream_description described(const stream_format& format)
    {
        stream_description input;
        input.sample_rate = 200e3;
        input.centre_band(format.channels, 150e6);
        if (!format.is_complex) {
            input.product = "I";
            input.dms = { 0.5 };
            input.powers_averaged = 27;
        }
        return input;
    }

    template <typename Kernel>
    static maker maker_of(const typename Kernel::settings& asked)
    {
        return [asked](const kernel::placement& where) { return Kernel::make(asked, where); };
    }

    static std::vector<std::pair<std::string, maker>> every_engine()
    {
        using namespace kernel;
        const stream_format voltages("cf32");
        const stream_format spectra("rf32", 6, 1, 1, false);
        return {
            { "dedisperser",
              maker_of<dedisperser>({ stream_format("cf32", 2, 2), { 0, 3 }, 4, 3 }) },
            { "aligner", maker_of<aligner>({ spectra, { 0.5, 2 } }) },
            { "summing aligner", maker_of<aligner>({ spectra, {}, true }) },
            { "kurtosis", maker_of<kurtosis>({ spectra, 64 }) },
            { "channel_averager", maker_of<channel_averager>({ spectra, 3 }) },
            { "folder",
              maker_of<folder>({ spectra, predictor::from_period(0.0031, 0), 20, 0.01 }) },
            { "folder of single pulses",
              maker_of<folder>({ spectra, predictor::from_period(0.0031, 0.1), 20, 0 }) },
            { "cleaner", maker_of<cleaner>({ spectra, 0.01 }) },
            { "dm_transform", maker_of<dm_transform>({ spectra, { 0.5, 0.7, 2 } }) },
            { "pulse_search", maker_of<pulse_search>({ spectra, 0, 0.1, 3, 0.01 }) },
            { "requantiser", maker_of<requantiser>({ spectra, 8, "frozen" }) },
            { "packing requantiser", maker_of<requantiser>({ spectra, 1 }) },
            { "unpacker", maker_of<unpacker>({ stream_format("cs16"), 2 }) },
            { "channelizer",
              maker_of<channelizer>(
                  { voltages, channel_list({ 150e6, 150.03e6 }, { 12e3, 50e3 }) }) },
            { "receiver_bank",
              maker_of<receiver_bank>({ voltages, { { 150e6, "usb" }, { 150.03e6, "iq" } }, 1 }) },
            { "spectrum", maker_of<spectrum>({ voltages, 100, 7, "hann", 30 }) },
            { "sparse_fft", maker_of<sparse_fft>({ 4096, 3 }) },
            { "tone_finder", maker_of<tone_finder>({ voltages, 4096, 3 }) },
            { "fft", maker_of<fft>({ side, side }) },
            { "upsample", maker_of<upsample>({ side, side, 1, 3 }) },
            { "deramp", maker_of<deramp>({ side, side }) },
            { "offset_tracker", maker_of<offset_tracker>({ side, side, 32, 4, 16 }) },
            { "sparse offset_tracker", maker_of<offset_tracker>({ side, side, 16, 2, 50 }) },
            { "interferogram", maker_of<interferogram>({ side, side, { 5, 7 } }) },
            { "resampler",
              maker_of<resampler>({ side, side, { 2, 1, { -3.2, 0.4, 9.5, 1 } }, 70, 110 }) },
            { "flatten", maker_of<flatten>({ side, side }) },
            { "goldstein_filter", maker_of<goldstein_filter>({ side, side }) },
        };
    }

    //! In one call and a flush, with only the room that the engine asks for.
    static bytes at_once(kernel::engine& engine, const std::vector<float>& values)
    {
        const auto on = compute::make_queue(device_under_test());
        const compute::buffer input = on->upload(values, "a test");
        const std::vector<const void*> inputs(engine.input_formats().size(), input.data());
        std::vector<compute::buffer> buffers;
        std::vector<kernel::output_span> spans;
        for (const stream_format& format : engine.output_formats()) {
            const std::size_t room = engine.room_for(static_cast<int>(spans.size()), length);
            spans.push_back(
                { buffers.emplace_back(on->allocate(room * format.item_size(), "a test")).data(),
                  room });
        }
        CPPUNIT_ASSERT_EQUAL(length, engine.process(inputs, length, spans));
        engine.flush();
        engine.process(inputs, 0, spans);
        CPPUNIT_ASSERT(!engine.has_work());
        engine.wait();
        bytes outputs;
        for (const stream_format& format : engine.output_formats()) {
            const kernel::output_span& span = spans[outputs.size()];
            CPPUNIT_ASSERT(span.written > 0);
            outputs.push_back(on->download(static_cast<std::uint8_t*>(span.items),
                                           span.written * format.item_size()));
        }
        return outputs;
    }

    static void check_same_bits(const std::string& name, const maker& make)
    {
        const auto callers = compute::make_queue(device_under_test());
        const kernel::engine::sptr engine = make(place_under_test());
        engine->on_warning([](const std::string&) {});
        const stream_format& format = engine->input_formats()[0];
        const stream_description input = described(format);
        const std::vector<float> values = noise(length * format.item_size() / sizeof(float));

        CPPUNIT_ASSERT_EQUAL_MESSAGE(
            name, engine->output_formats().size(), engine->begin(input).size());
        const bytes whole = at_once(*engine, values);

        // A stream at another level must leave no trace.
        std::vector<float> louder = values;
        std::transform(louder.begin(), louder.end(), louder.begin(), [](float x) { return 9 * x; });
        engine->reset();
        run_engine<std::uint8_t>(*engine, input, louder, length, 5000);
        engine->reset();
        CPPUNIT_ASSERT_MESSAGE(
            name, whole == run_engine<std::uint8_t>(*engine, input, values, 1237, 311));

        const kernel::engine::sptr guest =
            make({ device_under_test().id(), callers->native_stream() });
        guest->on_warning([](const std::string&) {});
        CPPUNIT_ASSERT_EQUAL(callers->native_stream(), guest->stream());
        CPPUNIT_ASSERT_MESSAGE(
            name, whole == run_engine<std::uint8_t>(*guest, input, values, 9999, 4099));
    }

    void cuts_resets_and_streams_change_no_bit()
    {
        for (const auto& [name, make] : every_engine()) {
            try {
                check_same_bits(name, make);
            } catch (const std::runtime_error& problem) {
                CPPUNIT_FAIL(name + ": " + problem.what());
            }
        }
    }

    void marks_carry_a_ramp_from_engine_to_engine()
    {
        std::vector<float> ramped(2 * length);
        for (std::size_t i = 0; i < length; ++i) {
            const std::size_t row = i / side;
            const std::size_t tile = row / side;
            const double phase = 0.1 * static_cast<double>(tile * (row % side)) +
                                 0.3 * static_cast<double>(i % side);
            ramped[2 * i] = static_cast<float>(std::cos(phase));
            ramped[2 * i + 1] = static_cast<float>(std::sin(phase));
        }
        const auto first = kernel::deramp::make({ side, side }, place_under_test());
        const auto second = kernel::reramp::make({ side, side }, place_under_test());
        first->on_mark(
            [&](kernel::mark marked) { CPPUNIT_ASSERT(second->add_mark(std::move(marked))); });
        const std::vector<float> flat = run_engine(*first, {}, ramped, 5000, length)[0];
        CPPUNIT_ASSERT_DOUBLES_EQUAL(1, flat[2 * length - 2], 1e-4);
        CPPUNIT_ASSERT_LESS(1e-5,
                            relative_rms(run_engine(*second, {}, flat, 777, 555)[0],
                                         { ramped.begin(), ramped.end() }));
    }

    void lost_samples_count_as_zeros()
    {
        const auto engine =
            kernel::unpacker::make({ stream_format("rs16", 2) }, place_under_test());
        engine->add_mark({ 0, 1, kernel::lost_span{ 3, 1, 1 } });
        const std::vector<float> expected{ 5, 5, 5, 0, 5, 0, 5, 0, 5, 5 };
        CPPUNIT_ASSERT(expected ==
                       run_engine(*engine, {}, std::vector<std::int16_t>(10, 5), 2, 3)[0]);
    }

    void a_frame_is_read_where_it_lies_and_left_as_it_is()
    {
        constexpr std::size_t size = 1 << 16;
        const auto on = compute::make_queue(device_under_test());
        std::vector<float> values(2 * size, 1);
        for (std::size_t i = 0; i < values.size(); i += 19999) {
            values[i] = NAN;
        }
        const compute::buffer frame = on->upload(values, "a test");
        const compute::buffer results = on->allocate(32, "a test");
        std::vector<std::vector<float>> coefficients;
        for (const bool reads_whole_frame : { true, false }) {
            kernel::sparse_fft::settings asked{ size, 2, "sparse" };
            asked.reads_whole_frame = reads_whole_frame;
            const auto engine = kernel::sparse_fft::make(asked, place_under_test());
            std::int64_t not_finite = -1;
            engine->on_warning([](const std::string&) {});
            engine->on_mark([&](const kernel::mark& marked) {
                not_finite = std::get<kernel::frame_result>(marked.what).not_finite;
            });
            std::vector<kernel::output_span> outputs{ { results.data(), 1 },
                                                      { results.data() + 16, 1 } };
            CPPUNIT_ASSERT_EQUAL(size, engine->process({ frame.data() }, size, outputs));
            engine->wait();
            CPPUNIT_ASSERT_EQUAL(std::int64_t{ reads_whole_frame ? 7 : 0 }, not_finite);
            coefficients.push_back(on->download(results.data<float>() + 4, 4));
        }
        CPPUNIT_ASSERT_DOUBLES_EQUAL(1, coefficients[0][0], 0.02);
        CPPUNIT_ASSERT(coefficients[0] == coefficients[1]);
        CPPUNIT_ASSERT(std::isnan(on->download(frame.data<float>(), 1)[0]));
    }

    void misuse_is_refused()
    {
        const auto on = compute::make_queue(device_under_test());
        const compute::buffer memory = on->upload(std::vector<float>(4096), "a test");
        std::vector<kernel::output_span> outputs{ { memory.data() + 8192, 1024 } };
        std::vector<kernel::output_span> none;
        const auto engine = kernel::fft::make({ 4, 4 }, place_under_test());
        assert_refused("call begin() first", [&] { engine->room_for(0, 16); });
        assert_refused("is given 1 and 0", [&] { engine->process({ memory.data() }, 16, none); });
        assert_refused("aligned to 8 bytes",
                       [&] { engine->process({ memory.data() + 4 }, 16, outputs); });
        engine->process({ memory.data() }, 20, outputs);
        assert_refused("ended inside a tile", [&] { engine->flush(); });
        engine->process({ memory.data() }, 12, outputs);
        engine->flush();
        CPPUNIT_ASSERT_EQUAL(std::size_t{ 32 }, outputs[0].written);
        assert_refused("has been flushed",
                       [&] { engine->process({ memory.data() }, 16, outputs); });

        const auto planned =
            kernel::dedisperser::make({ stream_format("cf32"), { 1 } }, place_under_test());
        stream_description input = described(stream_format("cf32"));
        planned->begin(input);
        input.sample_rate *= 2;
        assert_refused("in the middle of a stream", [&] { planned->describe(input); });
    }
};

CPPUNIT_TEST_SUITE_NAMED_REGISTRATION(contract_test, "engines");

} // namespace gr::gpudsp::test
