"""The rules of docs/architecture.md."""

import re
from collections import Counter
from graphlib import TopologicalSorter

from tool import ROOT

LAYERS = ["support", "compiler", "backends", "recorder", "kernels", "harness"]
SOURCES = {
    path.relative_to(ROOT): path.read_text()
    for layer in LAYERS
    for path in (ROOT / layer).rglob("*.[ch]pp")
}


def matching(pattern):
    return {str(path) for path, text in SOURCES.items() if re.search(pattern, text, re.MULTILINE)}


def included_folders():
    """The other folders that each folder includes. A file that nothing can include is left out."""
    graph = {}
    for path, text in SOURCES.items():
        if path.name != "main.cpp":
            folders = set(re.findall(r'^#include "(.+)/[^/\n]+"', text, re.MULTILINE))
            graph.setdefault(str(path.parent), set()).update(folders - {str(path.parent)})
    return graph


def test_includes_run_one_way_between_all_folders():
    order = list(TopologicalSorter(included_folders()).static_order())
    assert order[0] == "support"
    assert order.index("harness/peak") < order.index("harness/results")


def test_no_layer_includes_a_later_one():
    def layer(folder):
        return LAYERS.index(folder.split("/")[0])

    for folder, others in included_folders().items():
        assert all(layer(other) <= layer(folder) for other in others), folder
        if folder.startswith("kernels"):
            assert others <= {"kernels", "support", "support/os"}


def test_api_headers_stay_in_their_back_ends():
    for api, headers in {"vulkan": "vulkan", "opengl": "glad|GLFW|EGL|GL", "opencl": "CL"}.items():
        users = matching(rf'^#include [<"]({headers})/')
        homes = (f"backends/{api}/", f"recorder/{api}/")
        assert users and all(path.startswith(homes) for path in users)
        assert not {path for path in users if re.search(r"/(api|plan)\.", path)}
        insiders = matching(rf'^#include "backends/{api}/(?!(api|plan)\.hpp)')
        assert all(path.startswith(homes) for path in insiders)


def test_the_installed_headers_need_only_the_standard_library():
    headers = list((ROOT / "include").rglob("*.hpp"))
    includes = {name for path in headers for name in re.findall(r"#include (.+)", path.read_text())}
    assert len(headers) == 2
    assert {name for name in includes if "." in name} == {"<compute_compare/reference.hpp>"}


def test_only_a_back_end_names_its_options():
    assert matching(r'"(--)?(gl|vk)-\w') == {"backends/opengl/api.cpp", "backends/vulkan/api.cpp"}


def test_only_the_recorder_keeps_static_variables_and_nothing_uses_google_benchmarks_internals():
    keepers = matching(r"^\s*(static|thread_local) (?!const)[^(=;]*[=;{]")
    # It lives in another program, which calls it with nothing of ours.
    assert all(path.startswith("recorder/") for path in keepers)
    assert not matching(r"benchmark::internal")


def test_operating_system_calls_stay_in_folders_that_are_named_for_their_system():
    posix = matching(
        r"^#include <(sys/\w+|unistd|fcntl|dlfcn|poll|spawn|sched|signal)\.h>|<csignal>"
    )
    windows = matching(r"^#include (<windows.h>|.+/windows/)")
    # The recorder is loaded into other programs, and links nothing of ours.
    assert {path.rsplit("/", 1)[0] for path in posix - windows} == {
        "support/os/posix",
        "recorder/common/posix",
        "recorder/opengl/posix",
    }
    assert {path.rsplit("/", 1)[0] for path in windows} == {
        "support/os/windows",
        "recorder/common/windows",
        "recorder/opengl/windows",
        "backends/opengl/windows",
        "backends/monitors/windows",
    }
    assert not matching(r"_WIN32\b|__linux__|__MINGW")


def test_every_header_opens_with_what_it_is_for():
    headers = {str(path) for path in SOURCES if path.suffix == ".hpp"}
    assert headers - matching(r"\A// \S") == set()


def test_no_folder_has_over_thirty_files():
    sizes = Counter(str(path.parent) for path in SOURCES)
    assert {folder: size for folder, size in sizes.items() if size > 30} == {}
