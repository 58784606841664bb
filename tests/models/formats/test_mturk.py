import pytest

from crowdmt.errors import InputError
from crowdmt.formats.files import AnswerRow, read_answers

# As in real batches, the rows lack the last two cells.
BATCH = """\
HITId,WorkerId,AssignmentStatus,WorkTimeInSeconds,Input.src,Input.seg1,Input.seg2,Input.seg10,\
Answer.translation10,Answer.age,Answer.translation1,Answer.translation2,Approve,Reject
h1,w1,Approved,90,es,uno,dos,diez,ten,31,one,two
h1,w2,Rejected,4,es,uno,dos,diez,x,20,x,x
h1,w3,Submitted,50,es,uno,dos,diez,{},45,one,two
h2,w1,Approved,,es,once,,,,31,eleven,
"""


@pytest.mark.parametrize("separator", ",;")
def test_each_sentence_of_an_assignment_is_an_answer(save, options, separator):
    path = save("batch.csv", BATCH.replace(",", separator))
    assert list(read_answers(path, options)) == [
        AnswerRow("uno", "w1", "one", seconds=30),
        AnswerRow("dos", "w1", "two", seconds=30),
        AnswerRow("diez", "w1", "ten", seconds=30),
        AnswerRow("uno", "w3", "one", seconds=25),
        AnswerRow("dos", "w3", "two", seconds=25),
        AnswerRow("once", "w1", "eleven"),
    ]
    assert options.skipped == {"rejected assignment": 3, "empty translation": 1}


def test_one_sentence_to_a_row_with_its_id(save, options):
    path = save("batch.csv", "WorkerId,Input.seg_id,Input.spanish,Answer.english\nw1,7,uno,one\n")
    assert list(read_answers(path, options)) == [AnswerRow("uno", "w1", "one", "7")]


def test_other_names_are_chosen_with_the_column_option(save, options):
    path = save("batch.csv", "WorkerId,Input.a_1,Input.a_2,Answer.b_2,Answer.b_1\nw,u,d,two,one\n")
    with pytest.raises(InputError, match=r"Answer\.b_.*--column translation="):
        list(read_answers(path, options))
    options.columns = {"translation": "Answer.b"}
    with pytest.raises(InputError, match=r"Input\.a_.*--column source="):
        list(read_answers(path, options))
    options.columns = {"translation": "Answer.b", "source": "a_1"}
    assert [row[:3] for row in read_answers(path, options)] == [
        ("u", "w", "one"),
        ("d", "w", "two"),
    ]


def test_a_sentence_with_no_answer_column_is_counted(save, options):
    path = save("batch.csv", "WorkerId,Input.seg1,Input.seg2,Answer.translation2\nw,uno,dos,two\n")
    assert list(read_answers(path, options)) == [AnswerRow("dos", "w", "two")]
    assert options.skipped == {"empty translation": 1}


def test_limits_hold_in_a_batch(save, options):
    with pytest.raises(InputError, match=r"line 2: .*50,000"):
        list(read_answers(save("batch.csv", BATCH.replace("ten,", "x" * 50_001 + ",")), options))


@pytest.mark.parametrize("batch", ["1234", "1959533"])
def test_real_rating_batches_are_refused_with_that_cause(public_data, options, batch):
    path = public_data / f"formats/mturk/Batch_{batch}_batch_results.csv"
    with pytest.raises(InputError, match="has no translations; it may hold ratings"):
        list(read_answers(path, options))
