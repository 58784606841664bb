from collections import Counter

from crowdmt.pay.money import UNIT
from crowdmt.simulation.workers import SimulatedCrowd
from crowdmt_streams.agents import aggregator
from crowdmt_streams.agents.collection import judging, picks
from crowdmt_streams.events import wire
from crowdmt_streams.events.crowd import (
    CrowdSettings,
    HeldOutPicks,
    LeadChoice,
    Review,
    Ruling,
    Submission,
    Translations,
    Workers,
)
from crowdmt_streams.events.money import Payout
from crowdmt_streams.events.tasks import Claim, TaskChanges
from desk import Desk


def crowd_answers(clinic, sentences):
    crowd = SimulatedCrowd(size=8)
    return [
        Submission(source, answer.worker, answer.text)
        for source, reference in clinic.pool[:sentences]
        for answer in crowd.answers(source, reference)
    ]


def test_a_block_withdraws_the_pick_and_reopens_the_task_until_it_is_lifted():
    desk = Desk(["tengo tos"], most_answers=1)
    desk.work("a", "I cough")
    desk.perform(Ruling("a", "block"))
    assert (desk.learned(), desk.agent.counts()["translated"]) == ([], 0)
    desk.perform(Ruling("a", "unblock"))
    assert desk.learned() == [("tengo tos", "I cough", "CROWD")]
    assert [change.status for change in desk.rows(TaskChanges)] == ["done", "open", "done"]


def test_a_rejection_takes_back_only_what_is_still_owed():
    desk = Desk(["uno", "dos"], per_task=1, budget=2, most_answers=1)
    desk.work("a", "one")
    desk.perform(Payout(None, 2))
    desk.work("a", "two")
    desk.perform(Review([0, 1], [], "wrong"))
    account = desk.books.ledger.account("a")
    assert (account.earned, account.owed, desk.learned()) == (UNIT, 0, [])
    assert desk.claim("b").item == "uno"


def test_the_leads_choice_holds_against_later_answers_until_it_is_cleared():
    desk = Desk(["tengo tos"], fewest_answers=4)
    desk.work("a", "I cough")
    desk.perform(LeadChoice("tengo tos", "I have a cough"))
    assert desk.claim("b") == "no-tasks"
    desk.perform(Submission("tengo tos", "c", "I cough"))
    assert desk.learned() == [("tengo tos", "I have a cough", "LEAD")]
    desk.perform(LeadChoice("tengo tos", None))
    assert desk.learned() == [("tengo tos", "I cough", "CROWD")]
    assert desk.claim("b").item == "tengo tos"


def test_a_held_out_sentence_gets_extra_answers_and_is_never_learned():
    desk = Desk(held_out_answers=3, most_answers=1)
    desk.select(["tengo tos"], held_out="test")
    for worker in "abc":
        desk.work(worker, "I cough")
    assert (desk.claim("d"), desk.learned()) == ("no-tasks", [])
    for worker in "abc":
        desk.perform(Ruling(worker, "block"))
    told = [(pick.part, pick.translation) for pick in desk.rows(HeldOutPicks)]
    assert told == [("test", "I cough"), ("test", None)]


def test_learning_from_all_answers_follows_their_weights_and_can_be_turned_off():
    desk = Desk()
    desk.perform(CrowdSettings("all"))
    texts = ["I have a bad cough", "I have a nasty cough", "I have a bad cold", "qqq zzz"]
    for number, text in enumerate(texts):
        desk.perform(Submission("tengo mucha tos", f"w{number}", text))
    copies = Counter(target for _, target, _ in desk.learned())
    [sentence_id] = desk.books.sentences.ids
    for answer in desk.books.panel.answers(sentence_id):
        assert abs(copies[answer.text] - answer.weight * len(texts)) <= 0.5
    assert len(copies) > 1
    assert "qqq zzz" not in copies
    desk.perform(CrowdSettings("agreement"))
    assert [origin for _, _, origin in desk.learned()] == ["CROWD"]


def test_a_round_in_several_events_ends_only_at_the_last(monkeypatch):
    monkeypatch.setattr(wire, "RECORD_BYTES", 100)
    desk = Desk()
    for number in range(5):
        desk.write(Submission("tengo tos", f"w{number}", "I cough"))
    *arrived, lost = desk.agent.decide()
    for decision in arrived:
        desk.write(decision)
    desk.settle()
    assert lost.workers[-1] in [w for event in desk.events(Workers) for w in event.workers]
    assert len(desk.rows(Translations)) == 1


def test_a_claim_is_answered_while_a_long_reconsideration_goes_on(monkeypatch, clinic):
    monkeypatch.setattr(judging, "SENTENCES_PER_STEP", 2)
    desk = Desk(["una frase nueva"])
    for answer in crowd_answers(clinic, 12):
        desk.write(answer)
    desk.settle()
    desk.write(CrowdSettings("random"))
    desk.write(Claim("a"))
    for decision in desk.agent.decide():
        desk.write(decision)
    assert list(desk.agent.unanswered()) == [CrowdSettings.TOPIC]
    desk.settle()
    books = desk.books
    for sentence_id in books.sentences.ids[1:]:
        assert books.picks.translation(sentence_id) == books.panel.best(sentence_id, "random").text


def test_the_sweep_of_a_large_project_brings_old_picks_up_to_date(monkeypatch, clinic):
    monkeypatch.setattr(judging, "SMALL_PROJECT_ANSWERS", 0)
    desk = Desk()
    desk.perform(Submission("tengo mucha tos", "copier", "I cough a lot"))
    desk.perform(Submission("tengo mucha tos", "honest", "I have a bad cough"))
    desk.perform(Submission("tengo mucha tos", "copier 2", "I cough a lot"))
    assert ("tengo mucha tos", "I cough a lot", "CROWD") in desk.learned()
    for source, reference in clinic.pool[:30]:
        for worker in ("honest", "other", "copier", "copier 2"):
            desk.write(Submission(source, worker, source if "copier" in worker else reference))
    desk.settle()
    assert ("tengo mucha tos", "I have a bad cough", "CROWD") in desk.learned()


def test_near_ties_are_not_relearned_at_every_refresh(monkeypatch, clinic):
    def announced():
        desk = Desk()
        for answer in crowd_answers(clinic, 120):
            desk.perform(answer)
        return len(desk.rows(Translations))

    steady = announced()
    monkeypatch.setattr(picks, "CLEAR_LEAD", 1.0)
    assert steady < announced()


def test_a_flagged_workers_junk_is_not_learned_while_its_task_is_unfinished(clinic):
    pairs = dict(clinic.pool[:12])
    desk = Desk(pairs, fewest_answers=2)
    junked = [desk.work("lazy", "I dont know").item]
    assert [target for _, target, _ in desk.learned()] == ["I dont know"]
    junked += [desk.work("lazy", "I dont know").item for _ in range(7)]
    assert desk.books.panel.is_flagged("lazy")
    assert (desk.learned(), desk.books.desk.accepted_words) == ([], 0)

    for _ in pairs:
        grant = desk.claim("ana")
        desk.answer(grant, pairs[grant.item])
        if grant.item in junked:
            break
    assert (grant.item, pairs[grant.item], "CROWD") in desk.learned()
    assert all(target != "I dont know" for _, target, _ in desk.learned())
    desk.perform(Ruling("lazy", "overrule"))
    assert set(junked) <= {source for source, _, _ in desk.learned()}


def test_an_endless_stream_of_claims_delays_picks_only_so_long():
    desk = Desk(["uno", "dos"])
    answered = desk.write(desk.submission(desk.claim("ana"), "one"))
    while not desk.learned():
        desk.write(Claim("bo"))
        for decision in desk.agent.decide():
            desk.write(decision)
    assert 10 < len(desk.entries) - answered < aggregator.ENTRIES_UNANNOUNCED + 10
