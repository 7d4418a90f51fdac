import csv
import io
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from posewright.core.errors import PosewrightError
from posewright.training.data.tables import read_table

seeded = settings(derandomize=True, deadline=None, max_examples=100, database=None)
CELLS = st.text('ab é,;"\t\n', min_size=1, max_size=8).map(str.strip).filter(lambda cell: cell and " \n" not in cell)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("tables") / "captions.csv"


@seeded
@given(
    rows=st.lists(st.tuples(CELLS, st.floats(0, 1e4)), max_size=4),
    delimiter=st.sampled_from(",;\t"),
    point=st.sampled_from(".,"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    title=st.sampled_from(["", "Shot list\r\n\r\n"]),
)
def test_a_table_reads_back_however_it_was_saved(path, rows, delimiter, point, encoding, title):
    cells = [("take.BVH", text, str(time).replace(".", point)) for text, time in rows]
    csv.writer(saved := io.StringIO(), delimiter=delimiter).writerows([("Clip", "Text", "End (s)"), *cells, ()])
    path.write_bytes((title + saved.getvalue()).encode(encoding))
    read = [(row.clip(), row.text("text"), row.number("end_s", -1)) for row in read_table(path, "clip", "text")]
    assert read == [("take", *row) for row in rows]


@seeded
@given(st.binary(max_size=20) | st.text('a1.e,;"\r\n ', max_size=30).map(str.encode))
def test_any_content_is_read_or_plainly_refused(path, content):
    path.write_bytes(b"clip,text,end_s\n" + content)
    with suppress(PosewrightError):
        assert all(abs(row.number("end_s", 0)) < float("inf") for row in read_table(path, "clip", "text"))


@pytest.mark.parametrize(("row", "message"), [("a,ducks, then runs", "too many cells"), ('a,"ducks', "quotes")])
def test_a_text_is_never_cut_short_or_run_on(path, row, message):
    path.write_text(f"clip,text\nb,sits\n{row}\nc,lies\n")
    with pytest.raises(PosewrightError, match=f"{message} in line 3"):
        read_table(path, "clip", "text")
