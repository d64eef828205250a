// SPDX-License-Identifier: GPL-3.0-or-later
#include "bindings.h"
#include "blocks/io/sample_ring.h"
#include "formats/files/output_folder.h"

#include <gnuradio/gpudsp/candidates_sink.h>

namespace gr::gpudsp::python {
namespace {

void bind_candidates_sink(py::module& module)
{
    using named_facts = decltype(search_summary::facts);
    bound_sink<candidates_sink>(
        module,
        "candidates_sink",
        R"(Writes a pulse search's candidates as PREFIX.csv, PREFIX.cand and PREFIX.html.

It does so also if nothing is found. The page needs a search with `cutouts` of 30 or more.
prefix: a path, whose folder must exist.
cutouts: adds HDF5 files for FETCH, which need a search with `cutouts` of -1.)")
        .def(py::init(&candidates_sink::make),
             arg("prefix"),
             arg("cutouts") = false,
             arg("overwrite") = false)
        .def("paths", &candidates_sink::paths, "The final names of the files, and of any folder.")
        .def("candidates", &candidates_sink::candidates, "Written so far.")
        .def("cutouts", &candidates_sink::cutouts, "Those of them that have a file of their own.")
        .def("_await_summary", &candidates_sink::await_summary)
        .def("_summarise", &candidates_sink::summarise, unlocked());
    py::class_<search_summary>(module, "_search_summary")
        .def(py::init<double, double, double, double, named_facts>());
}

void bind_dump_parts(py::module& module)
{
    bound_sink<sample_ring>(module, "_sample_ring")
        .def(py::init(&sample_ring::make))
        .def("items", &sample_ring::items)
        .def("description", &sample_ring::description, unlocked())
        .def("copy", [](const sample_ring& self, std::int64_t first, std::int64_t count) {
            const auto size = self.input_signature()->sizeof_stream_item(0);
            const py::bytes items(nullptr, count * size);
            char* to = PyBytes_AS_STRING(items.ptr());
            bool is_held = false;
            {
                const py::gil_scoped_release released;
                is_held = self.copy(first, count, to);
            }
            return is_held ? std::optional(items) : std::nullopt;
        });

    using formats::output_folder;
    py::class_<output_folder>(module, "_output_folder")
        .def(py::init<std::string, std::string, std::string, bool>())
        .def("open", &output_folder::open)
        .def("append",
             [](const output_folder& self, const std::string& name, const py::bytes& bytes) {
                 const std::string_view view = bytes;
                 const py::gil_scoped_release released;
                 self.append(name, view.data(), view.size());
             })
        .def("finish", &output_folder::finish, unlocked())
        .def("remove", &output_folder::remove, unlocked())
        .def("complete", &output_folder::complete, unlocked());
}

} // namespace

void bind_candidate_files(py::module& module)
{
    bind_candidates_sink(module);
    bind_dump_parts(module);
}

} // namespace gr::gpudsp::python
