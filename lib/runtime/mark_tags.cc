// SPDX-License-Identifier: GPL-3.0-or-later
#include "runtime/mark_tags.h"

#include "core/samples/require.h"
#include "runtime/subintegration_tag.h"

#include <cmath>

namespace gr::gpudsp::runtime {
namespace {

using entry = std::pair<pmt::pmt_t, pmt::pmt_t>;

//! Interned once, since small tiles have thousands of these tags a second.
struct slope_names {
    pmt::pmt_t azimuth = pmt::intern("azimuth");
    pmt::pmt_t range = pmt::intern("range");
    pmt::pmt_t chirp = pmt::intern("chirp");
    pmt::pmt_t phase = pmt::intern("phase");
    pmt::pmt_t valid = pmt::intern("valid");
};

const slope_names& slope_keys()
{
    static const slope_names interned;
    return interned;
}

pmt::pmt_t without_slopes(const kernel::phase_ramp& ramp)
{
    const slope_names& key = slope_keys();
    pmt::pmt_t value = pmt::acons(key.valid, pmt::from_bool(ramp.valid), pmt::make_dict());
    value = pmt::acons(key.phase, pmt::from_double(ramp.phase), value);
    return pmt::acons(key.chirp, pmt::from_double(ramp.chirp), value);
}

entry entry_of(const stream_description& /*description*/)
{
    throw std::logic_error("a description is not one tag");
}

entry entry_of(const kernel::lost_span& span)
{
    const pmt::pmt_t length = pmt::from_uint64(span.items);
    const pmt::pmt_t first = pmt::from_long(span.first_channel);
    const pmt::pmt_t count = pmt::from_long(span.channels);
    return { keys().lost,
             span.polarisation < 0
                 ? pmt::make_tuple(length, first, count)
                 : pmt::make_tuple(length, first, count, pmt::from_long(span.polarisation)) };
}

entry entry_of(const kernel::flagged_span& span)
{
    return { keys().flagged,
             pmt::make_tuple(pmt::from_uint64(span.items),
                             pmt::init_u32vector(span.series.size(), span.series)) };
}

entry entry_of(const kernel::subintegration& folded)
{
    return { keys().subintegration, subintegration_value(folded) };
}

entry entry_of(const kernel::trial_end& end)
{
    return { keys().trial_end, pmt::from_long(end.trial) };
}

entry entry_of(const kernel::level_scales& scales)
{
    return { keys().scales,
             dictionary(
                 { { "mean", scales.mean },
                   { "sigma", scales.sigma },
                   { "instant", scales.instant == 0 ? pmt::PMT_NIL : to_pmt(scales.instant) } }) };
}

entry entry_of(const kernel::clipped_values& clipped)
{
    return { keys().clipped,
             pmt::make_tuple(pmt::init_u64vector(clipped.places.size(), clipped.places),
                             to_pmt(clipped.values)) };
}

entry entry_of(const kernel::phase_ramp& ramp) { return { keys().slopes, slopes_value(ramp) }; }

entry entry_of(const kernel::frame_result& result)
{
    return { keys().frame,
             dictionary({ { "frame", result.frame },
                          { "sample", result.sample },
                          { "method", result.method },
                          { "unexplained", result.unexplained },
                          { "not_finite", result.not_finite },
                          { "time", result.time } }) };
}

} // namespace

gr::tag_t tag_of(const kernel::mark& marked)
{
    const auto [key, value] =
        std::visit([](const auto& what) { return entry_of(what); }, marked.what);
    return tag_at(marked.item, key, value);
}

kernel::lost_span read_lost(const pmt::pmt_t& value)
{
    const auto field = [&](std::size_t index) {
        return static_cast<int>(pmt::to_long(pmt::tuple_ref(value, index)));
    };
    return { pmt::to_uint64(pmt::tuple_ref(value, 0)),
             field(1),
             field(2),
             pmt::length(value) > 3 ? field(3) : -1 };
}

kernel::flagged_span read_flagged(const pmt::pmt_t& value)
{
    return { pmt::to_uint64(pmt::tuple_ref(value, 0)),
             pmt::u32vector_elements(pmt::tuple_ref(value, 1)) };
}

std::vector<samples::scale> read_scales(const pmt::pmt_t& value)
{
    const std::vector<float> means = pmt::f32vector_elements(entry_in(value, "mean"));
    const std::vector<float> sigmas = pmt::f32vector_elements(entry_in(value, "sigma"));
    std::vector<samples::scale> scales;
    for (std::size_t i = 0; i < std::min(means.size(), sigmas.size()); ++i) {
        scales.push_back({ means[i], sigmas[i] });
    }
    return scales;
}

std::vector<samples::clipped_value> read_clipped(const pmt::pmt_t& value)
{
    const std::vector<std::uint64_t> places = pmt::u64vector_elements(pmt::tuple_ref(value, 0));
    const std::vector<float> values = pmt::f32vector_elements(pmt::tuple_ref(value, 1));
    std::vector<samples::clipped_value> all(places.size());
    for (std::size_t i = 0; i < all.size(); ++i) {
        all[i] = { places[i], values.at(i) };
    }
    return all;
}

int read_trial_end(const gr::tag_t& tag, int trials)
{
    const long trial = pmt::is_integer(tag.value) ? pmt::to_long(tag.value) : -1;
    if (trial < 0 || trial >= trials) {
        fail("the gpudsp_trial_end tag on item {} names none of the stream's {} trials; mend the "
             "block that made it",
             tag.offset,
             trials);
    }
    return static_cast<int>(trial);
}

pmt::pmt_t slopes_value(const kernel::phase_ramp& ramp)
{
    // A dictionary is a list, so most tags can share their last entries.
    static const pmt::pmt_t usual = without_slopes({});
    const bool is_usual = ramp.valid && ramp.phase == 0 && ramp.chirp == 0;
    pmt::pmt_t value = is_usual ? usual : without_slopes(ramp);
    value = pmt::acons(slope_keys().range, pmt::from_double(ramp.range), value);
    return pmt::acons(slope_keys().azimuth, pmt::from_double(ramp.azimuth), value);
}

kernel::phase_ramp read_slopes(const pmt::pmt_t& value)
{
    const auto& [azimuth, range, chirp, phase, valid] = slope_keys();
    const auto number = [&](const pmt::pmt_t& key, const pmt::pmt_t& otherwise) {
        const pmt::pmt_t found =
            pmt::is_dict(value) ? pmt::dict_ref(value, key, otherwise) : pmt::PMT_NIL;
        if (!(pmt::is_real(found) || pmt::is_integer(found)) ||
            !std::isfinite(pmt::to_double(found))) {
            fail("a gpudsp_slopes tag is {}; give a dictionary of finite azimuth and range, and a "
                 "finite chirp and phase if any",
                 pmt::write_string(value));
        }
        return pmt::to_double(found);
    };
    return { number(azimuth, pmt::PMT_NIL),
             number(range, pmt::PMT_NIL),
             number(phase, pmt::from_double(0)),
             !pmt::is_false(pmt::dict_ref(value, valid, pmt::PMT_T)),
             number(chirp, pmt::from_double(0)) };
}

} // namespace gr::gpudsp::runtime
