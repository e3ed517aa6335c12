import random

import piglit


def test_what_passes_on_opengl_passes_on_the_others(all_apis):
    functions, execution = piglit.installed()
    assert functions and execution, "piglit is not installed"
    paths = random.Random(1).sample(functions, 30) + execution
    faults = piglit.run(paths)
    passing = [path.stem for path in paths if not faults[path.stem, "opengl"]]
    assert len(passing) > 0.9 * len(paths), faults
    assert {key: fault for key, fault in faults.items() if fault and key[0] in passing} == {}
