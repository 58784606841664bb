"""Whatever happens, and wherever the owner dies, the aggregator's limits hold."""

import random
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crowdmt.pay.ledger import spending
from crowdmt.pay.money import UNIT
from crowdmt_streams.events import wire
from crowdmt_streams.events.crowd import CrowdSettings, LeadChoice, Review, Ruling
from crowdmt_streams.events.money import Bonus, Payout
from crowdmt_streams.events.project import Tick, Undone
from crowdmt_streams.events.tasks import Cancel, Claim, Grants, Skip, TaskChanges
from crowdmt_streams.runtime.snapshots import differences
from desk import MINUTE, Desk, new_aggregator

WORKERS = [f"w{number}" for number in range(7)]
SOURCES = [f"frase {word}" for word in ("uno", "dos", "tres", "cuatro", "cinco", "seis", "siete")]
TEXTS = ["the first phrase", "the first sentence", "something else", "a first phrase"]
MOST_ANSWERS, CAP, STEPS = 3, 5, 220


class Chaos:
    """Random inputs, with decisions that arrive late, in part, or never."""

    def __init__(self, seed, budget, fewest):
        self.random = random.Random(seed)
        self.budget = budget * UNIT
        self.desk = Desk(
            SOURCES,
            per_task=1,
            budget=budget,
            fewest_answers=fewest,
            most_answers=MOST_ANSWERS,
            tasks_per_worker=CAP,
            task_days=0.25,
        )
        self.in_flight = []

    def grants(self):
        return [grant for event in self.desk.events(Grants) for grant in event.granted]

    def step(self):
        desk, choice = self.desk, self.random.choice
        worker, grants = choice(WORKERS), self.grants()
        [action] = self.random.choices(
            [
                "decide",
                "claim",
                "answer",
                "skip",
                "wait",
                "rule",
                "review",
                "money",
                "lead",
                "crash",
            ],
            [40, 25, 22, 2, 3, 3, 4, 5, 2, 3],
        )
        if action == "decide":
            self.decide()
        elif action == "claim":
            desk.write(Claim(worker))
        elif action == "answer" and grants:
            desk.write(desk.submission(choice(grants[-6:]), choice(TEXTS)))
        elif action == "skip" and grants:
            grant = choice(grants)
            desk.write(Skip(grant.worker, grant.claim, choice([None, "junk"])))
        elif action == "wait":
            desk.now += choice([1, 20, 70]) * MINUTE
            desk.write(Tick())
        elif action == "rule":
            desk.write(Ruling(worker, choice(["block", "unblock", "unblock", "overrule"])))
        elif action == "review":
            answers = self.random.sample(range(len(desk.books.panel) + 3), 3)
            desk.write(Review(answers, [], choice([None, "wrong"])))
        elif action == "money":
            self.move_money(worker)
        elif action == "lead":
            source, method = choice(SOURCES), choice(["all", "vote", "agreement"])
            lead = LeadChoice(source, choice([None, "mine"]))
            desk.write(choice([Cancel([source]), lead, CrowdSettings(method)]))
        elif action == "crash":
            self.in_flight, state = [], desk.agent.state()
            desk.agent = new_aggregator()
            desk.agent.restore(state)

    def move_money(self, worker):
        undone = {entry.undoes.position for entry in self.desk.entries if entry.undoes}
        payouts = [
            entry
            for entry in self.desk.entries
            if isinstance(entry.event, Payout) and entry.position not in undone
        ]
        if payouts and self.random.random() < 0.3:
            payout = self.random.choice(payouts)
            self.desk.write(Undone(Payout.TOPIC, payout.position), payout)
        else:
            self.desk.write(
                self.random.choice([Bonus(worker, UNIT // 3, "thanks"), Payout(None, 2)])
            )

    def decide(self):
        if self.in_flight:
            for _ in range(self.random.randint(1, len(self.in_flight))):
                self.desk.write(self.in_flight.pop(0))
        elif self.desk.agent.unanswered():
            before = self.desk.agent.state()["books"]
            self.in_flight = self.desk.agent.decide()
            assert self.desk.agent.state()["books"] == before
            self.check_quotas()

    def check_quotas(self):
        books = self.desk.books
        new = [g for event in self.in_flight if isinstance(event, Grants) for g in event.granted]
        held = Counter(
            lease.item for lease in books.leases.by_grant.values() if lease.status == "open"
        )
        for item, count in Counter(grant.item for grant in new).items():
            assert books.tasks.of(item).status == "open"
            assert books.panel.answer_count(item) + held[item] + count <= MOST_ANSWERS

    def check_money(self):
        books = self.desk.books
        assert books.ledger.spent + books.ledger.reserved <= self.budget
        assert all(account.owed >= 0 for account in books.ledger.accounts.values())

    def check_journal(self):
        desk, books = self.desk, self.desk.books
        grants, leases = self.grants(), books.leases.by_grant
        answered = [
            row.claim for e in desk.events(Grants) for row in (*e.granted, *e.refused, *e.resumed)
        ]
        assert sorted(answered) == [e.position for e in desk.entries if isinstance(e.event, Claim)]
        assert len({(grant.worker, grant.item) for grant in grants}) == len(grants)
        kept = Counter(g.worker for g in grants if leases[g.claim].status != "skipped")
        assert max(kept.values(), default=0) <= CAP
        paid, bonuses = Counter(), Counter()
        for line in desk.lines():
            bonuses[line.request] += line.kind == "bonus"
            if line.grant:
                paid[line.grant] += spending(line.kind, line.amount)
                assert 0 <= paid[line.grant] <= UNIT
                assert leases[line.grant].status == "answered"
        assert max(bonuses.values(), default=0) <= 1
        assert books.ledger.spent == paid.total() + bonuses.total() * (UNIT // 3)
        assert books.ledger.reserved == sum(
            lease.pay for lease in leases.values() if lease.status == "open"
        )
        is_open = dict.fromkeys(SOURCES, True)
        for change in desk.rows(TaskChanges):
            assert is_open[change.sentence_id] != (change.status == "open")
            is_open[change.sentence_id] = change.status == "open"
        assert is_open == {source: books.tasks.of(source).status == "open" for source in SOURCES}

    def check_models(self):
        books, learned = self.desk.books, self.desk.learned()
        for source in SOURCES:
            counted = [a.text for a in books.panel.answers(source) if a.status == "counted"]
            lead = books.sentences.by_id[source].lead_choice
            pairs = [(target, origin) for known, target, origin in learned if known == source]
            if lead:
                assert pairs == [(lead, "LEAD")]
            else:
                assert [origin for _, origin in pairs].count("CROWD") == bool(counted)
                assert {target for target, _ in pairs} <= set(counted)


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(st.integers(0, 2**32), st.sampled_from([2, 6, 12, 100]), st.integers(1, MOST_ANSWERS))
def test_limits_hold_and_a_replay_equals_the_live_state(seed, budget, fewest):
    with pytest.MonkeyPatch.context() as patch:
        # Records this small cut every list of decisions into many, for a crash to fall between.
        patch.setattr(wire, "RECORD_BYTES", 150)
        chaos = Chaos(seed, budget, fewest)
        for _ in range(STEPS):
            chaos.step()
            chaos.check_money()
        chaos.desk.settle()
    chaos.check_money()
    chaos.check_journal()
    chaos.check_models()
    replayed = new_aggregator()
    for entry in chaos.desk.entries:
        replayed.apply(entry)
    assert differences(chaos.desk.agent.state(), replayed.state()) == []
