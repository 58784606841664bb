import pytest

from crowdmt import sample
from crowdmt.formats import doubts
from crowdmt.formats.files import read_pairs

SOURCES, TARGETS = zip(*sample.load().pool, strict=True)


@pytest.fixture
def doubted(save, options):
    def doubted(sources, targets):
        paths = save("a.es", "\n".join(sources)), save("a.en", "\n".join(targets))
        assert len(list(read_pairs(*paths, options))) == len(sources)
        return options.doubts

    return doubted


def test_sound_pairs_raise_no_doubt(doubted):
    assert not doubted(SOURCES, TARGETS)


def test_swapped_files(doubted):
    assert doubted(TARGETS, SOURCES)[doubts.SWAPPED].count > len(SOURCES) / 3


def test_a_swapped_row_in_another_script(doubted, options):
    options.source_language = "ja"
    doubted(["はい", "No", "OK"], ["Yes", "いいえ", "Fine"])
    assert options.remarks() == ["Check 1 pair (the languages look swapped): see line 2."]


def test_a_lost_line_is_found_near_where_it_was_lost(doubted):
    found = doubted(SOURCES[:-1], TARGETS[:160] + TARGETS[161:])[doubts.SHIFTED]
    assert 120 < found.lines[0] <= 201


def test_one_wrong_pair_and_one_copy(doubted):
    found = doubted(SOURCES[:9], [*TARGETS[:7], " ".join(TARGETS[:9]), SOURCES[8]])
    assert (found[doubts.UNEQUAL].lines, found[doubts.COPIED].lines) == ([8], [9])
