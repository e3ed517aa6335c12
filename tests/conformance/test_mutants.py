"""The checker finds each fault that is seeded into a clean shader, or the miss has its reason."""

import random
import shutil

import mutants
import pytest
from other_drivers import require

LOGIC = "the condition is part of the arithmetic, so the result is wrong but defined"
REPEATED = "the spare invocations write again what another writes, with the same value"
UNUSED = "what is then undefined is never used"
MISSES = {
    "stencil/stencil.comp: if (x >= width) return; #1": "each store has a test of its own",
    "scan/scan.comp: uint total = 0u; #1": UNUSED,
    "scan/scan.comp: if (uint(run) < thread % uint(runs + 1)) #1": LOGIC,
    "scan/look_back.glsl: if (thread < uint(WINDOW)) #1": "the next line's test is narrower",
    "sort/scatter.comp: if (words[0] < own_count) #1": "it only counts tries",
    "fft/fft.comp: if (k >= 4) #1": LOGIC,
    "fft/fft.comp: if (radix >= 4) #1": LOGIC,
    "fft/fft.comp: if (radix >= 8) #1": LOGIC,
    "fft/fft.comp: if (radix >= 16) #1": LOGIC,
    "particles/particles.comp: if (p.position.y < floor_height) #1": LOGIC,
    "prefilter/prefilter.comp: if (at.z < 2) #1": LOGIC,
    "fft/fft.comp: if (which >= batch) return; #1": REPEATED,
    "fluid/divergence.comp: if (outside()) return; #1": REPEATED,
    "fluid/jacobi.comp: if (outside()) return; #1": REPEATED,
}


@pytest.fixture(scope="module")
def found():
    return mutants.each(mutants.kinds_found, mutants.all_mutants())


def test_each_mutant_is_caught_or_has_no_undefined_behaviour(found):
    assert len(found) > 5 * len(MISSES)
    assert {mutant.name for mutant, kinds in found.items() if not kinds} == set(MISSES)


def test_oclgrind_agrees_on_a_sample(all_apis, found):
    require(shutil.which("oclgrind"), "Oclgrind is not installed")
    # Oclgrind knows nothing of restrict.
    caught = [mutant for mutant, kinds in found.items() if kinds - {"alias"}]
    judged = [mutant for mutant in caught if mutant.change != "initialiser"]
    quick = [mutant for mutant in judged if mutant.workload in mutants.QUICK_IN_OCLGRIND]
    objects = mutants.each(mutants.oclgrind_objects, random.Random(1).sample(quick, 4))
    assert [mutant.name for mutant, does in objects.items() if not does] == []
