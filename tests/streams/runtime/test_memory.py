import gc
from copy import deepcopy

import pytest

from crowdmt.mt.engine import Engine
from crowdmt_streams.events.selection import SentenceRow
from crowdmt_streams.events.translation import PairRow
from crowdmt_streams.service import selection, translation
from crowdmt_streams.topology import ROLES


@pytest.mark.parametrize("role", [role for role in ROLES.values() if role.reopens_quickly])
def test_a_replaced_agent_is_freed_without_a_search_for_cycles(project, clinic, role):
    translation.learn(project, [PairRow(*pair) for pair in clinic.pool[:50]], "pairs")
    selection.add(project, [SentenceRow(source) for source, _ in clinic.pool[50:]], "pool")
    agent = project.private_copy(role)
    gc.collect()
    del agent
    assert gc.collect() == 0


def test_a_deep_copy_of_an_engine_outlives_it():
    engine = Engine("es", "en")
    engine.learn(["El gato duerme.", "El perro come."], ["The cat sleeps.", "The dog eats."])
    engine = deepcopy(engine)
    assert engine.translate(["El gato come."]) == ["The cat eats."]
