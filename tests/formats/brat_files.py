"""An .ann with the habits of many corpora, and brat's own rules, stated apart from our reader."""

import re

from cner_desktop.formats import WRITABLE, Report, write_documents

TEXT = "Aspirin blocks COX1 and COX2.\nNo left or right knee pain. Rash then fever.\n"
LINES = [
    "R7\tTreats Drug:T1 Problem:T6\t",
    "T1\tDrug 0 7\tAspirin",
    "T2\tInhibition 8 14\tblocks",
    "T3\tProtein 15 19\tCOX1",
    "TT4b\tProtein 24 28\tCOX2",
    "T6\tProblem 47 56;33 37\tknee pain left",
    "T7\tProblem 41 56\tright knee pain",
    "T8\tProblem 41 56\tright knee pain",
    "T9\tSign 57 63\t Rash ",
    "T10\tSign 68 73\tfever",
    "T11\tOnset 63 67\tthen",
    "T12\tPoint 8 8\t",
    "E1\tInhibition:T2 Cause:T1 Theme:T3",
    "E2\tInhibition:T2 Cause:T1 Theme:TT4b ",
    "E3\tSign:T9 ",
    "E4\tSign:T10 ",
    "E5\tOnset:T11 Theme:E3 Theme2:E4",
    "",
    "M1\tSpeculation E2",
    "A1\tNegated T6",
    "A2\tNegated T8",
    "A3\tTag T1 oral",
    "A4\tTag T1 daily",
    "A5\tSeverity E3 mild",
    "R1\tBefore Arg2:E4 Arg1:E3",
    "R2\tBefore Arg1:E3 Arg2:E4",
    "R3\tSame Arg1:E1 Arg2:E2",
    "R4\tTreats Drug:T1 Problem:T8",
    "A6\tConfidence R1 high",
    "N1\tReference T1 RxNorm:1191\taspirin",
    "N2\tReference T3 GO:GO:0004666\t",
    "*\tEquiv T3 TT4b T1",
    "*\tOverlap E3 E4",
    "#1\tAnnotatorNotes R1\tsee\tthe chart ",
    "#2\tAnnotatorNotes E3\tmaculopapular",
    "X1\tCustom T7",
]
ANN = "".join(f"{line}\n" for line in LINES)


def exported(note, folder, report=None):
    """The text of the note's .ann."""
    write_documents([note], folder, WRITABLE["brat"], report or Report(), force=True)
    return (folder / f"{note.id}.ann").read_bytes().decode()


def difference(before, after):
    """The lines that went, and those that came."""
    old, new = before.splitlines(), after.splitlines()
    return [each for each in old if each not in new], [each for each in new if each not in old]


def objections(folder, name="n"):
    """What brat would say against the note's files and annotation.conf."""
    text, ann, conf = (
        (folder / each).read_bytes().decode()
        for each in (f"{name}.txt", f"{name}.ann", "annotation.conf")
    )
    declared = {
        section: {line.split()[0] for line in body.splitlines() if line.strip()}
        for section, body in re.findall(r"^\[(\w+)\]\n([^\[]*)", conf, re.MULTILINE)
    }
    rows = [line.split("\t") for line in ann.split("\n") if line]
    types = {row[0]: re.split("[ :]", row[1])[0] for row in rows}
    triggers = {row[1].split()[0].split(":")[1] for row in rows if row[0][0] == "E"}
    ids = [row[0] for row in rows if row[0] != "*"]
    found = ["repeated ids"] * (len(ids) != len(set(ids)))
    for id, body, *rest in rows:
        words = body.split()
        referred = {"T": [], "E": words, "R": words[1:], "*": words[1:]}.get(id[0], words[1:2])
        referred = [word.split(":")[-1] for word in referred]
        section = {"T": "events" if id in triggers else "entities", "E": "events"}.get(id[0]) or {
            **dict.fromkeys("R*", "relations"),
            **dict.fromkeys("AM", "attributes"),
        }.get(id[0])
        edges = re.findall(r"[ ;](\d+) (\d+)", body) if id[0] == "T" else []
        quoted = " ".join(text[int(start) : int(end)] for start, end in edges)
        rules = {
            "refers to nothing": any(each not in types for each in referred),
            "refers to a trigger": id[0] != "E" and not triggers.isdisjoint(referred),
            "is unlike its trigger": id[0] == "E" and types.get(referred[0]) != types[id],
            "is alone": id == "*" and len(referred) < 2,
            "misquotes": id[0] == "T" and rest != [quoted],
            "has spaces": id[0] in "AM" and len(words) > 3,
            "is not declared": section and re.split("[ :]", body)[0] not in declared[section],
        }
        found += [f"{id} {rule}" for rule, is_broken in rules.items() if is_broken]
    return found
