# SPDX-License-Identifier: GPL-3.0-or-later
"""Runs the installed `gpudsp` command."""

import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import resources

TIME_LIMIT = 120


def attempt(*arguments, **options):
    command = ["gpudsp", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=TIME_LIMIT, **options)


def succeed(*arguments, **options):
    result = attempt(*arguments, **options)
    assert result.returncode == 0, result.stderr
    return result


def fail(*arguments, **options):
    """Returns the message of a command that must end with status 1."""
    result = attempt(*arguments, **options)
    assert result.returncode == 1, f"status {result.returncode}: {result.stderr}"
    assert "Traceback" not in result.stderr, result.stderr
    return result.stderr


@contextmanager
def running(*arguments, stderr=subprocess.PIPE, **options):
    """Gives the command's process, and kills it afterwards."""
    command = ["gpudsp", *map(str, arguments)]
    with subprocess.Popen(command, stderr=stderr, text=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_for(process, condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert process.poll() is None, process.stderr.read()
        assert time.monotonic() < deadline, "the command did not get that far"
        time.sleep(0.002)


def wait_for_a_file(process, folder, pattern):
    wait_for(process, lambda: any(folder.glob(pattern)))


def build_fake_driver(folder):
    """Returns the folder, to put on a command's LD_LIBRARY_PATH."""
    source = Path(__file__).parents[1] / "install" / "fake_driver.c"
    subprocess.run(["cc", "-shared", "-fPIC", source, "-o", folder / "libcuda.so.1"], check=True)
    return folder


def peak_memory_of(*arguments):
    """The resident bytes of a command that must succeed."""
    return resources.peak_memory(["gpudsp", *arguments])
