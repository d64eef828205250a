// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/sar/image_tags.h"

#include "core/samples/require.h"

namespace gr::gpudsp {

pmt::pmt_t georeference_value(const formats::georeference& place)
{
    if (place.empty()) {
        return pmt::PMT_NIL;
    }
    const bool is_affine = !place.transform.empty();
    return runtime::dictionary(
        { { is_affine ? "transform" : "points", is_affine ? place.transform : place.points },
          { "crs", place.crs } });
}

formats::georeference read_georeference(const pmt::pmt_t& value)
{
    const auto numbers = [&](const char* name) {
        return pmt::f64vector_elements(runtime::entry_in(value, name, pmt::make_f64vector(0, 0)));
    };
    formats::georeference place{ numbers("transform"),
                                 numbers("points"),
                                 pmt::symbol_to_string(
                                     runtime::entry_in(value, "crs", pmt::intern(""))) };
    require((place.transform.empty() || place.transform.size() == 6) &&
                place.points.size() % formats::georeference::point_size == 0,
            "a georeference has a transform of {} numbers and points of {}; give 6, or 5 for each "
            "point",
            place.transform.size(),
            place.points.size());
    return place;
}

formats::georeference next_georeference(const runtime::input_port& in)
{
    for (const gr::tag_t& tag : in.tags(in.position(), 1)) {
        if (tag.key == runtime::keys().georeference) {
            return read_georeference(tag.value);
        }
    }
    return {};
}

} // namespace gr::gpudsp
