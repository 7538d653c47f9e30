from cner_desktop.project.project import Project
from cner_desktop.project.review.comments import add_comment, comments_on
from cner_desktop.project.review.notes import note_ids


def test_a_reply_and_a_new_note_reach_a_hand_out(run, cner, folder):
    (folder / "notes/b.txt").write_text("Rash.")
    run("import p notes")
    run("deal p ben --out out --most 1")
    path = folder / "out/p - ben.cner"
    with Project.open(path, "ben") as ben:
        add_comment(ben, 1, "Why?")
    assert "`cner inbox`: 1" in run("merge p out")
    assert "Why?" in cner("inbox", "p").stdout
    assert "no item 2" in run("inbox p --reply 2=Because", 2)
    assert "0 items to deal with" in run("inbox p --reply 1=Because")
    assert "1 reply and 1 new note" in run("deal p ben --out out --update")
    assert "1 reply, 1 new note" in cner("take-update", path, f"{path}-update").stderr
    with Project.open(path, "ben") as ben:
        assert (len(note_ids(ben)), comments_on(ben, 1)[-1].text) == (2, "Because")
