import random

import piglit
from tool import APIS


def test_every_test_passes_on_every_api_and_in_the_interpreter(all_apis):
    functions, execution = piglit.installed()
    assert functions and execution, "piglit is not installed"
    paths = random.Random(1).sample(functions, 30) + execution
    faults = piglit.run(paths)
    assert len(faults) == len(paths) * (len(APIS) + 1)
    assert {key: fault for key, fault in faults.items() if fault} == {}
