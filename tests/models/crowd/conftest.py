from random import Random

import pytest

from crowdmt.crowd.panel import Panel
from crowdmt.simulation.workers import SimulatedWorker, machine_output


class Project:
    """A panel, with made-up sentences in a made-up language and four simulated honest workers."""

    def __init__(self):
        self.panel, self.random, self.sentences = Panel(), Random(0), 0
        self.honest = [SimulatedWorker(f"simulated-{n}", 0.3 + n / 10) for n in range(4)]
        self._words = [[self._word(), self._word()] for _ in range(150)]

    def _word(self):
        return "".join(self.random.choices("abdefgiklmnoprstu", k=self.random.randint(3, 7)))

    def sentence(self):
        """A new sentence's id, source and reference."""
        self.sentences += 1
        words = self.random.sample(self._words, self.random.randint(8, 14))
        return str(self.sentences), *(" ".join(side) + "." for side in zip(*words, strict=True))

    def work(self, count, *guests, honest=4, gold=False, machine=machine_output):
        """A guest is a simulated worker, or a name and a function of the source and reference."""
        for _ in range(count):
            name, source, reference = self.sentence()
            self.panel.add_machine(name, source, machine(source, reference))
            if gold:
                self.panel.set_gold(name, source, reference)
            for worker in (*self.honest[:honest], *guests):
                if isinstance(worker, SimulatedWorker):
                    self.panel.learn(name, source, *worker.answer(source, reference))
                else:
                    self.panel.learn(name, source, worker[0], worker[1](source, reference))

    def flagged(self):
        return {report.worker: report.flags for report in self.panel.workers() if report.flags}


@pytest.fixture
def project():
    return Project()
