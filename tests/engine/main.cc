// SPDX-License-Identifier: GPL-3.0-or-later
// Runs the suites on one device: engine-tests cpu|cuda [engines|long|seeds|sparse|none [TEST]]
// TEST is one fixture or test, such as gr::gpudsp::test::sar_engine_test.
#include "support.h"

#include <cppunit/extensions/TestFactoryRegistry.h>
#include <cppunit/ui/text/TestRunner.h>

#include <cstdlib>
#include <iostream>

namespace {

constexpr int skipped = 77;
gr::gpudsp::compute::device chosen;

} // namespace

const gr::gpudsp::compute::device& gr::gpudsp::test::device_under_test() { return chosen; }

int main(int count, char** arguments)
try {
    using namespace gr::gpudsp;
    const std::string request = count > 1 ? arguments[1] : "cpu";
    if (request != "cpu" && compute::gpu_count() == 0 &&
        std::getenv("GPUDSP_REQUIRE_GPU") == nullptr) {
        std::cout << "skipped: " << compute::why_no_gpu() << '\n';
        return skipped;
    }
    chosen = compute::choose_device(request);

    CppUnit::TextUi::TestRunner runner;
    const std::string suites = count > 2 ? arguments[2] : "engines";
    runner.addTest(CppUnit::TestFactoryRegistry::getRegistry(suites).makeTest());
    if (!chosen.is_gpu() && suites == "engines") {
        runner.addTest(CppUnit::TestFactoryRegistry::getRegistry("host").makeTest());
    }
    return runner.run(count > 3 ? arguments[3] : "") ? EXIT_SUCCESS : EXIT_FAILURE;
} catch (const std::exception& problem) {
    std::cerr << problem.what() << '\n';
    return EXIT_FAILURE;
}
