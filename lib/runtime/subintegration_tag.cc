// SPDX-License-Identifier: GPL-3.0-or-later
#include "runtime/subintegration_tag.h"

#include "runtime/tags.h"

namespace gr::gpudsp::runtime {
namespace {

pmt::pmt_t predictor_value(const predictor& phases)
{
    const pmt::pmt_t polycos = pmt::make_vector(phases.polycos.size(), pmt::PMT_NIL);
    for (std::size_t i = 0; i < phases.polycos.size(); ++i) {
        const polyco& one = phases.polycos[i];
        pmt::vector_set(polycos,
                        i,
                        pmt::make_tuple(to_pmt(one.middle),
                                        to_pmt(one.span),
                                        to_pmt(one.phase),
                                        to_pmt(one.spin),
                                        to_pmt(one.frequency),
                                        to_pmt(one.coefficients)));
    }
    return dictionary({ { "polycos", polycos },
                        { "rm", phases.rm },
                        { "pulsar", phases.pulsar },
                        { "position", phases.position },
                        { "site", phases.site },
                        { "parameters", phases.parameters } });
}

std::shared_ptr<const predictor> read_predictor(const pmt::pmt_t& facts)
{
    auto phases = std::make_shared<predictor>();
    const pmt::pmt_t polycos = entry_in(facts, "polycos");
    for (std::size_t i = 0; i < pmt::length(polycos); ++i) {
        const auto field = [&](int k) { return pmt::tuple_ref(pmt::vector_ref(polycos, i), k); };
        phases->polycos.push_back({ read_time(field(0)),
                                    pmt::to_double(field(1)),
                                    pmt::to_double(field(2)),
                                    pmt::to_double(field(3)),
                                    pmt::to_double(field(4)),
                                    pmt::f64vector_elements(field(5)) });
    }
    phases->rm = pmt::to_double(entry_in(facts, "rm"));
    phases->pulsar = pmt::symbol_to_string(entry_in(facts, "pulsar"));
    phases->position = pmt::f64vector_elements(entry_in(facts, "position"));
    phases->site = pmt::symbol_to_string(entry_in(facts, "site"));
    phases->parameters = pmt::symbol_to_string(entry_in(facts, "parameters"));
    return phases;
}

} // namespace

pmt::pmt_t subintegration_value(const kernel::subintegration& folded)
{
    return dictionary(
        { { "products", folded.products },
          { "channels", folded.channels },
          { "epoch", folded.epoch },
          { "period", folded.period },
          { "seconds", folded.seconds },
          { "spectrum_seconds", folded.spectrum_seconds },
          { "dm", folded.dm },
          { "frequency", folded.frequency },
          { "predictor", folded.phases ? predictor_value(*folded.phases) : pmt::PMT_NIL } });
}

kernel::subintegration read_subintegration(const pmt::pmt_t& value)
{
    const auto number = [&](const char* name) { return pmt::to_double(entry_in(value, name)); };
    const pmt::pmt_t phases = entry_in(value, "predictor");
    return { static_cast<int>(pmt::to_long(entry_in(value, "products"))),
             static_cast<int>(pmt::to_long(entry_in(value, "channels"))),
             read_time(entry_in(value, "epoch")),
             number("period"),
             number("seconds"),
             number("spectrum_seconds"),
             number("dm"),
             number("frequency"),
             pmt::is_null(phases) ? nullptr : read_predictor(phases) };
}

} // namespace gr::gpudsp::runtime
