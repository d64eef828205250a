// SPDX-License-Identifier: GPL-3.0-or-later
#include "bindings.h"

#include <gnuradio/gpudsp/recording.h>
#include <gnuradio/gpudsp/recording_source.h>

#include <variant>

namespace gr::gpudsp::python {
namespace {

using names = std::vector<std::string>;

//! The function, taking also one name in place of its first argument's list.
template <typename Result, typename... Rest>
auto with_one_or_more(Result (*function)(const names&, Rest...))
{
    return [function](const std::variant<std::string, names>& paths, Rest... rest) {
        const auto* one = std::get_if<std::string>(&paths);
        return function(one != nullptr ? names{ *one } : std::get<names>(paths), rest...);
    };
}

} // namespace

void bind_recordings(py::module& module)
{
    using self = recording_source;
    bound_source<self>(
        module,
        "recording_source",
        R"(Reads DADA, GUPPI, VDIF, filterbank, PSRFITS, LOFAR, or a radio's recording.

paths: one file, or a list of those of one sequence in time.
start, length: in samples, which are instants; -1 reads to the end.
sample_rate, center_freq: in Hz; 0 takes the recording's. center_freq is the sky frequency at the
    samples' 0 Hz: the band's middle, or a quarter of the rate off it if they are real.
sideband: 'upper' or 'lower'; 'auto' takes the recording's, or else is upper. VDIF may have a
    list like 'upper,lower', of each thread or channel; lower ones are then turned into upper.
sample_type: of raw samples, such as cu8; else the extension gives it.
polarisations: 2 pairs the threads or channels of VDIF or SigMF; 1 or 2 settles GUPPI's NPOL 2.
frequencies: the same for each channel, in place of center_freq.
start_time: of the recording's first sample, as text: '2020-01-01T00:16:40.5' in UTC, or an MJD.
expected_format: if given, a recording in another format is refused.
order: of DADA or paired VDIF: 'TFP' if a channel's polarisations are neighbours, else 'TPF'.
telescope, source_name: such as 'PKS' and 'B1937+21'; empty takes the recording's.
position: J2000, like '05:34:31.97,+22:00:52.1' or in degrees; empty takes the recording's.
feeds: 'linear' or 'circular'; 'auto' takes the recording's, or else is linear.
values: of a filterbank with a side file: 'stored', 'unclipped' or 'calibrated'.)")
        .def(py::init(with_one_or_more(&self::make)),
             arg("paths"),
             arg("start") = 0,
             arg("length") = -1,
             arg("sample_rate") = 0.0,
             arg("center_freq") = 0.0,
             arg("sideband") = "auto",
             arg("sample_type") = "",
             arg("polarisations") = 0,
             arg("frequencies") = std::vector<double>(),
             arg("start_time") = "",
             arg("expected_format") = py::none(),
             arg("order") = "",
             arg("telescope") = "",
             arg("source_name") = "",
             arg("position") = "",
             arg("feeds") = "auto",
             arg("values") = "stored")
        .def("kind", &self::kind, "The file's format, as describe() names it.")
        .def("unit",
             &self::unit,
             "What turns values into the file's units; 1 but for 24 and 32-bit integers.")
        .def("rate_changes", &self::rate_changes, "Later instants, and the rate from each on.")
        .def("lost_frames", &self::lost_frames, "Lost or invalid frames met so far.");

    module.def(
        "group_recordings",
        with_one_or_more(&group_recordings),
        arg("paths"),
        arg("sample_rate") = 0.0,
        arg("sample_type") = "",
        arg("polarisations") = 0,
        arg("order") = "",
        "Sorts files into observations: lists that recording_source takes, each in order of time. "
        "The other arguments are those that it will be given.");
}

} // namespace gr::gpudsp::python
