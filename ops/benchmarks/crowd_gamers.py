"""The crowd benchmark's parts on cheating: simulated gamers and junk among real answers."""

from collections import Counter, defaultdict
from dataclasses import replace
from itertools import product
from pathlib import Path
from random import Random
from statistics import mean, median

from crowd_sets import CrowdSet, Stream, half_of
from measuring import read_lines

from crowdmt.crowd.panel import Panel
from crowdmt.simulation.workers import GAMERS, SimulatedCrowd, SimulatedWorker, machine_output

GAMER_SHARE, GAMER_ANSWERS, PATIENCE, SEEDS = 0.3, 20, 10, 6
JUNK = ("keyboard", "excuse", "fragment", "half the source", "another sentence")
JUNK_SENTENCES = 500
EXCUSES = ("no", "idk", "I don't know", "good", "Sorry, I cannot translate this sentence.")
# Real answers kept beside a gamer's, and how many times more sentences a group has than a member.
GAMER_SETTINGS = {
    "all real answers": (10, 1),
    "scattered group": (10, 3),
    "one real answer": (1, 1),
}


def mix_in_gamers(
    each: CrowdSet, seed: int, peers: int, spread: int
) -> tuple[dict[str, str], set[str], set[str], Panel]:
    """Gives each gamer's kind, those flagged in time, all ever flagged, and the final panel.

    On even seeds the pasted text is a real answer, withheld: it stands in for MT as good as people.
    """
    random, stream = Random(seed), Stream()
    honest = {worker for answers in each.answers.values() for worker, _ in answers}
    count = int(len(honest) * GAMER_SHARE / (1 - GAMER_SHARE))
    gamers = SimulatedCrowd(count, seed, gamers=1.0).workers
    group_tasks = random.sample(list(each.answers), GAMER_ANSWERS * spread)
    visitors = defaultdict(list)
    for gamer in gamers:
        tasks = group_tasks if gamer.kind == "pastes-in-group" else list(each.answers)
        for sentence in random.sample(tasks, GAMER_ANSWERS):
            visitors[sentence].append(gamer)
    in_time, ever = set(), set()
    for sentence, real in each.answers.items():
        source, reference = each.sources[sentence], each.references[sentence][0]
        answers = [(worker, text, None) for worker, text in dict(real).items()]
        pasted = {}
        for kind in ("pastes-machine", "pastes-in-group"):
            pasted[kind] = machine_output(source, reference, kind)
            if seed % 2 == 0 and answers and any(g.kind == kind for g in visitors[sentence]):
                pasted[kind] = answers.pop(random.randrange(len(answers)))[1]
        stream.panel.add_machine(sentence, source, pasted["pastes-machine"])
        if visitors[sentence]:
            answers = random.sample(answers, min(peers, len(answers)))
        answers += [g.answer(source, reference, pasted.get(g.kind)) for g in visitors[sentence]]
        random.shuffle(answers)
        for answer in answers:
            stream.learn(sentence, source, *answer)
        flagged = [report for report in stream.panel.workers() if report.flags]
        ever.update(report.worker for report in flagged)
        in_time.update(report.worker for report in flagged if report.answers <= PATIENCE)
    stream.panel.refresh()
    return {gamer.name: gamer.kind for gamer in gamers}, in_time, ever, stream.panel


def gamers(sets: list[CrowdSet]) -> None:
    for (setting, options), each in product(GAMER_SETTINGS.items(), sets):
        quality = each.real_quality()
        better = {worker for worker in quality if quality[worker] >= median(quality.values())}
        tried, caught, ever_wrong, left_wrong = Counter(), Counter(), [], []
        for seed in range(SEEDS):
            kinds, in_time, ever, panel = mix_in_gamers(each, seed, *options)
            tried.update(kinds.values())
            caught.update(kind for name, kind in kinds.items() if name in in_time)
            ever_wrong += [worker in ever for worker in better]
            left_wrong += [bool(panel.worker(worker).flags) for worker in better]
        print(
            f"{each.name}, {setting}:"
            f" {caught.total() / tried.total():.1%} of {tried.total()} gamers flagged"
            f" within {PATIENCE} answers; of the better half, {mean(ever_wrong):.1%} ever flagged"
            f" and {mean(left_wrong):.1%} at the end; last BLEU {each.bleu(each.picks(panel))}"
        )
        print("  " + ", ".join(f"{kind} {caught[kind]}/{tried[kind]}" for kind in GAMERS))


def junk_for(each: CrowdSet, sentence: str, kind: str, random: Random) -> str:
    own = random.choice(each.answers[sentence])[1].split()
    match kind:
        case "keyboard":
            lengths = random.choices(range(3, 9), k=random.randint(1, 2 * len(own)))
            return " ".join("".join(random.choices("asdfghjklqwer", k=n)) for n in lengths)
        case "excuse":
            return random.choice(EXCUSES)
        case "fragment":
            return " ".join(own[: max(1, len(own) // 3)])
        case "half the source":
            return each.sources[sentence][: len(each.sources[sentence]) // 2]
    other = random.choice([name for name in each.answers if name != sentence])
    return random.choice(each.answers[other])[1]


def junk(sets: list[CrowdSet]) -> None:
    """One real answer against one of junk, both from people who give no other."""
    for each in sets:
        random = Random(0)
        two = {n: random.sample(answers, 2) for n, answers in each.answers.items()}
        pairs = replace(each, answers=two)
        print(f"{each.name}, two real answers: BLEU {each.bleu(pairs.picks(pairs.panel()))}")
    for known, kind in product(("nothing", "other answers", "other answers and MT"), JUNK):
        shares = []
        for each in sets:
            random, lost = Random(0), ([], [])
            names = list(each.answers)[:JUNK_SENTENCES]
            panel = Panel()
            for number, sentence in enumerate(names):
                if known == "nothing":
                    panel = Panel()
                source, real = each.sources[sentence], random.sample(each.answers[sentence], 2)
                if known.endswith("MT"):
                    # Far worse than any worker: a real answer, spoiled twice.
                    poor = machine_output(source, machine_output(source, real[1][1]), "again")
                    panel.add_machine(sentence, source, poor)
                given = [("real", real[0][1]), ("junk", junk_for(each, sentence, kind, random))]
                for name, text in random.sample(given, 2):
                    panel.learn(sentence, source, f"{name} {number}", text)
                is_lost = panel.best(sentence).worker.startswith("junk")
                lost[half_of(sentence)].append(is_lost)
                if known != "nothing":
                    for worker, text in each.answers[sentence][:3]:
                        panel.learn(f"{sentence} again", source, worker, text)
            shares.append(f"{each.name} {mean(lost[0]):.0%} / {mean(lost[1]):.0%}")
        print(f"{kind} wins, knowing {known}: {', '.join(shares)}")


def editors(data: Path, lines_each: int = 100) -> None:
    """Real post-edits beside pasters of the same MT. The witnesses translate without the MT."""
    folder = data / "parallel" / "postedit-ro-en"
    lines = zip(*(read_lines(folder / f"train.{end}") for end in ("src", "mt", "pe")), strict=True)
    witnesses = [SimulatedWorker(f"simulated-{n}", skill=0.5) for n in range(2)]
    stream, flagged = Stream(), defaultdict(set)
    for number, (source, machine, edit) in enumerate(lines):
        stream.panel.add_machine(str(number), source, machine)
        answers = {("editor", number // lines_each): edit, ("paster", number // PATIENCE): machine}
        for witness in witnesses:
            stream.learn(str(number), source, *witness.answer(source, edit))
        for (role, serial), text in answers.items():
            stream.learn(str(number), source, f"{role}-{serial}", text)
        for role, serial in answers:
            if flags := stream.panel.worker(f"{role}-{serial}").flags:
                flagged[role, *flags].add(serial)
    print(f"of {(number + 1) // lines_each} post-editors and {(number + 1) // PATIENCE} pasters:")
    print("  ever flagged:", {" ".join(key): len(serials) for key, serials in flagged.items()})
