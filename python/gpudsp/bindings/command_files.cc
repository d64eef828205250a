// SPDX-License-Identifier: GPL-3.0-or-later
// What common/file_guards.py needs to treat a pipeline's files as the sinks treat their own.
#include "bindings.h"
#include "formats/files/final_names.h"
#include "formats/files/input_log.h"

namespace gr::gpudsp::python {
namespace {

using formats::finished_file;
using formats::output_files;

//! A finished_file as it can be sent to another process: without its lock.
using unlocked_file = std::tuple<std::string, bool, std::optional<formats::file_identity>>;

void bind_inputs(py::module& module)
{
    module.def("_open_input_log", &formats::open_input_log);
    module.def("_close_input_log", &formats::close_input_log);
    module.def("_note_input", &formats::note_input);
    module.def("_require_other_than_inputs", &formats::require_other_than_inputs);
}

void bind_final_names(py::module& module)
{
    module.def("_hold_final_names", &formats::hold_final_names);
    module.def(
        "_name_held_files",
        [] { formats::give_final_names(formats::release_final_names()); },
        unlocked());
    module.def("_release_final_names", [] {
        std::vector<unlocked_file> files;
        for (const finished_file& file : formats::release_final_names()) {
            files.emplace_back(file.path, file.overwrite, file.identity);
        }
        return files;
    });
    module.def(
        "_give_final_names",
        [](const std::vector<unlocked_file>& released) {
            std::vector<finished_file> files;
            files.reserve(released.size());
            for (const auto& [name, overwrite, identity] : released) {
                files.push_back({ name, overwrite, identity });
            }
            formats::give_final_names(std::move(files));
        },
        unlocked());
}

} // namespace

void bind_command_files(py::module& module)
{
    bind_inputs(module);
    bind_final_names(module);
    py::class_<output_files>(module, "_output_file", "A file that is written as PATH.part.")
        .def(py::init([](const std::string& file, bool overwrite) {
            return std::make_unique<output_files>(std::vector{ file }, overwrite);
        }))
        .def("append",
             [](output_files& self, const py::buffer& bytes) {
                 const py::buffer_info view = bytes.request();
                 if (view.ndim != 1 || view.strides[0] != view.itemsize) {
                     throw py::value_error("the bytes to write must be one contiguous run");
                 }
                 const py::gil_scoped_release released;
                 self.append(0, view.ptr, view.size * view.itemsize);
             })
        .def("rewrite_start",
             [](output_files& self, const py::bytes& text) { self.rewrite_start(0, text); })
        .def(
            "complete",
            [](output_files& self) { self.complete(formats::run_in_turn); },
            unlocked());
}

} // namespace gr::gpudsp::python
