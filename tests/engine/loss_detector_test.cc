// SPDX-License-Identifier: GPL-3.0-or-later
#include "runtime/loss_detector.h"
#include "support.h"

#include <algorithm>

namespace gr::gpudsp::test {

class loss_detector_test : public CppUnit::TestFixture
{
    CPPUNIT_TEST_SUITE(loss_detector_test);
    CPPUNIT_TEST(a_loss_is_found_where_it_was);
    CPPUNIT_TEST(a_delay_just_before_a_loss_does_not_split_it);
    CPPUNIT_TEST(losses_that_never_pause_are_found);
    CPPUNIT_TEST(delays_and_drift_are_no_loss);
    CPPUNIT_TEST(a_source_that_outruns_the_clock_is_left_alone);
    CPPUNIT_TEST_SUITE_END();

    using loss = runtime::loss_detector::loss;
    static constexpr double rate = 1e6;
    static constexpr double tick = 0.005;

    //! `sampled` gives the seconds of samples that have come by a time, in packets of so many.
    static std::vector<loss>
    watch(double seconds, std::uint64_t packet, const std::function<double(double)>& sampled)
    {
        runtime::loss_detector detector;
        detector.set_rate(rate);
        std::vector<loss> found;
        for (int step = 0; step * tick < seconds; ++step) {
            const auto items = static_cast<std::uint64_t>(sampled(step * tick) * rate);
            const std::optional<std::uint64_t> doubt = detector.in_doubt_from();
            if (const auto one = detector.observe(step * tick, items / packet * packet, false)) {
                CPPUNIT_ASSERT_MESSAGE("its samples were held back", doubt == one->item);
                found.push_back(*one);
            }
        }
        return found;
    }

    void a_loss_is_found_where_it_was()
    {
        for (const std::uint64_t packet : { 1000, 50'000, 500'000 }) {
            for (const double lost : { 0.05, 0.4, 7.0 }) {
                const std::vector<loss> found = watch(
                    20, packet, [&](double now) { return now - std::clamp(now - 3, 0.0, lost); });
                CPPUNIT_ASSERT_EQUAL(std::size_t{ 1 }, found.size());
                CPPUNIT_ASSERT_DOUBLES_EQUAL(3e6, found[0].item, 1000);
                CPPUNIT_ASSERT_DOUBLES_EQUAL(lost, found[0].seconds, 2 * tick);
            }
        }
    }

    void a_delay_just_before_a_loss_does_not_split_it()
    {
        const std::vector<loss> found = watch(10, 1000, [](double now) {
            return now < 3.05 ? std::min(now, 2.99) : std::max(3.0, now - 0.4);
        });
        CPPUNIT_ASSERT_EQUAL(std::size_t{ 1 }, found.size());
        CPPUNIT_ASSERT_DOUBLES_EQUAL(0.4, found[0].seconds, 2 * tick);
    }

    void losses_that_never_pause_are_found()
    {
        double lost = 0;
        for (const loss& one :
             watch(30, 1000, [](double now) { return now - std::clamp(now - 3, 0.0, 20.0) / 2; })) {
            CPPUNIT_ASSERT(one.seconds < 1);
            lost += one.seconds;
        }
        CPPUNIT_ASSERT_DOUBLES_EQUAL(10, lost, 0.04);
    }

    void delays_and_drift_are_no_loss()
    {
        for (const double speed : { 1 - 1e-4, 1 + 1e-4 }) {
            // Each minute the host stalls for 2 s, and catches up at only 1.2 times the rate.
            const auto sampled = [&](double now) {
                const double stalled = std::max(std::fmod(now, 60) - 10, 0.0);
                return speed * (now - std::max(std::min(stalled, 2.4 - 0.2 * stalled), 0.0));
            };
            CPPUNIT_ASSERT(watch(20'000, 4096, sampled).empty());
        }
    }

    void a_source_that_outruns_the_clock_is_left_alone()
    {
        const auto sampled = [](double now) { return now < 1 ? 5 * now : std::max(5.0, now + 2); };
        CPPUNIT_ASSERT(watch(10, 1000, sampled).empty());
    }
};

CPPUNIT_TEST_SUITE_NAMED_REGISTRATION(loss_detector_test, "engines");

} // namespace gr::gpudsp::test
