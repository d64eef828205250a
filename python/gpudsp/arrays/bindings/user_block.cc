// SPDX-License-Identifier: GPL-3.0-or-later
// Joins a Python object to the block that calls it.
#include "native.h"

#include "blocks/user/user_block.h"
#include "python_thread.h"

#include <algorithm>

namespace gr::gpudsp::python {
namespace {

//! A port's format, and the type and shape of an item.
using port = std::tuple<stream_format, std::string, extents>;

std::vector<stream_format> formats_of(const std::vector<port>& ports)
{
    std::vector<stream_format> formats;
    formats.reserve(ports.size());
    for (const port& one : ports) {
        formats.push_back(std::get<stream_format>(one));
    }
    return formats;
}

std::vector<array> views_of(const std::vector<user::span>& spans,
                            const std::vector<port>& ports,
                            const compute::device& where)
{
    std::vector<array> views;
    for (const user::span& span : spans) {
        auto [format, type, shape] = ports[views.size()];
        shape.insert(shape.begin(), static_cast<std::int64_t>(span.count));
        views.emplace_back(span.keeper, span.items, where, type_named(type), shape);
    }
    return views;
}

py::list listed(const std::vector<array>& views)
{
    py::list found;
    for (const array& view : views) {
        found.append(view.where.is_gpu() ? py::cast(view) : as_numpy(view));
    }
    return found;
}

//! Other libraries take the thread's current GPU for their own.
void make_current(const compute::device& where)
{
    compute::queue& on = device_scope(where).queue();
    on.select();
}

void call_work(const py::object& owner,
               const compute::device& where,
               const std::vector<array>& inputs,
               const std::vector<array>& outputs)
{
    make_current(where);
    std::exception_ptr raised;
    try {
        owner.attr("_work")(listed(inputs), listed(outputs));
    } catch (const py::error_already_set&) {
        raised = std::current_exception();
    }
    const auto is_lent = [](const array& view) { return view.memory->lent.load(); };
    if (std::any_of(inputs.begin(), inputs.end(), is_lent) ||
        std::any_of(outputs.begin(), outputs.end(), is_lent)) {
        const py::gil_scoped_release released;
        device_scope(where).wait_for_all();
    }
    if (raised) {
        std::rethrow_exception(raised);
    }
}

//! What the block calls. Each job has its own hold on the Python object.
struct hooks {
    void begin(const compute::device& where,
               const stream_description& input,
               std::vector<stream_description>& described)
    {
        const auto changed = std::make_shared<std::vector<stream_description>>(described);
        thread.run([where, input, changed, held = owner] {
            make_current(where);
            const auto copy = py::return_value_policy::copy;
            *changed = held->attr("_begin")(py::cast(input, copy), py::cast(*changed, copy))
                           .cast<std::vector<stream_description>>();
        });
        described = *changed;
    }

    void work(const compute::device& where,
              const std::vector<user::span>& from,
              const std::vector<user::span>& to)
    {
        thread.run([where,
                    held = owner,
                    in = views_of(from, inputs, where),
                    out = views_of(to, outputs, where)] { call_work(*held, where, in, out); });
    }

    std::shared_ptr<py::object> owner;
    std::vector<port> inputs;
    std::vector<port> outputs;
    python_thread thread;
};

//! The Python object holds this, and its block holds the Python object.
struct block_host {
    block_host(py::object self,
               const std::string& name,
               const std::vector<port>& inputs,
               const std::vector<port>& outputs,
               std::int64_t decimation,
               std::int64_t batch,
               const std::string& device)
    {
        const auto called = std::make_shared<hooks>();
        owner = called->owner = shared_object(std::move(self));
        called->inputs = inputs;
        called->outputs = outputs;
        const py::gil_scoped_release released;
        const device_scope scope(compute::choose_device(device));
        block = user::make_block({ name,
                                   formats_of(inputs),
                                   formats_of(outputs),
                                   decimation,
                                   batch,
                                   [called](auto&&... given) { called->begin(given...); },
                                   [called](auto&&... given) { called->work(given...); } },
                                 device);
    }

    //! The Python object, once neither a flowgraph nor a call has a use for it.
    PyObject* idle_owner() const
    {
        // The block's other holder is its Python wrapper.
        return block.use_count() <= 2 && owner.use_count() == 1 ? owner.lock()->ptr() : nullptr;
    }

    std::weak_ptr<py::object> owner;
    std::shared_ptr<gpudsp::block> block;
};

//! Shows the collector that cycle, so that a block lasts just as long as a flowgraph has it.
void make_collectable(PyHeapTypeObject* type)
{
    type->ht_type.tp_flags |= Py_TPFLAGS_HAVE_GC;
    type->ht_type.tp_traverse = [](PyObject* self, visitproc visit, void* arg) {
        Py_VISIT(Py_TYPE(self));
        const auto held = reinterpret_cast<py::detail::instance*>(self)->get_value_and_holder();
        PyObject* owner =
            held.holder_constructed() ? held.value_ptr<block_host>()->idle_owner() : nullptr;
        Py_VISIT(owner);
        return 0;
    };
}

} // namespace

void bind_user_block(py::module& module)
{
    py::class_<block_host>(module, "UserBlock", py::custom_type_setup(make_collectable))
        .def(py::init<py::object,
                      const std::string&,
                      const std::vector<port>&,
                      const std::vector<port>&,
                      std::int64_t,
                      std::int64_t,
                      const std::string&>())
        .def("block", [](const block_host& self) { return self.block; });
    py::module::import("atexit").attr("register")(
        py::cpp_function(&python_thread::shut_down, py::call_guard<py::gil_scoped_release>()));
}

} // namespace gr::gpudsp::python
